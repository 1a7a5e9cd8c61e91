"""Motion masks under strong parallax, on clips that no weight was fitted on."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.report import Table
from benchmarks.videos.motion_scores import mask_score, true_masks
from benchmarks.videos.parallax_clips import clip, with_parallax
from mien.media.video.reader import open_video
from mien.methods import segment_motion

_SEEDS = range(100, 106)
_DRAWN = {
    "slow": "Slow animal",
    "thin": "Cyclist",
    "small": "Small animal",
    "herd": "Three animals",
}
_FRAMES = 30


def _bent(data: Path) -> Iterator[tuple[Any, Any]]:
    for name in "camel", "cows":
        sequence = data / "motion/davis" / name
        frames = [f.rgb() for f in islice(open_video(sequence / "video.mp4").frames(), _FRAMES)]
        masks = np.array(list(true_masks(sequence).values())[:_FRAMES])
        for seed, strength in enumerate((2.5, 5)):
            yield with_parallax(frames, masks, seed, strength)


def run(data: Path) -> Iterator[Table]:
    groups = {
        f"{name}, J": map(clip, [kind] * len(_SEEDS), _SEEDS) for kind, name in _DRAWN.items()
    }
    groups["`camel` and `cows`, grey and bent, J"] = _bent(data)
    rows = []
    for name, clips in groups.items():
        scores = [mask_score("", segment_motion(frames).masks, masks) for frames, masks in clips]
        rows.append([name, f"{np.mean(scores):.1f}", ", ".join(f"{each:.0f}" for each in scores)])
    marked = [100 * segment_motion(clip("still", seed)[0]).masks.mean() for seed in _SEEDS]
    each = ", ".join(f"{share:.1f}" for share in marked)
    rows.append(["No subject, % of pixels marked", f"{np.mean(marked):.1f}", each])
    yield Table("motion-parallax", ["Clips", "Mean", "Each clip"], rows)
