"""Nearest neighbours by inner product: exact while that is quick, then by hashing."""

import math
from functools import partial

import numpy as np

from mien.numeric.arrays import Array

Neighbours = tuple[Array, Array]
_Pairs = tuple[Array, Array, Array]  # queries, rows of the base, and their products

EXACT_PRODUCTS = 6e10  # multiplications; about a second
_FEW_QUERIES = 10_000  # hashing the base costs as much as this many exact searches
_BLOCK = 2**22  # similarities held at once
_TILE = 1024  # rows and columns; a tile of products stays in the processor's cache
_TABLES = 24
_TABLES_AT_ONCE = 4
_DIRECTIONS = 0.42  # times the square root of the rows; balances hashing against comparing


def nearest(queries: Array, base: Array, k: int, floor: float = -np.inf) -> Neighbours:
    """Find the `min(k, len(base))` rows of `base` nearest to each query, the nearest first.

    Returns their similarities and their indices, each of shape (n_queries, k). A caller that
    gives a `floor` must ignore what is under it, and allows a large search to be approximate:
    that finds about 19 in 20 of the neighbours at a cosine of 0.6, and nearly all closer ones.
    """
    is_own = queries is base
    base = np.ascontiguousarray(base, dtype=np.float32)
    queries = base if is_own else np.ascontiguousarray(queries, dtype=np.float32)
    k = min(k, len(base))
    if len(queries) == 0 or k == 0:
        return np.empty((len(queries), k), np.float32), np.empty((len(queries), k), np.int64)
    if floor == -np.inf or len(queries) * len(base) <= _BLOCK // 16:
        return _in_blocks(queries, base, k)
    best = _Best(len(queries), k, floor)
    is_large = len(queries) * base.size > EXACT_PRODUCTS
    if is_large and (is_own or min(len(queries), len(base)) >= _FEW_QUERIES):
        _by_hashing(queries, base, best)
    else:
        for start in range(0, len(base), 16 * _TILE):
            columns = np.arange(start, min(start + 16 * _TILE, len(base)))
            best.take(best.hits(queries, base, np.arange(len(queries)), columns))
    return best.similarities, best.indices


def _in_blocks(queries: Array, base: Array, k: int) -> Neighbours:
    similarities, indices = [], []
    rows = max(_TILE // 8, _BLOCK // len(base))
    for start in range(0, len(queries), rows):
        products = queries[start : start + rows] @ base.T
        if k == 1:
            best = products.argmax(axis=1)[:, None]
        else:
            best = np.argpartition(products, -k, axis=1)[:, -k:]
        values = np.take_along_axis(products, best, 1)
        order = np.argsort(-values, axis=1, kind="stable")
        similarities.append(np.take_along_axis(values, order, 1))
        indices.append(np.take_along_axis(best, order, 1))
    return np.concatenate(similarities), np.concatenate(indices)


class _Best:
    """Each query's best rows so far."""

    def __init__(self, count: int, k: int, floor: float) -> None:
        self.similarities = np.full((count, k), -np.inf, np.float32)
        self.indices = np.zeros((count, k), np.int64)
        self._floor = floor

    def hits(self, queries: Array, base: Array, rows: Array, columns: Array) -> list[_Pairs]:
        """Compare these queries with these rows of the base, and keep what could be a gain."""
        found, k = [], self.indices.shape[1]
        for left in range(0, len(columns), _TILE):
            some = columns[left : left + _TILE]
            block = base[some].T
            for top in range(0, len(rows), _TILE):
                own = rows[top : top + _TILE]
                products = queries[own] @ block
                bound = np.maximum(self.similarities[own, -1:], self._floor)
                above = products >= bound
                if np.count_nonzero(above) > 2 * k * len(own):
                    above &= products >= np.partition(products, -k, axis=1)[:, -k, None]
                row, column = np.divmod(np.flatnonzero(above), len(some))
                found.append((own[row], some[column], products[row, column]))
        return found

    def take(self, found: list[_Pairs]) -> None:
        rows, columns, products = (np.concatenate(part) for part in zip(*found, strict=True))
        new = ~((self.indices[rows] == columns[:, None]) & (self.similarities[rows] > -np.inf)).any(
            1
        )
        rows, columns, products = rows[new], columns[new], products[new]
        touched = np.unique(rows)
        old, place = np.nonzero(self.similarities[touched] > -np.inf)
        rows = np.concatenate([rows, touched[old]])
        columns = np.concatenate([columns, self.indices[touched[old], place]])
        products = np.concatenate([products, self.similarities[touched[old], place]])
        order = np.lexsort((-products, rows))
        rows, columns, products = rows[order], columns[order], products[order]
        rank = np.arange(len(rows)) - np.searchsorted(rows, rows)
        kept = rank < self.indices.shape[1]
        self.similarities[rows[kept], rank[kept]] = products[kept]
        self.indices[rows[kept], rank[kept]] = columns[kept]


def _by_hashing(queries: Array, base: Array, best: _Best) -> None:
    """Cross-polytope hashing (Andoni and others, 2015).

    Each table sorts the rows into cells by the random direction that they are nearest to. Rows
    are compared only within a cell, and near rows share a cell in at least one of the tables.
    """
    from threadpoolctl import threadpool_limits

    from mien.numeric.threads import in_threads

    half = max(1, round(_DIRECTIONS * math.sqrt(len(base))))
    table = partial(_search_table, queries, base, best, half, base.mean(axis=0))
    with threadpool_limits(1, "blas"):
        for start in range(0, _TABLES, _TABLES_AT_ONCE):
            # All are searched before any is taken, so that the result does not depend on timing.
            for found in list(in_threads(table, range(start, start + _TABLES_AT_ONCE))):
                best.take(found)


def _search_table(
    queries: Array, base: Array, best: _Best, half: int, middle: Array, seed: int
) -> list[_Pairs]:
    random = np.random.default_rng(seed)
    directions = random.standard_normal((base.shape[1], half), np.float32)
    directions /= np.linalg.norm(directions, axis=0)
    stored = _cells(base, directions, middle, random)
    asked = stored if queries is base else _cells(queries, directions, middle, random)
    found = []
    for rows, columns in zip(asked, stored, strict=True):
        # One person's thousands of faces crowd a cell, and a part of them is enough for each.
        parts = max(1, len(columns) // (2 * _TILE))
        for some, others in zip(*(np.array_split(a, parts) for a in (rows, columns)), strict=True):
            found += best.hits(queries, base, some, others)
    return found


def _cells(
    rows: Array, directions: Array, middle: Array, random: np.random.Generator
) -> list[Array]:
    """The rows nearest to each direction and to its opposite, shuffled."""
    cells = np.empty(len(rows), np.uint16)
    offsets = middle @ directions
    for start in range(0, len(rows), _TILE):
        along = rows[start : start + _TILE] @ directions
        along -= offsets
        widest = np.abs(along).argmax(axis=1)
        cells[start : start + _TILE] = 2 * widest + (along[np.arange(len(along)), widest] > 0)
    order = random.permutation(len(rows))
    order = order[np.argsort(cells[order], kind="stable")]
    return np.split(order, np.bincount(cells, minlength=2 * directions.shape[1]).cumsum()[:-1])
