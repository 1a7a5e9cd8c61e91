"""Smooth the camera's path through one shot, within what a crop can hide."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import solveh_banded

from mien.methods.motion_flow import Array, Size
from mien.methods.motion_step import Step

SMOOTH_SECONDS = 2.0  # sway that is faster than this is shake
TREMOR_SECONDS = 0.5  # and what is faster than this is worth a deeper crop
MOST_CROP = 0.75  # the least share of each side that is kept
USUAL_CROP = 0.9

_MOST_ROUNDS = 60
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
    limit = np.clip(np.percentile(tremor, 2), MOST_CROP, USUAL_CROP)
    for _ in range(_MOST_ROUNDS):
        turns, shifts = _corrections(moves, faithfulness, SMOOTH_SECONDS * rate)
        shares = _shares(turns, shifts, size)
        if shares.min() >= limit:
            break
        faithfulness[shares < limit] *= 2  # there the view follows the camera more closely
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
    bands = np.zeros((3, len(faithfulness)))
    bands[0] = faithfulness / stiffness + np.convolve(rows, [1, 4, 1])
    bands[1, :-1] = np.convolve(rows, [-2, -2])
    bands[2, :-2] = rows
    bends = np.convolve(np.diff(steps), [1, -2, 1])
    return solveh_banded(bands, np.column_stack([bends.real, bends.imag]), lower=True) @ (1, 1j)


def _shares(turns: Array, shifts: Array, size: Size) -> Array:
    """For each frame, the largest share of its sides at which the output's corners stay inside."""
    across, down = (max(side - 1, 1) / 2 for side in size)
    reach_across = abs(turns.real) * across + abs(turns.imag) * down
    reach_down = abs(turns.imag) * across + abs(turns.real) * down
    return np.minimum(
        (across - abs(shifts.real)) / reach_across, (down - abs(shifts.imag)) / reach_down
    )
