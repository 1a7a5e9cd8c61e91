"""Tell whether two portraits were cut from one exposure, or only show one person."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

_SIDE = 64  # at most; finer detail would be JPEG noise
_SEARCH = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 20, 1e-4)


class Likeness(NamedTuple):
    detail: float  # the correlation of the fine detail, once the two are aligned
    alignment: NDArray[Any]  # (3, 3), from the old portrait's points to the new one's


def compare_portraits(old: bytes, new: bytes, expected: NDArray[Any], pixels: float) -> Likeness:
    """Align two portraits closely, and compare their detail.

    Parameters
    ----------
    old, new : bytes
        Square JPEGs.
    expected : ndarray of shape (3, 3)
        Roughly where the old portrait's points lie in the new one.
    pixels : float
        How many of the photo's own pixels span the portrait, in the smaller of the two photos.
    """
    before, after = (
        cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE) for jpeg in (old, new)
    )
    if before is None or after is None:
        return Likeness(0.0, expected)
    side = int(np.clip(pixels * 0.75, 24, _SIDE))
    ratio = side / len(before)
    scale = np.array([(ratio, 0, (ratio - 1) / 2), (0, ratio, (ratio - 1) / 2), (0, 0, 1)])
    start = (scale @ expected @ np.linalg.inv(scale))[:2].astype(np.float32)
    before, after = (
        cv2.resize(grey, (side, side), interpolation=cv2.INTER_AREA).astype(np.float32)
        for grey in (before, after)
    )
    try:
        coarse, everywhere = (_bands(before, 6), _bands(after, 6)), np.ones(after.shape, np.uint8)
        _, warp = cv2.findTransformECC(*coarse, start, cv2.MOTION_AFFINE, _SEARCH, everywhere, 3)
    except cv2.error:  # it did not converge
        return Likeness(0.0, expected)
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    aligned = cv2.warpAffine(after, warp, (side, side), None, flags, cv2.BORDER_REPLICATE)
    shared = cv2.warpAffine(np.ones_like(after), warp, (side, side), None, flags) > 0.99
    inside = cv2.erode(shared.astype(np.uint8), np.ones((5, 5)), borderValue=0) > 0
    a, b = (_bands(cv2.GaussianBlur(grey, (0, 0), 0.7), 2)[inside] for grey in (before, aligned))
    detail = a @ b / max(float(np.linalg.norm(a) * np.linalg.norm(b)), 1e-6)
    return Likeness(float(detail), np.linalg.inv(scale) @ np.vstack([warp, (0, 0, 1)]) @ scale)


def _bands(grey: NDArray[Any], sigma: float) -> NDArray[Any]:
    """The detail finer than `sigma`, at even contrast, which a filter or a curve leaves alone."""
    detail = grey - cv2.GaussianBlur(grey, (0, 0), sigma)
    return detail / np.sqrt(cv2.GaussianBlur(detail * detail, (0, 0), 2 * sigma) + 4)
