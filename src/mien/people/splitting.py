"""Separate a group of faces that is known to mix people."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import cut_tree, linkage

from mien.models.base import Vectors
from mien.numeric.arrays import unit_rows
from mien.numeric.whitening import class_means

_MOST_IN_TREE = 3000  # Ward's method holds all pairs; further faces join the nearest part
_MOST_GUESSED = 12
_ROUNDS = 10
_ONE_PERSON = 0.75  # the mean cosine between parts, over that within them


def split_faces(vectors: Vectors, parts: int | None = None) -> NDArray[Any]:
    """Number each face's part from 0. Without `parts`, faces of one person all get 0.

    The embedding alone measures better here than multi-view clustering with texture and clothing,
    above all where one of the people has only a few faces.
    """
    if len(vectors) < 2:
        return np.zeros(len(vectors), int)
    drawn = np.random.default_rng(0).permutation(len(vectors))[: max(_MOST_IN_TREE, parts or 0)]
    sample = vectors[np.sort(drawn)]
    tree = linkage(sample, "ward")
    labels = cut_tree(tree, parts or _count(tree[::-1, 2]))[:, 0]
    if parts is None and _are_one_person(sample, labels):
        return np.zeros(len(vectors), int)
    count = labels.max() + 1
    for _ in range(_ROUNDS):
        centres = unit_rows(class_means(sample, labels))
        moved = (sample @ centres.T).argmax(axis=1)
        if np.array_equal(moved, labels) or len(np.unique(moved)) < count:
            break
        labels = moved
    everyone = (vectors @ centres.T).argmax(axis=1)
    everyone[np.sort(drawn)] = labels
    return everyone


def _count(heights: NDArray[Any]) -> int:
    """Undo merges, the last first, down to where their cost drops most."""
    costs = heights[:_MOST_GUESSED] + 0.3 * heights[0] + 1e-9  # or copies would make the top ratio
    return int(np.argmax(costs[:-1] / costs[1:])) + 2 if len(costs) > 1 else 2


def _are_one_person(vectors: Vectors, labels: NDArray[Any]) -> bool:
    cosines = vectors @ vectors.T
    together = labels[:, None] == labels
    within = cosines[together & ~np.eye(len(labels), dtype=bool)]
    return bool(cosines[~together].mean() >= _ONE_PERSON * (within.mean() if len(within) else 1))
