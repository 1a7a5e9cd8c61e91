"""Find the cuts of a video, one frame after another."""

from collections import deque
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

THUMBNAIL = (64, 48)  # width and height at which frames are compared, whatever their shape

_MARGIN = 8  # thumbnail pixels by which the camera may move between two frames
_MIDDLE = np.s_[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]
_SHADING = (13, 13)  # wider shading, such as sky over ground, is common to unrelated shots
_STRONGEST = 12.0  # grey levels; else one bright hand outweighs a whole dark hall
_FLAT = 1.5  # grey levels; a frame with less contrast has nothing to compare
_LEAST_CHANGE = 0.2
_TIMES_USUAL = 3.0
_ABOVE_USUAL = 0.35
_MEMORY = 5  # frames
_CELLS = (8, 6)
_UNCHANGED = 0.15  # of a cell's detail, by energy
_GOOD_PART = 0.4


class CutDetector:
    """A cut is a change that no shift or exposure explains, and that the shot did not lead up to.

    Fades and dissolves are gradual, and are not cuts.

    Attributes
    ----------
    is_partial : bool
        Whether the latest cut left a good part of the picture as it was, as when one half of a
        split screen changes, or something large moves close to the camera.
    """

    def __init__(self) -> None:
        self._previous: NDArray[Any] | None = None
        self._changes: deque[float] = deque(maxlen=_MEMORY)
        self._was_cut = False
        self.is_partial = False

    def is_cut(self, grey: NDArray[Any]) -> bool:
        """Whether a new shot starts with this `uint8` frame, of any size. The first is no cut."""
        small = cv2.resize(grey, THUMBNAIL, interpolation=cv2.INTER_AREA).astype(np.float32)
        detail = (small - cv2.blur(small, _SHADING)).clip(-_STRONGEST, _STRONGEST)
        previous, self._previous = self._previous, detail
        if previous is None:
            return False
        change = _change(previous, detail)
        # The largest, not the mean: in footage with repeated frames most changes are zero.
        usual = max(self._changes, default=_LEAST_CHANGE)
        sudden = change > max(_LEAST_CHANGE, min(_TIMES_USUAL * usual, usual + _ABOVE_USUAL))
        self._was_cut = sudden and not self._was_cut  # a run of large changes is fast motion
        if self._was_cut:
            self.is_partial = _share_unchanged(previous, detail) >= _GOOD_PART
        else:
            self._changes.append(change)
        return self._was_cut


def _share_unchanged(before: NDArray[Any], after: NDArray[Any]) -> float:
    """Of the cells that have any detail. Black bars and a dark stage are the same in every shot."""
    energy, difference = (
        cv2.resize(squares, _CELLS, interpolation=cv2.INTER_AREA)
        for squares in ((before**2 + after**2) / 2, (before - after) ** 2)
    )
    detailed = energy > _FLAT**2
    return float(np.sum(detailed & (difference < _UNCHANGED * energy)) / max(detailed.sum(), 1))


def _change(before: NDArray[Any], after: NDArray[Any]) -> float:
    """One minus the best correlation over all shifts."""
    contrasts = [float(before[_MIDDLE].std()), float(after[_MIDDLE].std())]
    if min(contrasts) < _FLAT:
        return float(max(contrasts) > 3 * _FLAT)
    return 1 - float(cv2.matchTemplate(after, before[_MIDDLE], cv2.TM_CCOEFF_NORMED).max())
