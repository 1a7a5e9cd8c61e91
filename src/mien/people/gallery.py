"""Name faces from a gallery of known people, or say that they are unknown."""

import math
from dataclasses import dataclass

import numpy as np

from mien.models.base import GOOD_QUALITY, Vectors
from mien.models.thresholds import Thresholds
from mien.numeric.neighbours import nearest
from mien.people.crowd import Crowd
from mien.people.linkage import Clusters, Rows

# The cosine to a ridge direction that 1% of strangers reach with one person known. It falls as
# more people teach the ridge what is common, down to the noise of the vectors.
_RIDGE_ALONE, _RIDGE_PER_DECADE, _RIDGE_FLOOR = 0.39, 0.075, 0.15


@dataclass(frozen=True)
class Match:
    person: int | None  # None: no one known is alike enough
    score: float  # the cosine to the nearest known person's direction
    threshold: float = 1.0  # the score from which this face is named, among this many people
    maybe: int | None = None  # the nearest person, if named or a near miss


class Gallery:
    """Known people, each summed up in a few directions. `people` holds an id for each vector.

    A trained network's faces are matched to the nearest look. The `classic` model's vectors still
    hold much besides identity, so there each person's direction is learnt against the others.
    """

    def __init__(self, vectors: Vectors, people: Rows, thresholds: Thresholds) -> None:
        ids, first_rows, person_of = np.unique(people, return_index=True, return_inverse=True)
        self._crowd = Crowd.of(Clusters(vectors, first_rows[person_of]).means(first_rows))
        centred = self._crowd.centred(vectors)
        if len(ids) and thresholds.raw:
            self._directions, self._people = _ridge_directions(centred, person_of), ids
            self._least = max(_RIDGE_ALONE - _RIDGE_PER_DECADE * math.log10(len(ids)), _RIDGE_FLOOR)
        else:
            self._directions, looks = _looks(centred, person_of, thresholds.identify)
            self._people = people[looks]
            # Each look is one more chance for a stranger to match.
            self._least = thresholds.identify_among(len(looks))
        self.thresholds = thresholds

    def match(self, vectors: Vectors, quality: Rows) -> list[Match]:
        if not len(self._people):
            return [Match(None, 0.0)] * len(vectors)
        # A poor face matches anyone more.
        least = self._least + np.where(quality < GOOD_QUALITY, self.thresholds.per_decade, 0)
        people, scores = self.closest(vectors)
        return [
            Match(
                person if score >= needed else None,
                min(score, 1.0),
                needed,
                person if score >= self.thresholds.maybe(needed) else None,
            )
            for person, score, needed in zip(
                people.tolist(), scores.tolist(), least.tolist(), strict=True
            )
        ]

    def scores(self, vectors: Vectors) -> Rows:
        """Each face's score for each person, `(n_faces, n_people)`, by rising id."""
        order = np.argsort(self._people, kind="stable")
        _, starts = np.unique(self._people[order], return_index=True)
        products = self._crowd.centred(vectors) @ self._directions[order].T
        return np.maximum.reduceat(products, starts, axis=1) if len(starts) else products

    def closest(self, vectors: Vectors) -> tuple[Rows, Rows]:
        """The likeliest person for each face and the score, however low."""
        scores, places = nearest(self._crowd.centred(vectors), self._directions, 1)
        return self._people[places[:, 0]], scores[:, 0]


def _looks(vectors: Vectors, person_of: Rows, threshold: float) -> tuple[Vectors, Rows]:
    """The direction of each cluster of one person's faces, and a row in it."""
    clusters = Clusters(vectors, np.arange(len(vectors)))
    (several,) = np.nonzero(np.bincount(person_of)[person_of] > 1)
    clusters.link(several, threshold, lambda a, b, _: person_of[a] == person_of[b])
    looks = np.unique(clusters.labels)
    return clusters.directions(looks), looks


def _ridge_directions(vectors: Vectors, person_of: Rows) -> Vectors:
    """Ridge regression from unit vectors to who they are, as `QuadTreeEnsemble` learns.

    It has no intercept, so that a face like no one's scores near 0 for everyone.
    """
    if len(vectors) < vectors.shape[1]:
        gram = vectors @ vectors.T + np.eye(len(vectors), dtype=np.float32)
        directions = _sums(np.linalg.solve(gram, vectors), person_of)
    else:
        scatter = vectors.T @ vectors + np.eye(vectors.shape[1], dtype=np.float32)
        directions = np.linalg.solve(scatter, _sums(vectors, person_of).T).T
    lengths = np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), 1e-12)
    return np.ascontiguousarray(directions / lengths)


def _sums(rows: Vectors, person_of: Rows) -> Vectors:
    sums = np.zeros((person_of.max() + 1, rows.shape[1]), np.float32)
    np.add.at(sums, person_of, rows)
    return sums
