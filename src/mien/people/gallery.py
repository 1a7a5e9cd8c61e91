"""Name faces from a gallery of known people, or say that they are unknown."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from mien.models.base import GOOD_QUALITY, Vectors
from mien.models.fitted.kinds import Fitted
from mien.models.thresholds import Thresholds
from mien.numeric.arrays import class_means, class_sums, unit_rows
from mien.numeric.neighbours import nearest
from mien.people.crowd import Crowd
from mien.people.grouping.settling import assign_together
from mien.people.linkage import Rows, cluster_each

# The cosine to a ridge direction that 1% of strangers reach with one person known. It falls as
# more people teach the ridge what is common, down to the noise of the vectors.
_RIDGE_ALONE, _RIDGE_PER_DECADE, _RIDGE_FLOOR = 0.265, 0.032, 0.17
_CLEAR_LEAD = 2.0  # over the next person, in units of `Thresholds.per_decade`


@dataclass(frozen=True)
class Match:
    """Who a face is.

    Attributes
    ----------
    person : int or None
        None if no one known is alike enough.
    score : float
        For that person, or else for the nearest.
    threshold : float
        The score from which this face is named, among this many people.
    maybe : int or None
        The person, or else the nearest one if that is a near miss.
    """

    person: int | None
    score: float
    threshold: float = 1.0
    maybe: int | None = None


class Gallery:
    """Known people, each summed up in a few directions. `people` holds an id for each embedding.

    A trained network's faces are matched to the nearest cluster. The `classic` model's vectors
    still hold much besides identity, so there each person's direction is learnt against the others.
    """

    def __init__(self, embeddings: Vectors, people: Rows, thresholds: Thresholds) -> None:
        self.thresholds = thresholds
        self.ids, person_of = np.unique(people, return_inverse=True)
        vectors = thresholds.fitted(embeddings)
        one_each = len(self.ids) == len(people)
        self._crowd = Crowd.of(vectors if one_each else class_means(vectors, person_of))
        vectors = self._crowd.centred(vectors, in_place=True)
        if len(self.ids) and thresholds.raw:
            self._directions = _ridge_directions(vectors, person_of)
            self._owners = np.arange(len(self.ids))
            least = _RIDGE_ALONE - _RIDGE_PER_DECADE * math.log10(len(self.ids))
            self._least = max(least, _RIDGE_FLOOR)
            return
        self._directions, self._owners = vectors, person_of
        if not one_each:
            clusters = cluster_each(vectors, person_of, thresholds.identify)
            found = np.unique(clusters.labels)
            self._directions, self._owners = clusters.directions(found), person_of[found]
        # Each cluster is one more chance for a stranger to match.
        self._least = thresholds.identify_among(len(self._owners))

    def match(self, embeddings: Vectors, quality: Rows) -> list[Match]:
        """Judge each face by itself."""
        if not len(self.ids) or not len(embeddings):
            return [Match(None, 0.0)] * len(embeddings)
        vectors, needed = self._prepared(embeddings, quality)
        scores, places = (found[:, 0] for found in nearest(vectors, self._directions, 1))
        return self._matches(self._owners[places], scores, needed, scores >= needed)

    def match_together(
        self,
        embeddings: Vectors,
        quality: Rows,
        together: Rows | None = None,
        rejected: Sequence[Collection[int]] | None = None,
    ) -> list[Match]:
        """Judge the faces of one photo or video, where no one is in two places at once.

        A mirror or a collage is still allowed for, on overwhelming evidence.

        Parameters
        ----------
        embeddings : ndarray of shape (n_faces, n_dimensions)
        quality : ndarray of shape (n_faces,)
        together : ndarray of shape (n_faces, n_faces), optional
            Which faces are in view at the same time. By default all are.
        rejected : sequence of sets of int, optional
            For each face, the people that it is not.
        """
        if not len(self.ids) or not len(embeddings):
            return [Match(None, 0.0)] * len(embeddings)
        vectors, needed = self._prepared(embeddings, quality)
        scores = self._scores(vectors)
        for row, people in enumerate(rejected or ()):
            scores[row, np.isin(self.ids, list(people))] = -1
        rows, best, certain = np.arange(len(scores)), scores.argmax(axis=1), self.thresholds.certain
        top = scores[rows, best]
        runner_up = np.partition(scores, -2, axis=1)[:, -2] if len(self.ids) > 1 else 0
        lead = _CLEAR_LEAD * self.thresholds.per_decade
        given = np.where((top >= np.maximum(certain, needed)) & (top - runner_up >= lead), best, -1)
        merits = scores - needed[:, None] + 1e-6
        if together is None:
            merits[:, given[given >= 0]] = 0
            given[given < 0] = assign_together(merits[given < 0])
        else:
            _give_in_turn(given, merits, together)
        for row in rows[(given < 0) & (top >= needed)].tolist():
            likeness = vectors[given == best[row]] @ vectors[row]
            if likeness.max(initial=top[row]) >= certain:
                given[row] = best[row]
        owners = np.where(given >= 0, given, best)
        return self._matches(owners, scores[rows, owners], needed, given >= 0)

    def scores(self, embeddings: Vectors) -> Rows:
        """Each face's score for each person, `(n_faces, n_people)`, in the order of `ids`."""
        if not len(self.ids) or not len(embeddings):
            return np.zeros((len(embeddings), len(self.ids)), np.float32)
        return self._scores(self._crowd.centred(self.thresholds.fitted(embeddings)))

    def _prepared(self, embeddings: Vectors, quality: Rows) -> tuple[Vectors, Rows]:
        """The vectors to compare, and the score that each needs."""
        fitted = self.thresholds.fit(embeddings)
        needed = scores_needed(self._least, fitted, quality, self.thresholds)
        return self._crowd.centred(fitted.vectors, in_place=True), needed

    def _scores(self, vectors: Vectors) -> Rows:
        order = np.argsort(self._owners, kind="stable")
        starts = np.searchsorted(self._owners[order], np.arange(len(self.ids)))
        return np.maximum.reduceat((vectors @ self._directions.T)[:, order], starts, axis=1)

    def _matches(self, owners: Rows, scores: Rows, needed: Rows, named: Rows) -> list[Match]:
        columns = self.ids[owners], np.minimum(scores, 1), needed, named
        return [
            Match(
                person if is_named else None,
                score,
                least,
                person if score >= self.thresholds.maybe(least) else None,
            )
            for person, score, least, is_named in zip(*(c.tolist() for c in columns), strict=True)
        ]


def scores_needed(least: float, faces: Fitted, quality: Rows, thresholds: Thresholds) -> Rows:
    """Raise the score that an ordinary face needs, for each face that matches anyone more."""
    caution = thresholds.caution(faces.spread) + thresholds.per_decade * (quality < GOOD_QUALITY)
    return np.where(faces.blank, thresholds.copy, least + caution)


def _give_in_turn(given: Rows, merits: Rows, together: Rows) -> None:
    """Fill in `given`, the best fits first, with people that no face in view has yet."""
    rows, columns = np.nonzero(merits > 0)
    for place in np.argsort(-merits[rows, columns], kind="stable"):
        row, person = rows[place], columns[place]
        if given[row] < 0 and not (together[row] & (given == person)).any():
            given[row] = person


def _ridge_directions(vectors: Vectors, person_of: Rows) -> Vectors:
    """Ridge regression from unit vectors to who they are, as `QuadTreeEnsemble` learns.

    It has no intercept, so that a face like no one's scores near 0 for everyone.
    """
    if len(vectors) < vectors.shape[1]:
        gram = vectors @ vectors.T + np.eye(len(vectors), dtype=np.float32)
        directions = class_sums(np.linalg.solve(gram, vectors), person_of)
    else:
        scatter = vectors.T @ vectors + np.eye(vectors.shape[1], dtype=np.float32)
        directions = np.linalg.solve(scatter, class_sums(vectors, person_of).T).T
    return np.ascontiguousarray(unit_rows(directions), np.float32)
