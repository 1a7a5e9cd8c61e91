"""Walk through the frames of a video in neighbouring pairs, which cuts break."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from mien.methods.cuts import CutDetector
from mien.methods.motion.flow import Array

_SAME_SCENE = 0.4  # share of the corners that is found again


def with_next(images: Iterable[Array]) -> Iterator[tuple[Array, Array | None]]:
    """Each image with the one after it, or with None where its shot ends."""
    cuts = CutDetector()
    held = None
    for image in images:
        is_sudden = cuts.is_cut(as_grey(image))
        if held is not None:
            is_cut = is_sudden and not _continues(as_grey(held), as_grey(image))
            yield held, None if is_cut else image
        held = image
    if held is not None:
        yield held, None


def _continues(grey: Array, following: Array) -> bool:
    """Whether the scene goes on. A jolt, or a subject's sudden start, can look like a cut."""
    corners = cv2.goodFeaturesToTrack(grey, 200, 0.01, 16)
    if corners is None:
        return False
    there, _, _ = cv2.calcOpticalFlowPyrLK(grey, following, corners, np.empty_like(corners))
    back, found, _ = cv2.calcOpticalFlowPyrLK(following, grey, there, np.empty_like(corners))
    returned = (abs(back - corners).max(axis=-1).ravel() < 0.5) & (found.ravel() > 0)
    return bool(returned.mean() > _SAME_SCENE)


def as_grey(image: Array) -> Array:
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
