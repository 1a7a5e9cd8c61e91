"""Weigh the signs of motion in rounds, each of which reads the verdict of the one before."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TypeAlias

import numpy as np

from mien.methods.motion.evidence import Evidence, Signs
from mien.methods.motion.flow import Array
from mien.methods.motion.stacks import distances, medians, over_time, peaks, sigmoid

Weights: TypeAlias = Mapping[str, float]  # for each sign, and for BIAS

BIAS = "bias"
WEIGHTS_FILE = Path(__file__).with_name(
    "weights.json"
)  # from `benchmarks/videos/motion_fitting.py`

_LEAST_FIND = 0.08
_LEAST_FIND_SHAKEN = 0.65  # so much more under a camera that shakes wildly
_FIND_REACH = 20  # frames


@cache
def fitted_rounds() -> list[Weights]:
    return json.loads(WEIGHTS_FILE.read_text("utf-8"))


def chance_of_motion(evidence: Evidence, rounds: Sequence[Weights]) -> Array:
    """Each cell's chance of moving by itself, as (frames, rows, columns)."""
    chance = weighed(evidence.of_motion, rounds[0])
    for weights in rounds[1:]:
        chance = weighed(evidence.given(chance), weights)
    return chance * anything_moves(evidence, chance)


def weighed(signs: Signs, weights: Weights) -> Array:
    odds = np.full(signs["speed"].shape, weights[BIAS], np.float32)
    for name, sign in signs.items():
        odds += weights[name] * sign
    return sigmoid(odds)


def anything_moves(evidence: Evidence, chance: Array) -> Array:
    """Whether a frame is near one with a solid find. Shaking leaves specks that do not last."""
    strongest = peaks(evidence.tracks.mean(chance, np.ones_like(chance), 0.95), 1.2, 4)
    shake = over_time(medians(abs(np.gradient(evidence.cues.camera, axis=0))), 8)
    solid = (strongest > _LEAST_FIND + _LEAST_FIND_SHAKEN * shake / (shake + 1)).ravel()
    return (solid & (distances(len(solid)) <= _FIND_REACH)).any(axis=1).reshape(-1, 1, 1)
