"""Smooth the camera's path through one shot, within what a crop can hide."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mien.methods.motion.flow import Array, Size
from mien.methods.stabilisation.camera_step import Step

SMOOTH_SECONDS = 2.0  # sway that is faster than this is shake
TREMOR_SECONDS = 0.85  # the crop is as deep as the sway faster than this needs
MOST_CROP = 0.75  # the least share of each side that is kept

_SLACK = 0.012  # more crop than that, for the slower sway
_MOST_ROUNDS = 40
_LONGEST_PERIOD = 2000  # frames; a stiffer system loses its precision


class Steadying(NamedTuple):
    """Output pixel `z` of frame `t` shows input pixel `turns[t] * z + shifts[t]`."""

    turns: Array
    shifts: Array
    kept: float  # the share of each side that remains; `turns` include it


def steady_path(steps: Sequence[Step], size: Size, rate: float) -> Steadying:
    """Take the steps between a shot's frames, in pixels of `size`. A steady pan is left alone."""
    count = len(steps) + 1
    if count < 3:
        return Steadying(np.ones(count, complex), np.zeros(count, complex), 1.0)
    moves = np.array(steps, complex)
    faithfulness = np.ones(count)
    tremor = _shares(*_corrections(moves, faithfulness, TREMOR_SECONDS * rate), size)
    limit = max(MOST_CROP, np.sort(tremor)[count // 100] - _SLACK)  # one jolt does not set it
    for _ in range(_MOST_ROUNDS):
        turns, shifts = _corrections(moves, faithfulness, SMOOTH_SECONDS * rate)
        shares = _shares(turns, shifts, size)
        if shares.min() >= limit:
            break
        faithfulness[shares < limit] *= 3  # there the view follows the camera more closely
    too_far = shares < MOST_CROP
    turns[too_far], shifts[too_far], shares[too_far] = 1, 0, 1
    kept = min(1.0, float(shares.min()))
    return Steadying(kept * turns, shifts, kept)


def _corrections(moves: Array, faithfulness: Array, period: float) -> tuple[Array, Array]:
    """Turn and zoom are smoothed first; then the shifts, as they look once that is done.

    Nothing is referred to the first frame, so an hour of walking forwards overflows nothing.
    """
    turns = np.exp(_excess(np.log(moves[:, 0]), faithfulness, period))
    return turns, turns * _excess(moves[:, 1] / turns[1:], faithfulness, period)


def _excess(steps: Array, faithfulness: Array, period: float) -> Array:
    """How far a path lies from its Whittaker smoothing, which penalises second differences."""
    stiffness = (min(period, _LONGEST_PERIOD) / (2 * math.pi)) ** 4
    rows = np.ones(len(steps) - 1)
    return _solve_five_bands(
        faithfulness / stiffness + np.convolve(rows, [1, 4, 1]),
        np.append(np.convolve(rows, [-2, -2]), 0),
        np.convolve(np.diff(steps), [1, -2, 1]),
    )


def _solve_five_bands(diagonal: Array, beside: Array, right: Array) -> Array:
    """Solve a symmetric system whose outer bands are 1, by its L D L' factors.

    Loading SciPy's banded solver takes longer than this does for a minute of video.
    """
    rows = []
    near = far = far_before = 0.0
    carried = carried_before = 0j
    side = 0.0
    for middle, next_to, value in zip(
        diagonal.tolist(), beside.tolist(), right.tolist(), strict=True
    ):
        pivot = middle - near * side - far_before
        carried, carried_before = value - near * carried - far_before * carried_before, carried
        side = next_to - near
        near, far, far_before = side / pivot, 1 / pivot, far
        rows.append((carried / pivot, near, far))
    solution = [0j, 0j]
    for value, near, far in reversed(rows):
        solution.append(value - near * solution[-1] - far * solution[-2])
    return np.array(solution[:1:-1])


def _shares(turns: Array, shifts: Array, size: Size) -> Array:
    """For each frame, the largest share of its sides at which the output's corners stay inside."""
    across, down = (max(side - 1, 1) / 2 for side in size)
    reach_across = abs(turns.real) * across + abs(turns.imag) * down
    reach_down = abs(turns.imag) * across + abs(turns.real) * down
    return np.minimum(
        (across - abs(shifts.real)) / reach_across, (down - abs(shifts.imag)) / reach_down
    )
