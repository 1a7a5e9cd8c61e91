"""Nearest neighbours by inner product: exact while that is quick, then through faiss."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

EXACT_PRODUCTS = 2e11  # multiplications; a few seconds on two cores
_FEW_QUERIES = 2000  # building an index costs as much as this many exact searches
_BLOCK = 2**22  # similarities held at once
_PROBES = 24


def nearest(queries: NDArray[Any], base: NDArray[Any], k: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Find the `min(k, len(base))` rows of `base` nearest to each query, the nearest first.

    Returns their similarities and their indices, each of shape (n_queries, k).
    """
    queries, base = (np.ascontiguousarray(a, dtype=np.float32) for a in (queries, base))
    k = min(k, len(base))
    if len(queries) == 0 or k == 0:
        return np.empty((len(queries), k), np.float32), np.empty((len(queries), k), np.int64)
    if len(queries) * len(base) <= 16 * _BLOCK:
        return _in_blocks(queries, base, k)
    import faiss

    if len(queries) * base.size <= EXACT_PRODUCTS or len(queries) < _FEW_QUERIES:
        return faiss.knn(queries, base, k, faiss.METRIC_INNER_PRODUCT)
    return _through_index(queries, base, k)


def _in_blocks(queries: NDArray[Any], base: NDArray[Any], k: int) -> tuple[NDArray[Any], ...]:
    similarities, indices = [], []
    rows = max(1, _BLOCK // len(base))
    for start in range(0, len(queries), rows):
        products = queries[start : start + rows] @ base.T
        best = np.argpartition(products, -k, axis=1)[:, -k:]
        values = np.take_along_axis(products, best, 1)
        order = np.argsort(-values, axis=1, kind="stable")
        similarities.append(np.take_along_axis(values, order, 1))
        indices.append(np.take_along_axis(best, order, 1))
    return np.concatenate(similarities), np.concatenate(indices)


def _through_index(queries: NDArray[Any], base: NDArray[Any], k: int) -> tuple[NDArray[Any], ...]:
    import faiss

    cells = int(np.sqrt(len(base)))
    index = faiss.index_factory(base.shape[1], f"IVF{cells},Flat", faiss.METRIC_INNER_PRODUCT)
    index.cp.niter, index.cp.max_points_per_centroid, index.cp.min_points_per_centroid = 6, 64, 1
    index.train(base)
    index.add(base)
    index.nprobe = _PROBES
    similarities, indices = index.search(queries, k)
    # A query whose cells hold fewer than k rows gets -1 for the rest: repeat its nearest.
    found = indices >= 0
    return np.where(found, similarities, similarities[:, :1]), np.where(
        found, indices, indices[:, :1]
    )
