"""Average linkage without a distance matrix.

The mean cosine between two clusters of unit vectors is the product of their means, so a cluster
is just a sum and a count. Only clusters that are near neighbours are ever compared.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from mien.models.base import Vectors
from mien.numeric.neighbours import nearest

Rows = NDArray[Any]
Pairs = tuple[Rows, Rows, Rows]  # two clusters, and their similarity
# Asked before each merge, with the two clusters' labels and how alike they are: their faces' mean
# cosine if both are well known, else their similarity, which makes up for a hard photo.
Allowed = Callable[[int, int, float], bool]

_NEIGHBOURS = 10
_STEP = 0.025  # merges within this of each other may happen in either order
_SLACK = 0.1  # merging can raise a pair's similarity, so slightly weaker pairs are kept in view
_ROWS_AT_ONCE = 2048
_WELL_KNOWN = 4  # faces
_STRETCH = 0.75
_SHORTEST = 0.3  # a shorter mean is stretched no further


class Evidence(Protocol):
    """What is known of faces besides their vectors."""

    traits: Rows  # (n_faces, n_traits); a cluster's traits are the sum of its faces'

    def margins(self, first: Rows, second: Rows) -> Rows:
        """What to add to the similarity of each pair of clusters, given their traits."""
        ...


class Clusters:
    """Clusters of rows of `vectors`; `labels` names each row's cluster by one of its rows."""

    def __init__(self, vectors: Vectors, labels: Rows, evidence: Evidence | None = None) -> None:
        self.labels = labels.copy()
        self.sizes = np.bincount(labels, minlength=len(labels))
        self.sums = _sums(vectors, labels)
        self._scales = scales(np.einsum("ij,ij->i", self.sums, self.sums), self.sizes)
        self._evidence = evidence
        self.traits = _sums(evidence.traits if evidence else np.zeros((len(labels), 0)), labels)

    def means(self, clusters: Rows) -> Vectors:
        return self.sums[clusters] / self.sizes[clusters, None].astype(np.float32)

    def directions(self, clusters: Rows) -> Vectors:
        """Vectors whose products are the similarities between clusters, before any evidence."""
        directions = self.sums[clusters]
        directions *= self._scales[clusters, None]
        return directions

    def neighbours(self, of: Rows, among: Rows, floor: float, k: int = _NEIGHBOURS) -> Pairs:
        """The pairs of near clusters above `floor`, with their similarities."""
        base = self.directions(among)
        queries = base if np.array_equal(of, among) else self.directions(of)
        similarities, found = nearest(queries, base, k, floor)
        rows, columns = np.nonzero(similarities >= floor)
        first, second = of[rows], among[found[rows, columns]]
        distinct = first != second
        first, second = first[distinct], second[distinct]
        return first, second, similarities[rows, columns][distinct] + self._margins(first, second)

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
        sums, sizes, factors, traits = self.sums, self.sizes, self._scales, self.traits
        needed = level - self._margins(first, second) - 1e-5
        smaller = np.minimum(sizes[first], sizes[second])
        into: dict[int, int] = {}
        for a, b, least, size in zip(
            first.tolist(), second.tolist(), needed.tolist(), smaller.tolist(), strict=True
        ):
            while a in into:
                a = into[a]
            while b in into:
                b = into[b]
            if a == b:
                continue
            if sizes[a] < sizes[b]:
                a, b = b, a
            if self._evidence and sizes[b] > size:
                continue  # its margin is out of date; the next round takes the pair up again
            product = float(sums[a] @ sums[b])
            similarity = product * factors[a] * factors[b]
            cosine = product / (sizes[a] * sizes[b]) if sizes[b] >= _WELL_KNOWN else similarity
            if similarity >= least and allowed(a, b, cosine):
                into[b] = a
                sums[a] += sums[b]
                traits[a] += traits[b]
                size = sizes[a] = int(sizes[a] + sizes[b])
                sizes[b] = 0
                length = max(float(sums[a] @ sums[a]) ** 0.5 / size, _SHORTEST)
                factors[a] = 1 / (size * length**_STRETCH)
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
        products = paired_products(self.sums, first, self.sums, second)
        return products * self._scales[first] * self._scales[second] + self._margins(first, second)

    def _margins(self, first: Rows, second: Rows) -> Rows:
        if self._evidence is None:
            return np.zeros(len(first), np.float32)
        return self._evidence.margins(self.traits[first], self.traits[second])


def paired_products(left: Vectors, first: Rows, right: Vectors, second: Rows) -> Rows:
    """The product of each row `left[first]` with its own row of `right[second]`."""
    products = np.empty(len(first), np.float32)
    for start in range(0, len(first), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        products[part] = np.einsum("ij,ij->i", left[first[part]], right[second[part]])
    return products


def scales(squared_lengths: Rows, sizes: Rows) -> Rows:
    """What turns a cluster's sum into its direction.

    A mean of many faces is short, and so are its chance products with strangers. Stretching it
    part of the way back to length 1 lets a hard photo join a well-known person.
    """
    sizes = np.maximum(sizes, 1)
    mean_lengths = np.maximum(np.sqrt(squared_lengths.clip(0)) / sizes, _SHORTEST)
    return (1 / (sizes * mean_lengths**_STRETCH)).astype(np.float32)


def labels_by_row(groups: Rows) -> Rows:
    """Rename each group after the first of its rows, as `Clusters` wants."""
    _, first_rows, inverse = np.unique(groups, return_index=True, return_inverse=True)
    return first_rows[inverse]


def best_faces(labels: Rows, quality: Rows) -> Rows:
    """For each cluster label, its row of the highest quality."""
    order = np.argsort(-quality, kind="stable")
    clusters, first = np.unique(labels[order], return_index=True)
    best = np.arange(len(labels))
    best[clusters] = order[first]
    return best


def by_similarity(pairs: Sequence[Rows]) -> Iterable[tuple[int, int, float]]:
    order = np.argsort(-pairs[2], kind="stable")
    return zip(*(column[order].tolist() for column in pairs), strict=True)


def cluster_each(vectors: Vectors, people: Rows, threshold: float) -> Clusters:
    """Cluster each person's faces by themselves."""
    clusters = Clusters(vectors, np.arange(len(vectors)))
    _, person_of, counts = np.unique(people, return_inverse=True, return_counts=True)
    (several,) = np.nonzero(counts[person_of] > 1)
    clusters.link(several, threshold, lambda a, b, _: people[a] == people[b])
    return clusters


def _sums(rows: Rows, labels: Rows) -> Rows:
    sums = np.zeros_like(rows)
    is_head = labels == np.arange(len(labels))
    np.copyto(sums, rows, where=is_head[:, None])
    for start in range(0, len(labels), _ROWS_AT_ONCE):
        part = start + np.flatnonzero(~is_head[start : start + _ROWS_AT_ONCE])
        np.add.at(sums, labels[part], rows[part])
    return sums
