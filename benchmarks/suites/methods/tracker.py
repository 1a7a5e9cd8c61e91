"""Patch alignment under noise, and tracking between true boxes on three OTB videos."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks.report import Table
from mien.media.images import iou
from mien.media.video.reader import open_video
from mien.methods import PatchTracker, align_patch

CLIPS = ("David", "FaceOcc2", "Jumping")
GAP = 15
FRAMES = 300
SIDE, CORNER = 100, 75
POINTS = np.array([[0, 0], [SIDE - 1, 0], [(SIDE - 1) / 2, SIDE - 1]], np.float32)
START = np.array([[1, 0, CORNER], [0, 1, CORNER]], np.float32)


def _ours(template: Any, image: Any, **settings: str) -> Any:
    return align_patch(template, image, START, motion="affine", **settings).warp


def _ecc(template: Any, image: Any) -> Any:
    levels = [(template, image)]
    for _ in range(2):
        levels.append(tuple(cv2.pyrDown(one) for one in levels[-1]))
    warp = START * np.float32([1, 1, 1 / 8])
    stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 20, 1e-4)
    for pair in reversed(levels):
        warp = warp * np.float32([1, 1, 2])
        try:
            warp = cv2.findTransformECC(*pair, warp.copy(), cv2.MOTION_AFFINE, stop, None, 5)[1]
        except cv2.error:  # it did not converge on this level
            continue
    return warp


ALIGNERS: dict[str, Callable[[Any, Any], Any]] = {
    "Enhanced": _ours,
    "Enhanced, fused LPA-ICI": partial(_ours, smoothing="fused"),
    "Published form": partial(_ours, form="published"),
    "Plain pyramid Lucas-Kanade": partial(_ours, form="published", smoothing="none"),
    "OpenCV ECC, 3 levels": _ecc,
}


def warp_trials(photos: list[Path], noise: float, gain: float) -> list[tuple[Any, Any, Any]]:
    """Each photo's template, its warped image, and where the three points truly went."""
    random, trials = np.random.default_rng(0), []
    for path in photos:
        grey = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE).astype(np.float32)
        truth = (POINTS + CORNER + random.normal(0, 5, (3, 2))).astype(np.float32)
        warp = cv2.getAffineTransform(POINTS + CORNER, truth)
        image = gain * cv2.warpAffine(grey, warp, grey.shape[::-1])
        template = grey[CORNER : CORNER + SIDE, CORNER : CORNER + SIDE]
        noisy = [
            (x + random.normal(0, noise, x.shape)).astype(np.float32) for x in (template, image)
        ]
        trials.append((*noisy, truth))
    return trials


def warp_errors(align: Callable[[Any, Any], Any], trials: list[tuple[Any, Any, Any]]) -> Any:
    points = np.column_stack([POINTS, np.ones(3)])
    misses = [points @ align(template, image).T - truth for template, image, truth in trials]
    return np.sqrt(np.square(misses).sum(axis=2).mean(axis=1))


def _alignment(data: Path) -> Table:
    photos = sorted(data.glob("lfw/*/*_0001.jpg"))
    cases = [
        warp_trials(photos[:60], 50, 1),
        warp_trials(photos[60:360], 50, 1),
        warp_trials(photos[:60], 10, 0.6),
    ]
    rows = []
    for name, align in ALIGNERS.items():
        began = time.process_time()
        errors = [warp_errors(align, trials) for trials in cases]
        each = (time.process_time() - began) / sum(map(len, cases))
        cells = [f"{np.mean(error < 1):.0%} / {np.median(error):.2f}" for error in errors]
        rows.append([name, *cells, f"{each * 1000:.1f}"])
    headings = ["Noise 50, 60 photos", "Noise 50, 300 others", "Noise 10, gain 0.6", "CPU ms"]
    return Table("alignment", ["Method", *headings], rows)


def _tracked(tracker: PatchTracker) -> Callable[[Any, Any, Any], Any]:
    return lambda frames, first, last: [at.box for at in tracker.track(frames, first, last)]


TRACKERS: dict[str, Callable[[Any, Any, Any], Any]] = {
    "Enhanced": _tracked(PatchTracker()),
    "Enhanced, fused LPA-ICI": _tracked(PatchTracker(smoothing="fused")),
    "Enhanced, search alone": _tracked(PatchTracker(align=False)),
    "Published form": _tracked(PatchTracker("published")),
    "Plain pyramid Lucas-Kanade": _tracked(PatchTracker("published", "none")),
    "Straight line": lambda frames, first, last: np.linspace(first, last, len(frames)),
}


def read_clip(folder: Path) -> tuple[list[Any], Any]:
    frames = [frame.grey() for frame in open_video(folder / "video.mp4").frames()]
    return frames, np.loadtxt(folder / "boxes.csv", delimiter=",", skiprows=1)[:, 1:]


def mean_iou(track: Callable[[Any, Any, Any], Any], frames: list[Any], boxes: Any) -> float:
    overlaps = []
    for first in range(0, len(frames) - GAP, GAP):
        truth = boxes[first : first + GAP + 1]
        found = track(frames[first : first + GAP + 1], truth[0], truth[-1])
        overlaps += map(iou, found[1:-1], truth[1:-1])
    return float(np.mean(overlaps))


def _tracking(data: Path) -> Table:
    clips = [read_clip(data / "tracking" / name) for name in CLIPS]
    rows = []
    for name, track in TRACKERS.items():
        began = time.process_time()
        scores = [mean_iou(track, frames[: FRAMES + 1], boxes) for frames, boxes in clips]
        each = (time.process_time() - began) / (FRAMES * len(clips))
        cells = [f"{score:.3f}" for score in (*scores, np.mean(scores))]
        rows.append([name, *cells, f"{each * 1000:.2f}"])
    return Table("tracking", ["Method", *CLIPS, "Mean", "CPU ms a frame"], rows)


def run(data: Path) -> Iterator[Table]:
    cv2.setNumThreads(1)
    yield _alignment(data)
    yield _tracking(data)
