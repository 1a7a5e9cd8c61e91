"""Read what a correction means for the rest of a group."""

import numpy as np

from mien.models.base import GOOD_QUALITY, Vectors
from mien.models.thresholds import Thresholds
from mien.people.linkage import Rows

_CORE_SHARE = 0.75  # of the typical face's similarity
_CORE_MARGIN = 1.0  # this and the next are in units of `Thresholds.per_decade`
_MIXED_GAP = 2.5
_ROUNDS = 5


def core_of(vectors: Vectors, quality: Rows, thresholds: Thresholds) -> Rows:
    """The rows that are plainly the group's main person; at least one."""
    (good,) = np.nonzero(quality >= GOOD_QUALITY)
    if len(good) < 2:
        return np.argmax(quality, keepdims=True)
    vectors = thresholds.fitted(vectors[good])
    heart = np.ones(len(good), bool)
    for _ in range(_ROUNDS):
        support = _mean_cosines(vectors, heart)
        heart = support >= np.sort(support)[(len(good) - 2) // 2]
    least = max(
        thresholds.group + _CORE_MARGIN * thresholds.per_decade,
        _CORE_SHARE * float(np.median(support[heart])),
    )
    core = good[support >= least]
    return core if len(core) else good[[np.argmax(support + 1e-3 * quality[good])]]


def side_of_moved(
    vectors: Vectors, quality: Rows, moved: Rows, thresholds: Thresholds
) -> Rows | None:
    """If the group mixes two people, mask the rows that go with the `moved` ones; else None."""
    good = quality >= GOOD_QUALITY
    rest = good & ~moved
    if not (moved & good).any() or not rest.any():
        return moved  # poor faces teach nothing
    vectors, going = thresholds.fitted(vectors), moved & good
    likeness = _mean_cosines(vectors, going)
    staying = rest & (likeness <= np.quantile(likeness[rest], 0.25))
    for _ in range(_ROUNDS):
        nearer = _mean_cosines(vectors, going) > _mean_cosines(vectors, staying)
        if not (rest & ~nearer).any():
            break
        going, staying = good & (moved | nearer), rest & ~nearer
    between = float(vectors[going].mean(0) @ vectors[staying].mean(0))
    within = [
        _mean_cosines(vectors, side)[side].mean() for side in (going, staying) if side.sum() > 1
    ]
    has_gap = staying.sum() > 1 and between < min(within) - _MIXED_GAP * thresholds.per_decade
    if not (has_gap or between < thresholds.group):
        return None
    return going | moved | (~good & nearer & (_mean_cosines(vectors, going) >= thresholds.group))


def _mean_cosines(vectors: Vectors, members: Rows) -> Rows:
    """Each row's mean cosine to the members other than itself; 1 for a sole member."""
    others = members.sum() - members
    totals = vectors @ vectors[members].sum(0) - members
    return np.where(others > 0, totals / np.maximum(others, 1), 1.0)
