"""The one face that a labelled photo or a face crop is about."""

import numpy as np

from mien.media.images import Box, as_rgb
from mien.models.base import FaceModel
from mien.models.pipeline.arcface import SIDE, TEMPLATE
from mien.models.pipeline.finder import detect_upright
from mien.models.pipeline.geometry import resized
from mien.numeric.arrays import Array
from mien.people.enrolment import prominent_face

THUMBNAIL = 64  # pixels; images this small are taken to be face crops

_TIGHT_CROP = np.array([(0.25, 0.2), (0.75, 0.2), (0.5, 0.52), (0.3, 0.78), (0.7, 0.78)])


def subject_among(boxes: list[Box], size: tuple[int, int], *, guess: bool) -> int | None:
    """The face that stands out by size and place. If none does, `guess` takes the most central."""
    if len(boxes) < 2:
        return 0 if boxes else None
    subject = prominent_face(boxes, size)
    if subject is None and guess:
        corners, sides = np.hsplit(np.array(boxes, float), 2)
        return int(np.linalg.norm((corners + sides / 2) / size - 0.5, axis=1).argmin())
    return subject


def landmarks_in_crop(model: FaceModel, crop: Array) -> Array | None:
    """Detectors need some room around a face, so the crop is framed first."""
    scale, margin = THUMBNAIL / max(crop.shape[:2]), THUMBNAIL // 2
    framed = as_rgb(np.pad(as_rgb(resized(crop, scale)), [(margin, margin)] * 2 + [(0, 0)], "mean"))
    faces = detect_upright(model.detector, framed, THUMBNAIL / 3)
    if not faces:
        return None
    return (max(faces, key=lambda face: face.score).landmarks - margin + 0.5) / scale - 0.5


def usual_landmarks(height: int, width: int) -> Array:
    """For a crop that hides its face from the detector: ArcFace's size, or else brow to chin."""
    return TEMPLATE if (height, width) == (SIDE, SIDE) else _TIGHT_CROP * (width, height)
