"""mien's image conventions: upright RGB `uint8`, and boxes as `x, y, w, h` in its pixels."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mien.errors import MienError

Image: TypeAlias = NDArray[Any]  # (height, width, 3), uint8
Box: TypeAlias = tuple[float, float, float, float]

_ROUNDING_SLACK = 1e-3  # filters leave floats a hair outside 0 to 1


def as_rgb(array: NDArray[Any]) -> Image:
    """Convert grey, RGB or RGBA pixels (`uint8`, `uint16`, or floats in 0 to 1) by scaling."""
    pixels = array[..., None] if array.ndim == 2 else array
    if pixels.ndim != 3 or pixels.shape[2] > 4 or pixels.size == 0:
        raise MienError(
            "An image array has the shape (height, width) or (height, width, 1 to 4 channels); "
            f"got {array.shape}."
        )
    pixels = _as_bytes(pixels)
    if pixels.shape[2] in (2, 4):
        alpha = pixels[..., -1:].astype(np.uint16)
        pixels = ((pixels[..., :-1] * alpha + 255 * (255 - alpha) + 127) // 255).astype(np.uint8)
    return np.ascontiguousarray(np.broadcast_to(pixels, (*pixels.shape[:2], 3)))


def _as_bytes(pixels: NDArray[Any]) -> NDArray[Any]:
    if pixels.dtype == np.uint8:
        return pixels
    if pixels.dtype.kind == "u" and pixels.dtype.itemsize == 2:
        return (pixels >> 8).astype(np.uint8)
    if pixels.dtype.kind != "f":
        raise MienError(f"An image array holds uint8, uint16 or floats; got {pixels.dtype}.")
    low, high = pixels.min(), pixels.max()
    if not (low >= -_ROUNDING_SLACK and high <= 1 + _ROUNDING_SLACK):
        raise MienError(f"A float image holds values from 0 to 1; got {low:g} to {high:g}.")
    return np.rint(pixels * 255).clip(0, 255).astype(np.uint8)


def whole_pixels(box: Box) -> tuple[int, int, int, int]:
    x, y, width, height = map(round, box)
    return x, y, max(width, 1), max(height, 1)


def overlap(a: Box, b: Box) -> float:
    """The area that two boxes share."""
    width = min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0])
    height = min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1])
    return max(width, 0) * max(height, 0)


def iou(a: Box, b: Box) -> float:
    """Intersection over union."""
    shared = overlap(a, b)
    return shared / (a[2] * a[3] + b[2] * b[3] - shared) if shared else 0.0
