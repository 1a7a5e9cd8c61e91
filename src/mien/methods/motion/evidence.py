"""From the cues of a run of frames to each cell's chance of moving by itself."""

from typing import NamedTuple

import cv2
import numpy as np

from mien.methods.motion.cues import REPEAT, Cues
from mien.methods.motion.flow import Array, closeness_to_border
from mien.methods.motion.graph import Neighbours, Tracks, barrier_from_border

# Speeds are in working pixels a frame, errors in grey levels, blurs in cells or frames.
MEMORY = 0.9  # what is left of a frame's say one frame away
INSTANT_SHARE = 0.35  # the rest of a cell's speed is its net speed along its track
LEAST_NOISE = 0.05
LEAST_LEVEL = 0.2
PEAK_SHARE = 0.7  # the level lies between the noise and the peak, on a logarithmic scale
LEVEL_GAIN = 0.675
SLOW_LEVEL = 0.3
SLOW_TIMES_NOISE = 3.0
FREE_STEP = 0.04  # in levels a cell: a change of flow this gentle is the scene's depth
SPEED_WEIGHT = 1.7
BORDER_WEIGHT = 3.25
BIAS = 0.3

COLOUR_MEMORY = 0.96
COLOUR_BINS = 16
COLOUR_BIAS = -0.5

PARALLAX_SHARE = 0.25
LEAST_FIND = 0.06
LEAST_FIND_SHAKEN = 0.36  # so much more under a shaking camera
FIND_REACH = 20

_TINY = 1e-4


class Levels(NamedTuple):
    """Speeds for each frame, shaped (frames, 1, 1)."""

    noise: Array  # that the background seems to have
    moving: Array  # from which a cell counts as moving


def chance_of_motion(cues: Cues, shape: tuple[int, ...]) -> Array:
    """Take stacked cues of one shot, from frames of `shape`; give (frames, rows, columns)."""
    tracks = Tracks(cues)
    weights = _freshness(cues.change) * (_trust(cues) + 0.1)
    # Noise and the parallax of a shaking hand cancel along a track; travel adds up.
    net_speed = np.hypot(
        tracks.mean(cues.velocity.real, weights, MEMORY),
        tracks.mean(cues.velocity.imag, weights, MEMORY),
    )
    camera_speed = _over_time(_median(abs(cues.camera)), 2)
    chance, levels = _cell_by_cell(cues, net_speed, camera_speed, shape)

    weights /= 1 + 2 * _median(cues.camera_error)  # a frame that the camera fits badly says less
    support = tracks.total(weights, MEMORY)
    neighbours = Neighbours(cues, levels.moving)
    rough = neighbours.smooth(tracks.total(chance * weights, MEMORY) / support, support / 6, 10)
    even = np.ones_like(rough)
    chance = tracks.mean(_with_colour(rough, cues.colour), even, 0.6)
    chance = neighbours.smooth(chance, 2 * even, 4)

    # The parallax of a walker's camera is a small part of that camera's whole motion.
    beyond_parallax = np.minimum(net_speed / (PARALLAX_SHARE * camera_speed + _TINY), 1)
    lasting = tracks.mean((chance > 0.5) * rough * beyond_parallax, even, 0.95)
    return chance * _anything_moves(lasting, cues.camera)


def _cell_by_cell(
    cues: Cues, net_speed: Array, camera_speed: Array, shape: tuple[int, ...]
) -> tuple[Array, Levels]:
    outwards = closeness_to_border(cues.place, shape)
    speed = (cues.speed + _TINY) ** INSTANT_SHARE * (net_speed + _TINY) ** (1 - INSTANT_SHARE)
    levels = _levels(cues, speed, outwards)
    pace = np.maximum(
        _fast_pace(cues, speed, levels, camera_speed), _slow_pace(cues, net_speed, levels)
    )
    # Flow is a guess on smooth surfaces, so the pixels must confirm that the camera's is wrong.
    misfit = (cues.camera_error + 0.1) / (0.8 * cues.flow_error + _median(cues.camera_error) + 1.5)
    # A moving camera keeps its subject in view, and sweeps near things along the border.
    border = BORDER_WEIGHT * outwards**2 * camera_speed / (camera_speed + 2)
    return _sigmoid(SPEED_WEIGHT * np.log(pace + _TINY) + np.log(misfit) - border + BIAS), levels


def _trust(cues: Cues) -> Array:
    return np.maximum(cues.trust_ahead, cues.trust_behind)


def _freshness(change: Array) -> Array:
    """1, or nearly 0 for a repeated frame, which so takes its answer from those around it."""
    peaks = _blurred(change, 1).max(axis=(1, 2))
    around = (peaks * (_distances(len(peaks)) <= 2)).max(axis=1)
    return np.where(peaks < REPEAT * around, np.float32(0.02), np.float32(1))[:, None, None]


def _anything_moves(lasting: Array, camera: Array) -> Array:
    """Whether a frame is near one with a solid find. Shaking leaves specks that do not last."""
    strongest = _over_time(_blurred(lasting, 1.5).max(axis=(1, 2)), 4)
    shake = _over_time(_median(abs(np.gradient(camera, axis=0))).ravel(), 8)
    solid = strongest > LEAST_FIND + LEAST_FIND_SHAKEN * shake / (shake + 0.5)
    return (solid & (_distances(len(solid)) <= FIND_REACH)).any(axis=1).reshape(-1, 1, 1)


def _levels(cues: Cues, speed: Array, outwards: Array) -> Levels:
    """The noise is read along the border, and the peak mostly in the middle."""
    # No more speed counts than the difference between the pictures can bear out.
    shown = np.minimum(speed, 8 * cues.camera_error / (cues.contrast + 0.5))
    peak = _blurred(shown * np.exp(-(outwards**2) / 2), 0.9).max(axis=(1, 2), keepdims=True)
    rim = np.percentile(shown[:, outwards.mean(axis=0) > 0.7], 70, axis=1)[:, None, None]
    noise = LEAST_NOISE + _over_time(rim, 3)
    between = LEVEL_GAIN * _over_time(peak, 3) ** PEAK_SHARE * noise ** (1 - PEAK_SHARE)
    return Levels(noise, np.maximum(between, np.maximum(LEAST_LEVEL, 1.5 * noise)))


def _fast_pace(cues: Cues, speed: Array, levels: Levels, camera_speed: Array) -> Array:
    """Speed against the level; less for what blends into the border's flow, as ground does."""
    barrier = barrier_from_border(cues.velocity, FREE_STEP * levels.moving.ravel())
    enclosed = np.minimum(barrier / levels.moving + 0.3, 1)
    return speed / levels.moving * enclosed ** (camera_speed / (camera_speed + 1))


def _slow_pace(cues: Cues, net_speed: Array, levels: Levels) -> Array:
    """Steady, well-measured travel against the noise alone, which no faster object can hide."""
    sure = (
        np.minimum(net_speed, cues.speed) * cues.contrast / (cues.contrast + 2) * _trust(cues) ** 4
    )
    return np.minimum(sure / np.maximum(SLOW_LEVEL, SLOW_TIMES_NOISE * levels.noise), 2)


def _with_colour(chance: Array, colour: Array) -> Array:
    """Learn the colours of what moves and of its surroundings, and judge every cell again."""
    # Lightness spans 0 to 255, and the doubled a and b are grey at 256.
    steps = ((colour - (0, 144, 144)) // (16, 14, 14)).astype(int).clip(0, COLOUR_BINS - 1)
    bins = steps @ (COLOUR_BINS**2, COLOUR_BINS, 1)
    bins += COLOUR_BINS**3 * np.arange(len(bins))[:, None, None]
    inside = _sigmoid(20 * (chance - 0.5))
    near = _blurred(inside, 3)
    ratio = _histograms(bins, inside) / _histograms(bins, (1 - inside) * (near + 0.01))
    odds = np.log(ratio).clip(-3, 3).ravel()[bins]
    chance = chance.clip(0.02, 0.98)
    nearness = 0.3 * np.log((near + 0.02) / 0.3)
    return _sigmoid(np.log(chance / (1 - chance)) + odds + nearness + COLOUR_BIAS)


def _histograms(bins: Array, weights: Array) -> Array:
    """One for each frame, with a share of those of the frames around it."""
    count = len(bins)
    sums: Array = np.bincount(bins.ravel(), weights.ravel(), count * COLOUR_BINS**3)
    sums = (COLOUR_MEMORY ** _distances(count)) @ sums.reshape(count, -1).astype(np.float32)
    soft = _gaussian(COLOUR_BINS, 0.4)
    sums = soft @ sums.reshape(-1, COLOUR_BINS, COLOUR_BINS) @ soft.T
    sums = (soft @ sums.reshape(count, COLOUR_BINS, -1)).reshape(count, -1)
    return sums / (sums.sum(axis=1, keepdims=True) + 1e-9) + _TINY


def _distances(count: int) -> Array:
    steps = np.arange(count, dtype=np.float32)
    return abs(np.subtract.outer(steps, steps))


def _gaussian(count: int, sigma: float) -> Array:
    weights = np.exp(-np.minimum((_distances(count) / sigma) ** 2 / 2, 20))
    return weights / weights.sum(axis=1, keepdims=True)


def _over_time(values: Array, sigma: float) -> Array:
    return (_gaussian(len(values), sigma) @ values.ravel()).reshape(values.shape)


def _blurred(frames: Array, sigma: float) -> Array:
    return np.stack([cv2.GaussianBlur(frame, (0, 0), sigma) for frame in frames])


def _median(frames: Array) -> Array:
    return np.median(frames[:, ::2, ::2], axis=(1, 2), keepdims=True)


def _sigmoid(odds: Array) -> Array:
    return 1 / (1 + np.exp(-odds.clip(-30, 30)))
