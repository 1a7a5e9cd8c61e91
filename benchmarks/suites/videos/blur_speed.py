"""`mien blur` beside deface, each at its default settings, on the same 720p clip."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks.peers import peer_python
from benchmarks.report import Table
from benchmarks.suites.methods.tracker import CLIPS
from benchmarks.suites.videos.blur import is_uncovered
from benchmarks.timing import mien, timed
from mien.media.video.reader import open_video
from tests.support.videos import write_video

FRAMES = 120
_FIRST_FRAMES = {"David": 0, "FaceOcc2": 420, "Jumping": 0}  # darkness; a hat and a book; blur
_PANEL = (480, 360)
_CORNERS = ((120, 0), (680, 0), (400, 360))


def three_at_once(data: Path, path: Path) -> Any:
    """Write the OTB videos side by side in 720p, and return the true boxes of each frame."""
    panels, truth = [], []
    for clip, corner in zip(CLIPS, _CORNERS, strict=True):
        video, shown = (
            open_video(data / "tracking" / clip / "video.mp4"),
            slice(_FIRST_FRAMES[clip], None),
        )
        boxes = np.loadtxt(video.path.with_name("boxes.csv"), delimiter=",", skiprows=1)[shown, 1:]
        truth.append(boxes[:FRAMES] * np.tile(np.divide(_PANEL, video.size), 2) + (*corner, 0, 0))
        panels.append(list(video.frames())[shown])

    def frame_at(number: int) -> Any:
        frame = np.full((720, 1280, 3), 60, np.uint8)
        for frames, (x, y) in zip(panels, _CORNERS, strict=True):
            frame[y : y + _PANEL[1], x : x + _PANEL[0]] = cv2.resize(frames[number].rgb(), _PANEL)
        return frame

    write_video(
        path, map(frame_at, range(FRAMES)), rate=30, options={"preset": "veryfast", "crf": "20"}
    )
    return np.stack(truth, axis=1)


def uncovered_faces(clip: Path, copy: Path, truth: Any) -> int:
    frames = zip(open_video(clip).frames(), open_video(copy).frames(), truth, strict=True)
    greys = ((before.grey(), after.grey(), boxes) for before, after, boxes in frames)
    return sum(is_uncovered(before, after, box) for before, after, boxes in greys for box in boxes)


def run(data: Path) -> Iterator[Table]:
    python = peer_python("deface", ["deface", "onnx", "onnxruntime"])
    with tempfile.TemporaryDirectory() as name:
        clip, ours, theirs = (Path(name, f"{stem}.mp4") for stem in ("clip", "mien", "deface"))
        truth = three_at_once(data, clip)
        mien("blur", clip, "-o", ours)  # fills the cache of compiled networks
        runs = {
            "`mien blur`": (mien("blur", clip, "-o", ours, "--force"), ours),
            "deface, with ONNX Runtime": (
                timed([python.with_name("deface"), clip, "-o", theirs]),
                theirs,
            ),
        }
        rows = [
            [
                program,
                f"{cost.seconds:.1f}",
                f"{cost.cpu_seconds:.1f}",
                uncovered_faces(clip, copy, truth),
            ]
            for program, (cost, copy) in runs.items()
        ]
    headings = [f"{FRAMES // 30} s of 720p", "Wall s", "CPU s", f"Faces uncovered, of {3 * FRAMES}"]
    yield Table("blur-speed", headings, rows)
