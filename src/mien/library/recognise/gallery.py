"""The library's named people, as a gallery to hold new faces against."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mien.library.db.pictures.vectors import load_faces
from mien.library.db.session import Session, stored_thresholds
from mien.library.db.store import CONFIRMED, LIST, NAMED, Store, listed
from mien.library.grouping.constraints import HANDOVER
from mien.models.base import GOOD_QUALITY, Face, Vectors
from mien.people.gallery import Gallery, Match
from mien.people.linkage import Rows

logger = logging.getLogger(__name__)

Rejections = Sequence[Collection[int]] | None  # for each face, the people that it is not

_ENOUGH = 200  # faces of one sort; more would only slow the start
# Of each person, some faces of each sort spread over the years, and one of every cluster.
_SAMPLE = f"""
    SELECT id, confirmed FROM (
        SELECT id, confirmed, row_number() OVER sort AS place, count(*) OVER sort AS total
        FROM (SELECT id, person, quality,
            {CONFIRMED} OR id IN (SELECT face FROM anchors) AS confirmed
            FROM faces WHERE {{}})
        WINDOW sort AS (PARTITION BY person, confirmed, quality >= {GOOD_QUALITY}))
    WHERE place % (total / {_ENOUGH} + 1) = 0 OR id IN (SELECT face FROM clusters)"""


@dataclass(frozen=True)
class KnownPeople:
    gallery: Gallery
    names: dict[int, str]

    def match_in_photo(self, faces: Sequence[Face], rejected: Rejections = None) -> list[Match]:
        """Of one photo's faces, a second gets the same name only on overwhelming evidence."""
        return self.gallery.match_together(*_measures(faces), None, rejected)

    def match_in_video(
        self,
        faces: Sequence[Face],
        spans: Sequence[tuple[float, float]],
        rejected: Rejections = None,
    ) -> list[Match]:
        """As `match_in_photo`, for tracks that are each in view from one time to another."""
        starts, ends = np.reshape(spans, (-1, 2)).T
        together = (starts + HANDOVER < ends[:, None]) & (starts[:, None] + HANDOVER < ends)
        return self.gallery.match_together(*_measures(faces), together, rejected)


def known_people(session: Session) -> KnownPeople:
    """Built once for each state of the library, so that a loop over frames stays quick."""
    store = session.store
    if session.cache.get("known", (None,))[0] != store.version():
        gallery = _gallery(store, NAMED)
        if not len(gallery.ids):
            logger.warning("No one has a name yet. Name or enrol someone first.")
        names = dict(store.rows("SELECT person, name FROM people"))
        session.cache["known"] = store.version(), KnownPeople(gallery, names)
    return session.cache["known"][1]


def gallery_of(session: Session, people: Collection[int]) -> Gallery:
    """A gallery of just these people, with or without names."""
    return _gallery(session.store, f"person IN {LIST}", listed(people))


def _gallery(store: Store, condition: str, *parameters: Any) -> Gallery:
    """A person is known by the best that there is: confirmed and good, else good, else any."""
    sample = store.rows(_SAMPLE.format(condition), *parameters)
    table = load_faces(store, f"id IN {LIST}", listed(face for face, _ in sample))
    confirmed = np.isin(table.ids, [face for face, is_confirmed in sample if is_confirmed])
    rank = table.vectors.any(axis=1) * (1 + 2 * (table.quality >= GOOD_QUALITY) + confirmed)
    best = np.zeros(table.people.max(initial=0) + 1, int)
    np.maximum.at(best, table.people, rank)
    teach = (rank > 0) & (rank == best[table.people])
    return Gallery(table.vectors[teach], table.people[teach], stored_thresholds(store))


def _measures(faces: Sequence[Face]) -> tuple[Vectors, Rows]:
    return np.array([face.embedding for face in faces]), np.array([face.quality for face in faces])
