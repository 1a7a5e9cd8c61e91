"""Find the parts of an image that are worth a search: not sky, wall, backdrop or scanner lid."""

import cv2
import numpy as np

from mien.media.images import Image

Window = tuple[slice, slice]

_CELL = 32  # the detector's coarsest stride, so that a window sees what the whole would
_FAINTEST = 3  # grey levels; well under the contrast of a face in deep shadow
_SIDES = (4, 6, 8, 12, 16, 24)  # in cells; few, since the detector is compiled for each size
_WORTH_IT = 0.7  # of the area


def detailed_windows(image: Image) -> list[Window]:
    """Windows that cover all detail with a margin, or else one that is the whole image."""
    height, width = image.shape[:2]
    whole = [(slice(0, height), slice(0, width))]
    if min(height, width) <= _SIDES[2] * _CELL:
        return whole
    cells = cv2.dilate(_cells_with_detail(image), np.ones((3, 3), np.uint8))
    windows = [
        (_span(top, rows, cells.shape[0]), _span(left, columns, cells.shape[1]))
        for left, top, columns, rows, _ in cv2.connectedComponentsWithStats(cells)[2][1:].tolist()
    ]
    area = sum((y.stop - y.start) * (x.stop - x.start) for y, x in windows)
    return windows if area < _WORTH_IT * height * width else whole


def _cells_with_detail(image: Image) -> Image:
    """Judged at half the size, where grain has averaged out and the smallest face still shows.

    Detail varies both across and down, which a horizon or a door frame does not.
    """
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    grey = cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    detail = cv2.min(*(cv2.absdiff(grey, cv2.blur(grey, line)) for line in ((5, 1), (1, 5))))
    detail = np.pad(detail, [(0, -side % (_CELL // 2)) for side in detail.shape])
    rows = detail.reshape(-1, _CELL // 2, detail.shape[1]).max(axis=1)
    return (rows.reshape(len(rows), -1, _CELL // 2).max(axis=2) > _FAINTEST).view(np.uint8)


def _span(start: int, length: int, limit: int) -> slice:
    """Cells to pixels, widened to one of the usual sides."""
    side = min(next((side for side in _SIDES if side >= length), limit), limit)
    start = min(max(start - (side - length) // 2, 0), limit - side)
    return slice(start * _CELL, (start + side) * _CELL)
