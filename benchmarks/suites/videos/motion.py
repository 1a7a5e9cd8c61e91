"""Motion masks on BMS, SegTrack and DAVIS, and steadiness beside FFmpeg's vidstab."""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np

from benchmarks.report import Table
from benchmarks.videos import steadiness
from benchmarks.videos.motion_scores import SETS, mask_score, true_masks
from mien.media.video.reader import open_video
from mien.methods import segment_motion
from mien.methods.motion.flow import (
    as_complex,
    as_pairs,
    pixel_grid,
    resized,
    working_size,
)
from mien.methods.motion.published import otsu_mask, variational_flow
from mien.render.motion import find_motion
from mien.render.motion_files import mask_name
from mien.render.stabilize import stabilize


def _read_mask(path: Path) -> Any:
    return cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) > 0


def _enhanced(video: Path, wanted: list[int]) -> list[Any]:
    with TemporaryDirectory() as folder:
        find_motion(video, folder)
        return [_read_mask(Path(folder, mask_name(number))) for number in wanted]


def _from_pairs(segment: Callable[[Any, Any], Any]) -> Callable[[Path, list[int]], list[Any]]:
    """For methods that see a frame and one neighbour, and so can skip unlabelled frames."""

    def masks(video: Path, wanted: list[int]) -> list[Any]:
        frames = list(open_video(video).frames())
        neighbours = [*frames[1:], frames[-2]]
        return [segment(frames[number].rgb(), neighbours[number].rgb()) for number in wanted]

    return masks


def _published(image: Any, neighbour: Any) -> Any:
    return segment_motion([image, neighbour], form="published").masks[0]


def _homography(image: Any, neighbour: Any) -> Any:
    size = image.shape[1], image.shape[0]
    small = (resized(each, working_size(size)) for each in (image, neighbour))
    flow = variational_flow(*(cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) for each in small))
    grid = pixel_grid(*flow.shape)
    starts, ends = (as_pairs(places[4::8, 4::8].flatten()) for places in (grid, grid + flow))
    homography, _ = cv2.findHomography(starts, ends, cv2.RANSAC, 1.0)
    expected = as_complex(cv2.perspectiveTransform(as_pairs(grid), homography))
    return resized(otsu_mask(abs(grid + flow - expected)), size) > 0.5


METHODS = {
    "Enhanced": _enhanced,
    "Published form": _from_pairs(_published),
    "Homography and Otsu": _from_pairs(_homography),
}


def score(sequence: Path, method: str) -> float:
    """J on DAVIS and F elsewhere, in percent, averaged over the labelled frames."""
    truth = true_masks(sequence)
    masks = METHODS[method](sequence / "video.mp4", list(truth))
    return mask_score(sequence.parent.name, masks, truth.values())


def _masks(data: Path) -> Iterator[Table]:
    scores = {
        (method, name): {
            sequence.name: score(sequence, method)
            for sequence in sorted((data / "motion" / name).glob("*/"))
        }
        for method in METHODS
        for name in SETS
    }
    means = {key: f"{np.mean(list(each.values())):.1f}" for key, each in scores.items()}
    rows = [[method, *(means[method, name] for name in SETS)] for method in METHODS]
    yield Table("motion-masks", ["Method", *SETS.values()], rows)
    rows = [
        [heading, ", ".join(f"{s} {value:.0f}" for s, value in scores["Enhanced", name].items())]
        for name, heading in SETS.items()
    ]
    yield Table("motion-sequences", ["Set", "Enhanced form, by sequence"], rows)


def _steadiness(data: Path) -> Table:
    rows = []
    with TemporaryDirectory() as folder:
        for name, clip in steadiness.clips(data, Path(folder)):
            frames = steadiness.greys(clip)
            row = [name, f"{steadiness.jitter(frames):.2f}"]
            for steady in (stabilize, steadiness.vidstab):
                out = Path(folder, "steady.mp4")
                out.unlink(missing_ok=True)
                steady(clip, out)
                steadied = steadiness.greys(out)
                side = steadiness.side_kept(frames, steadied)
                row += [f"{steadiness.jitter(steadied) * side:.2f}", f"{side:.3f}"]
            rows.append(row)
    headings = [
        "Clip",
        "Input jitter",
        "mien jitter",
        "mien side",
        "vidstab jitter",
        "vidstab side",
    ]
    return Table("steadiness", headings, rows)


def run(data: Path) -> Iterator[Table]:
    yield from _masks(data)
    yield _steadiness(data)
