"""Similarity transforms of images, points and detections."""

import math
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from mien.media.images import Image
from mien.models.base import Detection

Affine: TypeAlias = NDArray[Any]  # (2, 3)

_MOST_GROWTH = 4 / 3  # after halving, a warp shrinks by at most 1.5 or enlarges by at most this


def fit_similarity(source: NDArray[Any], target: NDArray[Any]) -> Affine:
    """The least-squares turn, scale and shift that takes `source` points to `target`."""
    z, w = source @ (1, 1j), target @ (1, 1j)
    z_centre, w_centre = z.sum() / len(z), w.sum() / len(w)
    z -= z_centre
    gain = np.vdot(z, w) / max(np.vdot(z, z).real, 1e-9)
    return similarity(gain, w_centre - gain * z_centre)


def similarity(gain: complex, shift: complex) -> Affine:
    """The map `z -> gain * z + shift` on points written as `x + iy`."""
    return np.array([[gain.real, -gain.imag, shift.real], [gain.imag, gain.real, shift.imag]])


def cut(image: Image, transform: Affine, side: int) -> Image:
    """Warp into a square. Averages first where the warp shrinks, which would alias otherwise."""
    (a, _, dx), (c, _, dy) = transform.tolist()
    gain, shift = complex(a, c), complex(dx, dy)
    step = 2 ** int(math.log2(max(_MOST_GROWTH / max(abs(gain), 1e-6), 1)))
    if step > 1:
        centre = ((1 + 1j) * side / 2 - shift) / gain
        reach = side / 2 * (abs(a) + abs(c)) / abs(gain) ** 2 + 2 * step
        left, top = max(int(centre.real - reach), 0), max(int(centre.imag - reach), 0)
        region = image[
            top : max(int(centre.imag + reach), 0), left : max(int(centre.real + reach), 0)
        ]
        height, width = region.shape[0] // step, region.shape[1] // step
        if height and width:
            image = resized(region[: height * step, : width * step], 1 / step)
            origin = complex(left, top) + (1 + 1j) * (step - 1) / 2
            transform = similarity(gain * step, gain * origin + shift)
    return cv2.warpAffine(image, transform, (side, side))


def resized(image: Image, scale: float, *, rough: bool = False) -> Image:
    """Resize without aliasing; halving is many times faster than a general area filter.

    `rough` averages only 4 or 16 samples for each pixel, which spares reading a whole large image.
    """
    height, width = image.shape[:2]
    size = max(1, round(width * scale)), max(1, round(height * scale))
    if rough and scale < 1 / 2:
        samples = 1 if scale > 1 / 3 else 2
        image = cv2.resize(image, (samples * size[0], samples * size[1]))
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    if image.shape[1::-1] == size:
        return image
    return cv2.resize(image, size, interpolation=cv2.INTER_CUBIC if scale > 1 else cv2.INTER_LINEAR)


def moved_points(points: NDArray[Any], transform: Affine) -> NDArray[Any]:
    return points @ transform[:, :2].T + transform[:, 2]


def moved(detection: Detection, transform: Affine) -> Detection:
    """A detection after a similarity transform; its box stays parallel to the axes."""
    x, y, width, height = detection.box
    (a, b, dx), (c, d, dy) = transform.tolist()
    x, y = x + width / 2, y + height / 2
    scale = (a * a + c * c) ** 0.5
    width, height = (height, width) if abs(c) > abs(a) else (width, height)
    width, height = width * scale, height * scale
    box = (a * x + b * y + dx - width / 2, c * x + d * y + dy - height / 2, width, height)
    return Detection(box, moved_points(detection.landmarks, transform), detection.score)
