"""Spoil ordinary faces until they look like the hard ones, so that each has a clean twin."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from mien.numeric.arrays import Array

_CANDIDATES = 2000
_KEPT_A_FACE = 3
_MOST_IMITATED = 200
_HARSH_LIGHT = 1.5  # one cheek's brightness over the other's
_BLURS = (0.7, 1.5, 3.0, 6.0)  # in pixels of a face 112 wide


@dataclass(frozen=True)
class Damage:
    """What a camera does to a face, in the order it happens."""

    exposure: float
    grey: bool
    resolution: float  # as a share of the face's own
    noise: float
    colour_noise: float  # its share of the noise
    jpeg_quality: int | None
    blur: float

    @classmethod
    def drawn(cls, random: Any) -> "Damage":
        def sometimes(value: Any, otherwise: Any = 0.0) -> Any:
            return value if random.random() < 0.5 else otherwise

        return cls(
            exposure=sometimes(random.uniform(0.2, 1.3), 1.0),
            grey=random.random() < 0.3,
            resolution=np.exp(random.uniform(np.log(0.15), np.log(0.8))),
            noise=random.uniform(0, 5) ** 2,
            colour_noise=random.random(),
            jpeg_quality=sometimes(random.randint(30, 95), None),
            blur=sometimes(random.uniform(0.3, 0.9)),
        )

    def __call__(self, face: Array, random: Any) -> Array:
        """Spoil one RGB `uint8` face; the noise differs each time."""
        height, width = face.shape[:2]
        size = max(round(width * self.resolution), 2), max(round(height * self.resolution), 2)
        image = cv2.resize(face, size, interpolation=cv2.INTER_AREA).astype(np.float32)
        image *= self.exposure
        channels = 1 if self.grey else 3
        image = image.mean(axis=2, keepdims=True) if self.grey else image
        grain = random.standard_normal((*image.shape[:2], 1 + channels))
        image += self.noise * np.sqrt(1 - self.colour_noise) * grain[..., :1]
        image += self.noise * np.sqrt(self.colour_noise) * grain[..., 1:]
        pixels: Any = np.repeat(image.clip(0, 255).astype(np.uint8), 3 // channels, axis=2)
        if self.jpeg_quality:
            encoded = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, self.jpeg_quality])[1]
            pixels = cv2.imdecode(encoded, cv2.IMREAD_COLOR)
        if self.blur:
            pixels = cv2.GaussianBlur(pixels, (0, 0), self.blur)
        return cv2.resize(pixels, (width, height))


def varied(face: Array, random: Any) -> Array:
    """The same face a moment later. A few hard faces would be learnt by heart without this."""
    height, width = face.shape[:2]
    centre = width / 2, height / 2
    warp = cv2.getRotationMatrix2D(centre, random.normal(0, 2), np.exp(random.normal(0, 0.03)))
    warp[:, 2] += random.normal(0, 0.01 * width, 2)
    moved = cv2.warpAffine(face, warp, (width, height), borderMode=cv2.BORDER_REPLICATE)
    light = np.exp(random.normal(0, 0.3)) * _side_light(
        (width, height), random.exponential(0.5), random
    )
    lit = (moved * light).clip(0, 255).astype(np.uint8)
    return lit[:, ::-1] if random.random() < 0.5 else lit


def _side_light(size: tuple[int, int], shade: float, random: Any) -> Array:
    angle = random.normal(random.choice([0, np.pi]), 0.6)
    x, y = np.meshgrid(*(np.linspace(-1, 1, side) for side in size))
    across = x * np.cos(angle) + y * np.sin(angle) + random.uniform(-0.3, 0.3)
    shadow = 1 / (1 + np.exp(-random.uniform(3, 12) * across))
    return (1 - (1 - np.exp(-shade)) * shadow)[..., None]


def damage_like(hard: Array, ordinary: Array, random: Any) -> list[Damage]:
    """Draw damage at random, and keep the draws that make an ordinary face look like a hard one.

    Harsh light gets none: painted shadows are too unlike real ones, and measure worse than nothing.
    """
    imitated = hard[random.permutation(len(hard))[:_MOST_IMITATED]]
    if np.median([_unevenness(face) for face in imitated]) > _HARSH_LIGHT:
        return []
    drawn = [Damage.drawn(random) for _ in range(_CANDIDATES)]
    looks = np.array([_look(d(ordinary[random.randint(len(ordinary))], random)) for d in drawn])
    wanted = np.array([_look(face) for face in imitated])
    distances = (((wanted[:, None] - looks) / (looks.std(axis=0) + 1e-6)) ** 2).sum(axis=2)
    return [drawn[i] for i in np.argsort(distances, axis=1)[:, :_KEPT_A_FACE].ravel()]


def _middle(face: Array) -> Array:
    height, width = face.shape[:2]
    middle = face[height // 4 : -height // 8, width // 4 : -width // 4]
    return cv2.cvtColor(middle, cv2.COLOR_RGB2YCrCb).astype(np.float32)


def _unevenness(face: Array) -> float:
    halves = [half.mean() + 5 for half in np.array_split(_middle(face)[..., 0], 2, axis=1)]
    return float(max(halves) / min(halves))


def _look(face: Array) -> Array:
    """The detail at each scale, the detail in colour, and the exposure."""
    planes = _middle(face)
    blurred = (cv2.GaussianBlur(planes, (0, 0), blur * len(face) / 112) for blur in _BLURS)
    detail = np.sqrt((np.diff([planes, *blurred], axis=0) ** 2).mean(axis=(1, 2))) + 0.05
    brightness = detail[:-1, 0] / detail[-1, 0]
    return np.log([*brightness, detail[:2, 1:].mean(), planes[..., 0].mean() + 5])
