"""The clusters and candidate pairs that a library keeps between groupings."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from mien.library.db.pictures.vectors import load_faces, packed, unpacked
from mien.library.db.session import stored_thresholds
from mien.library.db.store import LIST, Store, listed
from mien.models.base import GOOD_QUALITY, Vectors
from mien.models.thresholds import Thresholds
from mien.numeric.neighbours import nearest
from mien.people.crowd import Crowd
from mien.people.linkage import Pairs, Rows, best_faces, cluster_each

_ENOUGH_FACES = 500  # of one person, to measure their clusters again
_NEIGHBOURS = 5
_STEEPNESS = 1.2  # log-odds of being one person, for each `Thresholds.per_decade` of score


@dataclass(frozen=True)
class StoredClusters:
    """The best face of each cluster, and the cluster's direction."""

    faces: Rows
    directions: Vectors

    def __len__(self) -> int:
        return len(self.faces)

    @property
    def crowd(self) -> Crowd:
        """Worked out anew each time: a stored mean would keep a trace of a forgotten face."""
        return Crowd.of(self.directions)

    def near(self, vectors: Vectors, k: int, floor: float) -> Pairs:
        """Pair rows of fitted vectors with the best faces of their nearest clusters, and score."""
        if not len(self) or not vectors.any():
            return np.zeros(0, int), np.zeros(0, int), np.zeros(0, np.float32)
        centre = self.crowd.centre
        scores, found = nearest(vectors - centre, self.directions - centre, k, floor)
        rows, ranks = np.nonzero((scores >= floor) & vectors.any(axis=1, keepdims=True))
        return rows, self.faces[found[rows, ranks]], scores[rows, ranks]


def load_clusters(store: Store) -> StoredClusters:
    """A library from an older mien has none until its next scan; its groups stand in."""
    faces: list[int] = []
    directions = []
    for batch in store.batches("SELECT face, direction FROM clusters"):
        ids, blobs = zip(*batch, strict=True)
        faces += ids
        directions.append(unpacked(blobs))
    if not faces:
        return _measured(store, store.column("SELECT person FROM groups"))
    return StoredClusters(np.array(faces, np.int64), np.concatenate(directions))


def save_clusters(store: Store, clusters: StoredClusters) -> None:
    store.run_many(
        "REPLACE INTO clusters (face, direction) SELECT id, ?2 FROM faces WHERE id = ?1",
        zip(clusters.faces.tolist(), map(packed, clusters.directions), strict=True),
    )


def save_candidates(store: Store, pairs: Pairs, threshold: float, thresholds: Thresholds) -> None:
    """`pairs` hold the ids of faces."""
    low, high = np.sort(pairs[:2], axis=0).tolist()
    odds = np.minimum(_STEEPNESS * (pairs[2] - threshold) / thresholds.per_decade, 3)
    store.run_many(
        """REPLACE INTO candidate_pairs (face, other, likelihood, score) SELECT ?1, ?2, ?3, ?4
        WHERE (SELECT count(*) FROM faces WHERE id IN (?1, ?2)) = 2""",
        sorted(zip(low, high, (1 / (1 + np.exp(-odds))).tolist(), pairs[2].tolist(), strict=True)),
    )


def measure_clusters(store: Store, people: Collection[int]) -> StoredClusters:
    """Store these people's clusters anew, from the faces that they now have. No face moves.

    Call it for people who lost faces: their directions then hold no trace of those.
    """
    if not store.value("SELECT 1 FROM clusters LIMIT 1"):
        people = store.column("SELECT person FROM groups")
    measured = _measured(store, people)
    store.run(
        f"""DELETE FROM clusters WHERE face IN (
            SELECT face FROM ignored UNION SELECT id FROM faces WHERE person IN {LIST})""",
        listed(people),
    )
    save_clusters(store, measured)
    return measured


def refresh_questions(store: Store, people: Collection[int]) -> None:
    """Find whom the parts of a split resemble, without regrouping."""
    # Those whose cluster went with a face that was moved away are the likeliest answers.
    bereft = store.column(
        """SELECT person FROM groups EXCEPT
        SELECT person FROM clusters CROSS JOIN faces ON face = id"""
    )
    measured, thresholds = measure_clusters(store, [*people, *bereft]), stored_thresholds(store)
    everyone = load_clusters(store)
    floor = thresholds.worth_asking(len(everyone))
    rows, others, scores = everyone.near(measured.directions, _NEIGHBOURS, floor)
    pairs = measured.faces[rows], others, scores
    save_candidates(store, pairs, thresholds.group_among(len(everyone)), thresholds)


def _measured(store: Store, people: Collection[int]) -> StoredClusters:
    table = load_faces(
        store,
        f"""id IN (SELECT id FROM (
            SELECT id, row_number() OVER own AS place, count(*) OVER own AS total FROM faces
            WHERE person IN {LIST} AND quality >= {GOOD_QUALITY} WINDOW own AS (PARTITION BY person)
        ) WHERE place % (total / {_ENOUGH_FACES} + 1) = 0
            OR id IN (SELECT face FROM clusters))""",
        listed(people),
    )
    thresholds, (rows,) = stored_thresholds(store), np.nonzero(table.quality)
    vectors = thresholds.fitted(table.vectors[rows])
    clusters = cluster_each(vectors, table.people[rows], thresholds.group)
    found = np.unique(clusters.labels)
    best = rows[best_faces(clusters.labels, table.quality[rows])[found]]
    return StoredClusters(table.ids[best], clusters.directions(found))
