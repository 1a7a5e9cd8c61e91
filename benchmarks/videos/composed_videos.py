"""Videos made of LFW photos, so that it is known who is in view when."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from mien.media.photo.reader import as_photo
from mien.models.pipeline.geometry import resized
from tests.support.scenes import pasted
from tests.support.videos import write_video

RATE = 30
STYLES = {
    "cut": "Cuts between whole frames",
    "swap": "One face replaces another in a still scene",
    "dissolve": "The same, by a dissolve of 0.4 s",
    "pause": "An empty scene between people",
}
_DISSOLVE = 0.4
_PAUSE = 0.6
_CODING = {"preset": "veryfast", "crf": "23", "g": "90"}


@dataclass(frozen=True)
class Showing:
    photo: Path
    start: float
    end: float


def portraits(data: Path, count: int, skip: int = 0) -> list[Path]:
    """Photos of so many different people, from all over the alphabet."""
    photos = sorted(data.glob("lfw/*/*_0001.jpg"))
    return photos[skip :: len(photos) // count][:count]


def portrait_pairs(data: Path, count: int, skip: int = 0) -> dict[Path, Any]:
    """For so many people, a photo to show, and the middle of another one to know them by."""
    seconds = sorted(data.glob("lfw/*/*_0002.jpg"))
    return {
        other.with_name(other.name.replace("_0002", "_0001")): as_photo(other).pixels()[
            45:205, 45:205
        ]
        for other in seconds[skip :: len(seconds) // count][:count]
    }


def schedule(photos: list[Path], style: str, seed: int = 0) -> list[Showing]:
    lengths = np.random.default_rng(seed).integers(RATE, 4 * RATE + 1, len(photos)) / RATE
    starts = np.cumsum([0, *(lengths + _PAUSE * (style == "pause"))]).tolist()
    return [Showing(p, at, at + n) for p, at, n in zip(photos, starts, lengths, strict=False)]


def compose(path: Path, showings: list[Showing], style: str, size: tuple[int, int]) -> Path:
    return write_video(path, _frames(showings, style, size), rate=RATE, options=_CODING)


def turning_and_passed(path: Path, subject: Path, other: Path, side: int, seed: int) -> Path:
    """16 s in which one person turns right round twice, and another then passes in front."""
    vary = np.random.default_rng(seed).uniform
    size = round(side * 2.4) // 2 * 2, round(side * 1.7) // 2 * 2
    heads = [
        resized(as_photo(photo).pixels()[50:200, 50:200], wide / 150)
        for photo, wide in ((subject, side), (other, 1.15 * side))
    ]
    turns = [2, 2 + vary(1.5, 3), 6, 6 + vary(2.5, 4.5)]
    passing, pause, sway = vary(0.7, 1.5), vary(0, 1), vary(0.1, 0.5)

    def frame_at(time: float) -> Any:
        x = (size[0] - side) / 2 + sway * side * np.sin(0.9 * time)
        y = side * (0.25 + 0.2 * np.cos(1.3 * time))
        degrees = np.interp(time, turns, (0, 360, 360, 720)) + 15 * np.sin(2 * time)
        frame = pasted(_scenery(seed, size), heads[0], x, y, degrees)
        moments = 11.5 + np.cumsum((0, passing, pause, passing))
        middle = (size[0] - side) / 2 + sway * side * np.sin(0.9 * moments[1])
        across = np.interp(time, moments, (size[0], middle, middle, -1.2 * side))
        return pasted(frame, heads[1], across, 0.25 * side)

    frames = (frame_at(number / RATE) for number in range(16 * RATE))
    return write_video(path, frames, rate=RATE, options=_CODING)


def _frames(showings: list[Showing], style: str, size: tuple[int, int]) -> Iterator[Any]:
    side = size[1] // 2
    # Only the middle of each photo, which leaves out the bystanders that LFW does not name.
    faces = [cv2.resize(as_photo(s.photo).pixels()[45:205, 45:205], (side,) * 2) for s in showings]
    scene = _scenery(0, size)
    shown = 0
    for number in range(round(showings[-1].end * RATE)):
        time = (number + 0.01) / RATE
        if shown + 1 < len(showings) and time >= showings[shown + 1].start:
            shown += 1
            scene = _scenery(shown, size) if style == "cut" else scene
        frame, face = scene.copy(), faces[shown]
        if style == "dissolve":
            face = _dissolved(faces, showings, shown, time)
        if time < showings[shown].end:
            x = round((size[0] - side) / 2 + side / 3 * np.sin(time))
            y = round((size[1] - side) / 2 + side / 8 * np.cos(1.7 * time))
            frame[y : y + side, x : x + side] = face
        yield frame


def _dissolved(faces: list[Any], showings: list[Showing], shown: int, time: float) -> Any:
    for other, apart in (
        (shown - 1, time - showings[shown].start),
        (shown + 1, showings[shown].end - time),
    ):
        if 0 <= other < len(faces) and apart < _DISSOLVE / 2:
            share = 0.5 + apart / _DISSOLVE
            return cv2.addWeighted(faces[shown], share, faces[other], 1 - share, 0)
    return faces[shown]


def _scenery(seed: int, size: tuple[int, int]) -> Any:
    blotches = np.random.default_rng(seed).integers(40, 200, (9, 16, 3), np.uint8)
    return cv2.resize(blotches, size, interpolation=cv2.INTER_CUBIC)
