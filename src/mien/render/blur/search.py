"""Search for anything that may be a face. A missed face costs far more than a blurred lamp."""

import cmath
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from mien.media.images import Box, Image, iou
from mien.media.orientation import Size
from mien.models.base import Detection, FaceModel
from mien.models.pipeline.geometry import cut, moved, resized, similarity
from mien.models.pipeline.noise import repaired
from mien.models.pipeline.yunet import YuNet

PROBABLY_A_FACE = 0.6
SAME_SPOT = 0.35  # IoU

# The score that a spot needs rises with the share of the picture that covering it would cost.
_SHARES, _NEEDED = np.log10([0.002, 0.03]), (0.2, 0.6)
# Few faces lean far or lie upside down, so a faint spot of that kind loses some of its score.
_TURNED_PENALTY = (0.62, 0.85), (0.3, 0)
_MARGIN = 16  # pixels of black round a picture, in which a face at the edge is found better
_STEP = math.sqrt(2)
_SMALLEST_LEVEL = 80  # pixels
_ENLARGED_UP_TO, _TURNED_UP_TO = 3e6, 7e6  # pixels of a level
_CLOSE_UP, _CLOSE_UP_FACE = 128, 64  # pixels
TURNS = (45, -45, 90, -90, 180)  # degrees; the detector sees faces that lean by up to about 40


@dataclass(frozen=True, eq=False)
class Spot(Detection):
    """Something like a face, which stands upright after a clockwise `turn` of so many degrees."""

    turn: int = 0


def spots_in_photo(model: FaceModel, image: Image) -> list[Spot]:
    """Search at every scale, mirrored on every second, and in all `TURNS` on every third."""
    size = image.shape[1], image.shape[0]
    return distinct(
        spot
        for step, level in enumerate(_levels(repaired(image)))
        for turn in (0, *(_affordable_turns(level) if step % 3 == 1 else ()))
        for spot in spots_in(model, level, size, turn, mirrored=step % 2 == 0)
    )


def spots_in(
    model: FaceModel, level: Image, size: Size, turn: int = 0, *, mirrored: bool = False
) -> Iterator[Spot]:
    """One pass over `level`, which shows a picture of `size`. Boxes are in the picture's pixels."""
    height, width = level.shape[:2]
    gain = cmath.rect(1, math.radians(turn))
    corners = np.round(gain * np.array([0, width, 1j * height, width + 1j * height]))
    shift = _MARGIN * (1 + 1j) - complex(corners.real.min(), corners.imag.min())
    room = [int(np.ptp(side)) + 2 * _MARGIN for side in (corners.real, corners.imag)]
    seen = cv2.warpAffine(level, similarity(gain, shift), room)
    scale = size[0] / width
    back = similarity(scale / gain, -shift * scale / gain)
    for found in _look(model, cv2.flip(seen, 1) if mirrored else seen):
        spot = _spot(moved(_mirrored(found, room[0]) if mirrored else found, back), turn)
        x, y, wide, high = spot.box
        is_in_view = -wide < x < size[0] and -high < y < size[1]
        if is_in_view and spot.score >= score_needed(spot.box, size):
            yield spot


def score_needed(box: Box, size: Size) -> float:
    return float(np.interp(math.log10(box[2] * box[3] / (size[0] * size[1])), _SHARES, _NEEDED))


def close_up(model: FaceModel, image: Image, box: Box, turn: int) -> Spot | None:
    """The face at `box`, sought upright and at the size that the detector sees best."""
    x, y, width, height = box
    gain = _CLOSE_UP_FACE / max(width, height) * cmath.rect(1, math.radians(turn))
    middle = complex(x + width / 2, y + height / 2)
    straighten = similarity(gain, (1 + 1j) * _CLOSE_UP / 2 - gain * middle)
    back = cv2.invertAffineTransform(straighten)
    for found in _look(model, cut(image, straighten, _CLOSE_UP)):
        if iou((face := moved(found, back)).box, box) > SAME_SPOT:
            return _spot(face, turn)
    return None


def distinct(spots: Iterable[Spot]) -> list[Spot]:
    """The best view of each spot, the surest first."""
    every = list(spots)
    boxes, scores = [spot.box for spot in every], [spot.score for spot in every]
    return [every[index] for index in cv2.dnn.NMSBoxes(boxes, scores, 0, SAME_SPOT)]


def _look(model: FaceModel, image: Image) -> list[Detection]:
    assert isinstance(model.detector, YuNet)  # `blur` refuses the one model that has another
    return model.detector.look(image, _NEEDED[0])


def _spot(face: Detection, turn: int) -> Spot:
    penalty = float(np.interp(face.score, *_TURNED_PENALTY)) if turn else 0
    # The box of a leaning face is wider than its own.
    x, y, width, height = face.box
    side = max(width, height)
    leaning = x + (width - side) / 2, y + (height - side) / 2, side, side
    return Spot(leaning if turn % 90 else face.box, face.landmarks, face.score - penalty, turn)


def _levels(image: Image) -> Iterator[Image]:
    enlarges = image.shape[0] * image.shape[1] * _STEP**2 <= _ENLARGED_UP_TO
    if enlarges:
        yield resized(image, _STEP)
    while True:
        yield image
        if min(image.shape[:2]) < _SMALLEST_LEVEL:
            return
        yield resized(image, 1 / _STEP)
        image = resized(image, 1 / 2)


def _affordable_turns(level: Image) -> list[int]:
    """Set aslant, a picture takes twice its area, and a panorama far more."""
    height, width = level.shape[:2]
    areas = height * width, (height + width) ** 2 / 4
    return [turn for turn in TURNS if areas[turn % 90 != 0] <= _TURNED_UP_TO]


def _mirrored(face: Detection, width: int) -> Detection:
    x, y, wide, high = face.box
    landmarks = (face.landmarks * (-1, 1) + (width, 0))[[1, 0, 2, 4, 3]]
    return Detection((width - x - wide, y, wide, high), landmarks, face.score)
