"""A plain 3-D head, and cameras that look at it.

Lengths are in eye distances. The origin lies between the eyes, `y` points down, and depth points
at the viewer. A camera is a (4, 2) matrix that takes `(x, y, depth, 1)` to pixels.
"""

from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from mien.media.images import Image
from mien.models.pipeline.geometry import Affine, moved_points, resized, similarity

Camera: TypeAlias = NDArray[Any]

SIDE = 64  # of an aligned face, in pixels
EYE_DISTANCE = 28.0
_EYE_ROW = 22.0
_SURROUND = 100  # pixels that hold an aligned face however it is turned


def head_points(x: NDArray[Any], y: NDArray[Any]) -> NDArray[Any]:
    """`(x, y, depth, 1)` on an egg with a nose."""
    outward = (x / 1.15) ** 2 + ((y - 0.3) / np.where(y > 0.3, 1.7, 2)) ** 2
    egg = 0.72 * np.sqrt(np.maximum(1 - 0.8 * outward, 0.1))
    nose = 0.22 * np.exp(-((x / 0.28) ** 2) - ((y - 0.5) / 0.35) ** 2)
    return np.stack([x, y, egg + nose - 0.64, np.ones_like(x)], axis=-1).astype(np.float32)


def aligned_points() -> NDArray[Any]:
    """The point of the head at each pixel of an aligned face."""
    rows, cols = np.mgrid[:SIDE, :SIDE]
    return head_points((cols - (SIDE - 1) / 2) / EYE_DISTANCE, (rows - _EYE_ROW) / EYE_DISTANCE)


def landmark_points() -> NDArray[Any]:
    """Both eyes, the tip of the nose and both corners of the mouth."""
    return head_points(np.array([-0.5, 0.5, 0, -0.42, 0.42]), np.array([0, 0, 0.55, 1.06, 1.06]))


def sample(image: NDArray[Any], points: NDArray[Any], camera: Camera) -> NDArray[Any]:
    """What the camera saw at a grid of the head's points."""
    x, y = (camera.T.astype(np.float32) @ points.reshape(-1, 4).T).reshape(2, *points.shape[:2])
    return cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def square(image: Image, centre: ArrayLike, span: float, side: int) -> tuple[Image, Affine]:
    """The `span` pixels around `centre` at `side` pixels, and the way back into the image.

    Past the image's edge, the edge repeats: a black border would look like part of the face.
    """
    span = max(round(span), 1)
    x, y = np.rint(np.asarray(centre) - span / 2).tolist()
    region = cv2.getRectSubPix(image, (span, span), (x + (span - 1) / 2, y + (span - 1) / 2))
    step = span / side
    back = similarity(step, complex(x, y) + (step - 1) / 2 * (1 + 1j))
    if step < 1:
        return cv2.resize(region, (side, side), interpolation=cv2.INTER_CUBIC), back
    return resized(region, 1 / step), back


class Aligner:
    """Turns a face to the front, given its five landmarks."""

    def __init__(self) -> None:
        self._points = aligned_points()
        self._to_camera = np.linalg.pinv(landmark_points())

    def __call__(self, image: Image, landmarks: NDArray[Any]) -> Image:
        eye_distance = np.linalg.norm((self._to_camera @ landmarks)[:2]) / np.sqrt(2)
        span = _SURROUND * eye_distance / EYE_DISTANCE
        region, back = square(image, landmarks.mean(0), span, _SURROUND)
        within = moved_points(landmarks, cv2.invertAffineTransform(back))
        return sample(region, self._points, self._to_camera @ within)
