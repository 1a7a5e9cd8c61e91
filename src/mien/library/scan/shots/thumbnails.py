"""Compare a stored thumbnail with a new picture that may be a crop or turn of it.

A *move* is a 3 x 3 matrix that takes points of the old picture to the new one, in pixels.
"""

from functools import cache
from itertools import product
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from mien.media.orientation import STEPS, Size, stored_pixels

Moves: TypeAlias = NDArray[Any]  # (..., 3, 3)

_LEAST_CELLS = 16  # that both pictures show; fewer would match by chance
_LEAST_COVER = 0.75  # of a cell, for it to count
_LEAST_CONTRAST = 3.0  # grey levels; a blank wall matches any other
_NEIGHBOURS = np.array(list(product((0, -1, 1), repeat=3)))
_HALVINGS, _MOST_STEPS = 3, 12
_HOPELESS = 0.8  # a likeness that finer steps will not mend

# The eight ways to turn and mirror a picture.
TURNS = np.array(
    [
        np.diag([-1 if x else 1, -1 if y else 1]) @ (np.eye(2)[::-1] if swap else np.eye(2))
        for swap, x, y in STEPS.values()
    ]
)


def square(grey: bytes) -> NDArray[Any]:
    """The pixels of a thumbnail or preview."""
    pixels = np.frombuffer(grey, np.uint8)
    return pixels.reshape(round(len(pixels) ** 0.5), -1)


def unit_rows(thumbnails: NDArray[Any]) -> NDArray[Any]:
    """A row for each thumbnail, such that the product of two rows is their correlation."""
    rows = thumbnails.reshape(-1, thumbnails.shape[-1] ** 2).astype(np.float32)
    rows -= rows.mean(1, keepdims=True)
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6)


def turned_likeness(rows: NDArray[Any], new: NDArray[Any]) -> NDArray[Any]:
    """The correlation of a new thumbnail with each of these `unit_rows` after each of the turns."""
    return rows @ unit_rows(new)[0][_unturning(len(new))].T


@cache
def _unturning(side: int) -> NDArray[Any]:
    cells = np.arange(side * side, dtype=np.int32).reshape(side, side)
    return np.array([stored_pixels(cells, orientation).ravel() for orientation in STEPS])


def rotations(degrees: Any) -> NDArray[Any]:
    """A 2 x 2 matrix for each angle."""
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.moveaxis(np.array([(cosine, -sine), (sine, cosine)]), -1, 0)


def moves_between(linear: NDArray[Any], source: NDArray[Any], target: NDArray[Any]) -> Moves:
    """The moves with these 2 x 2 parts that take each `source` point to its `target`."""
    shift = target - (linear @ source[..., None])[..., 0]
    moves = np.zeros((*shift.shape[:-1], 3, 3))
    moves[..., :2, :2], moves[..., :2, 2], moves[..., 2, 2] = linear, shift, 1
    return moves


class Preview:
    """A small grey copy of a new picture, from which the cells of an old thumbnail are predicted.

    Parameters
    ----------
    grey : ndarray of shape (side, side)
        The whole picture, squeezed into a square.
    size : (width, height)
        The picture's own size.
    """

    def __init__(self, grey: NDArray[Any], size: Size) -> None:
        self.grey, self.size = grey, size
        self._side = len(grey)
        self._sums = cv2.integral(grey, sdepth=cv2.CV_32F)

    def likeness(self, thumbnails: NDArray[Any], sizes: Any, moves: Moves) -> NDArray[Any]:
        """How well each move explains its thumbnail: a correlation, or 0 if too little is shared.

        Parameters
        ----------
        thumbnails : ndarray of shape (side, side) or (n, side, side)
        sizes : array-like of shape (2,) or (n, 2)
            The old pictures' widths and heights.
        moves : ndarray of shape (n, 3, 3)
        """
        predicted, shown = self._cells(thumbnails.shape[-1], np.asarray(sizes), moves)
        count = shown.sum(1, keepdims=True)
        stored = thumbnails.reshape(-1, predicted.shape[1]).astype(np.float32)
        a, b = (
            (values - (values * shown).sum(1, keepdims=True) / np.maximum(count, 1)) * shown
            for values in (predicted, stored)
        )
        spreads = np.sqrt([(a * a).sum(1), (b * b).sum(1)])
        count = count[:, 0]
        is_telling = (count >= _LEAST_CELLS) & (spreads.min(0) >= _LEAST_CONTRAST * count**0.5)
        return np.where(is_telling, (a * b).sum(1) / np.maximum(spreads.prod(0), 1e-6), 0)

    def misfit(self, thumbnail: NDArray[Any], size: Size, move: Moves) -> float:
        """The worst cell's error, as a share of the contrast, once a tone curve is allowed for."""
        predicted, shown = self._cells(len(thumbnail), np.asarray(size), move[None], whole=True)
        seen, stored = predicted[shown] / 255, thumbnail.ravel()[shown[0]]
        if len(seen) < _LEAST_CELLS // 2:
            return 1.0
        curve = np.vander(seen, 3)
        errors = curve @ np.linalg.lstsq(curve, stored)[0] - stored
        return float(np.abs(errors).max() / max(stored.std(), 1))

    def refine(
        self, thumbnail: NDArray[Any], size: Size, move: Moves, pivot: Any, step: float
    ) -> tuple[Moves, float]:
        """Shift a move, and scale it round `pivot`, until the thumbnail fits best.

        `pivot` is a point of the new picture, and `step` the first shift in its pixels.
        Returns the move and its likeness.
        """
        pivot = np.asarray(pivot, float)
        zoom, halvings = 0.03, 0
        for _ in range(_MOST_STEPS):
            linear = np.exp(zoom * _NEIGHBOURS[:, 0, None, None]) * np.eye(2)
            tried = moves_between(linear, pivot, pivot + step * _NEIGHBOURS[:, 1:]) @ move
            fits = self.likeness(thumbnail, size, tried)
            move = tried[best := fits.argmax()]
            if best == 0:
                if (halvings := halvings + 1) == _HALVINGS or fits[0] < _HOPELESS:
                    break
                zoom, step = zoom / 2, step / 2
        return move, float(fits[best])

    def _cells(self, side: int, sizes: Any, moves: Moves, whole: bool = False) -> tuple[Any, Any]:
        """The mean of this picture under each cell of the old one, and whether it has that cell."""
        cell = (sizes / side).reshape(-1, 1, 2)
        to_preview = (self._side / np.array(self.size))[:, None]
        linear = (moves[:, :2, :2] * cell * to_preview).astype(np.float32)
        shift = (moves[:, :2, 2:] * to_preview).astype(np.float32)
        grid = np.indices((side, side), np.float32)[::-1].reshape(2, -1) + 0.5
        centres = linear @ grid + shift
        reach = np.abs(linear).max(2, keepdims=True) / 2
        low, high = (centres - reach).clip(0, self._side), (centres + reach).clip(0, self._side)
        area = (high - low).prod(1)

        def at(x: Any, y: Any) -> Any:
            return cv2.remap(self._sums, x[:, 0], y[:, 1], cv2.INTER_LINEAR)

        total = at(high, high) - at(low, high) - at(high, low) + at(low, low)
        least = (0.95 if whole else _LEAST_COVER) * 4 * reach.prod(1)
        return total / np.maximum(area, 1e-6), area >= least
