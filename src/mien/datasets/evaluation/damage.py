"""Spoil images in measured ways."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from mien.errors import MienError
from mien.numeric.arrays import Array


@dataclass(frozen=True)
class Damage:
    spoil: Callable[[Array, float, Generator], Array]
    unit: str
    usual: float
    most: float

    def apply(self, images: Array, level: float, seed: int) -> Array:
        random = np.random.default_rng(seed)
        return np.array([self.spoil(image, level, random) for image in images])


def _noisy(image: Array, deviation: float, random: Generator) -> Array:
    return np.rint(image + random.normal(0, deviation, image.shape)).clip(0, 255).astype(np.uint8)


def _with_dead_pixels(image: Array, share: float, random: Generator) -> Array:
    spoilt = image.copy()
    spoilt[random.random(image.shape[:2]) < share] = 0
    return spoilt


def _occluded(image: Array, share: float, random: Generator) -> Array:
    """A rectangle of one random grey, somewhere inside."""
    height, width = np.rint(np.sqrt(share) * np.array(image.shape[:2])).astype(int)
    top, left = random.integers(0, (image.shape[0] - height + 1, image.shape[1] - width + 1))
    spoilt = image.copy()
    spoilt[top : top + height, left : left + width] = random.integers(256)
    return spoilt


def _shifted(image: Array, reach: float, random: Generator) -> Array:
    move = np.column_stack([np.eye(2), random.integers(-round(reach), round(reach) + 1, 2)])
    return cv2.warpAffine(image, move, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


DAMAGES = {
    "noise": Damage(_noisy, "deviation in grey levels", 12, 255),
    "dead-pixels": Damage(_with_dead_pixels, "share of the pixels", 0.08, 1),
    "occlusion": Damage(_occluded, "share of the area", 0.15, 1),
    "shift": Damage(_shifted, "pixels at most, each way", 3, 112),
}


def checked_levels(damage: str | None, levels: Sequence[float]) -> list[float]:
    """In rising order; with none given, the usual one."""
    levels = np.ravel(levels).tolist()
    if damage is None and not levels:
        return [0.0]
    if damage not in DAMAGES:
        raise MienError(f"Choose the damage from {', '.join(DAMAGES)}; got {damage}.")
    kind = DAMAGES[damage]
    if not all(0 <= level <= kind.most for level in levels):
        raise MienError(
            f"A level of {damage} ({kind.unit}) is from 0 to {kind.most:g}; got {levels}."
        )
    return sorted(set(levels)) or [kind.usual]
