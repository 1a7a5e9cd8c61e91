"""Paint over the hidden faces of one picture, and keep clear of the faces that stay visible."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from mien.media.images import Box, iou, overlap
from mien.media.orientation import Size
from mien.render.blur.records import Style
from mien.render.blur.search import SAME_SPOT

MARGIN = 1.3  # a cover's sides, against the face's

# A cover is reduced to so many colours a side, whatever its size. That removes the detail, where a
# Gaussian blur would only weaken it, and a large face would survive a blur of fixed width.
_CELLS = {"blur": 4, "mosaic": 5}
_CORE = 1.1
_INSIDE = 0.7  # of the smaller box


@dataclass(frozen=True)
class Cover:
    """A place to hide. If it is no `face` for sure, it gives way to a face that stays visible."""

    box: Box
    face: bool
    margin: float = MARGIN


def is_part_of(cover: Cover, visible: Box) -> bool:
    """Whether a cover is only another view of a visible face, of its mouth, or of its head."""
    smaller = min(cover.box[2] * cover.box[3], visible[2] * visible[3])
    nested = overlap(cover.box, visible) >= _INSIDE * smaller
    return not cover.face and (nested or iou(cover.box, visible) > SAME_SPOT)


def paint(
    pixels: NDArray[Any],
    size: Size,
    covers: Sequence[Cover],
    visible: Sequence[Box],
    style: Style,
    black: int = 0,
) -> None:
    """Hide `covers` in place. `pixels` is an image or one plane, and spans a picture of `size`."""
    canvas = _Canvas(pixels, size, style, black)
    covers = [cover for cover in covers if not any(is_part_of(cover, box) for box in visible)]
    spared = [canvas.oval(box) for box in visible] if covers else []
    for cover in covers:
        canvas.hide(cover.box, cover.margin)
    for region, mask, original in spared:
        np.copyto(region, original, where=mask)
    # A visible face is spared the margins of its neighbours, but never their own pixels.
    for cover in covers:
        if cover.face and any(overlap(grown(cover.box, _CORE), box) for box in visible):
            canvas.hide(cover.box, _CORE, rounded=False)


def grown(box: Box, factor: float) -> Box:
    x, y, width, height = box
    return (
        x - width * (factor - 1) / 2,
        y - height * (factor - 1) / 2,
        width * factor,
        height * factor,
    )


class _Canvas:
    def __init__(self, pixels: NDArray[Any], size: Size, style: Style, black: int) -> None:
        self._pixels = pixels.reshape(*pixels.shape[:2], -1)
        self._scale = pixels.shape[1] / size[0], pixels.shape[0] / size[1]
        self._style, self._black = style, black

    def hide(self, box: Box, margin: float, *, rounded: bool = True) -> None:
        region, across, down = self._region(grown(box, margin))
        if not region.size:
            return
        if self._style == "box":
            region[:] = self._black
            return
        # Where the picture's edge cuts a cover, its cells keep their size.
        cells = [max(1, round(_CELLS[self._style] * np.ptp(side) / 2)) for side in (across, down)]
        colours = cv2.resize(region, cells, interpolation=cv2.INTER_AREA)
        smooth = self._style == "blur"
        how = cv2.INTER_CUBIC if smooth and region.dtype == np.uint8 else cv2.INTER_LINEAR
        enlarged = cv2.resize(
            colours, region.shape[1::-1], interpolation=how if smooth else cv2.INTER_NEAREST_EXACT
        )
        # The rounded corners still hold the corners of the face's own box.
        mask = across**4 <= 1 - down**4 if smooth and rounded else True
        np.copyto(region, enlarged.reshape(region.shape), where=mask)

    def oval(self, box: Box) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        region, across, down = self._region(grown(box, _CORE))
        return region, across**2 <= 1 - down**2, region.copy()

    def _region(self, box: Box) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """A view of the box's pixels, and where they lie in it, from -1 to 1 across and down."""
        spans, places = [], []
        for axis, limit in enumerate(self._pixels.shape[1::-1]):
            start, length = box[axis] * self._scale[axis], box[axis + 2] * self._scale[axis]
            low = min(max(math.floor(start), 0), limit)
            high = max(min(math.ceil(start + length), limit), low)
            spans.append(slice(low, high))
            places.append((np.arange(low, high, dtype=np.float32) + 0.5 - start) / length * 2 - 1)
        return self._pixels[spans[1], spans[0]], places[0][None, :, None], places[1][:, None, None]
