"""Frames and the faces detected in them. The costly views are made only when asked for."""

import cmath
import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from mien.media.images import Box, Image, iou
from mien.media.orientation import Size
from mien.media.video.sizes import fitted_size
from mien.methods.tracking.patch_tracker import PatchTracker, Placement, Trail
from mien.models.base import Detection, Face, FaceModel
from mien.models.pipeline import finder
from mien.models.pipeline.geometry import cut, moved, similarity
from mien.models.pipeline.noise import repaired
from mien.models.pipeline.portrait import portrait

_DETECTING_PIXELS = 1920 * 1088
_TRACKING_PIXELS = 960 * 544
_SMALLEST_SHARE = 1 / 30  # of the short side: at 720p, the 24 pixels that recognition needs
_LEAST_FACE = 18  # pixels; enlarging each frame for smaller ones would cost more than they tell
_SIDEWAYS_EVERY = 3.0  # seconds between tries for faces that lie on their side
_PATTERN_SIDE = 32
_CLOSE_UP, _CLOSE_UP_FACE = 160, 70  # pixels
_STRAIGHT = 0.2  # radians
_SAME_FACE = 0.2  # IoU
_TRACKER = PatchTracker(align=False)  # the next detection corrects the size for free


class Pixels(Protocol):
    """A frame of a file or of a camera."""

    @property
    def time(self) -> float: ...

    def rgb(self, size: Size) -> Image: ...

    def grey(self, size: Size) -> NDArray[Any]: ...


@dataclass(frozen=True, eq=False)
class Still:
    """A frame as the tracker sees it: grey, small, and with no hold on the decoder's memory."""

    time: float
    size: Size  # as displayed, which is what boxes refer to
    grey: NDArray[Any]

    @classmethod
    def of(cls, frame: Pixels, size: Size, pixels: float = _TRACKING_PIXELS) -> "Still":
        return cls(frame.time, size, frame.grey(fitted_size(size, pixels)))

    def trail_from(self, box: Box) -> Trail:
        """Start to follow what is in `box`."""
        return _TRACKER.start(self.grey, scaled(box, self.grey.shape[1] / self.size[0]))

    def find(self, trail: Trail) -> Placement:
        place = trail.update(self.grey)
        return replace(place, box=scaled(place.box, self.size[0] / self.grey.shape[1]))


@dataclass(frozen=True, eq=False)
class Sighting:
    """A detected face. `box` and `face` are in the video's displayed pixels."""

    model: FaceModel
    image: Image
    detection: Detection
    scale: float  # displayed pixels for each of the image's

    @cached_property
    def box(self) -> Box:
        return scaled(self.detection.box, self.scale)

    @property
    def placed(self) -> Detection:
        return Detection(self.box, self.detection.landmarks * self.scale, self.detection.score)

    @cached_property
    def face(self) -> Face:
        (face,) = finder.embed_faces(self.model, self.image, [self.detection])
        x, y, width, height = (round(side) for side in scaled(face.box, self.scale))
        return replace(face, box=(x, y, width, height), landmarks=face.landmarks * self.scale)

    @property
    def tilt(self) -> complex:
        return _tilt(self.detection)

    @property
    def is_embedded(self) -> bool:
        return "face" in vars(self)

    @cached_property
    def pattern(self) -> NDArray[Any]:
        """The detail of the aligned face as a unit vector: far cheaper than an embedding."""
        crop = self.model.embedder.align(self.image, self.detection)
        grey = crop if crop.ndim == 2 else cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY)
        small = cv2.resize(grey, (_PATTERN_SIDE,) * 2, interpolation=cv2.INTER_AREA).astype(
            np.float32
        )
        detail = (small - cv2.blur(small, (9, 9)))[6:-2, 5:-5].ravel()
        return detail / (np.linalg.norm(detail) + 1e-6)

    def portrait(self) -> bytes:
        return portrait(self.image, self.detection)


class Scene:
    """A frame as the detector sees it."""

    def __init__(self, model: FaceModel, image: Image, scale: float, found: list[Detection]):
        self._model, self._image, self._scale = model, image, scale
        self.sightings = [Sighting(model, image, detection, scale) for detection in found]

    def search_again(self, box: Box, tilt: complex) -> None:
        """Search an enlarged, straightened cut of `box`, for a missed or a tilted face."""
        there = [one for one in self.sightings if iou(box, one.box) > _SAME_FACE]
        if there:
            # Past about 30 degrees the detector reports an upright face, so the larger tilt counts.
            box, tilt = there[0].box, min(tilt, there[0].tilt, key=lambda turn: turn.real)
            if abs(cmath.phase(tilt)) < _STRAIGHT:
                return
        x, y, width, height = scaled(box, 1 / self._scale)
        gain = _CLOSE_UP_FACE / max(width, height) / tilt
        centre = complex(x + width / 2, y + height / 2)
        straighten = similarity(gain, (1 + 1j) * _CLOSE_UP / 2 - gain * centre)
        close_up = cut(self._image, straighten, _CLOSE_UP)
        for face in finder.detect_upright(self._model.detector, close_up, _LEAST_FACE):
            placed = moved(face, cv2.invertAffineTransform(straighten))
            found = Sighting(self._model, self._image, placed, self._scale)
            same = [one for one in self.sightings if iou(found.box, one.box) > _SAME_FACE]
            if all(one.detection.score < face.score for one in same):
                self.sightings = [one for one in self.sightings if one not in same] + [found]


class FrameSearch:
    """Detects faces in the frames of one video."""

    def __init__(self, model: FaceModel, size: Size) -> None:
        self._model, self._size = model, fitted_size(size, _DETECTING_PIXELS)
        self._scale = size[0] / self._size[0]
        self._smallest = max(min(self._size) * _SMALLEST_SHARE, _LEAST_FACE)
        self._next_sideways = -math.inf

    def search(self, frame: Pixels) -> Scene:
        image = repaired(frame.rgb(self._size))
        if frame.time < self._next_sideways:
            found = finder.detect_upright(self._model.detector, image, self._smallest)
        else:
            found = finder.detect_any_way_up(self._model.detector, image, self._smallest)
            if all(abs(cmath.phase(_tilt(face))) < math.pi / 4 for face in found):
                self._next_sideways = frame.time + _SIDEWAYS_EVERY
        return Scene(self._model, image, self._scale, found)


def _tilt(detection: Detection) -> complex:
    """The turn of a face in the picture's plane, as a complex factor of length 1."""
    across, down = detection.landmarks[3:].mean(axis=0) - detection.landmarks[:2].mean(axis=0)
    return cmath.rect(1, math.atan2(-across, down))


def scaled(box: Box, scale: float) -> Box:
    return box[0] * scale, box[1] * scale, box[2] * scale, box[3] * scale
