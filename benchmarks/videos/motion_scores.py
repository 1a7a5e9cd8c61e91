"""Score masks of motion as each data set's literature does."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import cv2
import numpy as np

SETS = {"bms": "BMS F", "segtrack": "SegTrack F", "davis": "DAVIS J"}


def true_masks(sequence: Path) -> dict[int, Any]:
    files = sorted((sequence / "masks").glob("*.png"))
    return {int(file.stem): cv2.imread(str(file), cv2.IMREAD_GRAYSCALE) > 0 for file in files}


def mask_score(kind: str, found: Iterable[Any], truth: Iterable[Any]) -> float:
    """F on BMS and SegTrack and J elsewhere, in percent, averaged over the frames."""
    scores = []
    for mask, true in zip(found, truth, strict=True):
        hits, both = np.count_nonzero(mask & true), np.count_nonzero(mask) + np.count_nonzero(true)
        is_dice = kind in ("bms", "segtrack")
        scores.append(1.0 if not both else 2 * hits / both if is_dice else hits / (both - hits))
    return 100 * float(np.mean(scores))
