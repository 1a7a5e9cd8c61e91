"""How the camera moved between two frames, as a shift, a turn and a zoom of the background."""

from typing import NamedTuple

import cv2
import numpy as np

from mien.methods.motion.camera_flow import fit_camera
from mien.methods.motion.flow import Array, as_complex, as_pairs

_TILE = 34  # pixels; each tile gives one corner, so that a detailed subject gets no extra votes
_LEAST_CORNER = 1e-5  # on OpenCV's scale; below it is a blank wall's noise
_WINDOW = (9, 9)
_PYRAMID_LEVELS = 4
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.02)
# Lifts the shadows, so that a dim room is tracked as well as the lit subject in it.
_LIFT = np.sqrt(255 * np.arange(256)).astype(np.uint8)
_LEAST_POINTS = 8
_MOST_ZOOM = 0.2  # zoom, or turn in radians, in one step; beyond it the tracking has failed


class Step(NamedTuple):
    """The background at `z` goes to `turn * z + shift`; `z = x + iy` counts from the centre."""

    turn: complex
    shift: complex


STILL = Step(1, 0)


def camera_step(grey: Array, following: Array) -> Step:
    """Track corners between frames of the working size. `STILL` if there is too little to track."""
    grey, following = cv2.LUT(grey, _LIFT), cv2.LUT(following, _LIFT)
    places, strengths = _corners(grey)
    if len(places) < _LEAST_POINTS:
        return STILL
    ends, found, _ = cv2.calcOpticalFlowPyrLK(
        grey, following, as_pairs(places), None,
        winSize=_WINDOW, maxLevel=_PYRAMID_LEVELS, criteria=_STOP,
    )  # fmt: skip
    ends = as_complex(ends.reshape(-1, 2))
    centre = complex(grey.shape[1] - 1, grey.shape[0] - 1) / 2
    inside = (abs(as_pairs(ends - centre)) < (centre.real - 3, centre.imag - 3)).all(axis=1)
    kept = found.ravel().astype(bool) & inside
    if kept.sum() < _LEAST_POINTS:
        return STILL
    places, ends, strengths = places[kept], ends[kept], strengths[kept]
    trust = strengths / (strengths + 0.2 * np.median(strengths))
    weights = fit_camera(places, ends - places, trust, grey.shape).weights
    step = _similarity(places - centre, ends - centre, weights)
    return step if abs(step.turn - 1) < _MOST_ZOOM else STILL


def _corners(grey: Array) -> tuple[Array, Array]:
    """The best corner of each tile, sought at half size."""
    scores = cv2.cornerMinEigenVal(cv2.pyrDown(grey), 3)
    side = _TILE // 2
    rows, columns = ((length - 4) // side for length in scores.shape)
    top, left = (scores.shape[0] - rows * side) // 2, (scores.shape[1] - columns * side) // 2
    tiles = scores[top : top + rows * side, left : left + columns * side]
    tiles = tiles.reshape(rows, side, columns, side).swapaxes(1, 2).reshape(rows * columns, -1)
    row, column = np.divmod(np.arange(len(tiles)), columns)
    y, x = np.divmod(tiles.argmax(axis=1), side)
    places = 2 * (left + column * side + x + 1j * (top + row * side + y))
    strengths = tiles.max(axis=1)
    strong = strengths > _LEAST_CORNER
    return places[strong].astype(np.complex64), strengths[strong]


def _similarity(starts: Array, ends: Array, weights: Array) -> Step:
    start, end = (np.average(points, weights=weights) for points in (starts, ends))
    spread = (weights * abs(starts - start) ** 2).sum() + 1e-12
    turn = (weights * (starts - start).conj() * (ends - end)).sum() / spread
    return Step(complex(turn), complex(end - turn * start))
