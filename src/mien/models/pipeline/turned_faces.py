"""Find faces that lie on their side or upside down: someone in bed, a print scanned askew.

Detectors miss most such faces, and give the rest the landmarks of an upright one. The embeddings
of those resemble one another, whoever they show.
"""

import cmath
import math
from collections.abc import Sequence

import cv2
import numpy as np

from mien.media.images import Box, Image, iou
from mien.media.orientation import stored_box, upright_pixels
from mien.models.base import Detection, Detector
from mien.models.pipeline.geometry import Affine, cut, moved, resized, similarity

_TURNS = {6: 1j, 8: -1j, 3: -1}  # EXIF orientation: the same turn as a complex factor
_NEAREST_TURN = {90: 6, 135: 3, 180: 3, 225: 3, 270: 8}  # by degrees clockwise
_SURELY_UPRIGHT = 0.915  # an upside-down face scores up to 0.91
_SURELY_A_FACE = 0.87
_WORTH_CONFIRMING = 0.5
_COARSENESS = 0.06  # what a face's score loses in a glance
_GLANCE_SIDES = (64, 160, 256)  # few, since the detector is compiled for each
_GLANCE_SCALE = 0.25  # no finer, since smaller faces could not be recognised
_SURROUNDINGS = 1.6  # times a face's size
_CONFIRMING_SIDE = 128
_SAME_FACE = 0.2  # IoU


def with_turned_faces(
    detector: Detector, image: Image, upright: Sequence[Detection], smallest: float, least: float
) -> list[Detection]:
    """Put right the faces in `upright` that are not, and add the turned ones that it lacks.

    Parameters
    ----------
    detector : Detector
    image : Image
    upright : sequence of Detection
        What an ordinary search of `image` found.
    smallest : float
        The size in pixels from which faces are sought.
    least : float
        The lowest score that counts as a face.

    Returns
    -------
    list of Detection
        A turned face's landmarks follow the face, so aligning it stands it upright.
    """
    faces: list[Detection] = []
    lying: list[tuple[Detection, int]] = []
    for face in upright:
        hints = _hints_around(detector, image, face) if face.score < _SURELY_UPRIGHT else []
        for hint, turn in hints:
            turned = _confirmed(detector, image, hint.box, turn)
            if turned and turned.score > face.score:
                lying.append((turned, turn))
                break
        else:
            faces.append(face)
    for hint, turn in _hints_elsewhere(detector, image, upright):
        known = [*upright, *(face for face, _ in lying)]
        if _is_new(hint, known) and (turned := _confirmed(detector, image, hint.box, turn)):
            lying.append((turned, turn))
    # Doubtful detections are believed only in the way that the picture as a whole lies.
    if any(face.score >= _SURELY_A_FACE for face in faces):
        least = _SURELY_A_FACE
    elif lying:
        faces = []
    # Where one face lies turned, smaller ones often do too, and a glance cannot see those.
    for turn in sorted({turn for _, turn in lying}):
        standing = upright_pixels(image, turn)
        back = _turning_back(standing.shape[1::-1], turn)
        found = [moved(face, back) for face in detector.detect(standing, smallest)]
        taken = [*faces, *(face for face, own in lying if own != turn)]
        faces += [face for face in found if face.score >= least and _is_new(face, taken)]
    return faces + [face for face, _ in lying if _is_new(face, faces)]


def _hints_around(detector: Detector, image: Image, face: Detection) -> list[tuple[Detection, int]]:
    """The turns in which a doubtful face looks about as much like one as it does upright."""
    square, back = _surroundings(image, face.box, _GLANCE_SIDES[0])
    return [
        (hint, turn)
        for hint, turn in _hints(detector, square, back)
        if hint.score > face.score - _COARSENESS and iou(hint.box, face.box) > _SAME_FACE
    ]


def _hints_elsewhere(
    detector: Detector, image: Image, known: Sequence[Detection]
) -> list[tuple[Detection, int]]:
    """Glance at the whole picture, small, with the known faces painted out."""
    longer = max(image.shape[:2])
    # With no clear face the whole picture may be turned, which is worth the finest glance.
    is_settled = any(face.score >= _SURELY_A_FACE for face in known)
    sides = _GLANCE_SIDES[:-1] if is_settled else _GLANCE_SIDES
    side = next((side for side in sides if side >= longer * _GLANCE_SCALE), sides[-1])
    small = resized(image, side / longer, rough=True)
    square = np.zeros((side, side, 3), np.uint8)
    square[: small.shape[0], : small.shape[1]] = small
    for face in known:
        x, y, width, height = np.multiply(face.box, side / longer)
        square[max(round(y), 0) : round(y + height), max(round(x), 0) : round(x + width)] = 128
    return _hints(detector, square, similarity(longer / side, 0))


def _hints(detector: Detector, square: Image, back: Affine) -> list[tuple[Detection, int]]:
    """Look at a square in several turns, all in one pass; the best hint comes first."""
    side = len(square)
    # The diagonals are rare, and worth their time only in the smallest square.
    angles = [angle for angle in _NEAREST_TURN if angle % 90 == 0 or side == _GLANCE_SIDES[0]]
    centre = (1 + 1j) * (side - 1) / 2
    gains = [cmath.rect(1, math.radians(angle)) for angle in angles]
    turning = (similarity(gain, centre - gain * centre) for gain in gains)
    strip = np.vstack([cv2.warpAffine(square, turn, (side, side)) for turn in turning])
    hints = []
    for face in detector.look(strip):
        if face.score > _WORTH_CONFIRMING:
            place = min(max(int(face.box[1] + face.box[3] / 2) // side, 0), len(angles) - 1)
            gain = gains[place]
            unturned = similarity(1 / gain, centre - (centre + 1j * side * place) / gain)
            hints.append((moved(moved(face, unturned), back), _NEAREST_TURN[angles[place]]))
    return sorted(hints, key=lambda pair: -pair[0].score)


def _confirmed(detector: Detector, image: Image, box: Box, turn: int) -> Detection | None:
    square, back = _surroundings(image, box, _CONFIRMING_SIDE)
    square, standing = upright_pixels(square, turn), _turning_back(square.shape[:2], turn)
    if all(face.score < _WORTH_CONFIRMING for face in detector.look(square)):
        return None  # most hints end here, which spares the closer looks
    for face in detector.detect(square, _CONFIRMING_SIDE / 8):
        placed = moved(moved(face, standing), back)
        if face.score >= _SURELY_A_FACE and iou(placed.box, box) > _SAME_FACE:
            return placed
    return None


def _surroundings(image: Image, box: Box, side: int) -> tuple[Image, Affine]:
    """A square around a box, and the way from its pixels back to the image's."""
    x, y, width, height = box
    reach = _SURROUNDINGS * max(width, height)
    corner = complex(x + (width - reach) / 2, y + (height - reach) / 2)
    scale = side / reach
    return cut(image, similarity(scale, -corner * scale), side), similarity(1 / scale, corner)


def _turning_back(turned_size: Sequence[int], turn: int) -> Affine:
    corner = stored_box((0, 0, 0, 0), (turned_size[0], turned_size[1]), turn)
    return similarity(1 / _TURNS[turn], complex(*corner[:2]))


def _is_new(face: Detection, known: Sequence[Detection]) -> bool:
    return all(iou(face.box, other.box) < _SAME_FACE for other in known)
