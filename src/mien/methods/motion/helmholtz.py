"""The Helmholtz-Hodge decomposition of a flow field."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.fft import dctn, idctn


@dataclass(frozen=True, eq=False)
class FlowDecomposition:
    """Two potentials of shape (height, width), and their flows of shape (height, width, 2)."""

    potential: NDArray[Any]
    stream_function: NDArray[Any]

    @property
    def curl_free(self) -> NDArray[Any]:
        """The gradient of the potential: zooming, and moving towards the scene."""
        down, across = np.gradient(self.potential)
        return np.dstack([across, down])

    @property
    def divergence_free(self) -> NDArray[Any]:
        """The gradient of the stream function, turned by a right angle: rolling."""
        down, across = np.gradient(self.stream_function)
        return np.dstack([down, -across])


def decompose_flow(flow: ArrayLike) -> FlowDecomposition:
    """Find the curl-free flow and the divergence-free flow that are nearest to a given one.

    Each is a least-squares fit of its own. A translation has neither curl nor divergence, so both
    hold it, and the two do not add up to `flow`.

    Parameters
    ----------
    flow : array of shape (height, width, 2)
        Each pixel's movement to the right and downwards.

    Returns
    -------
    FlowDecomposition

    Raises
    ------
    ValueError
        If `flow` has another shape, or holds NaN or infinity.

    References
    ----------
    C. Zhang, "Quad-Tree based Image Encoding Methods for Data-Adaptive Visual Feature Learning",
    dissertation, chapter 6.

    Examples
    --------
    >>> zoom = np.dstack(np.meshgrid(np.arange(-4, 5), np.arange(-4, 5)))
    >>> decompose_flow(zoom).curl_free[4, 6].round(6) + 0
    array([2., 0.])
    """
    field = np.asarray(flow, np.float64)
    if field.ndim != 3 or field.shape[2] != 2 or min(field.shape) < 2:
        raise ValueError(
            f"A flow has the shape (height, width, 2), with sides of 2 or more; got {field.shape}."
        )
    if not np.isfinite(field).all():
        raise ValueError("The flow holds NaN or infinity.")
    across, down = field[..., 0], field[..., 1]
    return FlowDecomposition(_integrate(across, down), _integrate(-down, across))


def _integrate(across: NDArray[Any], down: NDArray[Any]) -> NDArray[Any]:
    """The map with the nearest gradient: Poisson's equation, with no flux through the border."""
    flux_across = np.pad((across[:, 1:] + across[:, :-1]) / 2, ((0, 0), (1, 1)))
    flux_down = np.pad((down[1:] + down[:-1]) / 2, ((1, 1), (0, 0)))
    divergence = np.diff(flux_across, axis=1) + np.diff(flux_down, axis=0)
    rows, columns = (2 * np.cos(np.pi * np.arange(side) / side) - 2 for side in across.shape)
    eigenvalues = np.add.outer(rows, columns)
    eigenvalues[0, 0] = np.inf  # the constant is free: take 0
    return idctn(dctn(divergence) / eigenvalues)
