"""`match` on a caller's own vectors, and `track` on live frames."""

import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

import mien
from benchmarks.faces.embedded import face_set
from benchmarks.report import Table
from benchmarks.suites.methods.tracker import CLIPS
from benchmarks.timing import thrice
from mien.media.video.reader import open_video
from mien.models.loading import load_model

FRAMES = 300


def _matching(data: Path) -> Table:
    lfw, thresholds = face_set(data, "lfw").labelled, load_model("sface").thresholds
    lfw = lfw[lfw.quality > 0]  # the detector misses next to none
    people, firsts = np.unique(lfw.people, return_index=True)
    rows = []
    for count in 59, 1000:
        chosen = np.random.default_rng(0).permutation(len(people))[:count]
        known, names = lfw.vectors[firsts[chosen]], people[chosen]
        others = np.setdiff1d(np.arange(len(lfw.people)), firsts[chosen])
        truth, is_known = lfw.people[others], np.isin(lfw.people[others], names)
        scores = thresholds.scores(lfw.vectors[others], known)
        matches = mien.match(lfw.vectors[others], known)
        for method, found in (
            ("`match`", np.array([names[one.index] if one else "" for one in matches])),
            (
                "A loop over `compare`",
                np.where(scores.max(1) >= thresholds.verify, names[scores.argmax(1)], ""),
            ),
        ):
            right, wrong = (found == truth)[is_known], (found != "")[~is_known]
            rows.append(
                [
                    f"{count:,}",
                    method,
                    f"{right.mean():.1%} of {len(right):,}",
                    f"{wrong.mean():.1%} of {len(wrong):,}",
                ]
            )
    return Table(
        "match", ["People known", "Method", "Photos named rightly", "Strangers named"], rows
    )


def speeds(data: Path) -> Table:
    known = np.random.default_rng(0).normal(size=(100_000, 128)).astype(np.float32)
    seconds = min(thrice(lambda: mien.match(known[:1000] + 0.1, known)))
    rows = [["`match`: 1,000 faces among 100,000 vectors", f"{seconds:.2f} s", ""]]
    for clip in CLIPS:
        video = open_video(data / "tracking" / clip / "video.mp4")
        frames = [cv2.resize(frame.rgb(), (640, 480)) for frame in islice(video.frames(), FRAMES)]
        list(mien.track(frames[:60]))  # loads the networks
        began = time.process_time()
        found = list(mien.track(frames))
        rate, ids = FRAMES / (time.process_time() - began), {f.track for fs in found for f in fs}
        held = f"Ids: {len(ids)}; a face in {np.mean(list(map(bool, found))):.0%} of the frames"
        rows.append([f"`track`: {clip}", f"{rate:.0f} frames a second", held])
    return Table("services-speed", ["Call", "Speed", "Result"], rows)


def run(data: Path) -> Iterator[Table]:
    yield _matching(data)
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        yield speeds(data)
