"""The YuNet detector (Wu, Peng and Yu, 2023), over the scales that a photo needs."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from mien.media.images import Image, iou, overlap
from mien.models.arcface import TEMPLATE
from mien.models.base import Detection
from mien.models.geometry import cut, fit_similarity, moved, resized, similarity
from mien.models.runtime import Network

_STRIDES = (8, 16, 32)
_SMALLEST = 18  # the network finds faces down to 10 pixels, and most of those from this size
_LARGEST = 280
_OVERVIEW_SIDE = 128  # a face that fills this, with a margin around it, is found well
_OVERVIEW_MARGIN = 16
_TILE = 1536  # bounds the memory that a panorama takes
_LEAST_SCORE = 0.6
_UNCONFIRMED_PENALTY = 0.1
_SURE = 0.9
_VOTE_SHARPNESS = 20
_CLOSE_UP_SIDE = 128
_CLOSE_UP = (TEMPLATE - (56, 64)) * 0.85 + _CLOSE_UP_SIDE / 2


class YuNet:
    """Takes the network twice: one that never changes its input size runs twice as fast."""

    def __init__(self, network: Network, close_up_network: Network) -> None:
        self._network = network
        self._close_up_network = close_up_network

    def detect(self, image: Image, smallest: float) -> list[Detection]:
        short_side = min(image.shape[:2])
        scale = _SMALLEST / smallest
        # Resizing by a few percent would cost time and sharpness for nothing.
        nearest_halving = 2.0 ** round(math.log2(scale))
        if 0.87 < nearest_halving / scale < 1.15:
            scale = nearest_halving
        level = resized(image, scale)
        margin = _OVERVIEW_MARGIN if short_side * scale <= _OVERVIEW_SIDE + 1 else 0
        found = list(self._search(level, level.shape[1] / image.shape[1], margin))
        may_hide_larger = short_side * scale > _LARGEST or all(f.score < _SURE for f in found)
        while may_hide_larger and short_side * scale > _OVERVIEW_SIDE + 1:
            step = max(_OVERVIEW_SIDE / (short_side * scale), 2 * _SMALLEST / _LARGEST)
            level, scale = resized(level, step), scale * step
            found += self._search(level, level.shape[1] / image.shape[1], _OVERVIEW_MARGIN)
        return _distinct([self._look_closer(image, face) for face in _distinct(found)])

    def _look_closer(self, image: Image, first: Detection) -> Detection:
        """Look again at a face set straight and at a good size, for better landmarks."""
        straighten = fit_similarity(first.landmarks, _CLOSE_UP)
        back = cv2.invertAffineTransform(straighten)
        for view in _look(self._close_up_network, cut(image, straighten, _CLOSE_UP_SIDE)):
            second = moved(view, back)
            if iou(first.box, second.box) > 0.3:
                return Detection(first.box, second.landmarks, max(first.score, second.score))
        return Detection(first.box, first.landmarks, first.score - _UNCONFIRMED_PENALTY)

    def _search(self, level: Image, scale: float, margin: int) -> Iterator[Detection]:
        height, width = level.shape[:2]
        for top in range(0, max(1, height - _LARGEST), _TILE - _LARGEST):
            for left in range(0, max(1, width - _LARGEST), _TILE - _LARGEST):
                tile = level[top : top + _TILE, left : left + _TILE]
                back = similarity(1 / scale, complex(left - margin, top - margin) / scale)
                for detection in _look(self._network, tile, margin):
                    yield moved(detection, back)


def _look(network: Network, image: Image, margin: int = 0) -> list[Detection]:
    """One pass of the network, at the image's own scale, inside a black margin."""
    bottom, right = (margin + -(side + 2 * margin) % 32 for side in image.shape[:2])
    padded = cv2.copyMakeBorder(image, margin, bottom, margin, right, cv2.BORDER_CONSTANT)
    outputs = network(padded[None])
    classes, objects, boxes, points = (
        np.concatenate(outputs[first : first + 3], axis=1)[0] for first in (0, 3, 6, 9)
    )
    scores = np.sqrt(classes[:, 0] * objects[:, 0])
    (cells,) = np.nonzero(scores > _LEAST_SCORE)
    if not len(cells):
        return []
    anchors = _anchors(*padded.shape[:2])[cells]
    at, stride = anchors[:, :2], anchors[:, 2:]
    size = np.exp(boxes[cells, 2:]) * stride
    corner = at + boxes[cells, :2] * stride - size / 2
    landmarks = np.tile(at, 5) + points[cells] * stride
    return _vote(np.concatenate([corner, size, landmarks], axis=1, dtype=float), scores[cells])


@lru_cache(maxsize=16)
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
    found = []
    for best in np.ravel(cv2.dnn.NMSBoxes(views[:, :4].tolist(), scores.tolist(), 0, 0.3)):
        near = np.abs(views[:, :4] - views[best, :4]).max(1) < 0.2 * views[best, 2]
        weights = np.exp(_VOTE_SHARPNESS * (scores[near] - scores[best]))
        mean = weights @ views[near] / weights.sum()
        x, y, width, height = mean[:4].tolist()
        found.append(Detection((x, y, width, height), mean[4:].reshape(5, 2), float(scores[best])))
    return found


def _distinct(found: list[Detection]) -> list[Detection]:
    """Keep the best view of each face, and nothing that lies inside a better one."""
    kept: list[Detection] = []
    for detection in sorted(found, key=lambda d: -d.score):
        box = detection.box
        if not any(
            iou(box, other.box) > 0.3 or overlap(box, other.box) > 0.8 * box[2] * box[3]
            for other in kept
        ):
            kept.append(detection)
    return kept
