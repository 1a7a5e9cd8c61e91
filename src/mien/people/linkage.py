"""Average linkage without a distance matrix.

The mean cosine between two clusters of unit vectors is the product of their means, so a cluster
is just a sum and a count. Only clusters that are near neighbours are ever compared.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mien.models.base import Vectors
from mien.numeric.neighbours import nearest

Rows = NDArray[Any]
# Asked before each merge, with the two clusters' labels and their faces' mean cosine.
Allowed = Callable[[int, int, float], bool]

_NEIGHBOURS = 10
_STEP = 0.025  # merges within this of each other may happen in either order
_SLACK = 0.1  # merging can raise a pair's similarity, so slightly weaker pairs are kept in view
_ROWS_AT_ONCE = 2048
_STRETCH = 0.75


class Clusters:
    """Clusters of rows of `vectors`; `labels` names each row's cluster by one of its rows."""

    def __init__(self, vectors: Vectors, labels: Rows) -> None:
        self.labels = labels.copy()
        self.sizes = np.bincount(labels, minlength=len(labels))
        self._sums = np.zeros_like(vectors)
        is_head = labels == np.arange(len(labels))
        np.copyto(self._sums, vectors, where=is_head[:, None])
        for start in range(0, len(labels), _ROWS_AT_ONCE):
            rows = start + np.flatnonzero(~is_head[start : start + _ROWS_AT_ONCE])
            np.add.at(self._sums, labels[rows], vectors[rows])
        self._scales = _scales(np.einsum("ij,ij->i", self._sums, self._sums), self.sizes)

    def means(self, clusters: Rows) -> Vectors:
        return self._sums[clusters] / self.sizes[clusters, None].astype(np.float32)

    def directions(self, clusters: Rows) -> Vectors:
        """Vectors whose products are the similarities between clusters."""
        directions = self._sums[clusters]
        directions *= self._scales[clusters, None]
        return directions

    def neighbours(
        self, of: Rows, among: Rows, floor: float, k: int = _NEIGHBOURS
    ) -> tuple[Rows, Rows, Rows]:
        """The pairs of near clusters above `floor`, with their similarities."""
        base = self.directions(among)
        queries = base if np.array_equal(of, among) else self.directions(of)
        similarities, found = nearest(queries, base, k)
        rows, columns = np.nonzero(similarities >= floor)
        first, second = of[rows], among[found[rows, columns]]
        distinct = first != second
        return first[distinct], second[distinct], similarities[rows, columns][distinct]

    def link(self, members: Rows, threshold: float, allowed: Allowed) -> None:
        """Merge the clusters of `members`, the most alike first, down to `threshold`."""
        changed = np.unique(self.labels[members])
        while len(changed):
            before = self.sizes.copy()
            among = np.unique(self.labels[members])
            first, second, _ = self.neighbours(changed, among, threshold - _SLACK)
            self._descend(first, second, threshold, allowed)
            # A cluster that grew may have had all its neighbours inside itself.
            changed = np.flatnonzero(self.sizes > np.maximum(before, _NEIGHBOURS // 2))

    def _descend(self, first: Rows, second: Rows, threshold: float, allowed: Allowed) -> None:
        first, second = self._distinct(first, second)
        similarities = self._similarities(first, second)
        while len(similarities) and (top := float(similarities.max())) >= threshold:
            level = max(top - _STEP, threshold)
            (ripe,) = np.nonzero(similarities >= level)
            ripe = ripe[np.argsort(-similarities[ripe], kind="stable")]
            before = self.sizes.copy()
            self._merge(first[ripe], second[ripe], level, allowed)
            touched = self.sizes != before
            stale = touched[first] | touched[second]
            # A ripe pair that nothing touched was refused, and would be again.
            kept = ~stale & (similarities < level)
            a, b = self._distinct(self.labels[first[stale]], self.labels[second[stale]])
            first, second = np.concatenate([first[kept], a]), np.concatenate([second[kept], b])
            similarities = np.concatenate([similarities[kept], self._similarities(a, b)])

    def _merge(self, first: Rows, second: Rows, level: float, allowed: Allowed) -> None:
        sums, sizes, scales = self._sums, self.sizes, self._scales
        into: dict[int, int] = {}
        for a, b in zip(first.tolist(), second.tolist(), strict=True):
            while a in into:
                a = into[a]
            while b in into:
                b = into[b]
            if a == b:
                continue
            product = float(sums[a] @ sums[b])
            alike = product * scales[a] * scales[b] >= level - 1e-5
            if alike and allowed(a, b, product / (sizes[a] * sizes[b])):
                if sizes[a] < sizes[b]:
                    a, b = b, a
                into[b] = a
                sums[a] += sums[b]
                sizes[a], sizes[b] = sizes[a] + sizes[b], 0
                scales[a] = _scales(sums[a] @ sums[a], sizes[a])
        renamed = np.arange(len(sizes))
        for b, a in reversed(into.items()):
            renamed[b] = renamed[a]
        self.labels = renamed[self.labels]

    def _distinct(self, first: Rows, second: Rows) -> tuple[Rows, Rows]:
        count = len(self.labels)
        codes = np.sort(
            (np.minimum(first, second) * count + np.maximum(first, second))[first != second]
        )
        return np.divmod(codes[np.diff(codes, prepend=-1) > 0], count)

    def _similarities(self, first: Rows, second: Rows) -> Rows:
        products = np.empty(len(first), np.float32)
        for start in range(0, len(first), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            products[part] = np.einsum(
                "ij,ij->i", self._sums[first[part]], self._sums[second[part]]
            )
        return products * self._scales[first] * self._scales[second]


def _scales(squared_lengths: Any, sizes: Any) -> Any:
    """What turns a cluster's sum into its direction.

    A mean of many faces is short, and so are its chance products with strangers. Stretching it
    part of the way back to length 1 lets a hard photo join a well-known person.
    """
    sizes = np.maximum(sizes, 1)
    mean_lengths = np.maximum(np.sqrt(squared_lengths) / sizes, 0.3)
    return np.float32(1 / (sizes * mean_lengths**_STRETCH))
