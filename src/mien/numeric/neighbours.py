"""Nearest neighbours by inner product: exact while that is quick, then through faiss."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Neighbours = tuple[NDArray[Any], NDArray[Any]]

EXACT_PRODUCTS = 5e10  # multiplications; about a second
_FEW_QUERIES = 2000  # building an index costs as much as this many exact searches
_BLOCK = 2**22  # similarities held at once
_SPARE = 6  # shortlisted beyond those asked for
_CODES_SCANNED = 200_000  # for each query; of a larger base, only the nearest cells are


def nearest(queries: NDArray[Any], base: NDArray[Any], k: int) -> Neighbours:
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


def _in_blocks(queries: NDArray[Any], base: NDArray[Any], k: int) -> Neighbours:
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


def _through_index(queries: NDArray[Any], base: NDArray[Any], k: int) -> Neighbours:
    """Shortlist by 4-bit codes, then rank the shortlist exactly."""
    index = _index_of(base)
    similarities = np.empty((len(queries), k), np.float32)
    indices = np.empty((len(queries), k), np.int64)
    rows = max(1, 4 * _BLOCK // ((k + _SPARE) * base.shape[1]))
    for start in range(0, len(queries), rows):
        part = slice(start, start + rows)
        _, found = index.search(_even(queries[part]), k + _SPARE)
        products = np.einsum("qd,qkd->qk", queries[part], base[found])
        products[found < 0] = -np.inf
        order = np.argsort(-products, axis=1, kind="stable")[:, :k]
        similarities[part] = np.take_along_axis(products, order, 1)
        indices[part] = np.take_along_axis(found, order, 1)
    return similarities, indices


def _index_of(base: NDArray[Any]) -> Any:
    import faiss

    base = _even(base)
    recipe = f"PQ{base.shape[1] // 2}x4fs"
    cells = math.isqrt(len(base)) if len(base) > _CODES_SCANNED else 0
    index: Any = faiss.index_factory(
        base.shape[1], f"IVF{cells},{recipe}" if cells else recipe, faiss.METRIC_INNER_PRODUCT
    )
    if cells:
        index.cp.niter, index.cp.max_points_per_centroid = 6, 64
        index.nprobe = math.ceil(cells * _CODES_SCANNED / len(base))
    index.train(base)
    index.add(base)
    return index


def _even(rows: NDArray[Any]) -> NDArray[Any]:
    """The codes take columns in pairs."""
    return np.pad(rows, ((0, 0), (0, 1))) if rows.shape[1] % 2 else rows
