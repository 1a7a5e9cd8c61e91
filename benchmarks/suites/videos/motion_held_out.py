"""Motion masks on each data set, with weights that were fitted on the other sets alone."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.report import Table
from benchmarks.videos.motion_fitting import Clip, clips, fit
from benchmarks.videos.motion_scores import SETS, mask_score
from mien.methods.motion.decision import Weights, chance_of_motion
from mien.methods.motion.stream import outline


def _score(clip: Clip, rounds: Sequence[Weights]) -> float:
    chances = chance_of_motion(clip.evidence, rounds)
    found = (
        outline((clip.frames[number], chances[number])).mask(true.shape[::-1])
        for number, true in clip.masks.items()
    )
    return mask_score(clip.kind, found, clip.masks.values())


def run(data: Path) -> Iterator[Table]:
    everything, row = list(clips(data)), ["Enhanced, fitted without the set"]
    for kind in SETS:
        rounds = fit([clip for clip in everything if clip.kind != kind])
        row.append(f"{np.mean([_score(c, rounds) for c in everything if c.kind == kind]):.1f}")
    yield Table("motion-held-out", ["Method", *SETS.values()], [row])
