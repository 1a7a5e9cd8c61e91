"""Fit a score to a network: the kinds among its faces, and thresholds for its strangers."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from mien.models.base import Vectors
from mien.models.fitted.kinds import Kinds
from mien.models.thresholds import Thresholds, thresholds_for
from mien.numeric.arrays import class_sums, unit_rows
from mien.people.grouping import Faces, group_faces
from mien.people.linkage import Rows

LEAST_PEOPLE = 30  # in each kind, so that no centre or axis is close to anyone's own face

_ENOUGH_PAIRS = 50
_MAD_TO_DEVIATION = 1.4826
_PEOPLE_A_KIND = 100
_MOST_KINDS = 20
_FACES_A_PERSON = 5
_PEOPLE_AN_AXIS = 25
_MOST_AXES = 8
_MOST_COMPARED = 600
_CHILD_WEIGHT, _CHANGE_WEIGHT = 0.3, 2  # in the axes: of a growing child's faces, and their changes
_REACH = 0.6  # 1 would weigh faces for the axes as sharply as for the centres
_ORDINARY = 0.4  # the quantile of the kinds' spreads that counts as 1


def calibrate(vectors: Vectors, photos: Rows) -> Thresholds | None:
    """Fit a score to a library's good faces; None while it has too few strangers to go by.

    Faces that share a photo are strangers, and give first thresholds. The people found with
    those give the kinds, if there are enough of them.
    """
    order = np.argsort(photos, kind="stable")
    together = photos[order[1:]] == photos[order[:-1]]
    first, second = order[1:][together], order[:-1][together]
    plain = None
    if len(first) >= _ENOUGH_PAIRS:
        plain = thresholds_for(*_middle_and_deviation(vectors, first, second))
    faces = Faces(vectors, np.ones(len(vectors)))
    groups = group_faces(faces, plain or Thresholds.from_json(None)).groups
    rows = _a_few_of_each(groups)
    count = len(np.unique(groups[rows]))
    if count < 4 * LEAST_PEOPLE:
        return plain
    vectors, people = vectors[rows], groups[rows]
    labels = sort_into_kinds(vectors, people, min(count // _PEOPLE_A_KIND, _MOST_KINDS))
    n_axes = min(count // (labels.max() + 1) // _PEOPLE_AN_AXIS, _MOST_AXES)
    kinds = fit_kinds(vectors, people, labels, n_axes)
    first, second = np.random.default_rng(0).integers(len(rows), size=(2, 20_000))
    strangers = people[first] != people[second]
    fitted = kinds.fit(vectors).vectors
    mean, deviation = _middle_and_deviation(fitted, first[strangers], second[strangers])
    # Faces that the kinds were fitted on score a little lower with each other than new ones do.
    return thresholds_for(mean + int(labels.max() + 3) / count, deviation, kinds.to_text())


def sort_into_kinds(vectors: Vectors, people: Rows, most: int) -> Rows:
    """Number each face's kind by k-means, with no kind of fewer than `LEAST_PEOPLE`."""
    if most < 2:
        return np.zeros(len(vectors), int)
    from sklearn.cluster import KMeans

    centres = KMeans(most, n_init=1, max_iter=30, random_state=0).fit(vectors).cluster_centers_
    while True:
        labels = (vectors @ centres.T - (centres**2).sum(axis=1) / 2).argmax(axis=1)
        counts = [len(set(people[labels == kind])) for kind in range(len(centres))]
        if min(counts) >= LEAST_PEOPLE or len(centres) == 1:
            return labels
        centres = np.delete(centres, np.argmin(counts), axis=0)


def fit_kinds(
    vectors: Vectors,
    families: Rows,
    labels: Rows,
    n_axes: int,
    *,
    blank: Collection[int] = (),
    growing: Collection[int] = (),
) -> Kinds:
    """Measure the kinds that `labels` number from 0.

    Parameters
    ----------
    vectors : ndarray of shape (n_faces, n_dimensions)
    families : ndarray of shape (n_faces,)
        Faces whose numbers differ are strangers.
    labels : ndarray of shape (n_faces,)
    n_axes : int
        How many to damp for each kind.
    blank : collection of int
        The kinds that are not faces.
    growing : collection of int
        The kinds in which a family is one child through the years. What changes in those
        children's photos is damped too.
    """
    grows = np.isin(labels, list(growing))
    kinds = _measured(vectors, families, labels, grows, n_axes)
    weights = kinds.weights(unit_rows(vectors))
    # Strangers look less alike to kinds that were fitted on them, so each half judges the other.
    tails = []
    for held_out in families % 2 == 0, families % 2 == 1:
        rest = ~held_out
        others = _measured(vectors[rest], families[rest], labels[rest], grows[rest], n_axes)
        fitted = others.fit(vectors[held_out]).vectors
        tails.append([_tail(fitted, families[held_out], own) for own in weights[held_out].T])
    spreads = np.mean(tails, axis=0, dtype=np.float32)
    return replace(
        kinds,
        spreads=(spreads / np.quantile(spreads, _ORDINARY)).clip(1).astype(np.float32),
        blank=np.isin(np.arange(len(kinds.centres)), list(blank)).astype(np.float32),
    )


def _measured(vectors: Vectors, families: Rows, labels: Rows, grows: Rows, n_axes: int) -> Kinds:
    members = _capped(np.eye(labels.max() + 1, dtype=np.float32)[labels], families)
    shares = ((np.bincount(labels) + 1) / len(labels)).astype(np.float32)
    kinds = Kinds(
        centres=members.T @ vectors / members.sum(axis=0).clip(1)[:, None],
        shares=shares,
        axes=np.zeros((len(shares), 0, vectors.shape[1]), np.float32),
        spreads=np.ones_like(shares),
        blank=np.zeros_like(shares),
        ageing=shares[:0],
    )
    rest = vectors - kinds.weights(vectors) @ kinds.centres
    # A kind's axes need more people than its centre, so faces of nearby kinds count in part.
    nearby = kinds.weights(_REACH * vectors + (1 - _REACH) * vectors.mean(axis=0))
    children, axes = families[grows], []
    for own, capped in zip(nearby[grows].T, _capped(nearby, families).T, strict=True):
        sums = class_sums(rest[grows] * own[:, None], children)[children]
        changes = rest[grows] - sums / (class_sums(own, children)[children, None] + 1e-9)
        weights = np.r_[capped * np.where(grows, _CHILD_WEIGHT, 1), _CHANGE_WEIGHT * own]
        axes.append(_widest_axes(np.r_[rest, changes], weights.astype(np.float32), n_axes))
    return replace(kinds, axes=np.array(axes))


def _capped(weights: Rows, families: Rows) -> Rows:
    """Count each family as one face at most in each kind, so that no axis stands for a person."""
    return weights / np.maximum(class_sums(weights, families)[families], 1)


def _widest_axes(rows: Vectors, weights: Rows, count: int) -> Vectors:
    """Scaled so that taking them away leaves the variance along them at the average."""
    variances, axes = np.linalg.eigh((rows.T * weights) @ rows)
    ratios = variances[::-1][:count] / variances.mean()
    return (axes[:, ::-1][:, :count] * np.sqrt(1 - ratios.clip(1) ** -0.5)).T.astype(np.float32)


def _tail(fitted: Vectors, families: Rows, weights: Rows) -> float:
    """How far strangers' scores reach upwards, where the wrong matches come from."""
    random = np.random.default_rng(0)
    rows = np.argsort(random.exponential(size=len(weights)) / (weights + 1e-9))[:_MOST_COMPARED]
    pairs = np.outer(weights[rows], weights[rows]) * (families[rows, None] != families[rows])
    above = (fitted[rows] @ fitted[rows].T).clip(0)
    return float(np.average(np.square(above**2), weights=pairs + 1e-12) ** 0.25)


def _a_few_of_each(groups: Rows) -> Rows:
    """So that a kind is not one much-photographed person."""
    order = np.argsort(groups, kind="stable")
    place = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return order[(place < _FACES_A_PERSON) & (groups[order] >= 0)]


def _middle_and_deviation(vectors: Vectors, first: Rows, second: Rows) -> tuple[float, float]:
    """Robust, because mirrors and collages put one person among the strangers."""
    cosines = np.einsum("ij,ij->i", vectors[first], vectors[second])
    middle = float(np.median(cosines))
    return middle, _MAD_TO_DEVIATION * float(np.median(np.abs(cosines - middle)))
