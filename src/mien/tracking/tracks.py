"""Find each unbroken appearance of a face in a video.

results = [find_tracks(model, path, part) for part in plan_parts(open_video(path))]
tracks = join_parts(results, model.thresholds).tracks

The parts are independent, and parts and results can be pickled, so any executor can run them.
"""

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mien.media.images import Box
from mien.media.video.reader import Video, open_video
from mien.methods.cuts import THUMBNAIL, CutDetector
from mien.models.base import Face, FaceModel
from mien.models.thresholds import Thresholds
from mien.tracking.following import Follower
from mien.tracking.frame_search import FrameSearch, Still
from mien.tracking.tracklets import Tracklet, join_tracklets

# Seconds from one frame to the next that is...
_DETECT_EVERY = 0.29
_TRACK_EVERY = 0.06
_COMPARE_EVERY = 0.03  # ...checked for a cut

_PATH_TOLERANCE = 0.03  # face widths
_LONGEST_RUN = 64  # rows; keeps the time of thinning linear

_SHORTEST_PART = 5.0  # seconds
_PARTS_PER_ROOT_SECOND = 3  # 23 parts for a minute, were they long enough, and 180 for an hour


@dataclass(frozen=True, eq=False)
class Track:
    """One person, in view from `start` until `end`."""

    face: Face  # placed as at `moment`; its embedding pools those of all chosen frames
    start: float
    end: float
    moment: float  # the time of the best frame
    embeddings: NDArray[Any] = field(repr=False)  # (n_chosen_frames, n_dimensions)
    portrait: bytes = field(repr=False)  # JPEG
    path: NDArray[Any] = field(repr=False)  # float32 rows of time, x, y, w, h, to interpolate

    def box_at(self, time: float) -> Box:
        times, *sides = self.path.T
        x, y, width, height = (float(np.interp(time, times, side)) for side in sides)
        return x, y, width, height


@dataclass(frozen=True)
class Part:
    """A range of a video's time. The last ends at infinity, since headers can be wrong."""

    video: Video
    start: float
    end: float

    @property
    def seconds(self) -> float:
        return max(0.0, min(self.end, self.video.duration) - self.start)


@dataclass(frozen=True)
class PartResult:
    start: float
    tracklets: list[Tracklet]
    warning: str | None


@dataclass(frozen=True)
class VideoResult:
    tracks: list[Track]  # by their start
    warning: str | None  # what could not be read


def plan_parts(video: Video) -> list[Part]:
    """Split at keyframes, by the file alone: the result must not depend on the number of cores."""
    duration = max(video.duration, 0.0)
    count = int(min(duration / _SHORTEST_PART, _PARTS_PER_ROOT_SECOND * math.sqrt(duration)))
    wanted = [duration * number / count for number in range(1, count)]
    starts = sorted({0.0, *video.keyframes_before(wanted)}) if wanted else [0.0]
    return [Part(video, start, end) for start, end in pairwise([*starts, math.inf])]


def find_tracks(model: FaceModel, path: str | os.PathLike[str], part: Part) -> PartResult:
    """Follow the faces in one part, and into the first frame of the next, where the two join."""
    video = replace(part.video, path=Path(path).expanduser())
    search, follower = FrameSearch(model, video.size), Follower(model.thresholds)
    cuts = CutDetector()
    reading = video.frames(part.start - 1e-6)  # a keyframe's time may be rounded either way
    detected = tracked = compared = -math.inf
    end = part.start
    for frame in reading:
        is_last = frame.time >= part.end - 1e-6
        end = frame.time if is_last else frame.end
        is_first, is_cut = part.start == 0 and compared < 0, False
        if is_last or frame.time - compared >= _COMPARE_EVERY:
            is_cut, compared = cuts.is_cut(frame.grey(THUMBNAIL)), frame.time
        detects = is_cut or is_last or frame.time - detected >= _DETECT_EVERY
        if detects or frame.time - tracked >= _TRACK_EVERY:
            follower.track(Still.of(frame, video.size))
            tracked = frame.time
        if detects:
            after_cut = is_first or (is_cut and not cuts.is_partial)
            follower.see(search.search(frame), after_cut=after_cut)
            detected = frame.time
        if is_last:
            break
    return PartResult(part.start, follower.finish(end), reading.warning)


def join_parts(results: Iterable[PartResult], thresholds: Thresholds) -> VideoResult:
    """Join the results of all parts, given in any order."""
    ordered = sorted(results, key=lambda result: result.start)
    copies = [replace(one, path=list(one.path)) for result in ordered for one in result.tracklets]
    tracks = [_track(one) for one in join_tracklets(copies, thresholds) if one.is_a_face]
    warnings = [result.warning for result in ordered if result.warning]
    return VideoResult(tracks, warnings[0] if warnings else None)


def track_video(model: FaceModel, path: str | os.PathLike[str]) -> VideoResult:
    """All of it in this thread."""
    parts = plan_parts(open_video(path))
    return join_parts((find_tracks(model, path, part) for part in parts), model.thresholds)


def _track(tracklet: Tracklet) -> Track:
    return Track(
        face=tracklet.pooled_face(),
        start=tracklet.start,
        end=tracklet.end,
        moment=tracklet.chosen[0].time,
        embeddings=tracklet.embeddings,
        portrait=tracklet.portrait,
        path=_thinned(np.array([(time, *box) for time, box in tracklet.path], np.float32)),
    )


def _thinned(path: NDArray[Any]) -> NDArray[Any]:
    """Leave out the rows that a straight line between the others gives closely enough."""
    kept = [0]
    for last in range(2, len(path)):
        run = path[kept[-1] : last + 1]
        shares = (run[:, :1] - run[0, 0]) / max(run[-1, 0] - run[0, 0], 1e-6)
        errors = np.abs(run[0] + shares * (run[-1] - run[0]) - run)[:, 1:]
        if len(run) > _LONGEST_RUN or errors.max() > _PATH_TOLERANCE * run[0, 3]:
            kept.append(last - 1)
    return path[sorted({*kept, len(path) - 1})]
