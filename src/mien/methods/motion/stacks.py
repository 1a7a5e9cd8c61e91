"""Arithmetic on stacks of cells, which have the shape (frames, rows, columns)."""

import cv2
import numpy as np

from mien.methods.motion.flow import Array


def distances(count: int) -> Array:
    """How far each of `count` frames or bins is from each other."""
    steps = np.arange(count, dtype=np.float32)
    return abs(np.subtract.outer(steps, steps))


def gaussian(count: int, sigma: float) -> Array:
    """A matrix that blurs `count` values."""
    weights = np.exp(-np.minimum((distances(count) / sigma) ** 2 / 2, 20))
    return weights / weights.sum(axis=1, keepdims=True)


def over_time(values: Array, sigma: float) -> Array:
    """Blur one value a frame."""
    return (gaussian(len(values), sigma) @ values.ravel()).reshape(values.shape)


def blurred(stack: Array, sigma: float) -> Array:
    """Blur each frame by itself."""
    return np.stack([cv2.GaussianBlur(frame, (0, 0), sigma) for frame in stack])


def peaks(stack: Array, sigma: float, frames: float) -> Array:
    """The highest blurred value about the time of each frame, as (frames, 1, 1)."""
    return over_time(blurred(stack, sigma).max(axis=(1, 2), keepdims=True), frames)


def medians(stack: Array) -> Array:
    """The median of each frame, as (frames, 1, 1)."""
    return np.median(stack[:, ::2, ::2], axis=(1, 2), keepdims=True)


def sigmoid(odds: Array) -> Array:
    return 1 / (1 + np.exp(-odds.clip(-30, 30)))


def log_odds(chance: Array) -> Array:
    return np.log((chance + 0.01) / (1.01 - chance))
