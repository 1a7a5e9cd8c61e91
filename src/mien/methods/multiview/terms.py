"""What one view adds to multi-view clustering: its neighbour graph and its predictability."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import eigh, orth
from scipy.sparse.linalg import LinearOperator, svds
from sklearn.kernel_approximation import RBFSampler
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from mien.numeric.neighbours import nearest

_NARROW = 8  # with so few columns, a row's direction alone says too little
_LIFTED_WIDTH = 256
_EXACT_SIDE = 1000  # the largest Gram matrix that is decomposed whole
_EXACT_SPARSE_ROWS = 10_000  # above this, neighbours are sought among the leading components
_SEARCH_COMPONENTS = 64
_BLOCK = 2**22  # products held at once
_TINY = 1e-12


@dataclass(frozen=True)
class Directions:
    """A view's rows, centred and of length 1: `scale * (rows - mean)`, never formed if sparse."""

    rows: Any
    mean: NDArray[Any]
    scale: NDArray[Any]

    @classmethod
    def of(cls, view: Any) -> "Directions":
        n, width = view.shape
        if width <= _NARROW:
            return cls.of(_lifted(dense(view)))
        rows = normalize(view)
        if sparse.issparse(rows) and rows.nnz:
            rows = rows[:, np.unique(rows.indices)]  # hashed features leave most columns empty
        mean = np.asarray(rows.mean(axis=0, dtype=np.float64)).ravel()
        if not sparse.issparse(rows):
            rows -= mean
            return cls(normalize(rows, copy=False), np.zeros(width), np.ones(n))
        squares = np.asarray(rows.multiply(rows).sum(axis=1)).ravel() - 2 * rows @ mean
        lengths = np.sqrt(np.maximum(squares + mean @ mean, 0))
        return cls(rows, mean, np.divide(1, lengths, out=np.zeros(n), where=lengths > 1e-6))

    def cosines(self, part: slice = slice(None)) -> NDArray[Any]:
        """Between some rows and all rows."""
        along = self.rows @ self.mean
        products = dense(self.rows[part] @ self.rows.T) - along[part, None] - along
        return (products + self.mean @ self.mean) * self.scale[part, None] * self.scale

    def components(self, count: int) -> tuple[NDArray[Any], NDArray[Any]]:
        """The leading left singular vectors and their singular values, the largest first."""
        n, width = self.rows.shape
        count = min(count, n, width)
        if n <= max(_EXACT_SIDE, 2 * count) and n <= width:
            squares, vectors = eigh(self.cosines(), subset_by_index=[n - count, n - 1])
        elif width <= max(_EXACT_SIDE, 2 * count):
            squares, axes = eigh(self._scatter(), subset_by_index=[width - count, width - 1])
            vectors = normalize(self._times(axes), axis=0)
        else:
            operator = LinearOperator(
                (n, width), self._times, self._transposed_times, self._times, np.float64
            )
            vectors, values, _ = svds(operator, count, tol=1e-3, rng=np.random.default_rng(0))
            squares = values**2
        order = np.argsort(-squares)
        return vectors[:, order], np.sqrt(np.maximum(squares[order], 0))

    def neighbours(self, k: int) -> tuple[NDArray[Any], NDArray[Any]]:
        """Each row's squared distances to its k nearest others, and their indices."""
        n = self.rows.shape[0]
        if not sparse.issparse(self.rows):
            cosines, indices = nearest(self.rows, self.rows, k + 1)
        elif n > _EXACT_SPARSE_ROWS:
            vectors, values = self.components(_SEARCH_COMPONENTS)
            reduced = normalize(vectors * values)
            cosines, indices = nearest(reduced, reduced, k + 1)
        else:
            cosines, indices = self._sparse_search(k + 1)
        # Among duplicates a row need not come first in its own list, nor be in it.
        others = np.argsort(indices == np.arange(n)[:, None], axis=1, kind="stable")[:, :k]
        distances = 2 - 2 * np.take_along_axis(cosines, others, 1).astype(np.float64)
        return np.maximum(distances, 0), np.take_along_axis(indices, others, 1)

    def _sparse_search(self, k: int) -> tuple[NDArray[Any], NDArray[Any]]:
        n = self.rows.shape[0]
        cosines, indices = np.empty((n, k)), np.empty((n, k), int)
        for start in range(0, n, _BLOCK // n):
            part = slice(start, start + _BLOCK // n)
            block = self.cosines(part)
            indices[part] = np.argpartition(block, -k, axis=1)[:, -k:]
            cosines[part] = np.take_along_axis(block, indices[part], 1)
        order = np.argsort(-cosines, axis=1)
        return np.take_along_axis(cosines, order, 1), np.take_along_axis(indices, order, 1)

    def _scatter(self) -> NDArray[Any]:
        weights = self.scale**2
        weighted = sparse.diags_array(weights.astype(self.rows.dtype)) @ self.rows
        cross = np.outer(self.rows.T @ weights, self.mean)
        centring = weights.sum() * np.outer(self.mean, self.mean) - cross - cross.T
        return dense(self.rows.T @ weighted) + centring

    def _times(self, right: NDArray[Any]) -> NDArray[Any]:
        right = right.astype(self.rows.dtype, copy=False)
        return ((self.rows @ right - self.mean @ right).T * self.scale).T

    def _transposed_times(self, left: NDArray[Any]) -> NDArray[Any]:
        left = (left.T * self.scale).T.astype(self.rows.dtype)
        return self.rows.T @ left - np.multiply.outer(self.mean, left.sum(axis=0))


def dense(matrix: Any) -> NDArray[Any]:
    return matrix.toarray() if sparse.issparse(matrix) else np.asarray(matrix)


def _lifted(points: NDArray[Any]) -> NDArray[Any]:
    """Random Fourier features, whose cosines fall as the points' distances grow."""
    centred = points - points.mean(axis=0, dtype=np.float64)
    spread = np.sqrt(np.mean(np.sum(centred**2, axis=1))) or 1
    return RBFSampler(n_components=_LIFTED_WIDTH, random_state=0).fit_transform(centred / spread)


def self_tuned_graph(view: Directions, k: int) -> sparse.csr_array:
    """A heat kernel whose width at each row is the distance to its k-th neighbour."""
    distances, indices = view.neighbours(k)
    widths = np.sqrt(distances[:, -1]) + 1e-3 * np.sqrt(distances.mean()) + _TINY
    return _normalised_graph(distances / (widths[:, None] * widths[indices]), indices)


def heat_graph(view: NDArray[Any], k: int) -> sparse.csr_array:
    """A heat kernel of one width, on Euclidean distances."""
    distances, indices = NearestNeighbors(n_neighbors=k).fit(view).kneighbors()
    return _normalised_graph(distances**2 / (np.mean(distances**2) or 1), indices)


def _normalised_graph(energies: NDArray[Any], indices: NDArray[Any]) -> sparse.csr_array:
    """D^-½ W D^-½, for W = exp(-energies) made symmetric."""
    n, k = indices.shape
    weights = np.exp(-energies).ravel() + _TINY
    graph = sparse.csr_array((weights, (np.repeat(np.arange(n), k), indices.ravel())), (n, n))
    graph = graph.maximum(graph.T)
    scale = sparse.diags_array(graph.sum(axis=1) ** -0.5)
    return sparse.csr_array(scale @ graph @ scale)


def ridge_factor(view: Directions, n_clusters: int) -> NDArray[Any]:
    """F, where F Fᵀ is the hat matrix of ridge regression on the view, with an intercept."""
    vectors, values = view.components(2 * n_clusters + 10)
    ridge = values[min(n_clusters, len(values)) - 1]
    factor = vectors * values / np.sqrt(values**2 + ridge**2 + 1e-6 * values[0] ** 2 + _TINY)
    return np.column_stack(
        [factor - factor.mean(axis=0), np.full(len(factor), len(factor) ** -0.5)]
    )


def projection_factor(view: NDArray[Any]) -> NDArray[Any]:
    """F, where F Fᵀ is the projection on the view's columns, normalised like an affinity."""
    basis = orth(view)
    step = max(1, _BLOCK // len(basis))
    degrees = np.concatenate(
        [np.abs(basis[i : i + step] @ basis.T).sum(axis=1) for i in range(0, len(basis), step)]
    )
    return basis / np.sqrt(degrees + _TINY)[:, None]
