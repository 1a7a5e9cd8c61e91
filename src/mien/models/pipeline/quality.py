"""How far a face's embedding can be trusted."""

import cv2
import numpy as np

from mien.media.images import Image
from mien.models.base import Detection


def rate_quality(detection: Detection, crop: Image) -> float:
    """From 0 to 1, by the weakest of size, sharpness, light, pose and the detector's score.

    Each scale passes `GOOD_QUALITY` where strangers begin to look alike to the embedding.
    """
    crispness, contrast = _sharpness_and_contrast(crop)
    marks = [
        _on_scale(detection.box[2], 8, 24, 100),
        _on_scale(crispness, 0.05, 0.25, 0.9),
        _on_scale(contrast, 1.5, 5, 25),
        _on_scale(-_turn(detection), -1.6, -0.8, 0),
        _on_scale(detection.score, 0.6, 0.8, 0.93),
    ]
    return min(marks)


def sharpness(crop: Image) -> float:
    """Fine detail over contrast, in the middle of an aligned face."""
    return _sharpness_and_contrast(crop)[0]


def _sharpness_and_contrast(crop: Image) -> tuple[float, float]:
    grey = crop if crop.ndim == 2 else cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY)
    middle = cv2.resize(grey, (56, 56), interpolation=cv2.INTER_AREA)[14:50, 12:44]
    detail = cv2.meanStdDev(cv2.Laplacian(middle, cv2.CV_16S)[1:-1, 1:-1])[1].item()
    contrast = cv2.meanStdDev(middle)[1].item()
    return detail / (contrast + 2), contrast


def _turn(detection: Detection) -> float:
    """How far the nose lies to one side, in eye distances: 0 from the front, 1 near profile."""
    left, right, nose, *mouth = (detection.landmarks @ np.array([1, 1j])).tolist()
    middle = (left + right + sum(mouth)) / 4
    return abs(((nose - middle) / (right - left or 1e-6)).real)


def _on_scale(value: float, useless: float, good: float, ideal: float) -> float:
    share = (value - good) / ((ideal - good) if value > good else (good - useless))
    return float(min(max(0.5 + share / 2, 0), 1))
