"""Linear projections that keep people apart, and nearest neighbours among them.

Labels count from 0, and every label up to the largest occurs.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from mien.numeric.arrays import Array, batches, class_means, unit_rows

_NEGLIGIBLE = 1e-6  # an eigenvalue below this share of the largest is rounding error


@dataclass(frozen=True, eq=False)
class Projection:
    mean: Array
    axes: Array  # (n_features, n_axes), the most telling first

    def __call__(self, rows: Array) -> Array:
        return np.vstack([(batch - self.mean) @ self.axes for batch in batches(rows, 4096)])

    def first(self, n_axes: int) -> "Projection":
        return Projection(self.mean, self.axes[:, :n_axes].copy())


class Neighbours:
    """Scores a class by minus the squared distance to its nearest training row."""

    def __init__(self, rows: Array, labels: Array) -> None:
        order = np.argsort(labels, kind="stable")
        self._rows = rows[order]
        self._squares = np.einsum("ij,ij->i", self._rows, self._rows)
        self._starts = np.flatnonzero(np.diff(labels[order], prepend=-1))

    def __call__(self, queries: Array) -> Array:
        nearness = np.maximum.reduceat(2 * queries @ self._rows.T - self._squares, self._starts, 1)
        return nearness - np.einsum("ij,ij->i", queries, queries)[:, None]


def vote(scores: list[Array]) -> Array:
    """Each learner's first choice counts 1; their scores only break ties."""
    stacked = np.array(scores)
    firsts = stacked.argmax(axis=2)[..., None] == np.arange(stacked.shape[2])
    return firsts.sum(axis=0) + unit_rows(stacked).mean(axis=0) / 2


def principal_axes(rows: Array, n_axes: int) -> Projection:
    """PCA, from the smaller of the scatter and the Gram matrix."""
    mean = rows.mean(axis=0, dtype=np.float64)
    centred = rows - mean
    wide = len(rows) < rows.shape[1]
    values, vectors = linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
    axes = _leading(values, vectors, n_axes)
    return Projection(mean, unit_rows(axes.T @ centred).T if wide else axes)


def pca_lda(rows: Array, labels: Array, most_axes: int | None = None) -> Projection:
    """Fisherfaces: PCA to `n_faces - n_people` axes or `most_axes`, then LDA to axes of length 1.

    With one image a person there is no scatter within people, and it is PCA alone.
    """
    spare = len(rows) - labels.max() - 1
    pca = principal_axes(rows, most_axes or spare or len(rows))
    if not spare:
        return pca
    lda = shrunk_lda(pca(rows), labels, shrinkage=1e-9)
    return Projection(pca.mean, pca.axes @ unit_rows(lda.axes.T).T)


def discriminant_basis(rows: Array, labels: Array) -> Projection:
    """PCA and LDA whose output can bear another round of both.

    Fisherfaces squeeze each training person to a point, which misleads whatever learns from them
    next. So PCA keeps half as many axes, and LDA's axes are made orthonormal, in their order.
    """
    spare = len(rows) - labels.max() - 1
    fisher = pca_lda(rows, labels, most_axes=-(-spare // 2))
    return Projection(fisher.mean, np.linalg.qr(fisher.axes)[0] * fisher.axes.any(axis=0))


def shrunk_lda(
    rows: Array, labels: Array, shrinkage: float, *, overwrite: bool = False
) -> Projection:
    """LDA with `shrinkage` times the mean eigenvalue added to the scatter within people.

    The axes are orthonormal under that scatter. No matrix is larger than the smaller of
    `n_rows` and `n_features` squared. With `overwrite`, `rows` serve as scratch space.
    """
    counts, means = np.bincount(labels), class_means(rows, labels)
    within = rows if overwrite else rows.copy()
    for batch, own in zip(batches(within), batches(labels), strict=True):
        batch -= means[own]
    overall = (counts / len(rows)).astype(rows.dtype) @ means
    between = np.sqrt(counts, dtype=rows.dtype)[:, None] * (means - overall)
    wide = len(rows) < rows.shape[1]
    scatter = within @ within.T if wide else (within.T @ within).astype(np.float64)
    # Where people do not vary at all, the floor alone remains and this is PCA of their means.
    spread = max(np.trace(scatter), 1e-9 * np.vdot(between, between), 1e-20)
    floor = float(shrinkage * spread / min(len(rows) - 1, rows.shape[1]))
    scatter[np.diag_indices_from(scatter)] += floor
    if wide:  # Woodbury's identity
        factor = linalg.cho_factor(scatter.T, overwrite_a=True, check_finite=False)
        solved = between - linalg.cho_solve(factor, within @ between.T).T @ within
        gains, mixes = linalg.eigh((solved @ between.T).astype(np.float64))
        mixes /= np.sqrt(np.maximum(gains, 1e-30) * floor)
        axes = solved.T @ _leading(gains, mixes, len(counts) - 1).astype(rows.dtype)
    else:
        gains, mixes = linalg.eigh(between.T @ between, scatter)
        axes = _leading(gains, mixes, len(counts) - 1)
    return Projection(means.mean(axis=0), axes.astype(rows.dtype, copy=False))


def _leading(values: Array, vectors: Array, most: int) -> Array:
    """The eigenvectors of the largest eigenvalues; one column of zeros if all are null."""
    count = min(most, np.count_nonzero(values > _NEGLIGIBLE * max(values[-1], 0)))
    return vectors[:, ::-1][:, :count].copy() if count else np.zeros((len(vectors), 1))
