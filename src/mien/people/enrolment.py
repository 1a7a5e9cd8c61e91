"""Tell which face in a person's photo is that person."""

from collections.abc import Sequence

import numpy as np

from mien.media.images import Box
from mien.models.base import Vectors
from mien.models.thresholds import Thresholds

_CLEARLY = 1.5
_NEARLY_LARGEST = 0.75
_CENTRE_REACH = 0.35  # of the frame; prominence falls to 1/e here


def matching_face(faces: Vectors, others: Sequence[Vectors], thresholds: Thresholds) -> int | None:
    """The face that the person's `others` photos show too, unless a second one is as likely."""
    best = np.array([thresholds.scores(faces, other).max(axis=1) for other in others])
    support = np.where(best >= thresholds.verify, best, 0).sum(axis=0)
    runner_up = np.sort([0, *support])[-2]
    return int(support.argmax()) if support.max() > 1.25 * runner_up else None


def prominent_face(boxes: Sequence[Box], size: tuple[int, int]) -> int | None:
    """The face that is clearly the subject, by size and place."""
    corners, sides = np.hsplit(np.array(boxes, float), 2)
    distance = np.linalg.norm((corners + sides / 2) / size - 0.5, axis=1)
    extent = np.sqrt(sides.prod(axis=1))
    prominence = extent * np.exp(-((distance / _CENTRE_REACH) ** 2))
    first, second = np.argsort(-prominence)[:2]
    is_clear = prominence[first] >= _CLEARLY * prominence[second]
    is_central = distance[first] <= distance.min() + 0.1
    return (
        int(first)
        if is_clear and is_central and extent[first] >= _NEARLY_LARGEST * extent.max()
        else None
    )
