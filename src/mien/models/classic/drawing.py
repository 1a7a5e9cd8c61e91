"""Imaginary people, drawn in code.

They stand in for a training set: from them the model learns what all faces have in common, and
which of their differences are common. No photo of a real person is needed.
"""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.random import RandomState  # unlike Generator's, its stream is the same in every release
from numpy.typing import NDArray

from mien.models.classic.head import EYE_DISTANCE, SIDE, aligned_points


class Stroke(NamedTuple):
    """A Gaussian blob and its mirror image, in the units of `head`."""

    x: float
    y: float
    width: float
    height: float
    slope: float
    bend: float
    relief: float  # how far it stands out
    ink: float  # how much it darkens the skin
    smile: float = 0  # how far it follows the mouth


_STROKES = {
    "socket": Stroke(0.34, -0.05, 0.30, 0.17, 0, 0, -0.06, 0.25),
    "brow": Stroke(0.52, -0.26, 0.28, 0.07, -0.05, 0.8, 0.01, 0.30),
    "eyeball": Stroke(0.52, -0.06, 0.17, 0.10, 0, 0, 0.02, -0.08),
    "upper lid": Stroke(0.52, -0.03, 0.24, 0.04, 0.05, 1.0, 0, 0.60),
    "eye corner": Stroke(0.70, 0.04, 0.10, 0.05, 0.3, 0, 0, 0.30),
    "iris": Stroke(0.48, 0.01, 0.09, 0.05, 0, 0, 0, 0.55),
    "lower lid": Stroke(0.48, 0.07, 0.24, 0.035, 0, -0.6, 0, 0.25),
    "bag": Stroke(0.42, 0.18, 0.25, 0.06, 0.4, -1.2, -0.01, 0.08),
    "cheek": Stroke(0.55, 0.42, 0.30, 0.25, 0.5, 0, 0.04, -0.06),
    "bridge": Stroke(0, 0.20, 0.15, 0.40, 0, 0, 0.10, -0.08),
    "side of the nose": Stroke(0.22, 0.36, 0.11, 0.16, 2.0, 0, 0, 0.12),
    "nose": Stroke(0, 0.50, 0.19, 0.16, 0, 0, 0.12, -0.05),
    "wing": Stroke(0.22, 0.56, 0.09, 0.09, 0, 0, 0.03, 0.08),
    "nostril": Stroke(0.19, 0.67, 0.11, 0.06, 0, 0, 0, 0.35),
    "under the nose": Stroke(0, 0.75, 0.20, 0.06, 0, -1.2, 0, 0.20),
    "fold": Stroke(0.42, 0.70, 0.18, 0.12, 1.4, 1.0, -0.02, 0.15),
    "upper lip": Stroke(0, 0.97, 0.40, 0.12, 0, 0, 0.02, 0.03, 0.5),
    "mouth": Stroke(0, 1.08, 0.40, 0.06, 0, 0.1, 0, 0.50, 1),
    "teeth": Stroke(0, 1.07, 0.28, 0.05, 0, 0.1, 0, 0, 1),
    "mouth corner": Stroke(0.35, 1.10, 0.12, 0.06, 0, 0, 0, 0.28, 1),
    "lower lip": Stroke(0, 1.20, 0.30, 0.08, 0, -0.6, 0.03, 0.10, 1),
    "under the lip": Stroke(0, 1.32, 0.32, 0.07, 0, -0.5, 0, 0.13, 1),
    "chin": Stroke(0, 1.62, 0.38, 0.22, 0, 0, 0.03, 0),
}
_MOUTH, _TEETH, _FOLD = map(list(_STROKES).index, ("mouth", "teeth", "fold"))
# Standard deviations between people.
_PLACE_VARIETY, _SIZE_VARIETY, _BEND_VARIETY, _STRENGTH_VARIETY = 0.018, 0.2, 0.2, 0.45
_WARP = 0.025  # smooth distortion that makes a face its owner's
_BLEMISH = 0.025
_YAW, _PITCH, _SLIP = 0.3, 0.15, 0.03  # what alignment leaves over
_SIDE_LIGHT = 0.7
_SHADOW = 0.35
_GRAIN = 1


def draw_faces(count: int) -> NDArray[Any]:
    """Aligned grey photos of `count` people, `(count, SIDE, SIDE)`; the same on every call."""
    random, points = RandomState(0), aligned_points()
    return np.array([_Person(random).photo(points, random) for _ in range(count)])


class _Person:
    def __init__(self, random: RandomState) -> None:
        strokes = np.array(list(_STROKES.values())).T
        noise = random.standard_normal(strokes.shape)
        strokes[:2] += _PLACE_VARIETY * noise[:2] * (strokes[:2] != 0)
        strokes[2:4] *= np.exp(_SIZE_VARIETY * noise[2:4])
        strokes[4:6] += _BEND_VARIETY * noise[4:6] * [[0.4], [1]]
        strokes[6:8] *= 1 + _STRENGTH_VARIETY * noise[6:8]
        self.strokes = strokes.astype(np.float32)
        self.warp = _WARP * _clouds(random, 5), _WARP * _clouds(random, 5)
        self.width, self.chin = random.normal((1.05, 2.0), (0.07, 0.1)).tolist()
        self.hairline = random.uniform(1.2, 2) + 0.08 * _clouds(random, 6)
        self.hair = random.uniform(0.1, 0.8) * _texture(random)
        self.skin = 1 + _BLEMISH * (0.6 * _clouds(random, 24) + _clouds(random, 8))

    def photo(self, points: NDArray[Any], random: RandomState) -> NDArray[Any]:
        x, y = self._posed(points, random)
        relief, colour = self._features(abs(x), y, random)
        outward = abs(x / self.width) ** 2.4 + abs((y - 0.3) / (self.chin - 0.3)) ** 2.4
        skull = 0.7 * np.sqrt(np.maximum(1.1 - outward, 0))
        image = _lit(skull + relief, random) * colour * self.skin
        in_hair = (np.hypot(x / self.width, (y - 0.3) / self.hairline) - 1) * 8 + 0.5
        image += in_hair.clip(0, 1) * (0.6 - y).clip(0, 1) * (self.hair - image)
        background = random.uniform(0.1, 1) * _texture(random)
        image += ((outward - 1) * 6 + 0.5).clip(0, 1) * (background - image)
        image *= np.exp(random.uniform(0, _SHADOW) * np.tanh(2 * _clouds(random, 4)))
        image = cv2.GaussianBlur(image * random.uniform(80, 140), (5, 5), random.uniform(0.4, 1))
        return (image + random.uniform(0, 2 * _GRAIN) * _clouds(random, 40)).clip(1, 255)

    def _posed(self, points: NDArray[Any], random: RandomState) -> list[NDArray[Any]]:
        camera = np.eye(4, 2) + random.normal(0, _SLIP, (4, 2))
        camera[2] = random.normal(0, (_YAW, _PITCH))
        seen = points.reshape(-1, 4) @ camera.astype(np.float32)
        return [seen[:, axis].reshape(SIDE, SIDE) + self.warp[axis] for axis in (0, 1)]

    def _features(
        self, x: NDArray[Any], y: NDArray[Any], random: RandomState
    ) -> list[NDArray[Any]]:
        """The relief and the colour of the skin, with a random expression."""
        at_x, at_y, width, height, slope, bend, relief, ink, follows = self.strokes.copy()
        smile = random.uniform() ** 1.5
        gap = max(0, random.uniform(-0.08, 0.08) + 0.1 * smile)
        at_y += follows * (gap * (at_y - 1.05) * 5 - 0.35 * smile * at_x)
        at_x += follows * 0.3 * smile * at_x
        width *= 1 + follows * 0.25 * smile
        bend -= follows * 0.6 * smile
        height[_MOUTH] += 0.7 * gap
        ink[_TEETH] = -random.uniform(0, 12) * gap
        ink[_FOLD] *= 0.6 + 1.4 * smile
        across = x.ravel() - at_x[:, None]
        down = y.ravel() - at_y[:, None] - across * (slope[:, None] + across * bend[:, None])
        # Far tails would be denormal numbers, which are slow.
        blobs = np.exp(
            -np.minimum((across / width[:, None]) ** 2 + (down / height[:, None]) ** 2, 20)
        )
        return [(relief @ blobs).reshape(x.shape), np.exp(-1.3 * ink @ blobs).reshape(x.shape)]


def _lit(relief: NDArray[Any], random: RandomState) -> NDArray[Any]:
    """Ambient, matte and glossy light from a lamp somewhere above."""
    down, across = np.gradient(cv2.GaussianBlur(relief, (3, 3), 0.6) * EYE_DISTANCE)
    x, y = random.normal((0, -0.45), (_SIDE_LIGHT, 0.35)).tolist()
    facing = (1 - across * x - down * y) / np.sqrt((1 + across**2 + down**2) * (1 + x * x + y * y))
    matte = np.maximum(facing, 0.01)
    return random.uniform(0.15, 0.6) + matte + random.uniform(0, 0.3) * matte**12


def _clouds(random: RandomState, knots: int) -> NDArray[Any]:
    coarse = random.standard_normal((knots, knots)).astype(np.float32)
    return cv2.resize(coarse, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)


def _texture(random: RandomState) -> NDArray[Any]:
    return np.exp(0.15 * _clouds(random, 24) + 0.25 * _clouds(random, 8) + 0.4 * _clouds(random, 3))
