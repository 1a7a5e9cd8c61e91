"""Walk through the frames of a video in neighbouring pairs, which cuts break."""

from collections.abc import Iterable, Iterator

import cv2

from mien.methods.cuts import CutDetector
from mien.methods.motion_flow import Array


def with_next(images: Iterable[Array]) -> Iterator[tuple[Array, Array | None]]:
    """Each image with the one after it, or with None where its shot ends."""
    cuts = CutDetector()
    held = None
    for image in images:
        is_cut = cuts.is_cut(as_grey(image))
        if held is not None:
            yield held, None if is_cut else image
        held = image
    if held is not None:
        yield held, None


def as_grey(image: Array) -> Array:
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
