"""The library's named people, as a gallery to hold new faces against."""

import logging
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mien.library.db.session import Session, stored_thresholds
from mien.library.db.store import CONFIRMED, LIST, NAMED, Store, listed
from mien.library.db.vectors import load_faces
from mien.library.grouping.constraints import HANDOVER
from mien.models.base import GOOD_QUALITY, Face
from mien.people.gallery import Gallery

logger = logging.getLogger(__name__)

Named = tuple[str | None, float]  # a name, or None for a stranger; and the score

_ENOUGH = 200  # faces of one kind; more would only slow the start
# Of each named person, some faces of each kind spread over the years, and one of every look.
_SAMPLE = f"""
    SELECT id, confirmed FROM (
        SELECT id, confirmed, row_number() OVER kind AS place, count(*) OVER kind AS total
        FROM (SELECT id, person, quality,
            {CONFIRMED} OR id IN (SELECT face FROM anchors) AS confirmed
            FROM faces WHERE {NAMED})
        WINDOW kind AS (PARTITION BY person, confirmed, quality >= {GOOD_QUALITY}))
    WHERE place % (total / {_ENOUGH} + 1) = 0 OR id IN (SELECT face FROM looks)"""


@dataclass(frozen=True)
class KnownPeople:
    gallery: Gallery
    names: dict[int, str]
    certain: float

    def name(self, faces: Sequence[Face]) -> list[Named]:
        if not faces:
            return []
        vectors = np.array([face.embedding for face in faces])
        matches = self.gallery.match(vectors, np.array([face.quality for face in faces]))
        return [(self.names.get(match.person or 0), match.score) for match in matches]

    def name_in_photo(self, faces: Sequence[Face]) -> list[Named]:
        return self.name_in_video(faces, [(0.0, math.inf)] * len(faces))

    def name_in_video(
        self, faces: Sequence[Face], spans: Sequence[tuple[float, float]]
    ) -> list[Named]:
        """Of faces in view together, a second gets the same name only on overwhelming evidence."""
        named = self.name(faces)
        starts, ends = np.reshape(spans, (-1, 2)).T
        bearers: dict[str | None, list[int]] = defaultdict(list)
        for row in sorted(range(len(faces)), key=lambda row: -named[row][1]):
            name, score = named[row]
            others = np.array(bearers[name], int)
            shared = np.minimum(ends[others], ends[row]) - np.maximum(starts[others], starts[row])
            rivals = others[shared > HANDOVER]
            likeness = faces[row].embedding @ faces[rivals[0]].embedding if len(rivals) else 1.0
            if max(score, likeness) < self.certain:
                named[row] = None, score
            elif name is not None:
                bearers[name].append(row)
        return named


def known_people(session: Session) -> KnownPeople:
    """Built once for each state of the library, so that a loop over frames stays quick."""
    store = session.store
    if session.cache.get("known", (None,))[0] != store.version():
        session.cache["known"] = store.version(), _load(store)
    return session.cache["known"][1]


def _load(store: Store) -> KnownPeople:
    """A person is known by the best that there is: vouched and good, else good, else any faces."""
    sample = store.rows(_SAMPLE)
    table = load_faces(store, f"id IN {LIST}", listed(face for face, _ in sample))
    vouched = np.isin(table.ids, [face for face, is_vouched in sample if is_vouched])
    rank = table.vectors.any(axis=1) * (1 + 2 * (table.quality >= GOOD_QUALITY) + vouched)
    best = np.zeros(table.people.max(initial=0) + 1, int)
    np.maximum.at(best, table.people, rank)
    teach = (rank > 0) & (rank == best[table.people])
    if not teach.any():
        logger.warning("No one has a name yet. Use `mien name` or `mien enroll` first.")
    thresholds = stored_thresholds(store)
    gallery = Gallery(table.vectors[teach], table.people[teach], thresholds)
    return KnownPeople(
        gallery, dict(store.rows("SELECT person, name FROM people")), thresholds.certain
    )
