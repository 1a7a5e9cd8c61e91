"""Who is found in videos and when, through `Library`; and the memory that a long video takes."""

import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.report import Table
from benchmarks.suites.methods.tracker import CLIPS
from benchmarks.suites.videos.video_speed import repeated, scan_cost
from benchmarks.videos.composed_videos import (
    STYLES,
    compose,
    portrait_pairs,
    portraits,
    schedule,
    turning_and_passed,
)
from mien import Library
from mien.media.video.reader import open_video

PEOPLE = 30
TOLERANCE = 0.3
TURNING_CLIPS = 10


def subject_row(video: Path, folder: Path) -> tuple[int, int, float]:
    """People, appearances, and the share of the video for which the main person is seen."""
    with Library(folder / f"{video.parent.name}-{video.stem}.mien") as library:
        library.scan(video, jobs=1)
        faces, seen = library.faces(), Counter[int | None]()
        for face in faces:
            seen[face.person] += face.end - face.start
        seen.pop(None, None)
        return len(seen), len(faces), max(seen.values(), default=0) / open_video(video).duration


def _composed_row(pairs: dict[Path, Any], style: str, folder: Path) -> list[object]:
    """Each person is enrolled from one photo, shown in another, and then sought by name."""
    showings = schedule(list(pairs), style, seed=1)
    video = compose(folder / f"{style}.mp4", showings, style, (480, 270))
    with Library(folder / f"{style}.mien") as library:
        library.enroll({photo.parent.name: [other] for photo, other in pairs.items()})
        library.scan(video, jobs=1)
        errors = []
        for showing in showings:
            found = library.find(showing.photo.parent.name)
            spans = [span for file in found if file.path == video for span in file.spans]
            if len(spans) == 1:
                errors.append(np.abs(np.subtract(spans[0], (showing.start, showing.end))).max())
    timely = sum(error <= TOLERANCE for error in errors)
    return [STYLES[style], len(errors), timely, f"{np.median(errors):.2f}", f"{max(errors):.2f}"]


def _memory_rows(data: Path, folder: Path) -> Iterator[list[object]]:
    short = compose(folder / "short.mp4", schedule(portraits(data, 8), "cut"), "cut", (160, 90))
    for minutes in (6, 60):
        cost = scan_cost(repeated(short, folder / f"{minutes}.mp4", 60 * minutes))
        yield [minutes, f"{cost.megabytes:.0f}", f"{cost.cpu_seconds:.0f}"]


def _turning(data: Path, folder: Path) -> Table:
    photos, rows = portraits(data, 4 * TURNING_CLIPS, skip=31), []
    for side, width in (52, 32), (110, 67):
        shares = []
        for seed in range(side, side + TURNING_CLIPS):
            video = turning_and_passed(
                folder / f"{seed}.mp4", photos.pop(), photos.pop(), side, seed
            )
            shares.append(subject_row(video, folder)[2])
        rows.append([f"{width} pixels", f"{np.mean(shares):.0%}", f"{min(shares):.0%}"])
    headings = ["Width of the face", f"Subject seen for, mean of {TURNING_CLIPS} clips", "Worst"]
    return Table("video-turning", headings, rows)


def accuracy(data: Path, folder: Path) -> Iterator[Table]:
    subjects = {clip: subject_row(data / "tracking" / clip / "video.mp4", folder) for clip in CLIPS}
    yield Table(
        "video-subjects",
        ["Video", "People", "Appearances", "Subject seen for"],
        [[clip, *row[:2], f"{row[2]:.0%}"] for clip, row in subjects.items()],
    )
    yield _turning(data, folder)
    pairs = portrait_pairs(data, PEOPLE, skip=7)
    yield Table(
        "video-times",
        [
            "How people change",
            f"Found once, of {PEOPLE}",
            f"Within {TOLERANCE} s",
            "Median error, s",
            "Worst, s",
        ],
        [_composed_row(pairs, style, folder) for style in STYLES],
    )


def run(data: Path) -> Iterator[Table]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        yield from accuracy(data, folder)
        headings = ["Minutes", "Peak MB of the largest process", "CPU s"]
        yield Table("video-memory", headings, list(_memory_rows(data, folder)))
