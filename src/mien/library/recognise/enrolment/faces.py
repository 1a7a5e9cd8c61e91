"""Choose which face each of a person's enrolment photos means, and say what is doubtful."""

import logging
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from mien.library.db.pictures.vectors import load_faces
from mien.library.db.session import stored_thresholds
from mien.library.db.store import CONFIRMED, LIST, Store, listed
from mien.library.recognise.enrolment.sources import Filed
from mien.library.records import Skipped
from mien.models.base import Vectors
from mien.people.enrolment import matching_face, prominent_face
from mien.wording import listing

logger = logging.getLogger(__name__)

_MOST_REFERENCES = 50  # photos that a group photo's faces are held against
_MOST_COMPARED = 1000  # of one person's faces, where all pairs are needed
_CLEAR = 0.58  # quality; a face under about 36 pixels wide, or near profile, has less
_ERASED = "a face in it was erased with `forget`"


@dataclass(frozen=True, eq=False)
class Example:
    """A picture that is said to show someone.

    `face` is the one that was enrolled before, and `is_confirmed` that the user has since agreed.
    """

    who: Filed
    path: Path | None
    source: Path | None
    picture: int
    numbered: Filed | None = None
    face: int | None = None
    is_confirmed: bool = False


class FaceChooser:
    """Judges examples. Those that it leaves out go into `skipped`, and remarks into `warnings`."""

    def __init__(self, store: Store, examples: Sequence[Example]) -> None:
        self._store, self._thresholds = store, stored_thresholds(store)
        self._table = load_faces(
            store,
            f"""picture IN {LIST} AND id NOT IN (SELECT face FROM ignored)
            AND id IN (SELECT face FROM embeddings)""",
            listed(example.picture for example in examples),
        )
        self._rows: dict[int, list[int]] = defaultdict(list)
        for row, picture in enumerate(self._table.pictures.tolist()):
            self._rows[picture].append(row)
        self._erased = set(store.column("SELECT id FROM forgotten JOIN pictures USING (hash)"))
        self.skipped: dict[Example, str] = {}
        self.warnings: list[Skipped] = []

    def with_counters_settled(self, examples: Sequence[Example]) -> list[Example]:
        """`Ada 1` and `Ada 2` are one person, and `Pupil 1` and `Pupil 2` two: faces tell."""
        several = set()
        for who, own in by_person([one for one in examples if one.numbered]).items():
            rows = [self._rows[one.picture] for one in own[:_MOST_COMPARED]]
            photos = np.repeat(np.arange(len(rows)), list(map(len, rows)))
            if len(set(photos.tolist())) > 1:
                vectors = self._table.vectors[[row for each in rows for row in each]]
                alike = self._thresholds.scores(vectors, vectors) >= self._thresholds.verify
                matched = photos[(alike & (photos[:, None] != photos)).any(axis=1)]
                if 2 * len(set(matched.tolist())) < len(set(photos.tolist())):
                    several.add(who)
                    names = listing([str(one.numbered) for one in own])
                    logger.info("%s look like different people, and are enrolled as such.", names)
        return [replace(e, who=e.numbered or e.who) if e.who in several else e for e in examples]

    def choose(
        self, examples: Sequence[Example], people: Mapping[Filed, int | None]
    ) -> dict[Example, int]:
        """Each usable example's face. `people` are those whom each name is known to mean."""
        for example in examples:
            if not self._rows_of(example):
                is_erased = example.picture in self._erased
                self.skipped[example] = (
                    _ERASED if is_erased else "no face found, or all are ignored"
                )
        rows: dict[Example, int] = {}
        for who, own in by_person(self._audited(self._left(examples))).items():
            known = self._confirmed_vectors(people[who], own)
            picked = {example: self._pick(example, own, known) for example in own}
            rows |= {example: row for example, row in picked.items() if row is not None}
        claims = Counter(row for row, _ in {(row, example.who) for example, row in rows.items()})
        for example, row in rows.items():
            if claims[row] > 1:  # evidence for neither
                self.skipped[example] = "the same face is filed under two names"
        kept = self._left(list(rows))
        for who, own in by_person(kept).items():
            known = self._confirmed_vectors(people[who], own)
            self._note_doubts(own, [rows[example] for example in own], known)
        return {example: int(self._table.ids[rows[example]]) for example in kept}

    def _left(self, examples: Sequence[Example]) -> list[Example]:
        return [example for example in examples if example not in self.skipped]

    def _rows_of(self, example: Example) -> list[int]:
        rows = self._rows[example.picture]
        return [row for row in rows if example.face in (None, self._table.ids[row])]

    def _audited(self, examples: Sequence[Example]) -> list[Example]:
        """Leave out the photos that seem to show someone else."""
        from mien.people.audit import audit_labels

        labels = {who: str(who) for who in by_person(examples)}
        rows = [row for example in examples for row in self._rows_of(example)]
        photos = [number for number, one in enumerate(examples) for _ in self._rows_of(one)]
        names = [labels[examples[number].who] for number in photos]
        audit = audit_labels(self._table.vectors[rows], photos, names, self._thresholds)
        flagged = {examples[photos[flag.row]] for flag in audit.flags}
        for who, own in by_person(examples).items():
            wrong = [example for example in own if example in flagged]
            if any(example.is_confirmed for example in wrong):  # the majority is the stranger
                wrong = self._unlike_the_vouched(own)
            self.skipped |= dict.fromkeys(wrong, f"does not look like {who}")
        paths = {labels[example.who]: example.path for example in reversed(examples)}
        self.warnings += [
            Skipped(paths[finding.label], finding.describe().rstrip("."))
            for finding in audit.findings
            if finding.kind in ("same_person", "two_people")
        ]
        return self._left(examples)

    def _unlike_the_vouched(self, own: list[Example]) -> list[Example]:
        vectors, verify = self._table.vectors, self._thresholds.verify
        confirmed = vectors[[row for one in own if one.is_confirmed for row in self._rows_of(one)]]
        return [
            one
            for one in own
            if not one.face
            and self._thresholds.scores(vectors[self._rows_of(one)], confirmed).max() < verify
        ]

    def _confirmed_vectors(self, person: int | None, besides: Sequence[Example]) -> list[Vectors]:
        if person is None:
            return []
        table = load_faces(
            self._store,
            f"""id IN (SELECT id FROM faces WHERE person = ? AND {CONFIRMED} AND quality > 0
                AND picture NOT IN {LIST} LIMIT {_MOST_COMPARED})""",
            person, listed(example.picture for example in besides),
        )  # fmt: skip
        return [table.vectors] if table.quality.any() else []

    def _pick(self, example: Example, own: Sequence[Example], known: list[Vectors]) -> int | None:
        rows, is_erased = self._rows_of(example), example.picture in self._erased
        if example.face or (len(rows) == 1 and not is_erased):
            return rows[0]
        others = {
            one.picture: self._table.vectors[self._rows_of(one)]
            for one in islice(own, _MOST_REFERENCES)
            if one.picture != example.picture and one.picture not in self._erased
        }
        place = None
        if references := [*known, *others.values()]:
            place = matching_face(self._table.vectors[rows], references, self._thresholds)
        elif not is_erased:  # the erased face may be the one that was meant
            place = self._most_prominent(example, rows)
        if place is None:
            unclear = f"several faces, and it is unclear which is {example.who}"
            self.skipped[example] = _ERASED if is_erased else unclear
        return None if place is None else rows[place]

    def _most_prominent(self, example: Example, rows: list[int]) -> int | None:
        boxes = self._store.rows(
            f"SELECT x, y, w, h FROM faces WHERE id IN {LIST} ORDER BY id",
            listed(self._table.ids[rows]),
        )
        (size,) = self._store.rows(
            "SELECT width, height FROM pictures WHERE id = ?", example.picture
        )
        if (place := prominent_face(boxes, size)) is not None:
            logger.info("%s shows %d faces; took the largest and most central as %s.",
                        example.path or "An image", len(rows), example.who)  # fmt: skip
        return place

    def _note_doubts(self, own: list[Example], rows: list[int], known: list[Vectors]) -> None:
        """Such photos are enrolled all the same: one person may be a baby and a grandmother."""
        from scipy.sparse.csgraph import connected_components

        who, rows = own[0].who, rows[:_MOST_COMPARED]
        if not known and self._table.quality[rows].max() < _CLEAR:
            warning = (
                f"{who} has no clear portrait, and will often be missed; add a larger, frontal one"
            )
            self.warnings.append(Skipped(own[0].path, warning))
        vectors = np.concatenate([self._table.vectors[rows], *known])
        if len(vectors) == 1:
            return
        alike = self._thresholds.scores(vectors, vectors) >= self._thresholds.verify
        alike[len(rows) :, len(rows) :] = True
        _, parts = connected_components(alike, directed=False)
        main = parts[-1] if known else np.bincount(parts).argmax()
        if strays := [one for one, part in zip(own, parts, strict=False) if part != main]:
            warning = (
                f"it looks like a different person from {who}'s other photos; if so, take one out"
            )
            self.warnings += [Skipped(one.path, warning) for one in strays]


def by_person(examples: Sequence[Example]) -> dict[Filed, list[Example]]:
    groups = defaultdict(list)
    for example in examples:
        groups[example.who].append(example)
    return groups
