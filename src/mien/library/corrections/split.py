"""Separate a person who is really several."""

import logging
import math
from itertools import combinations

import numpy as np

from mien.errors import MienError
from mien.library.arguments import Who
from mien.library.corrections import statements
from mien.library.db import naming
from mien.library.db.history import step
from mien.library.db.pictures.shots import with_versions
from mien.library.db.pictures.vectors import load_faces
from mien.library.db.session import stored_thresholds
from mien.library.db.store import CONFIRMED, LIST, Store, listed
from mien.library.grouping.clusters import refresh_questions
from mien.library.records import Person
from mien.people.splitting import split_faces
from mien.wording import counted, listing

logger = logging.getLogger(__name__)

_MOST_PARTS = 100


def split(store: Store, who: Who, into: int | None = None) -> list[Person]:
    """Return the parts. The first keeps the id and the name."""
    if into is not None and not 2 <= into <= _MOST_PARTS:
        raise MienError(f"A person is split into 2 to {_MOST_PARTS} parts; got {into}.")
    with step(store) as recording:
        person = naming.find_person(store, who)
        staying, *leaving = _first_named_first(store, person, _parts(store, person, into))
        people = [person]
        for part in leaving:
            people.append(naming.new_person(store))
            statements.move(store, part, people[-1])
        for one, part in zip(people, [staying, *leaving], strict=True):
            statements.anchor(store, part, one, stated=True)
        for pair in combinations(people, 2):
            statements.keep_apart(store, *pair)
        store.recount()
        refresh_questions(store, people)
        found = {one.id: one for one in naming.people(store, f"person IN {LIST}", listed(people))}
        parts = [found[number] for number in people if number in found]  # files may be missing
        sizes = [f"{naming.label_of(store, p.id)} ({counted(p.faces, 'face')})" for p in parts]
        recording.description = f"split {naming.label_of(store, person)} into {listing(sizes)}"
    return parts


def _parts(store: Store, person: int, into: int | None) -> list[list[int]]:
    label, table = naming.label_of(store, person), load_faces(store, "person = ?", person)
    firsts = dict(
        store.rows(f"SELECT face, first FROM same_faces WHERE face IN {LIST}", listed(table.ids))
    )
    # A face that several versions of a shot show counts once, and stays in one part.
    measured = np.flatnonzero(table.vectors.any(axis=1)).tolist()
    rows = list({firsts.get(table.ids[row], table.ids[row]): row for row in measured}.values())
    if len(rows) < (into or 2):
        raise MienError(f"{label} has too few faces ({len(rows)}) to split into {into or 2}.")
    labels = split_faces(stored_thresholds(store).fitted(table.vectors[rows]), into)
    if not labels.any():
        raise MienError(
            f"The faces of {label} look like one person, so nothing was changed. "
            "To split them all the same, say into how many people."
        )
    return [with_versions(store, table.ids[rows][labels == part]) for part in np.unique(labels)]


def _first_named_first(store: Store, person: int, parts: list[list[int]]) -> list[list[int]]:
    """The name stays with the part that had it first; else with the most confirmed, or largest."""
    since = dict(
        store.rows(
            f"""SELECT id, coalesce((SELECT ifnull(since, time) FROM assignments WHERE face = id),
                (SELECT time FROM people WHERE person = ?1), 0)
            FROM faces WHERE person = ?1 AND {CONFIRMED}""",
            person,
        )
    )

    def claim(part: list[int]) -> tuple[float, ...]:
        times = [since[face] for face in part if face in since]
        return min(times, default=math.inf), -len(times), -len(part)

    ranked = sorted(parts, key=claim)
    if moved := sum(face in since for part in ranked[1:] for face in part):
        logger.warning("Confirmed faces that lose the name: %d. Undo gives it back.", moved)
    return ranked
