"""The YuNet detector (Wu, Peng and Yu, 2023), over the scales that a photo needs."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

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
_VOTE_SHARPNESS = 20
_CLOSE_UP_SIDE = 128
_CLOSE_UP = (TEMPLATE - (56, 64)) * 0.85 + _CLOSE_UP_SIDE / 2


class YuNet:
    def __init__(self, network: Network) -> None:
        self._network = network

    def detect(self, image: Image, smallest: float) -> list[Detection]:
        short_side = min(image.shape[:2])
        scale = _SMALLEST / smallest
        # Resizing by a few percent would cost time and sharpness for nothing.
        nearest_halving = 2.0 ** round(math.log2(scale))
        if 0.87 < nearest_halving / scale < 1.15:
            scale = nearest_halving
        level = resized(image, scale)
        found = list(self._search(level, level.shape[1] / image.shape[1], 0))
        while short_side * scale > 1.25 * _OVERVIEW_SIDE:
            step = max(_OVERVIEW_SIDE / (short_side * scale), 2 * _SMALLEST / _LARGEST)
            level, scale = resized(level, step), scale * step
            found += self._search(level, level.shape[1] / image.shape[1], _OVERVIEW_MARGIN)
        return _distinct([self._look_closer(image, face) for face in _distinct(found)])

    def _look_closer(self, image: Image, first: Detection) -> Detection:
        """Look again at a face set straight and at a good size, for better landmarks."""
        straighten = fit_similarity(first.landmarks, _CLOSE_UP)
        back = cv2.invertAffineTransform(straighten)
        for view in self._look(cut(image, straighten, _CLOSE_UP_SIDE)):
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
                for detection in self._look(tile, margin):
                    yield moved(detection, back)

    def _look(self, image: Image, margin: int = 0) -> list[Detection]:
        """One pass of the network, at the image's own scale, inside a black margin."""
        bottom, right = (margin + -(side + 2 * margin) % 32 for side in image.shape[:2])
        padded = cv2.copyMakeBorder(image, margin, bottom, margin, right, cv2.BORDER_CONSTANT)
        outputs = self._network(padded[None])
        rows = []
        for level, stride in enumerate(_STRIDES):
            classes, objects, boxes, points = (output[0] for output in outputs[level::3])
            squared = (classes * objects)[:, 0]
            (cells,) = np.nonzero(squared > _LEAST_SCORE**2)
            if len(cells):
                y, x = np.divmod(cells, padded.shape[1] // stride)
                at = np.column_stack([x, y])
                size = np.exp(boxes[cells, 2:]) * stride
                corner = (at + boxes[cells, :2]) * stride - size / 2
                marks = (at[:, None] + points[cells].reshape(-1, 5, 2)) * stride
                score = np.sqrt(squared[cells])
                rows.append(np.column_stack([corner, size, marks.reshape(-1, 10), score]))
        if not rows:
            return []
        table = np.concatenate(rows)
        kept = cv2.dnn.NMSBoxes(table[:, :4].tolist(), table[:, 14].tolist(), 0, 0.3)
        found = []
        for best in table[np.ravel(kept)]:
            near = table[np.abs(table[:, :4] - best[:4]).max(1) < 0.2 * best[2]]
            # Several cells see each face; their mean is steadier than the best one.
            weights = np.exp(_VOTE_SHARPNESS * (near[:, 14] - best[14]))
            mean = weights @ near / weights.sum()
            found.append(
                Detection(tuple(mean[:4].tolist()), mean[4:14].reshape(5, 2), float(best[14]))
            )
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
