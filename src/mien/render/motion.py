"""Find what moves in a video or a folder of frames."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from mien.media.images import Image
from mien.media.video.frame_folder import FrameFolder, Still, open_frame_folder
from mien.media.video.frames import Frame
from mien.media.video.reader import Video, open_video
from mien.media.video.writer import writing_video
from mien.methods.motion.flow import working_size
from mien.methods.motion.stream import Form, FrameMotion, stream_motion
from mien.numeric.threads import in_threads
from mien.progress import Progress, silent
from mien.render.motion_files import first_pass, mask_name, reading, writing_masks

_LONGEST_PAUSE = 0.25  # seconds of stillness within one span
_TINT = (255, 40, 40)
_TINT_SHARE = 0.4
_PIXELS_A_LINE = 400  # of the frame's shorter side, for each pixel of the outline's width


@dataclass(frozen=True)
class MotionReport:
    """What `find_motion` found.

    Attributes
    ----------
    spans : list of (float, float)
        The start and end, in seconds, of each time in which something moves.
    """

    spans: list[tuple[float, float]]


def find_motion(
    video: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    force: bool = False,
    form: Form = "enhanced",
    rate: float = 25.0,
    progress: Progress = silent,
) -> MotionReport:
    """Find what moves by itself, however the camera moves.

    Parameters
    ----------
    video : path
        A video file, or a folder of pictures.
    out : path, optional
        If it is a folder, ends in a slash or has no extension, it gets one mask a frame, from
        `00000.png`, white where something moves. Otherwise it becomes a copy of the video with
        those places marked. Nothing appears until all is done.
    force : bool, default False
        Replace what was at `out`. The input is never replaced; `Library.check_output` guards a
        library's files.
    form : {"enhanced", "published"}, default "enhanced"
        As for `mien.methods.segment_motion`.
    rate : float, default 25
        Frames a second of a folder of pictures.
    progress : callable, optional

    Returns
    -------
    MotionReport

    Raises
    ------
    UnreadableFileError
        If `video` cannot be read.
    MienError
        If `out` exists or cannot be written.

    Examples
    --------
    >>> find_motion("clip.mp4", "masks/").spans
    [(0.0, 1.0)]
    """
    path = Path(video).expanduser()
    spans: list[tuple[float, float]] = []
    with reading(path):
        source = open_frame_folder(path, rate) if path.is_dir() else open_video(path)
        motions = _motions(source, form, spans, progress)
        if out is None:
            for _ in motions:
                pass
        elif _means_folder(out):
            _write_masks(source, motions, Path(out).expanduser(), force)
        else:
            _write_overlay(source, motions, Path(out), force)
    return MotionReport([(round(start, 3), round(end, 3)) for start, end in spans])


def _means_folder(out: str | os.PathLike[str]) -> bool:
    path = Path(out).expanduser()
    return path.is_dir() or not path.suffix or os.fspath(out).endswith(("/", os.sep))


def _motions(
    source: Video | FrameFolder, form: Form, spans: list[tuple[float, float]], progress: Progress
) -> Iterator[FrameMotion]:
    """Each frame's result; `spans` grows on the way."""
    size = working_size(source.size)
    times: deque[tuple[float, float]] = deque()

    def frames() -> Iterator[Frame | Still]:
        for frame in first_pass(source) if isinstance(source, Video) else source.frames():
            times.append((frame.time, frame.end))
            progress("Finding motion", min(frame.end, source.duration), source.duration)
            yield frame

    for motion in stream_motion(in_threads(lambda frame: frame.rgb(size), frames()), form):
        start, end = times.popleft()
        if motion.found:
            continues = spans and start - spans[-1][1] <= _LONGEST_PAUSE
            spans.append((spans.pop()[0] if continues else start, end))
        yield motion


def _write_masks(
    source: Video | FrameFolder, motions: Iterable[FrameMotion], out: Path, force: bool
) -> None:
    def encode(motion: FrameMotion) -> bytes:
        return cv2.imencode(".png", motion.mask(source.size) * np.uint8(255))[1].tobytes()

    inputs = source.files if isinstance(source, FrameFolder) else ()
    with writing_masks(out, inputs, force) as folder:
        for number, png in enumerate(in_threads(encode, motions)):
            (folder / mask_name(number)).write_bytes(png)


def _write_overlay(
    source: Video | FrameFolder, motions: Iterable[FrameMotion], out: Path, force: bool
) -> None:
    def draw(pair: tuple[FrameMotion, Frame | Still]) -> tuple[Image, Frame | Still]:
        motion, frame = pair
        return _marked(frame.rgb(), motion), frame

    # Masks come seconds after their frames, which are decoded again so that none need be held.
    frames = source.frames(threads=0) if isinstance(source, Video) else source.frames()
    pairs: Iterable[tuple[FrameMotion, Any]] = zip(motions, frames, strict=False)
    with writing_video(source, out, force=force) as writer:
        for image, frame in in_threads(draw, pairs):
            writer.write(image, frame)


def _marked(image: Image, motion: FrameMotion) -> Image:
    if not motion.found:
        return image
    mask = motion.mask((image.shape[1], image.shape[0])).view(np.uint8)
    blend = np.column_stack([np.eye(3) * (1 - _TINT_SHARE), np.multiply(_TINT, _TINT_SHARE)])
    cv2.copyTo(cv2.transform(image, blend), mask, image)
    outlines, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.drawContours(image, outlines, -1, _TINT, 1 + min(mask.shape) // _PIXELS_A_LINE)
