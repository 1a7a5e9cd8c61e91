"""Find frontal faces with OpenCV's Haar cascades: a quick sweep, then a close look at each hit."""

import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import cv2.data
import numpy as np
from numpy.typing import NDArray

from mien.media.images import Box, Image, iou, overlap
from mien.models.base import Detection
from mien.models.classic import pose
from mien.models.classic.head import landmark_points, square
from mien.models.pipeline.geometry import moved_points, resized

_WINDOW = 20  # the cascades' own size, and so about the smallest face that they see
_FACE_WIDTH = 0.85  # of a window
_EYE_DISTANCE, _EYES_ABOVE_CENTRE = 0.383, 0.13  # likewise
_SWEEP_STEP, _FINE_STEP = 1.2, 1.05
_SMALL_LEVEL = 80  # pixels; levels this small cost next to nothing, and hold the main faces
_BORDER = 4  # lets a window hang over the edge, as that of a face which fills the frame does
_CLOSE_SIDE, _CLOSE_WINDOW = 48, 30
_FEWEST_VOTES, _PLENTY_OF_VOTES = 3, 10
_TILT = 15  # degrees; a doubtful face is looked at again, tilted either way


class _Cascades(threading.local):
    """A cascade keeps the image that it works on, so each thread has its own."""

    def __init__(self) -> None:
        self.sweep, self.close = map(_cascade, ("alt2", "alt"))


class CascadeDetector:
    def __init__(self) -> None:
        self._cascades = _Cascades()
        self._find_pose = pose.PoseFinder()
        self._landmarks = landmark_points()

    def detect(self, image: Image, smallest: float) -> list[Detection]:
        """Find the upright faces from `smallest` pixels, but at least 17, to the whole frame."""
        grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
        # The cascades pass over windows of low contrast, and so over all of a dim photo.
        cv2.normalize(grey, grey, 0, 255, cv2.NORM_MINMAX)
        looks = (self._look_closely(grey, hits) for hits in _clusters(self._sweep(grey, smallest)))
        faces: list[Detection] = []
        for face in sorted(filter(None, looks), key=lambda face: -face.score):
            if not any(_same_place(face.box, better.box) for better in faces):
                faces.append(face)
        return faces

    def look(self, image: Image) -> list[Detection]:
        """The cascades have no cheaper search than `detect`."""
        return self.detect(image, _WINDOW)

    def _sweep(self, grey: NDArray[Any], smallest: float) -> Iterator[Box]:
        # OpenCV's own pyramid tries four times as many places on its coarse levels.
        for level in _pyramid(grey, min(1, _WINDOW * _FACE_WIDTH / smallest)):
            across, down = grey.shape[1] / level.shape[1], grey.shape[0] / level.shape[0]
            padded = np.pad(level, _BORDER, mode="edge")
            for x, y, side, _ in self._cascades.sweep.detectMultiScale(
                padded, minNeighbors=0, maxSize=(_WINDOW, _WINDOW)
            ):
                yield (x - _BORDER) * across, (y - _BORDER) * down, side * across, side * down

    def _look_closely(self, grey: NDArray[Any], hits: list[Box]) -> Detection | None:
        """Let a second cascade vote on the place, then fit the head to it."""
        first_votes = np.array([(x + w / 2, y + h / 2, w) for x, y, w, h in hits])
        *centre, window = first_votes.mean(0)
        patch, back = square(grey, centre, window * _CLOSE_SIDE / _CLOSE_WINDOW, _CLOSE_SIDE)
        votes = self._votes(patch, 0)
        if len(votes) < _PLENTY_OF_VOTES and window >= _CLOSE_WINDOW:
            votes = max(votes, self._votes(patch, _TILT), self._votes(patch, -_TILT), key=len)
        votes = np.column_stack([moved_points(votes[:, :2], back), votes[:, 2] * back[0, 0]])
        votes = np.vstack([first_votes, votes])
        if len(votes) < _FEWEST_VOTES:
            return None
        middle, window = votes[:, :2].mean(0), votes[:, 2].mean()
        landmarks, likeness = self._fit_head(grey, middle, window)
        return Detection(_box(middle, window), landmarks, _score(len(votes), likeness))

    def _votes(self, patch: NDArray[Any], tilt: float) -> NDArray[Any]:
        """The centre and the side of each window that shows a face."""
        turn = cv2.getRotationMatrix2D((_CLOSE_SIDE / 2, _CLOSE_SIDE / 2), tilt, 1)
        tilted = cv2.warpAffine(patch, turn, patch.shape, borderMode=cv2.BORDER_REPLICATE)
        hits = self._cascades.close.detectMultiScale(
            tilted, 1.07, 0, minSize=(23, 23), maxSize=(41, 41)
        )
        windows = np.reshape(hits, (-1, 4))
        centres = moved_points(windows[:, :2] + windows[:, 2:] / 2, cv2.invertAffineTransform(turn))
        return np.column_stack([centres, windows[:, 2]])

    def _fit_head(
        self, grey: NDArray[Any], centre: NDArray[Any], window: float
    ) -> tuple[NDArray[Any], float]:
        step = window * _EYE_DISTANCE / pose.PATCH_EYE_DISTANCE
        eyes = centre - (0, _EYES_ABOVE_CENTRE * window)
        middle = eyes + step * ((pose.PATCH_SIDE - 1) / 2 - np.array(pose.PATCH_EYES))
        patch, back = square(grey, middle, step * pose.PATCH_SIDE, pose.PATCH_SIDE)
        camera, likeness = self._find_pose(patch)
        return moved_points(self._landmarks @ camera, back), likeness


def _pyramid(grey: NDArray[Any], scale: float) -> Iterator[NDArray[Any]]:
    """Each level is cut from a sharp one: the blur of many small steps would hide faces."""
    while (side := scale * min(grey.shape)) + _BORDER >= _WINDOW:
        while scale < 0.4:
            grey, scale = resized(grey, 0.5), scale * 2
        yield resized(grey, scale)
        scale /= _SWEEP_STEP if side > _SMALL_LEVEL else _FINE_STEP


def _clusters(hits: Iterator[Box]) -> list[list[Box]]:
    clusters: list[list[Box]] = []
    for hit in hits:
        near = next((cluster for cluster in clusters if iou(cluster[-1], hit) > 0.45), None)
        if near is None:
            clusters.append([hit])
        else:
            near.append(hit)
    return clusters


def _same_place(a: Box, b: Box) -> bool:
    return overlap(a, b) > 0.5 * min(a[2] * a[3], b[2] * b[3])


def _box(centre: NDArray[Any], window: float) -> Box:
    """From hairline to chin and cheek to cheek, as the other models draw it."""
    width, height = _FACE_WIDTH * float(window), 1.13 * float(window)
    x, y = centre.tolist()
    return x - width / 2, y - 0.48 * height, width, height


def _score(votes: int, likeness: float) -> float:
    """On the other models' scale: from 0.7 most are faces, from 0.8 nearly all."""
    evidence = np.log2(votes) + 3 * likeness
    return float(np.interp(evidence, (1, 3.5, 4.4, 4.9, 8), (0.4, 0.7, 0.8, 0.91, 0.99)))


def _cascade(name: str) -> "cv2.CascadeClassifier":
    """Read in Python, since OpenCV cannot open a path with accents on Windows."""
    text = Path(cv2.data.haarcascades, f"haarcascade_frontalface_{name}.xml").read_text("utf-8")
    storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
    cascade = cv2.CascadeClassifier()
    cascade.read(storage.getFirstTopLevelNode())
    return cascade
