"""Who is found in videos and when, through `Library`; and the memory that a long video takes."""

import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.composed_videos import STYLES, compose, portraits, schedule
from benchmarks.report import Table
from benchmarks.suites.tracker import CLIPS
from benchmarks.suites.video_speed import repeated, scan_cost
from mien import Library
from mien.media.photo.reader import as_photo
from mien.media.video.reader import open_video

PEOPLE = 30
TOLERANCE = 0.3


def subject_row(video: Path, folder: Path) -> tuple[int, int, float]:
    """People, appearances, and the share of the video for which the main person is seen."""
    with Library(folder / f"{video.parent.name}.mien") as library:
        library.scan(video, jobs=1)
        faces, seen = library.faces(), Counter[int | None]()
        for face in faces:
            seen[face.person] += face.end - face.start
        seen.pop(None, None)
        return len(seen), len(faces), max(seen.values(), default=0) / open_video(video).duration


def _composed_row(photos: list[Path], style: str, folder: Path) -> list[object]:
    """Each person is enrolled from the photo that the video shows, and then sought by name."""
    showings = schedule(photos, style, seed=1)
    video = compose(folder / f"{style}.mp4", showings, style, (480, 270))
    with Library(folder / f"{style}.mien") as library:
        library.enroll({photo.parent.name: [as_photo(photo).pixels()] for photo in photos})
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


def run(data: Path) -> Iterator[Table]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        subjects = {
            clip: subject_row(data / "tracking" / clip / "video.mp4", folder) for clip in CLIPS
        }
        yield Table(
            "video-subjects",
            ["Video", "People", "Appearances", "Subject seen for"],
            [[clip, *row[:2], f"{row[2]:.0%}"] for clip, row in subjects.items()],
        )
        photos = portraits(data, PEOPLE, skip=19)
        yield Table(
            "video-times",
            [
                "How people change",
                f"Found once, of {PEOPLE}",
                f"Within {TOLERANCE} s",
                "Median error, s",
                "Worst, s",
            ],
            [_composed_row(photos, style, folder) for style in STYLES],
        )
        headings = ["Minutes", "Peak MB of the largest process", "CPU s"]
        yield Table("video-memory", headings, list(_memory_rows(data, folder)))
