"""Write a steadied copy of a video."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from mien.media.video.frames import Frame, Planes
from mien.media.video.reader import Video, open_video
from mien.media.video.writer import check_video_output, writing_video
from mien.methods.motion.flow import Array, Size, working_size
from mien.methods.motion.shots import with_next
from mien.methods.stabilisation.camera_path import Steadying, steady_path
from mien.methods.stabilisation.camera_step import Step, camera_step
from mien.numeric.threads import in_threads
from mien.progress import Progress, silent
from mien.render.motion_files import first_pass, reading


@dataclass(frozen=True)
class StabilizeReport:
    """What `stabilize` did.

    Attributes
    ----------
    frames, shots : int
    kept : float
        The share of each side that remains, in the shot that was cropped most.
    """

    frames: int
    shots: int
    kept: float


def stabilize(
    video: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    force: bool = False,
    progress: Progress = silent,
) -> StabilizeReport:
    """Steady the background of each shot, and crop it so that no border shows.

    Size, sound, timing, orientation, colour and date are kept.

    Parameters
    ----------
    video : path
    out : path
        The steadied copy. It appears only once it is whole.
    force : bool, default False
        Replace a file at `out`. The input is never replaced; `Library.check_output` guards a
        library's files.
    progress : callable, optional

    Returns
    -------
    StabilizeReport

    Raises
    ------
    UnreadableFileError
        If `video` cannot be read.
    MienError
        If `out` exists or cannot be written.

    Examples
    --------
    >>> stabilize("clip.mp4", "steady.mp4").shots
    1
    """
    path, out = Path(video).expanduser(), Path(out).expanduser()
    with reading(path):
        source = open_video(path)
        check_video_output(source.path, out, force)
        shots = list(_plans(source, progress))
        views = (view for shot in shots for view in zip(shot.turns, shot.shifts, strict=True))

        def warp(pair: tuple[Frame, tuple[complex, complex]]) -> tuple[Planes, Frame]:
            frame, (turn, shift) = pair
            return tuple(_warped(p, turn, shift, source.size) for p in frame.planes()), frame

        frames = source.frames(threads=0)
        with writing_video(source, out, force=force) as writer:
            for planes, frame in in_threads(warp, zip(frames, views, strict=False)):
                writer.write_planes(planes, frame)
                progress("Steadying", min(frame.end, source.duration), source.duration)
    count = sum(len(shot.turns) for shot in shots)
    return StabilizeReport(count, len(shots), round(min(shot.kept for shot in shots), 3))


def _plans(source: Video, progress: Progress) -> Iterator[Steadying]:
    small = working_size(source.size)
    across, down = np.divide(source.size, small)

    def greys() -> Iterator[Array]:
        for frame in first_pass(source):
            progress("Measuring", min(frame.end, source.duration), source.duration)
            yield frame.grey(small)

    def measure(pair: tuple[Array, Array | None]) -> Step | None:
        if pair[1] is None:
            return None
        turn, shift = camera_step(pair[0], pair[1])
        return Step(turn, complex(shift.real * across, shift.imag * down))

    steps: list[Step] = []
    for step in in_threads(measure, with_next(greys())):
        if step is None:
            yield steady_path(steps, source.size, source.rate)
            steps = []
        else:
            steps.append(step)


def _warped(plane: Array, turn: complex, shift: complex, shown: Size) -> Array:
    """Apply a view, given in displayed pixels, to a plane with pixels of any shape."""
    size = plane.shape[1], plane.shape[0]
    scale, centre = np.divide(size, shown), np.subtract(size, 1) / 2
    linear = scale[:, None] * np.array([[turn.real, -turn.imag], [turn.imag, turn.real]]) / scale
    offset = centre + scale * (shift.real, shift.imag) - linear @ centre
    return cv2.warpAffine(
        plane,
        np.column_stack([linear, offset]),
        size,
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
