"""Directional smoothing that stops at edges: local polynomial approximation (LPA) at the scale
that the intersection of confidence intervals (ICI) allows.

V. Katkovnik, K. Egiazarian and J. Astola, "Local Approximation Techniques in Signal and Image
Processing", SPIE Press, 2006.
"""

from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

SCALES = (1, 2, 3, 5)
DIRECTIONS = 4

_CONFIDENCE = 2.0  # half an interval, in deviations
_DAUBECHIES_2_DETAIL = np.array([-0.48296291, 0.83651630, -0.22414387, -0.12940952], np.float32)
_MEDIAN_OF_UNIT_NOISE = 0.6745


@cache
def lpa_kernel(scale: int, direction: int, order: int) -> NDArray[Any]:
    """Weights that fit a polynomial along a sector and read it at the apex, the kernel's centre."""
    y, x = np.mgrid[1 - scale : scale, 1 - scale : scale]
    turned = (x + 1j * y) * np.exp(-2j * np.pi * direction / DIRECTIONS)
    distance = np.abs(turned)
    in_sector = turned.real >= distance * np.cos(np.pi / DIRECTIONS) - 1e-9
    window = np.exp(-0.5 * (distance / scale) ** 2) * (in_sector & (distance <= scale - 1 + 1e-9))
    basis = turned.real.reshape(-1, 1) ** np.arange(order + 1)
    weighted = basis * window.reshape(-1, 1)
    kernel = weighted @ np.linalg.pinv(basis.T @ weighted)[:, 0]
    return kernel.reshape(window.shape).astype(np.float32)


def noise_deviation(image: NDArray[Any]) -> float:
    detail = cv2.sepFilter2D(image, cv2.CV_32F, _DAUBECHIES_2_DETAIL, _DAUBECHIES_2_DETAIL)
    return float(np.median(np.abs(detail[::2, ::2]))) / _MEDIAN_OF_UNIT_NOISE


def directional_estimates(image: NDArray[Any], order: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Per direction, the smoothed `float32` image and its kernels' norms: (DIRECTIONS, h, w)."""
    reach = _CONFIDENCE * noise_deviation(image)
    estimates = np.repeat(image[None], DIRECTIONS, axis=0)
    norms = np.ones_like(estimates)
    for direction in range(DIRECTIONS):
        lower, upper = image - reach, image + reach
        for scale in SCALES[1:]:
            kernel = lpa_kernel(scale, direction, order)
            norm = float(np.linalg.norm(kernel))
            estimate = cv2.filter2D(image, -1, kernel)
            lower = np.maximum(lower, estimate - reach * norm)
            upper = np.minimum(upper, estimate + reach * norm)
            agreeing = lower <= upper
            np.copyto(estimates[direction], estimate, where=agreeing)
            np.copyto(norms[direction], norm, where=agreeing)
    return estimates, norms


def fused_estimate(image: NDArray[Any]) -> NDArray[Any]:
    """The directions' estimates of order 0, each weighted by its precision."""
    estimates, norms = directional_estimates(image, 0)
    weights = norms**-2
    return (estimates * weights).sum(axis=0) / weights.sum(axis=0)
