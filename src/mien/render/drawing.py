"""Copies of photos and videos with boxes and names drawn on them."""

import logging
import os
import zlib
from collections import deque
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeAlias

import cv2

from mien.media.clean_copies import write_photo
from mien.media.files.outputs import check_output
from mien.media.images import Box, Image
from mien.media.photo.reader import PhotoSource, as_photo
from mien.media.video.reader import open_video
from mien.media.video.writer import writing_video
from mien.progress import Progress, silent
from mien.render.lettering import label
from mien.tracking.tracks import Track

_log = logging.getLogger(__name__)

Labelled: TypeAlias = tuple[Box, str | None]  # None for a stranger

_STRANGER = (190, 190, 190)
_COLOURS = (
    (80, 220, 120), (255, 200, 60), (110, 190, 255), (255, 140, 170), (200, 160, 255),
    (90, 230, 220), (255, 160, 80), (210, 230, 90),
)  # fmt: skip
_LETTERS_A_SIDE = 32  # the height of a name, against the picture's short side
_SMALLEST_LETTERS = 12


def draw_faces(image: Image, faces: Sequence[Labelled]) -> Image:
    """A copy of an image with a box around each face, and its name below."""
    canvas = image.copy()
    size = max(_SMALLEST_LETTERS, min(canvas.shape[:2]) // _LETTERS_A_SIDE)
    thickness = size // 6
    for box, name in faces:
        cv2.rectangle(canvas, [round(side) for side in box], _colour(name), thickness)
    for (x, y, _, height), name in faces:  # after all boxes, so that none crosses a name
        if name:
            _paste(canvas, label(name, size, _colour(name)), x - thickness // 2, y + height)
    return canvas


def draw_photo(
    source: PhotoSource, faces: Sequence[Labelled], out: str | os.PathLike[str], force: bool = False
) -> None:
    """Write an upright copy of a photo, in the format that the name `out` asks for."""
    out = Path(out).expanduser()
    is_file = isinstance(source, str | os.PathLike)
    check_output(Path(str(source)).expanduser() if is_file else None, out, force)
    photo = as_photo(source)
    write_photo(draw_faces(photo.pixels(), faces), out, photo.profile)


def draw_video(
    source: str | os.PathLike[str],
    tracks: Iterable[tuple[Track, str | None]],
    out: str | os.PathLike[str],
    force: bool = False,
    progress: Progress = silent,
) -> None:
    """Write a copy of a video, with its sound, in which each track's box follows its face."""
    video = open_video(source)
    coming = deque(sorted(tracks, key=lambda named: named[0].start))
    in_view: list[tuple[Track, str | None]] = []
    reading = video.frames(threads=0)
    with writing_video(video, out, force=force) as writer:
        for frame in reading:
            middle = (frame.time + frame.end) / 2
            while coming and coming[0][0].start <= middle:
                in_view.append(coming.popleft())
            in_view = [(track, name) for track, name in in_view if middle < track.end]
            faces = [(track.box_at(frame.time), name) for track, name in in_view]
            writer.write(draw_faces(frame.rgb(), faces), frame)
            progress("Drawing", min(frame.end, video.duration), video.duration)
    if reading.warning:
        _log.warning("The copy holds what could be read of %s (%s).", video.path, reading.warning)


def _colour(name: str | None) -> tuple[int, int, int]:
    return (
        _COLOURS[zlib.crc32(name.encode(errors="replace")) % len(_COLOURS)] if name else _STRANGER
    )


def _paste(canvas: Image, tag: Image, x: float, y: float) -> None:
    """At (x, y), or as near as the picture's edges allow."""
    tag = tag[: canvas.shape[0], : canvas.shape[1]]
    left = min(max(round(x), 0), canvas.shape[1] - tag.shape[1])
    top = min(max(round(y), 0), canvas.shape[0] - tag.shape[0])
    canvas[top : top + tag.shape[0], left : left + tag.shape[1]] = tag
