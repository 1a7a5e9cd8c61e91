"""Cut a frame into cells: small regions of one colour that keep their order in a grid."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse

from mien.methods.motion.flow import Array

STEP = 7  # pixels between the cells' seeds
_DISTANCE_GAIN = np.sqrt(12, dtype=np.float32)  # the colour difference that weighs as one pixel
_CHROMA_GAIN = np.array([1, 2, 2], np.float32)  # 8-bit Lab uses little of its range for hue
_ROUNDS = 2
_LONGEST = np.float32(9 * 256**2)  # no pixel's values have a greater squared length
_CHOICE_BITS = np.int32(15)
# Where the seeds of a cell and the eight around it lie, seen from its own; colours are not shifted.
_SHIFTS = np.zeros((9, 5), np.float32)
_SHIFTS[:, 3:] = (np.indices((3, 3))[::-1].reshape(2, 9).T - 1) * STEP * _DISTANCE_GAIN


def superpixels(image: Array) -> tuple[Array, Array]:
    """Simple linear iterative clustering (Achanta et al.) of an RGB image.

    Returns each pixel's cell, numbered along the grid's rows, and for each cell its three
    colour values and its x and y, as (rows, columns, 5).
    """
    height, width = image.shape[:2]
    rows, columns = _grid(height, width)
    margins = 0, rows * STEP - height, 0, columns * STEP - width
    lab = cv2.copyMakeBorder(cv2.cvtColor(image, cv2.COLOR_RGB2Lab), *margins, cv2.BORDER_REPLICATE)
    # Tiles of STEP x STEP pixels. All pixels of a tile choose among the same nine cells.
    pixels = _blank_tiles(rows, columns).copy()
    tiles = lab.reshape(rows, STEP, columns, STEP, 3).transpose(0, 2, 4, 1, 3)
    pixels[:, :, :3] = tiles.reshape(rows, columns, 3, -1)
    pixels[:, :, :3] *= _CHROMA_GAIN[:, None]
    centres = pixels[:, :, :5] @ np.full(STEP**2, STEP**-2, np.float32)
    for _ in range(_ROUNDS):
        choices = _nearest_of_nine(pixels, centres)
        centres = _recentred(pixels, choices, centres)
    steps = np.add.outer(np.arange(-1, 2) * columns, np.arange(-1, 2)).ravel().astype(np.int32)
    labels = steps.take(choices) + np.arange(rows * columns, dtype=np.int32).reshape(rows, -1, 1)
    labels = labels.reshape(rows, columns, STEP, STEP).swapaxes(1, 2).reshape(rows * STEP, -1)
    centres[..., 3:] = centres[..., 3:] / _DISTANCE_GAIN + _seeds(rows, columns)
    return labels[:height, :width].copy(), centres


def cell_means(labels: Array, fields: dict[str, Array]) -> dict[str, Array]:
    """The means of real or complex fields in each cell, as (rows, columns); 0 in an empty one."""
    rows, columns = _grid(*labels.shape)
    ones = np.ones(labels.size, np.float32)
    starts = np.arange(labels.size + 1, dtype=np.int32)
    members = sparse.csc_array((ones, labels.ravel(), starts), (rows * columns, labels.size))
    areas = np.maximum(members @ ones, 1)
    return {
        name: (members @ field.ravel() / areas).reshape(rows, columns)
        for name, field in fields.items()
    }


def _grid(height: int, width: int) -> tuple[int, int]:
    return -(-height // STEP), -(-width // STEP)


def _seeds(rows: int, columns: int) -> Array:
    return np.dstack(np.meshgrid(np.arange(columns), np.arange(rows))) * STEP + STEP // 2


@lru_cache(maxsize=4)
def _blank_tiles(rows: int, columns: int) -> Array:
    """(rows, columns, 6, pixels): room for the colour, the place from the tile's middle, and 1."""
    tiles = np.ones((rows, columns, 6, STEP**2), np.float32)
    tiles[:, :, 3:5] = (np.indices((STEP, STEP))[::-1].reshape(2, -1) - STEP // 2) * _DISTANCE_GAIN
    return tiles


def _nearest_of_nine(pixels: Array, centres: Array) -> Array:
    """Each pixel's choice, from 0 to 8. The centres' places count from their own seeds."""
    padded = np.pad(centres, ((1, 1), (1, 1), (0, 0)), constant_values=-1e4)
    blocks = np.moveaxis(sliding_window_view(padded, (3, 3), axis=(0, 1)), 2, -1)
    near = blocks.reshape(*centres.shape[:2], 9, 5) + _SHIFTS
    lengths = np.einsum("...k,...k->...", near, near)[..., None]
    # A pixel's own squared length is the same for all nine. A bound stands in for it, since floats
    # sort as their bits do only while they are positive.
    terms = np.concatenate([-2 * near, lengths + _LONGEST], axis=-1)
    choices = np.empty((*pixels.shape[:2], STEP**2), np.int32)
    numbers = np.arange(9, dtype=np.int32)[:, None, None]
    for rows in range(0, len(pixels), 8):  # a band at a time stays in the processor's cache
        band = np.s_[rows : rows + 8]
        distances = np.empty((9, *choices[band].shape), np.float32)
        np.matmul(terms[band], pixels[band], out=np.moveaxis(distances, 0, 2))
        # With the choice in a distance's last bits, a minimum does the work of the slow argmin.
        keys = distances.view(np.int32)
        keys &= ~_CHOICE_BITS
        keys |= numbers[..., None]
        choices[band] = keys.min(axis=0)
    return choices & _CHOICE_BITS


def _recentred(pixels: Array, choices: Array, centres: Array) -> Array:
    """Move each centre to the mean of its pixels. One with no pixel stays."""
    rows, columns = centres.shape[:2]
    sums = np.zeros((rows + 2, columns + 2, 6), np.float32)
    parts = pixels @ np.eye(9, dtype=np.float32).take(choices, axis=0)
    for choice, shift in enumerate(_SHIFTS):
        down, across = divmod(choice, 3)
        part = parts[..., choice]
        part[..., 3:5] -= shift[3:] * part[..., 5:]
        sums[down : down + rows, across : across + columns] += part
    totals, areas = sums[1:-1, 1:-1, :5], sums[1:-1, 1:-1, 5:]
    return np.where(areas > 0, totals / np.maximum(areas, 1), centres)
