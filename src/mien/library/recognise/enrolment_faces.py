"""Choose which face each of a person's enrolment photos means."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from mien.library.db import naming
from mien.library.db.session import stored_thresholds
from mien.library.db.store import CONFIRMED, LIST, Store, listed
from mien.library.db.vectors import FaceTable, load_faces
from mien.library.records import Skipped
from mien.people.enrolment import matching_face, prominent_face
from mien.people.linkage import Rows

logger = logging.getLogger(__name__)

_MOST_REFERENCES = 50
_ERASED = "a face in it was erased with `mien forget`"


@dataclass(frozen=True)
class Example:
    """A picture that is said to show `name`."""

    name: str
    path: Path | None
    picture: int


def choose_faces(
    store: Store, examples: Sequence[Example], skipped: list[Skipped]
) -> dict[str, list[int]]:
    table = load_faces(
        store,
        f"""picture IN {LIST} AND id NOT IN (SELECT face FROM ignored)
        AND id IN (SELECT face FROM embeddings)""",
        listed(example.picture for example in examples),
    )
    rows: dict[int, list[int]] = defaultdict(list)
    for index, picture in enumerate(table.pictures.tolist()):
        rows[picture].append(index)
    erased = set(store.column("SELECT id FROM forgotten JOIN pictures USING (hash)"))
    skipped += [
        Skipped(e.path, _ERASED if e.picture in erased else "no face found, or all are ignored")
        for e in examples
        if e.picture not in rows
    ]
    examples = [example for example in examples if example.picture in rows]
    by_name: dict[str, dict[int, Example]] = defaultdict(dict)
    for example in _audited(store, table, rows, examples, skipped):
        by_name[example.name][example.picture] = example
    chosen = defaultdict(list)
    for name, own in by_name.items():
        known = _confirmed_vectors(store, name, own)
        for picture, example in own.items():
            row: int | None = 0
            if len(rows[picture]) > 1 or picture in erased:
                others = [p for p in islice(own, _MOST_REFERENCES) if p != picture]
                references = [*known, *(table.vectors[rows[p]] for p in others if p not in erased)]
                # The erased face may be the one that was meant, so the others need evidence.
                may_pick = references or picture not in erased
                row = _pick(store, example, table, rows[picture], references) if may_pick else None
            if row is None:
                unclear = f"several faces, and it is unclear which is {name}"
                skipped.append(Skipped(example.path, _ERASED if picture in erased else unclear))
            else:
                chosen[name].append(int(table.ids[rows[picture][row]]))
    return _uncontested(chosen, examples, table, skipped)


def _audited(
    store: Store,
    table: FaceTable,
    rows: Mapping[int, list[int]],
    examples: Sequence[Example],
    skipped: list[Skipped],
) -> list[Example]:
    """Leave out the photos that seem to show someone else."""
    from mien.people.audit import audit_labels

    photos = [number for number, example in enumerate(examples) for _ in rows[example.picture]]
    vectors = table.vectors[[row for example in examples for row in rows[example.picture]]]
    audit = audit_labels(
        vectors, photos, [examples[n].name for n in photos], stored_thresholds(store)
    )
    for finding in audit.findings:
        if finding.kind != "too_small":
            logger.warning(finding.describe())
    flagged = {photos[flag.row] for flag in audit.flags}
    skipped += [
        Skipped(examples[n].path, f"does not look like {examples[n].name}") for n in sorted(flagged)
    ]
    return [example for number, example in enumerate(examples) if number not in flagged]


def _confirmed_vectors(store: Store, name: str, besides: Iterable[int]) -> list[Rows]:
    table = load_faces(
        store,
        f"person = ? AND {CONFIRMED} AND picture NOT IN {LIST}",
        naming.person_named(store, name), listed(besides),
    )  # fmt: skip
    return [table.vectors] if table.quality.any() else []


def _pick(
    store: Store, example: Example, table: FaceTable, rows: list[int], references: list[Rows]
) -> int | None:
    if references:
        return matching_face(table.vectors[rows], references, stored_thresholds(store))
    boxes = store.rows(
        f"SELECT x, y, w, h FROM faces WHERE id IN {LIST} ORDER BY id", listed(table.ids[rows])
    )
    (size,) = store.rows("SELECT width, height FROM pictures WHERE id = ?", example.picture)
    if (row := prominent_face(boxes, size)) is not None:
        logger.info("%s shows %d faces; took the largest and most central as %s.",
                    example.path or "An image", len(rows), example.name)  # fmt: skip
    return row


def _uncontested(
    chosen: Mapping[str, list[int]],
    examples: Sequence[Example],
    table: FaceTable,
    skipped: list[Skipped],
) -> dict[str, list[int]]:
    """One face that is filed under two names is evidence for neither."""
    faces, claims = np.unique([face for own in chosen.values() for face in own], return_counts=True)
    contested = set(faces[claims > 1].tolist())
    pictures = set(table.pictures[table.rows_of(sorted(contested))].tolist())
    skipped += [
        Skipped(e.path, "the same face is filed under two names")
        for e in examples
        if e.picture in pictures
    ]
    kept = {name: [face for face in own if face not in contested] for name, own in chosen.items()}
    return {name: own for name, own in kept.items() if own}
