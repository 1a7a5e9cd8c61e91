"""The small picture of a face that the library keeps for showing it."""

import cv2

from mien.media.images import Box, Image
from mien.media.orientation import Size
from mien.models.base import Detection
from mien.models.pipeline.geometry import Affine, cut, similarity

_SIDE = 128
_FRAME = 1.45  # of the box's longer side
_JPEG_QUALITY = 80


def portrait(image: Image, face: Detection | Box) -> bytes:
    """A square JPEG of the face and hair; one that lies sideways is set upright."""
    square = cut(image, framing((image.shape[1], image.shape[0]), face), _SIDE)
    bgr = cv2.cvtColor(square, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].tobytes()


def framing(size: Size, face: Detection | Box) -> Affine:
    """The map from a picture's pixels to its portrait's. Stored portraits depend on it."""
    x, y, width, height = face.box if isinstance(face, Detection) else face
    gain: complex = _SIDE / min(_FRAME * max(width, height, 1), *size)
    reach = _SIDE / 2 / gain.real
    centre = complex(
        min(max(x + width / 2, reach), size[0] - reach),
        min(max(y + height / 2, reach), size[1] - reach),
    )
    if isinstance(face, Detection):
        down = complex(*(face.landmarks[3:].mean(0) - face.landmarks[:2].mean(0)))
        gain *= max((1, 1j, -1, -1j), key=lambda turn: (turn * down).imag)
    return similarity(gain, (1 + 1j) * _SIDE / 2 - gain * centre)
