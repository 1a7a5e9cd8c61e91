"""Ridge regression on one-hot labels, with exact leave-one-image-out scores."""

import numpy as np
from scipy import linalg

from mien.methods.few_shot.discriminants import Projection
from mien.numeric.arrays import Array, class_means


def fit_ridge(
    copies: Array, labels: Array, strength: float, left_out: Array
) -> tuple[Projection, Array]:
    """Fit to `(n_faces, n_copies, n_features)`, which is overwritten.

    The penalty is `strength` times the mean squared length of a centred row. Also returns, for
    each face in `left_out`, the scores of its first copy under a fit without any of its copies.
    """
    n_faces, n_copies, n_features = copies.shape
    rows, row_labels = copies.reshape(-1, n_features), labels.repeat(n_copies)
    mean = rows.mean(axis=0, dtype=np.float64).astype(rows.dtype)
    rows -= mean
    wide = len(rows) <= n_features
    system = rows @ rows.T if wide else rows.T @ rows
    penalty = max(strength * float(np.trace(system)) / len(rows), 1e-12)
    system[np.diag_indices_from(system)] += penalty
    factor = linalg.cholesky(system.T, lower=True, overwrite_a=True, check_finite=False)
    shares = (np.bincount(labels) / n_faces).astype(rows.dtype)

    def targets(of: Array) -> Array:
        return (of[:, None] == np.arange(len(shares))) - shares

    # A face's held-out error is its residual, divided by one minus its block of the hat matrix.
    if wide:
        dual = linalg.cho_solve((factor, True), targets(row_labels), check_finite=False)
        weights = rows.T @ dual
        inverse = linalg.get_lapack_funcs("trtri", [factor])(factor, lower=True, overwrite_c=True)[
            0
        ]
        own = inverse.T.reshape(n_faces, n_copies, -1)[left_out]
        blocks = own @ own.swapaxes(1, 2)
        residuals = dual.reshape(n_faces, n_copies, -1)[left_out]
    else:
        sums = class_means(rows, row_labels).T * (shares * len(rows))
        weights = linalg.cho_solve((factor, True), sums, check_finite=False)
        own = rows.reshape(copies.shape)[left_out]
        residuals = targets(labels[left_out])[:, None] - own @ weights
        flat = own.reshape(-1, n_features).T
        own = linalg.solve_triangular(factor, flat, lower=True, check_finite=False).T.reshape(
            own.shape
        )
        blocks = np.eye(n_copies) - own @ own.swapaxes(1, 2)
    held_out = targets(labels[left_out]) - np.linalg.solve(blocks, residuals)[:, 0]
    return Projection(mean, weights), held_out


def faces_to_leave_out(labels: Array, most: int = 400) -> Array:
    """Evenly spread faces of the people who have another one to be recognised by."""
    order = np.argsort(labels, kind="stable")
    spare = order[np.bincount(labels)[labels[order]] > 1]
    return spare[np.linspace(0, len(spare) - 1, min(len(spare), most)).astype(int)]
