"""Hide the faces in one video: join what its parts found, decide for each frame, and write."""

import math
from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from av.video.reformatter import ColorRange
from numpy.typing import NDArray

from mien.errors import UnreadableFileError
from mien.media.images import Box, iou
from mien.media.video.frames import Encoding, Frame
from mien.media.video.reader import Video, open_video
from mien.media.video.writer import writing_video
from mien.models.catalogue import ModelChoice
from mien.models.loading import load
from mien.models.pipeline.portrait import portrait
from mien.models.thresholds import Thresholds
from mien.parallel.failures import Failed
from mien.parallel.workers import Workers
from mien.progress import Progress
from mien.render.blur.appearances import Appearance
from mien.render.blur.covering import Cover, paint
from mien.render.blur.following import OVERLAP, Chain, PartChains, follow_part
from mien.render.blur.records import Style
from mien.render.blur.search import PROBABLY_A_FACE
from mien.render.blur.selection import Selection, Verdict
from mien.render.blur.sheet import Visible
from mien.render.blur.targets import Stamp, check_unchanged, stamp_of
from mien.tracking.tracks import Part, plan_parts

_MARGIN = 1.45  # wider than in a photo, for the tracker's errors and for motion blur
_DISSOLVE = 0.5  # seconds for which a visible face is hidden before and after a hidden one
_LONGEST_DOUBT = 2.0  # seconds
_SAME_PLACE = 0.5  # IoU
_SAME_TIME = 5e-4  # seconds


@dataclass(frozen=True)
class _Path:
    """A chain, as the writer needs it."""

    times: NDArray[Any]
    boxes: NDArray[Any]  # each also spans the frames before and after
    shown: NDArray[Any]
    is_face: NDArray[Any]


@dataclass(frozen=True)
class VideoPlan:
    video: Video
    stamp: Stamp
    paths: list[_Path]
    searched: list[float]
    hidden: int
    visible: list[tuple[Appearance, str | None]]


def search_video(
    path: Path, choice: ModelChoice, selection: Selection | None, pool: Workers, progress: Progress
) -> VideoPlan:
    """Raises `UnreadableFileError` if any part fails, since its faces would stay visible."""
    stamp, video = stamp_of(path), open_video(path)
    parts, results = plan_parts(video), []
    workers = pool if len(parts) > 1 else Workers.inline()
    for part, result in workers.map(partial(_follow, choice, selection is not None), parts):
        if isinstance(result, Failed):
            raise UnreadableFileError(result.reason)
        results.append(result)
        progress("Searching videos", min(part.end, video.duration), video.duration)
    return _planned(video, stamp, results, load(choice).thresholds, selection)


def _follow(choice: ModelChoice, recognise: bool, part: Part) -> PartChains:
    return follow_part(load(choice), part, recognise)


def _planned(
    video: Video,
    stamp: Stamp,
    parts: Sequence[PartChains],
    thresholds: Thresholds,
    selection: Selection | None,
) -> VideoPlan:
    chains = _joined(parts, thresholds)
    searched = sorted({time for part in parts for time in part.searched})
    if selection is None:
        paths = [_path(chain, np.zeros(len(chain.steps), bool)) for chain in chains]
        return VideoPlan(video, stamp, paths, searched, sum(c.is_sure for c in chains), [])
    if selection.only:
        chains = [chain for chain in chains if chain.best >= PROBABLY_A_FACE]
    every = [one for chain in chains for one in chain.appearances]
    faces, spans = [one.face for one in every], [(one.start, one.end) for one in every]
    verdicts = dict(zip(every, selection.in_video(video.path, faces, spans), strict=True))
    paths, visible = [], []
    hidden = 0
    for chain in chains:
        shown = _shown_steps(chain, verdicts, selection.only)
        paths.append(_path(chain, shown))
        if chain.is_sure:
            hidden += (
                sum(not verdicts[one].shown for one in chain.appearances)
                if chain.appearances
                else 1
            )
        visible += [(one, verdicts[one].name) for one in chain.appearances if verdicts[one].shown]
    return VideoPlan(video, stamp, paths, searched, hidden, visible)


def write_copy(
    plan: VideoPlan, out: Path, style: Style, progress: Progress
) -> tuple[list[Visible], str | None]:
    """Write the copy. Returns the faces that it shows, and what could not be read."""
    video, visible = plan.video, []
    wanted = deque(sorted(plan.visible, key=lambda pair: pair[0].moment))
    reading = video.frames(threads=0)
    with writing_video(video, out, force=True, keep_tags=False) as writer:
        for frame, covers, shown in _frames(plan, reading):
            planes = frame.planes()
            if covers:
                planes = tuple(plane.copy() for plane in planes)
                for plane, black in zip(planes, _black(video.encoding), strict=True):
                    paint(plane, video.size, covers, shown, style, black)
            writer.write_planes(planes, frame)
            while wanted and wanted[0][0].moment < frame.time + _SAME_TIME:
                appearance, name = wanted.popleft()
                paint(pixels := frame.rgb().copy(), video.size, covers, shown, style)
                visible.append(
                    Visible(out, name, portrait(pixels, appearance.best.box), frame.time)
                )
            progress("Writing videos", min(frame.end, video.duration), video.duration)
        check_unchanged(video.path, plan.stamp)
    return visible, reading.warning


def _frames(
    plan: VideoPlan, frames: Iterable[Frame]
) -> Iterator[tuple[Frame, list[Cover], list[Box]]]:
    """Each frame with what to hide in it, and what to leave visible."""
    coming = deque(sorted(plan.paths, key=lambda path: path.times[0]))
    in_view: list[_Path] = []
    for frame in frames:
        place = bisect_left(plan.searched, frame.time)
        nearby = plan.searched[max(place - 1, 0) : place + 1]
        time = min(nearby, key=lambda time: abs(time - frame.time), default=math.inf)
        if abs(time - frame.time) > 0.75 / plan.video.rate:
            # In a damaged file, reading from the start can give frames that seeking did not.
            yield frame, [Cover((0, 0, *plan.video.size), True)], []
            continue
        while coming and coming[0].times[0] <= time + _SAME_TIME:
            in_view.append(coming.popleft())
        in_view = [path for path in in_view if path.times[-1] >= time - _SAME_TIME]
        covers, shown = [], []
        for path in in_view:
            row = int(np.searchsorted(path.times, time - _SAME_TIME))
            box = tuple(path.boxes[row].tolist())
            if path.shown[row]:
                shown.append(box)
            else:
                covers.append(Cover(box, bool(path.is_face[row]), _MARGIN))
        yield frame, covers, shown


def _joined(parts: Sequence[PartChains], thresholds: Thresholds) -> list[Chain]:
    """Where two parts followed the same face in the frames that they share, make one chain."""
    chains: list[Chain] = []
    running: list[Chain] = []
    for part in parts:
        current = []
        for chain in part.chains:
            meetings = ((earlier, _meeting(earlier, chain)) for earlier in running)
            earlier, time = next((m for m in meetings if m[1] is not None), (None, None))
            if earlier is None or time is None:
                chains.append(chain)
            else:
                running.remove(earlier)
                _append(earlier, chain, time, thresholds)
            current.append(earlier or chain)
        running = [
            chain for chain in running + current if chain.steps[-1].time >= part.end - _SAME_TIME
        ]
    return chains


def _meeting(earlier: Chain, later: Chain) -> float | None:
    """The first time at which both were detected in one place, if `later` then runs further."""
    if later.steps[-1].time < earlier.steps[-1].time:
        return None
    start = bisect_left(earlier.steps, later.steps[0].time - _SAME_TIME, key=lambda step: step.time)
    shared = {round(step.time, 3): step for step in earlier.steps[start:] if step.score}
    for step in later.steps[: len(earlier.steps) - start]:
        other = shared.get(round(step.time, 3))
        if step.score and other and iou(step.box, other.box) > _SAME_PLACE:
            return step.time
    return None


def _append(earlier: Chain, later: Chain, time: float, thresholds: Thresholds) -> None:
    numbers = {-1: -1}
    known = [(n, one) for n, one in enumerate(earlier.appearances) if one.end >= time - OVERLAP]
    for number, new in enumerate(later.appearances):
        same = next((n for n, one in known if one.agrees_with(new, thresholds)), None)
        numbers[number] = len(earlier.appearances) if same is None else same
        if same is None:
            earlier.appearances.append(new)
        else:
            earlier.appearances[same].absorb(new)
    while earlier.steps and earlier.steps[-1].time >= time - _SAME_TIME:
        earlier.steps.pop()
    earlier.steps += [
        step._replace(appearance=numbers[step.appearance])
        for step in later.steps
        if step.time >= time
    ]
    earlier.best = max(earlier.best, later.best)
    earlier.good_spots += later.good_spots


def _shown_steps(chain: Chain, verdicts: Mapping[Appearance, Verdict], only: bool) -> NDArray[Any]:
    """In which of its frames a followed face stays visible."""
    times = np.array([step.time for step in chain.steps])
    who = np.array([step.appearance for step in chain.steps])
    is_sample = np.array([step.is_sample for step in chain.steps]) & (who >= 0)
    allowed = np.array([verdicts[one].shown for one in chain.appearances] + [False])[who]
    to_hidden = _distances(times, times[is_sample & ~allowed])
    to_allowed = _distances(times, times[is_sample & allowed])
    if only:  # an unclear frame may be anyone's, unless it lies between two of a visible person
        allowed |= (to_allowed <= np.minimum(to_hidden, _LONGEST_DOUBT)).all(axis=0)
    return allowed & (to_hidden.min(axis=0) > _DISSOLVE)


def _distances(times: NDArray[Any], marks: NDArray[Any]) -> NDArray[Any]:
    """For each time, how long ago the last mark was, and how far off the next is."""
    padded = np.concatenate([[-np.inf], marks, [np.inf]])
    return np.stack(
        [
            times - padded[np.searchsorted(padded, times, "right") - 1],
            padded[np.searchsorted(padded, times)] - times,
        ]
    )


def _path(chain: Chain, shown: NDArray[Any]) -> _Path:
    boxes = np.array([step.box for step in chain.steps], np.float32)
    padded = np.pad(
        np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]), ((1, 1), (0, 0)), "edge"
    )
    around = np.stack([padded[:-2], padded[1:-1], padded[2:]])
    low, high = around[..., :2].min(axis=0), around[..., 2:].max(axis=0)
    boxes = np.where(shown[:, None], boxes, np.hstack([low, high - low]))
    is_face = np.array([chain.is_sure for step in chain.steps])
    return _Path(np.array([step.time for step in chain.steps]), boxes, shown, is_face)


def _black(encoding: Encoding) -> list[int]:
    luma = 0 if encoding.color_range == ColorRange.JPEG else 16
    return [level << 2 * encoding.deep for level in (luma, 128, 128)]
