"""The YuNet detector (Wu, Peng and Yu, 2023), over the scales that a photo needs."""

import cmath
import math
from functools import lru_cache
from itertools import compress
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from mien.media.images import Image, iou
from mien.models.base import Detection
from mien.models.pipeline.arcface import TEMPLATE
from mien.models.pipeline.geometry import (
    cut,
    fit_similarity,
    moved,
    moved_points,
    resized,
    similarity,
)
from mien.models.runtime.network import Network

_STRIDES = (8, 16, 32)
_SMALLEST = 13.2  # pixels; from this size a face leaves a hint, which a second look confirms
_CLEAR = 18  # from this size the first pass finds it outright
_CHEAP_SIDE = 256
_LARGEST = 280
_OVERVIEW_SIDE = 128  # a face that fills this, with a margin around it, is found well
_OVERVIEW_MARGIN = 16
_TILE = 1536  # bounds the memory that a panorama takes
_HINT, _CONFIRMING, _LIKELY = 0.2, 0.3, 0.6  # scores
# Adds a cell's x and y to the corner of its box and to its five points.
_PLACES = np.kron([1, 0, 1, 1, 1, 1, 1], np.eye(2))
_TINY = 24  # pixels; such a face scores low at first, and only a second look settles it
_UNCONFIRMED_PENALTY = 0.1
_SURE = 0.9
_VOTE_SHARPNESS = 20
_STEPS_A_PIXEL = 8
_CLOSE_UP_SIDE = 128
_CLOSE_UP = (TEMPLATE - (56, 64)) * 0.85  # landmarks, from the middle
_LEAST_IF_LEANING, _SURE_IF_STRAIGHT = 0.75, 0.88  # scores in a close-up
_WORTH_TILTING = 40  # pixels
_SLIGHT_LEAN = math.radians(14)
_TILT = math.radians(35)


class YuNet:
    def __init__(self, network: Network) -> None:
        self._network = network

    def detect(self, image: Image, smallest: float) -> list[Detection]:
        """Also returns mere hints of faces, with scores under 0.6."""
        short_side = min(image.shape[:2])
        # Small pictures cost little at their own size, and their faces have no pixels to spare.
        scale = max(_SMALLEST / smallest, min(_CHEAP_SIDE / short_side, _CLEAR / smallest))
        # Resizing by a few percent would cost time and sharpness for nothing.
        nearest_halving = 2.0 ** round(math.log2(scale))
        if 0.87 < nearest_halving / scale < 1.15:
            scale = nearest_halving
        level = resized(image, scale, rough=True)
        margin = _OVERVIEW_MARGIN if short_side * scale <= _OVERVIEW_SIDE + 1 else 0
        found = self._search(level, level.shape[1] / image.shape[1], margin)
        tiny = _TINY / scale
        may_hide_larger = short_side * scale > _LARGEST or all(f.score < _SURE for f in found)
        while may_hide_larger and short_side * scale > _OVERVIEW_SIDE + 1:
            step = max(_OVERVIEW_SIDE / (short_side * scale), 2 * _CLEAR / _LARGEST)
            level, scale = resized(level, step), scale * step
            found += self._search(level, level.shape[1] / image.shape[1], _OVERVIEW_MARGIN)
        return _distinct(
            [
                self._look_closer(image, face)
                if face.score > _LIKELY or face.box[3] < tiny
                else face
                for face in _distinct(found)
            ]
        )

    def look(self, image: Image, least: float = _CONFIRMING) -> list[Detection]:
        """One pass at the image's own scale, which sees faces of 10 to about 300 pixels.

        Nothing is confirmed by a second look. `least` is the lowest score returned.
        """
        height, width = image.shape[:2]
        if max(height, width) <= _TILE:
            return _look(self._network, image, least)
        found = [
            moved(face, similarity(1, complex(left, top)))
            for top in range(0, max(1, height - _LARGEST), _TILE - _LARGEST)
            for left in range(0, max(1, width - _LARGEST), _TILE - _LARGEST)
            for face in _look(self._network, image[top : top + _TILE, left : left + _TILE], least)
        ]
        return _distinct(found)

    def _look_closer(self, image: Image, first: Detection) -> Detection:
        """Look again at a face set straight and at a good size, for better landmarks."""
        best = self._close_up(image, first, 0)
        if best is None:
            return Detection(first.box, first.landmarks, first.score - _UNCONFIRMED_PENALTY)
        may_lean = best.score < _SURE_IF_STRAIGHT or abs(_lean(best)) > _SLIGHT_LEAN
        if may_lean and best.box[2] >= _WORTH_TILTING and best.score > _LEAST_IF_LEANING:
            best = self._straightened(image, best)
        # A mere hint's box is vague, and may even lie beside the face that the close-up found.
        box = first.box if first.score > _LIKELY and iou(first.box, best.box) > 0.3 else best.box
        return Detection(box, best.landmarks, max(first.score, best.score))

    def _straightened(self, image: Image, face: Detection) -> Detection:
        """On a head that leans far, the network places the landmarks too upright."""
        lean = _lean(face)
        tilts = [-math.copysign(_TILT, lean)] if abs(lean) > _SLIGHT_LEAN else [-_TILT, _TILT]
        for tilt in tilts:
            view = self._close_up(image, face, tilt)
            if view and view.score > _SURE_IF_STRAIGHT:
                view = self._close_up(image, view, 0) or view
                if view.score > face.score:
                    return view
        return face

    def _close_up(self, image: Image, face: Detection, tilt: float) -> Detection | None:
        straighten = fit_similarity(face.landmarks, _close_up_landmarks(tilt))
        back = cv2.invertAffineTransform(straighten)
        views = _look(self._network, cut(image, straighten, _CLOSE_UP_SIDE), _CONFIRMING)
        placed = (moved(view, back) for view in views)
        return next((view for view in placed if iou(face.box, view.box) > 0.3), None)

    def _search(self, level: Image, scale: float, margin: int) -> list[Detection]:
        back = similarity(1 / scale, -complex(margin, margin) / scale)
        framed = (
            cv2.copyMakeBorder(level, margin, margin, margin, margin, cv2.BORDER_CONSTANT)
            if margin
            else level
        )
        return [moved(face, back) for face in self.look(framed, _HINT)]


@lru_cache
def _close_up_landmarks(tilt: float) -> NDArray[Any]:
    return moved_points(_CLOSE_UP, similarity(cmath.rect(1, tilt), (1 + 1j) * _CLOSE_UP_SIDE / 2))


def _lean(face: Detection) -> float:
    """The angle of the line through the eyes."""
    x, y = face.landmarks[1] - face.landmarks[0]
    return math.atan2(y, x)


def _look(network: Network, image: Image, least: float) -> list[Detection]:
    """One pass of the network, at the image's own scale."""
    bottom, right = (-side % _STRIDES[-1] for side in image.shape[:2])
    padded = cv2.copyMakeBorder(image, 0, bottom, 0, right, cv2.BORDER_CONSTANT)
    table = network(padded[None])[0][0]  # a row for each cell: two logits, a box, five points
    (cells,) = (
        np.minimum(table[:, 0], table[:, 1]) > math.log(least**2 / (1 - least**2))
    ).nonzero()
    rows = table[cells].astype(float)
    odds = 1 + np.exp(-rows[:, :2])
    scores = (odds[:, 0] * odds[:, 1]) ** -0.5
    (kept,) = (scores > least).nonzero()
    if not len(kept):
        return []
    views, anchors = rows[kept, 2:], _anchors(*padded.shape[:2])[cells[kept]]
    views[:, 2:4] = np.exp(views[:, 2:4])
    views[:, :2] -= views[:, 2:4] / 2
    return _vote(views * anchors[:, 2:] + anchors[:, :2] @ _PLACES, scores[kept])


@lru_cache(maxsize=32)
def _anchors(height: int, width: int) -> NDArray[Any]:
    """The x, y and stride of each output cell."""
    grids = [np.mgrid[:height:stride, :width:stride].reshape(2, -1) for stride in _STRIDES]
    return np.concatenate(
        [
            np.column_stack([x, y, np.full_like(x, stride)])
            for (y, x), stride in zip(grids, _STRIDES, strict=True)
        ]
    )


def _vote(views: NDArray[Any], scores: NDArray[Any]) -> list[Detection]:
    """Several cells see each face; their mean is steadier than the best one."""
    boxes = views[:, :4]
    best = cv2.dnn.NMSBoxes(boxes.tolist(), scores.tolist(), 0, 0.3)
    near = abs(boxes - boxes[best, None]).max(2) < 0.2 * boxes[best, 2:3]
    weights = near * np.exp(_VOTE_SHARPNESS * scores)
    # Rounded, since the last digits vary with how the network was compiled.
    means = np.rint(weights @ views / weights.sum(1)[:, None] * _STEPS_A_PIXEL) / _STEPS_A_PIXEL
    return [
        Detection(tuple(mean[:4].tolist()), mean[4:].reshape(5, 2), score)
        for mean, score in zip(means, scores[best].tolist(), strict=True)
    ]


def _distinct(found: list[Detection]) -> list[Detection]:
    """Keep the best view of each face, and nothing that lies inside a better one."""
    if len(found) < 2:
        return found
    found = sorted(found, key=lambda face: -face.score)
    corners, sides = np.hsplit(np.array([face.box for face in found]), 2)
    ends, areas = corners + sides, sides.prod(axis=1)
    kept = np.ones(len(found), bool)
    for index in range(len(found) - 1):
        if kept[index]:
            rest = slice(index + 1, None)
            extent = np.minimum(ends[rest], ends[index]) - np.maximum(corners[rest], corners[index])
            shared = np.maximum(extent, 0).prod(axis=1)
            kept[rest] &= shared <= np.minimum(
                0.8 * areas[rest], 0.23 * (areas[rest] + areas[index])
            )
    return list(compress(found, kept))
