"""Wall times of `motion` and `stabilize`, each in a new process. Run it on an idle machine."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import steadiness
from benchmarks.report import Table
from mien.media.video import open_video
from mien.media.video_writer import X264_OPTIONS

MIEN = Path(sys.executable).with_name("mien")


def _seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def _command(*words: object) -> Callable[[], object]:
    return partial(subprocess.run, list(map(str, words)), check=True, capture_output=True)


def _transcoding(source: Path, out: Path, *options: str) -> Callable[[], object]:
    encoder = [part for key, value in X264_OPTIONS.items() for part in (f"-{key}", value)]
    return _command("ffmpeg", "-y", "-i", source, *options, "-c:v", "libx264", *encoder, out)


def _segmenting(data: Path, folder: Path) -> Table:
    clip = data / "motion/davis/cows/video.mp4"
    count = sum(1 for _ in open_video(clip).frames())
    _command(MIEN, "motion", data / "motion/bms/cars1/video.mp4")()  # compiles, once an install
    rows = []
    for name, out in (("Masks", "masks"), ("Overlay video", "marked.mp4")):
        seconds = _seconds(_command(MIEN, "motion", clip, "-o", folder / out))
        rows.append([name, f"{count / seconds:.0f}"])
    return Table("motion-speed", [f"Output ({count} frames of 854 x 480)", "Frames a second"], rows)


def _steadying(data: Path, folder: Path) -> Table:
    small, large, out = data / steadiness.HAND_HELD[0], folder / "large.mp4", folder / "out.mp4"
    _transcoding(data / steadiness.HAND_HELD[1], large, "-vf", "scale=1920:1080")()
    rows = []
    for name, clip in (("shaky-5.avi, 640 x 360", small), ("video-10.m4v at 1920 x 1080", large)):
        ours = _seconds(_command(MIEN, "stabilize", clip, "-o", out, "--force"))
        theirs = _seconds(partial(steadiness.vidstab, clip, out))
        plain = _seconds(_transcoding(clip, out))
        rows.append([name, *(f"{s:.1f}" for s in (ours, theirs, plain)), f"{ours / theirs:.2f}"])
    headings = ["Clip", "mien, s", "vidstab, s", "Encoding alone, s", "mien / vidstab"]
    return Table("steadying-speed", headings, rows)


def run(data: Path) -> Iterator[Table]:
    with TemporaryDirectory() as folder:
        yield _segmenting(data, Path(folder))
        yield _steadying(data, Path(folder))
