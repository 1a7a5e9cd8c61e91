"""Carry a box across the frames between two detections (DASLKP)."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from mien.media.images import Box
from mien.methods.tracking.patch_alignment import align_patch, as_grey, is_flat, settings_of

_ALIGN_SIDE = 64  # pixels that a patch's longer side keeps
_SEARCH_SIDE = 32
_LEAST_SIDE = 8
_SEARCH_REACH = 0.75  # box sizes around the last place
_ALIGN_REACH = 0.25
_SCALE_STEP = (0.85, 1.18)  # a larger change in one frame is a failure
_LEAST_CORRELATION = 0.3


@dataclass(frozen=True)
class Placement:
    """Where a patch is in one frame. If it is `lost`, the box is where it was last seen."""

    box: Box
    correlation: float
    lost: bool = False


@dataclass(frozen=True)
class PatchTracker:
    """Follow a box through frames, always comparing with the frame in which it was given.

    The published form aligns four directional LPA-ICI images by pyramid Lucas-Kanade, forwards
    only. The enhanced form searches by normalised correlation first, lets Lucas-Kanade correct
    the result, and between two known boxes follows from both ends and blends the two paths.

    Parameters
    ----------
    form : {"enhanced", "published"}, default="enhanced"
    smoothing : {"blur", "fused", "directional", "none"}, optional
        As in `align_patch`.
    align : bool, default=True
        If False, the enhanced form only searches: far faster, but the box keeps its size.

    See Also
    --------
    align_patch : The alignment of one frame.

    Examples
    --------
    >>> y, x = np.mgrid[:120, :160]
    >>> frames = [np.hypot(x - at, y - 60).clip(0, 15) for at in (50, 70, 80)]
    >>> [round(place.box[0]) for place in PatchTracker().track(frames, (30, 40, 40, 40))]
    [30, 50, 60]
    """

    form: str = "enhanced"
    smoothing: str | None = None
    align: bool = True

    def __post_init__(self) -> None:
        settings_of(self.form, self.smoothing)
        if self.form == "published" and not self.align:
            raise ValueError("The published form has no search, so it needs align=True.")

    def track(
        self, frames: Sequence[ArrayLike], first: Box, last: Box | None = None
    ) -> list[Placement]:
        """Place the box in every frame, given where it is in the first and perhaps the last."""
        if len(frames) == 0:
            raise ValueError("There is no frame to track in.")
        forward = self._path(frames, first)
        if last is None or self.form == "published" or len(frames) == 1:
            return forward
        backward = self._path(frames[::-1], last)[::-1]
        shares = np.linspace(0, 1, len(frames)).tolist()
        return [_blend(*each) for each in zip(forward, backward, shares, strict=True)]

    def start(self, frame: ArrayLike, box: Box) -> "Trail":
        """Begin to follow a box through frames that are yet to come."""
        return Trail(self, as_grey(frame), box)

    def _path(self, frames: Sequence[ArrayLike], box: Box) -> list[Placement]:
        trail = self.start(frames[0], box)
        return [Placement(trail.box, 1.0), *trail.through(frames[1:])]


class Trail:
    """One patch, and where it was last seen."""

    def __init__(self, tracker: PatchTracker, frame: NDArray[Any], box: Box) -> None:
        if len(box) != 4 or not np.isfinite(box).all() or min(box[2:]) <= 0:
            raise ValueError(f"A box is x, y, width, height with a positive size; got {box!r}.")
        self.box: Box = (float(box[0]), float(box[1]), float(box[2]), float(box[3]))
        self._tracker = tracker
        self._coarse = _window(frame, self.box, _shrunk(box, _SEARCH_SIDE), (0, 0))
        if tracker.align:
            self._fine = _window(frame, self.box, _shrunk(box, _ALIGN_SIDE), (0, 0))
        self._flat = is_flat(self._coarse)

    def through(self, frames: Iterable[ArrayLike]) -> Iterator[Placement]:
        return (self.update(frame) for frame in frames)

    def update(self, frame: ArrayLike) -> Placement:
        """Find the patch in the next frame."""
        grey, enhanced = as_grey(frame), self._tracker.form == "enhanced"
        found = Placement(self.box, 0.0)
        if enhanced and not self._flat:
            found = self._search(grey)
        if self._tracker.align and not self._flat:
            aligned = self._align(grey, found.box)
            if aligned and (not enhanced or _is_small_step(found.box, aligned.box)):
                found = aligned
        if found.correlation < _LEAST_CORRELATION:
            return Placement(self.box, found.correlation, lost=True)
        self.box = found.box
        return found

    def _search(self, frame: NDArray[Any]) -> Placement:
        size = self._coarse.shape[::-1]
        margin = _margin(size, _SEARCH_REACH)
        window = _window(frame, self.box, size, margin)
        scores = cv2.matchTemplate(window, self._coarse, cv2.TM_CCOEFF_NORMED)
        _, best, _, (column, row) = cv2.minMaxLoc(scores)
        x, y, width, height = self.box
        x += (_peak(scores[row], column) - margin[0]) * width / size[0]
        y += (_peak(scores[:, column], row) - margin[1]) * height / size[1]
        return Placement((x, y, width, height), best)

    def _align(self, frame: NDArray[Any], box: Box) -> Placement | None:
        size = self._fine.shape[::-1]
        margin = _margin(size, _ALIGN_REACH if self._tracker.form == "enhanced" else _SEARCH_REACH)
        result = align_patch(
            self._fine,
            _window(frame, box, size, margin),
            form=self._tracker.form,
            smoothing=self._tracker.smoothing,
        )
        scale = np.linalg.norm(result.warp[:, :2], axis=0)
        if result.lost or scale.min() < 0.5 or scale.max() > 2:
            return None
        middle = (np.array(size) - 1) / 2
        shift = (result.warp @ [*middle, 1] - middle - margin) / size
        sides = np.array(box[2:])
        x, y = (box[:2] + sides * (shift + (1 - scale) / 2)).tolist()
        width, height = (sides * scale).tolist()
        return Placement((x, y, width, height), result.correlation)


def _shrunk(box: Box, side: int) -> tuple[int, int]:
    scale = min(1.0, side / max(box[2:]))
    return max(_LEAST_SIDE, round(box[2] * scale)), max(_LEAST_SIDE, round(box[3] * scale))


def _margin(size: Sequence[int], reach: float) -> tuple[int, int]:
    return round(reach * size[0]), round(reach * size[1])


def _window(
    frame: NDArray[Any], box: Box, size: Sequence[int], margin: Sequence[int]
) -> NDArray[Any]:
    """The box resampled to `size`, with `margin` more pixels on each side."""
    across, down = box[2] / size[0], box[3] / size[1]
    # Sampling at twice the size and halving is a cheap guard against aliasing.
    density = 2 if max(across, down) > 1.5 else 1
    x = box[0] + (0.5 / density - margin[0]) * across - 0.5
    y = box[1] + (0.5 / density - margin[1]) * down - 0.5
    width, height = size[0] + 2 * margin[0], size[1] + 2 * margin[1]
    window = cv2.warpAffine(
        frame,
        np.array([[across / density, 0, x], [0, down / density, y]]),
        (width * density, height * density),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return cv2.resize(window, (width, height), interpolation=cv2.INTER_AREA).astype(np.float32)


def _peak(scores: NDArray[Any], index: int) -> float:
    """The top of the parabola through the best score and its neighbours."""
    if not 0 < index < len(scores) - 1:
        return index
    left, top, right = scores[index - 1 : index + 2].tolist()
    return index + (right - left) / (2 * (2 * top - left - right) or 1)


def _is_small_step(before: Box, after: Box) -> bool:
    moved = [after[i] + after[i + 2] / 2 - before[i] - before[i + 2] / 2 for i in (0, 1)]
    scale = after[2] / before[2]
    return math.hypot(*moved) < _ALIGN_REACH * before[2] and _SCALE_STEP[0] < scale < _SCALE_STEP[1]


def _blend(forward: Placement, backward: Placement, share: float) -> Placement:
    """Trust the nearer end, and far more the path that still looks like its patch."""
    pair = forward, backward
    weights = np.array([1 - share, share]) / [(1.01 - place.correlation) ** 2 for place in pair]
    x, y, width, height = np.average([place.box for place in pair], 0, weights).tolist()
    correlation = max(forward.correlation, backward.correlation)
    return Placement((x, y, width, height), correlation, forward.lost and backward.lost)
