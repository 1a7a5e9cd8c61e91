"""The leading eigenvectors of a large symmetric operator."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh, qr

Operator = Callable[[NDArray[Any]], NDArray[Any]]

_DENSE_ROWS = 600  # up to here a dense solver is the quicker
_DEGREE = 10
_MAX_PASSES = 20
_TOLERANCE = 1e-4


def leading_eigenvectors(apply: Operator, start: NDArray[Any], count: int) -> NDArray[Any]:
    """Turn the columns of `start` into eigenvectors, largest eigenvalue first.

    The eigenvalues must lie in -1 to 1. The first `count` columns converge; the others speed
    that up. This is Chebyshev-filtered subspace iteration (Zhou and Saad, 2007). Unlike Lanczos
    it finds repeated eigenvalues, which well separated clusters have, and gains from a good start.
    """
    n, width = start.shape
    if n <= max(_DENSE_ROWS, 3 * width):
        return eigh(apply(np.eye(n)), subset_by_index=[n - width, n - 1])[1][:, ::-1]
    block = start
    for _ in range(_MAX_PASSES):
        basis = qr(block, mode="economic", check_finite=False)[0]
        image = apply(basis)
        values, rotation = np.linalg.eigh(basis.T @ image)
        values, rotation = values[::-1], rotation[:, ::-1]
        vectors, image = basis @ rotation, image @ rotation
        if np.linalg.norm((image - vectors * values)[:, :count], axis=0).max() < _TOLERANCE:
            break
        block = _filtered(apply, vectors, image, cut=max(values[-1], 0))
    return vectors


def _filtered(
    apply: Operator, block: NDArray[Any], image: NDArray[Any], cut: float
) -> NDArray[Any]:
    """Apply the polynomial that stays small from -1 to `cut` and grows fastest above it."""
    centre, radius = (cut - 1) / 2, (cut + 1) / 2
    previous, current = block, (image - centre * block) / radius
    for _ in range(_DEGREE - 1):
        previous, current = current, (apply(current) - centre * current) * (2 / radius) - previous
    return current
