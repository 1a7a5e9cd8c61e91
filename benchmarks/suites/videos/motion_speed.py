"""Wall times of `motion` and `stabilize`, each in a new process. Run it on an idle machine."""

import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.report import Table
from benchmarks.timing import mien, timed
from benchmarks.videos import steadiness
from mien.media.video.reader import open_video
from mien.media.video.writer import X264_OPTIONS


def _transcode(source: Path, out: Path, *options: str) -> float:
    encoder = [part for key, value in X264_OPTIONS.items() for part in (f"-{key}", value)]
    return timed(["ffmpeg", "-y", "-i", source, *options, "-c:v", "libx264", *encoder, out]).seconds


def _segmenting(data: Path, folder: Path) -> Table:
    clip = data / "motion/davis/cows/video.mp4"
    count = sum(1 for _ in open_video(clip).frames())
    rows = []
    for name, out in (("Masks", "masks"), ("Overlay video", "marked.mp4")):
        seconds = mien("motion", clip, "-o", folder / out).seconds
        rows.append([name, f"{count / seconds:.0f}"])
    return Table("motion-speed", [f"Output ({count} frames of 854 x 480)", "Frames a second"], rows)


def _steadying(data: Path, folder: Path) -> Table:
    small, large, out = data / steadiness.HAND_HELD[0], folder / "large.mp4", folder / "out.mp4"
    _transcode(data / steadiness.HAND_HELD[1], large, "-vf", "scale=1920:1080")
    rows = []
    for name, clip in (("shaky-5.avi, 640 x 360", small), ("video-10.m4v at 1920 x 1080", large)):
        ours = mien("stabilize", clip, "-o", out, "--force").seconds
        start = time.perf_counter()
        steadiness.vidstab(clip, out)
        theirs = time.perf_counter() - start
        plain = _transcode(clip, out)
        rows.append([name, *(f"{s:.1f}" for s in (ours, theirs, plain)), f"{ours / theirs:.2f}"])
    headings = ["Clip", "mien, s", "vidstab, s", "Encoding alone, s", "mien / vidstab"]
    return Table("steadying-speed", headings, rows)


def run(data: Path) -> Iterator[Table]:
    with TemporaryDirectory() as folder:
        yield _segmenting(data, Path(folder))
        yield _steadying(data, Path(folder))
