"""Cut a frame into cells: small regions of one colour that keep their order in a grid."""

import cv2
import numpy as np
from numba import njit

from mien.methods.motion.flow import Array, as_pairs, pixel_grid

STEP = 7  # pixels between the cells' seeds
_COMPACTNESS = np.float32(12)  # squared colour difference that weighs as much as a pixel's distance
_CHROMA_GAIN = np.array([1, 2, 2], np.float32)  # 8-bit Lab uses little of its range for hue
_ROUNDS = 3


def superpixels(image: Array) -> tuple[Array, Array]:
    """Simple linear iterative clustering (Achanta et al.) of an RGB image.

    Returns each pixel's cell, numbered along the grid's rows, and for each cell its three
    colour values and its x and y, as (rows, columns, 5).
    """
    height, width = image.shape[:2]
    rows, columns = _grid(height, width)
    lab = cv2.cvtColor(image, cv2.COLOR_RGB2Lab).transpose(2, 0, 1)
    pixels = np.empty((5, height, width), np.float32)
    np.multiply(lab, _CHROMA_GAIN[:, None, None], out=pixels[:3])
    pixels[3:] = as_pairs(pixel_grid(height, width)).transpose(2, 0, 1)
    seeds = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)
    labels = seeds.repeat(STEP, axis=0).repeat(STEP, axis=1)[:height, :width].copy()
    centres = np.zeros((rows * columns, 5), np.float32)
    _recentre(labels, pixels, centres)
    for _ in range(_ROUNDS):
        _assign(pixels, centres, labels)
        _recentre(labels, pixels, centres)
    return labels, centres.reshape(rows, columns, 5)


def cell_means(labels: Array, field: Array) -> Array:
    """The mean of a real or complex field in each cell, as (rows, columns); 0 in an empty one."""
    values = field.astype(np.result_type(field, np.float32), copy=False)
    rows, columns = _grid(*labels.shape)
    return _means(labels.ravel(), values.ravel(), rows * columns).reshape(rows, columns)


def _grid(height: int, width: int) -> tuple[int, int]:
    return -(-height // STEP), -(-width // STEP)


@njit(cache=True, nogil=True, fastmath=True)
def _means(labels: Array, values: Array, count: int) -> Array:
    sums, areas = np.zeros(count, values.dtype), np.zeros(count, np.int32)
    for pixel, cell in enumerate(labels):
        sums[cell] += values[pixel]
        areas[cell] += 1
    for cell, area in enumerate(areas):
        sums[cell] /= max(area, 1)
    return sums


@njit(cache=True, nogil=True, fastmath=True)
def _recentre(labels: Array, planes: Array, means: Array) -> None:
    """Move each centre to the mean of its pixels. One with no pixel stays."""
    flat = planes.reshape(len(planes), -1)
    sums = np.zeros_like(means)
    areas = np.zeros(len(means), np.float32)
    for pixel, cell in enumerate(labels.ravel()):
        areas[cell] += 1
        for plane in range(len(flat)):
            sums[cell, plane] += flat[plane, pixel]
    for cell, area in enumerate(areas):
        if area:
            for plane in range(len(flat)):
                means[cell, plane] = sums[cell, plane] / area


@njit(cache=True, nogil=True, fastmath=True)
def _assign(pixels: Array, centres: Array, labels: Array) -> None:
    height, width = labels.shape
    nearest = np.full((height, width), np.float32(1e30))
    for cell in range(len(centres)):
        light, red, yellow, x, y = centres[cell]
        left, right = max(0, int(x) - STEP), min(width, int(x) + STEP + 2)
        for row in range(max(0, int(y) - STEP + 1), min(height, int(y) + STEP + 1)):
            # Slices counted from 0 let the compiler use vector instructions.
            lights, reds = pixels[0, row, left:right], pixels[1, row, left:right]
            yellows, best = pixels[2, row, left:right], nearest[row, left:right]
            cells = labels[row, left:right]
            down = (np.float32(row) - y) ** 2
            for i in range(right - left):
                distance = (
                    (lights[i] - light) ** 2
                    + (reds[i] - red) ** 2
                    + (yellows[i] - yellow) ** 2
                    + _COMPACTNESS * (down + (np.float32(left + i) - x) ** 2)
                )
                cells[i] = cell if distance < best[i] else cells[i]
                best[i] = min(distance, best[i])
