"""The signs that a cell moves by itself, from the cues of a run of frames.

A sign is a stack of cells, mostly the logarithm of a ratio, so that a weighted sum of signs serves
as the log odds of motion. Speeds are in working pixels a frame, errors in grey levels, and blurs in
cells or frames.
"""

from typing import TypeAlias

import numpy as np

from mien.methods.motion.cues import REPEAT, Cues
from mien.methods.motion.flow import Array, closeness_to_border
from mien.methods.motion.graph import Neighbours, Tracks, barrier_from_border
from mien.methods.motion.parallax import strangeness
from mien.methods.motion.stacks import (
    blurred,
    distances,
    gaussian,
    log_odds,
    medians,
    over_time,
    peaks,
    sigmoid,
)

Signs: TypeAlias = dict[str, Array]

_MEMORY = 0.9  # what is left of a frame's say one frame away
_INSTANT_SHARE = 0.35  # the rest of a cell's speed is its net speed along its track
_LEAST_NOISE = 0.05
_LEAST_LEVEL = 0.2
_PEAK_SHARE = 0.7  # the level lies between the noise and the peak, on a logarithmic scale
_LEVEL_GAIN = 0.675
_SLOW_LEVEL = 0.3
_SLOW_TIMES_NOISE = 3.0
_FREE_STEP = 0.04  # in levels a cell: a change of flow this gentle is the scene's depth
_COLOUR_MEMORY = 0.96
_COLOUR_BINS = 16
_TINY = 1e-4


class Evidence:
    """Takes the stacked cues of one shot, from frames of `shape`.

    Attributes
    ----------
    of_motion : dict of arrays
        The signs that a cell's own track gives.
    """

    def __init__(self, cues: Cues, shape: tuple[int, ...]) -> None:
        self.cues, self.tracks = cues, Tracks(cues)
        self._trust = np.maximum(cues.trust_ahead, cues.trust_behind)
        self._weights = _freshness(cues.change) * (self._trust + 0.1)
        self._outwards = closeness_to_border(cues.place, shape) ** 2
        self._texture = cues.contrast / (cues.contrast + 2)
        # Noise and the parallax of a shaking hand cancel along a track; travel adds up.
        self._net = self.tracks.mean(cues.velocity, self._weights, _MEMORY)
        self._speed = (cues.speed + _TINY) ** _INSTANT_SHARE
        self._speed *= (abs(self._net) + _TINY) ** (1 - _INSTANT_SHARE)
        self._noise, self._level = self._levels()
        self.of_motion = self._of_speed() | self._of_parallax() | self._of_pixels()
        self._neighbours = Neighbours(cues, self._level)
        self._bins = _colour_bins(cues.colour)
        # A frame that the camera fits badly says less.
        self._say = self._weights / (1 + 2 * medians(cues.camera_error))
        self._support = self.tracks.total(self._say, _MEMORY)

    def given(self, chance: Array) -> Signs:
        """All signs: those of motion, and those that an earlier verdict on all cells gives."""
        tracks, even = self.tracks, np.ones_like(chance)
        along = tracks.total(chance * self._say, _MEMORY) / self._support
        spread = self._neighbours.smooth(along, self._support / 6, 10)
        recent = self._neighbours.smooth(tracks.mean(chance, even, 0.6), 2 * even, 4)
        # A faint find is taken at full strength for learning what the object looks like.
        best = peaks(spread, 1, 3)
        share = spread / np.maximum(best, 0.3)
        inside = sigmoid(20 * (share - 0.5))
        near = blurred(inside, 3)
        colours = _histograms(self._bins, inside)

        def colour_odds(others: Array) -> Array:
            return np.log(colours / _histograms(self._bins, others)).clip(-3, 3).ravel()[self._bins]

        unlike_outside = self._velocity_gap(1 - inside, 2.5) / self._velocity_gap(inside, 2)
        return self.of_motion | {
            "its track": log_odds(along),
            "its track and neighbours": log_odds(spread),
            "the frames nearby": log_odds(recent),
            "the whole window": log_odds(tracks.mean(spread, even, 0.97)),
            "the best find": log_odds(best),
            "share of the best find": np.minimum(share, 1.2),
            "the cells around": _log(blurred(share, 1)),
            "colour against surroundings": colour_odds((1 - inside) * (near + 0.01)),
            "colour against the frame": colour_odds(1 - inside),
            "moves with the object": np.log(unlike_outside) * np.minimum(4 * near, 1),
        }

    def _levels(self) -> tuple[Array, Array]:
        """For each frame, the speed that the background seems to have, and one that is motion."""
        # No more speed counts than the difference between the pictures can bear out.
        shown = np.minimum(self._speed, 8 * self.cues.camera_error / (self.cues.contrast + 0.5))
        rim = shown[:, self._outwards.mean(axis=0) > 0.49]
        noise = _LEAST_NOISE + over_time(np.percentile(rim, 70, axis=1)[:, None, None], 3)
        between = _LEVEL_GAIN * self._peak(shown) ** _PEAK_SHARE * noise ** (1 - _PEAK_SHARE)
        return noise, np.maximum(between, np.maximum(_LEAST_LEVEL, 1.5 * noise))

    def _peak(self, stack: Array) -> Array:
        """Sought mostly in the middle of the frame."""
        return peaks(stack * np.exp(-self._outwards / 2), 0.9, 3)

    def _of_speed(self) -> Signs:
        cues, noise, level = self.cues, self._noise, self._level
        # Under a moving camera, what blends into the border's flow is ground or wall.
        camera = over_time(medians(abs(cues.camera)), 2)
        barrier = barrier_from_border(cues.velocity, _FREE_STEP * level.ravel())
        fast = self._speed / level * np.minimum(barrier / level + 0.3, 1) ** (camera / (camera + 1))
        # Steady, well-measured travel is set against the noise, so no faster object can hide it.
        sure = np.minimum(abs(self._net), cues.speed) * self._texture * self._trust**4
        slow = np.minimum(sure / np.maximum(_SLOW_LEVEL, _SLOW_TIMES_NOISE * noise), 2)
        pace, steady = _log(np.maximum(fast, slow)), np.maximum(_log(slow), -0.7)
        speed, over_noise = _log(self._speed / level), _log(self._speed / noise, 0.5)
        wobble = self.tracks.mean(abs(cues.velocity - self._net), self._weights, _MEMORY)
        return {
            "pace": pace,
            "pace, if low": np.minimum(pace, 0),
            "speed": speed,
            "speed, if low": np.minimum(speed, 0),
            "speed in this frame": _log(cues.speed / level),
            "speed over noise": over_noise,
            "speed over noise, if low": np.minimum(over_noise, 2),
            "steady travel": steady,
            "wobble": _log(wobble / level, 0.1),
            "noise": _log(noise / level),
            "border": self._outwards,
            "border of a quiet view": self._outwards * (0.15 / (0.15 + noise)),
            "steady travel at the border": self._outwards * steady,
        }

    def _of_parallax(self) -> Signs:
        prior = self._weights * self._texture * (0.1 + self._outwards)
        strange = strangeness(self.tracks, self.cues.velocity, self._weights, prior)
        oddness = _log(strange.distance / (self._peak(strange.distance) + _TINY))
        # A rock joins the ground without a jump in its net flow; an animal does not.
        barrier = barrier_from_border(self._net, _FREE_STEP * self._level.ravel())
        # A subject stays in view, while scenery is covered, uncovered and swept out.
        age = self.tracks.total(np.ones_like(barrier), 0.95)
        return {
            "odd path": oddness,
            "odd path, if low": np.minimum(oddness, -1),
            "path off the line": _log(strange.off_the_line / self._noise, 0.5),
            "barrier": _log(barrier / (self._peak(barrier) + 0.1), 0.1),
            "age": np.log(age / medians(age)),
        }

    def _of_pixels(self) -> Signs:
        """Flow is a guess on smooth surfaces, so pixels must confirm that the camera's is wrong."""
        by_camera, by_flow = self.cues.camera_error, self.cues.flow_error
        return {
            "misfit": np.log((by_camera + 0.1) / (0.8 * by_flow + medians(by_camera) + 1.5)),
            "gain from the flow": np.log((by_camera + 1.5) / (by_flow + 1.5)).clip(0, 0.5),
            "trust": self._trust,
            "contrast": _log(self.cues.contrast, 1),
        }

    def _velocity_gap(self, members: Array, reach: float) -> Array:
        """How far each cell's velocity is from that of the `members` near it."""
        weights, velocity = members * (self._trust + 0.05), self.cues.velocity
        support = blurred(weights, reach) + _TINY
        across, down = (
            part - blurred(weights * part, reach) / support
            for part in (velocity.real, velocity.imag)
        )
        return np.sqrt(across * across + down * down) + 0.3 * self._level


def _log(ratio: Array, floor: float = 0.05) -> Array:
    return np.log(ratio + floor)


def _freshness(change: Array) -> Array:
    """1, or nearly 0 for a repeated frame, which so takes its answer from those around it."""
    most = blurred(change, 1).max(axis=(1, 2))
    around = (most * (distances(len(most)) <= 2)).max(axis=1)
    return np.where(most < REPEAT * around, np.float32(0.02), np.float32(1))[:, None, None]


def _colour_bins(colour: Array) -> Array:
    """Each cell's place in the joined histograms of all frames."""
    # Lightness spans 0 to 255, and the doubled a and b are grey at 256.
    steps = ((colour - (0, 144, 144)) / (16, 14, 14)).astype(int).clip(0, _COLOUR_BINS - 1)
    bins = steps @ (_COLOUR_BINS**2, _COLOUR_BINS, 1)
    return bins + _COLOUR_BINS**3 * np.arange(len(bins))[:, None, None]


def _histograms(bins: Array, weights: Array) -> Array:
    """One for each frame, with a share of those of the frames around it."""
    count = len(bins)
    sums: Array = np.bincount(bins.ravel(), weights.ravel(), count * _COLOUR_BINS**3)
    sums = (_COLOUR_MEMORY ** distances(count)) @ sums.reshape(count, -1).astype(np.float32)
    soft = gaussian(_COLOUR_BINS, 0.4)
    sums = soft @ sums.reshape(-1, _COLOUR_BINS, _COLOUR_BINS) @ soft.T
    sums = (soft @ sums.reshape(count, _COLOUR_BINS, -1)).reshape(count, -1)
    return sums / (sums.sum(axis=1, keepdims=True) + 1e-9) + _TINY
