"""Cut a head-and-shoulders portrait from a photo, and say how good one is."""

import cmath
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from mien.media.images import Box, Image, overlap
from mien.media.orientation import Size

_HEIGHT = 2.3  # of the frame, in lengths of the face's box
_ASPECT = 4 / 5
_FACE_AT = 0.45  # the face's middle, from the top of the frame
_NOSE_AT = 0.55  # of the way from the eyes to the mouth, in a level face
_AMPLE_FACE = 400  # pixels; a larger face makes no better portrait
_MEASURED_SIDE = 128  # faces are compared at one size, so a small one counts as blurred
_CLIPPED = 12, 245  # grey levels that have lost their detail


def frame_of(box: Box, landmarks: NDArray[Any] | None, size: Size) -> tuple[int, int, int, int]:
    """The part of the picture that makes the portrait; as large as fits, around the face."""
    down = _down(landmarks)
    tall = _HEIGHT * max(box[2:])
    sides = np.array((tall, tall * _ASPECT) if down.real else (tall * _ASPECT, tall))
    sides *= min(1, *(size / sides))
    middle = complex(box[0] + box[2] / 2, box[1] + box[3] / 2)
    middle += down * (0.5 - _FACE_AT) * sides.max()
    corner = np.clip((middle.real, middle.imag) - sides / 2, 0, size - sides)
    x, y, width, height = (max(int(value), 0) for value in (*corner, *sides))
    return x, y, max(width, 1), max(height, 1)


def cut_portrait(image: Image, box: Box, landmarks: NDArray[Any] | None) -> Image:
    """With no resampling. A face that lies sideways is stood upright."""
    x, y, width, height = frame_of(box, landmarks, (image.shape[1], image.shape[0]))
    turns = {1j: 0, -1: 1, -1j: 2, 1: 3}[_down(landmarks)]
    return np.ascontiguousarray(np.rot90(image[y : y + height, x : x + width], turns))


def rate_framing(
    box: Box, landmarks: NDArray[Any] | None, size: Size, others: Sequence[Box]
) -> float:
    """From 0 to 1: frontal, level, large, whole, and with no one else in the frame."""
    frame = frame_of(box, landmarks, size)
    room = max(frame[2:]) / (_HEIGHT * max(box[2:]))
    whole = overlap(box, (0, 0, *size)) / (box[2] * box[3])
    company = sum(overlap(frame, other) / (other[2] * other[3]) for other in others)
    large = min(max(box[2:]) / _AMPLE_FACE, 1) ** 0.35
    return _pose(landmarks) * large * room**0.5 * whole**4 / (1 + 2 * company)


def rate_pixels(image: Image, box: Box) -> float:
    """From 0 to 1: sharp, and evenly lit with nothing burnt out or black.

    Brightness itself does not count, since it says as much about skin as about light.
    """
    x, y, width, height = box
    rows = slice(max(int(y + 0.2 * height), 0), max(int(y + 0.9 * height) + 1, 1))
    columns = slice(max(int(x + 0.15 * width), 0), max(int(x + 0.85 * width) + 1, 1))
    if not (inner := image[rows, columns]).size:
        return 0.0
    how = cv2.INTER_AREA if len(inner) > _MEASURED_SIDE else cv2.INTER_CUBIC
    grey = cv2.resize(
        cv2.cvtColor(inner, cv2.COLOR_RGB2GRAY), (_MEASURED_SIDE,) * 2, None, 0, 0, how
    )
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 1)  # noise is no detail
    contrast = float(smooth.std())
    detail = float(cv2.Laplacian(smooth, cv2.CV_32F).std()) / (contrast + 2)
    left, right = (float(half.mean()) + 1 for half in np.hsplit(grey, 2))
    clipped = float(((grey < _CLIPPED[0]) | (grey > _CLIPPED[1])).mean())
    evenness = (min(left, right) / max(left, right)) ** 0.5
    return detail / (detail + 0.1) * contrast / (contrast + 8) * evenness * (1 - clipped) ** 2


def _pose(landmarks: NDArray[Any] | None) -> float:
    if landmarks is None:
        return 0.1
    left, right, nose, *mouth = (landmarks @ np.array([1, 1j])).tolist()
    across = right - left or 1e-6
    eyes, lips = (left + right) / 2, sum(mouth) / 2
    turn = ((nose - (eyes + lips) / 2) / across).real
    nod = ((nose - eyes) / (lips - eyes or 1e-6)).real - _NOSE_AT
    tilt = cmath.phase(across * 1j / _down(landmarks))
    return 1 / (1 + (turn / 0.25) ** 2 + (nod / 0.2) ** 2 + (tilt / 0.5) ** 2)


def _down(landmarks: NDArray[Any] | None) -> complex:
    """Which of the picture's four directions leads from the eyes to the mouth."""
    if landmarks is None:
        return 1j
    way = complex(*(landmarks[3:].mean(0) - landmarks[:2].mean(0)))
    return max((1j, 1, -1, -1j), key=lambda direction: (way / direction).real)
