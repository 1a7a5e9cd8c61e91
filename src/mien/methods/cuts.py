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


class CutDetector:
    """A cut is a change that no shift or exposure explains, and that the shot did not lead up to.

    Fades and dissolves are gradual, and are not cuts.
    """

    def __init__(self) -> None:
        self._previous: NDArray[Any] | None = None
        self._changes: deque[float] = deque(maxlen=_MEMORY)
        self._was_cut = False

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
        if not self._was_cut:
            self._changes.append(change)
        return self._was_cut


def _change(before: NDArray[Any], after: NDArray[Any]) -> float:
    """One minus the best correlation over all shifts."""
    contrasts = [float(before[_MIDDLE].std()), float(after[_MIDDLE].std())]
    if min(contrasts) < _FLAT:
        return float(max(contrasts) > 3 * _FLAT)
    return 1 - float(cv2.matchTemplate(after, before[_MIDDLE], cv2.TM_CCOEFF_NORMED).max())
