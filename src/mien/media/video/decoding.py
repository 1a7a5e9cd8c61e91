"""Decode a range of time: seek, survive damage, undo interlacing, and keep times in order."""

import math
from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import av
from av.container import InputContainer
from av.filter import Graph

from mien.media.video.container import (
    MAX_FRAME_PIXELS,
    Clock,
    may_jump,
    open_container,
    packet_end,
    picture_stream,
    until_damage,
)
from mien.media.video.frames import Converter, Frame

_Timed: TypeAlias = tuple[float, av.VideoFrame]

_RUN_UPS = (0.0, 2.0, 20.0, math.inf)  # seconds to seek early, tried until no frame is missed
_LEAST_STEP = 1e-3  # between two frames' times
_ROUNDING = _LEAST_STEP / 4  # a start that close to a keyframe means that keyframe
_END_SLACK = 0.3  # seconds by which a whole file may fall short of its header


class Keyframe(NamedTuple):
    time: float
    position: int  # in bytes
    shift: float  # of the `Clock` there


@dataclass(frozen=True)
class Timeline:
    """How a file's timestamps become the times that a player shows."""

    origin: float
    frame_length: float
    stated_end: float
    keyframes: tuple[Keyframe, ...] = ()  # only where timestamps may jump, and so cannot be sought

    def seek(self, container: InputContainer, stream: av.VideoStream, time: float) -> Clock:
        """Move a newly opened container to a keyframe at or before `time`."""
        clock = Clock(-self.origin, may_jump(container))
        with suppress(av.FFmpegError):  # then it is read from the start
            if index := bisect_right(self.keyframes, time, key=lambda keyframe: keyframe.time):
                container.seek(self.keyframes[index - 1].position, unsupported_byte_offset=True)
                clock.shift = self.keyframes[index - 1].shift
            elif time > 0 and not clock.may_jump:
                container.seek(round((time + self.origin) / float(stream.time_base)), stream=stream)
        return clock

    def keyframe_before(
        self, container: InputContainer, stream: av.VideoStream, time: float
    ) -> float:
        clock = self.seek(container, stream, time)
        with until_damage(), suppress(StopIteration):
            packet = next(container.demux(stream))
            clock.set_right(packet)
            if packet.pts is not None:
                return min(time, max(0.0, float(packet.pts * packet.time_base)))
        return time


class Reading:
    """Frames in rising order of time.

    Afterwards `warning` says what is damaged or missing in the file. If the disk fails, iterating
    raises `OSError`, since another try may get further.
    """

    def __init__(
        self,
        path: Path,
        timeline: Timeline,
        converter: Converter,
        start: float,
        end: float,
        threads: int,
    ) -> None:
        self.warning: str | None = None
        self._path, self._timeline, self._converter = path, timeline, converter
        self._start, self._end, self._threads = start, end, threads

    def __iter__(self) -> Iterator[Frame]:
        for run_up in _RUN_UPS:
            self.warning = None
            target = self._start - run_up + (_ROUNDING if self._start > 0 else 0)
            with open_container(self._path) as container:
                frames = self._frames(container, target)
                first = next(frames, None)
                if first is None:
                    return
                if first.time > self._start + _ROUNDING and target > 0:
                    continue  # an index of decoding times can land a seek late
                for frame in chain([first], frames):
                    if frame.time >= self._end:
                        return
                    if frame.time >= self._start:
                        yield frame
                return

    def _frames(self, container: InputContainer, target: float) -> Iterator[Frame]:
        stream = picture_stream(container)
        stream.cctx.thread_count = self._threads
        stream.cctx.thread_type = "AUTO"
        stream.cctx.options["max_pixels"] = str(MAX_FRAME_PIXELS)
        clock = self._timeline.seek(container, stream, target)
        pictures = _deinterlaced(self._timed(self._decoded(container, stream, clock), stream))
        for time, end, picture in _in_order(pictures, self._timeline.frame_length):
            yield Frame(time, end, picture, self._converter)

    def _decoded(
        self, container: InputContainer, stream: av.VideoStream, clock: Clock
    ) -> Iterator[av.VideoFrame]:
        reached = shown = 0.0
        # The sound is read too: a picture that ends before its sound is not cut off.
        with until_damage():
            for packet in container.demux():
                if not packet.size:
                    continue
                reached = max(reached, packet_end(packet) - self._timeline.origin)
                if packet.stream_index == stream.index:
                    clock.set_right(packet)
                    shown = max(shown, packet_end(packet))
                    yield from self._decode(stream, packet, shown)
        yield from self._decode(stream, None, shown)
        if reached < self._timeline.stated_end - max(_END_SLACK, 2 * self._timeline.frame_length):
            self.warning = (
                f"truncated: it ends after {shown:.1f} s of {self._timeline.stated_end:.1f} s"
            )

    def _decode(
        self, stream: av.VideoStream, packet: av.Packet[Any] | None, time: float
    ) -> list[av.VideoFrame]:
        try:
            pictures = stream.decode(packet)
            damaged = any(picture.is_corrupt for picture in pictures)
        except av.FFmpegError:
            pictures, damaged = [], True
        if time >= self._start and (damaged or (packet is not None and packet.is_corrupt)):
            self.warning = self.warning or f"damaged or truncated at {time:.1f} s"
        return pictures

    def _timed(self, pictures: Iterable[av.VideoFrame], stream: av.VideoStream) -> Iterator[_Timed]:
        step = self._timeline.frame_length
        time = -step
        for picture in pictures:
            stamp = picture.best_effort_timestamp
            time = time + step if stamp is None else float(stamp * stream.time_base)
            yield max(time, 0.0), picture


def _in_order(
    pictures: Iterator[_Timed], frame_length: float
) -> Iterator[tuple[float, float, av.VideoFrame]]:
    """Give each picture a start and an end, so that one wrong stamp moves no other picture."""
    held: _Timed | None = None
    after_held = None
    for following in chain(pictures, [None]):
        if held and after_held:
            time, end = held[0], after_held[0]
            if following and time < following[0] < end:
                end = (time + following[0]) / 2
            end = max(end, time + _LEAST_STEP)
            yield time, end, held[1]
            held = end, after_held[1]
        else:
            held = after_held
        after_held = following
    if held:
        time, last = held
        yield time, time + (float(last.duration * (last.time_base or 0)) or frame_length), last


def _deinterlaced(pictures: Iterator[_Timed]) -> Iterator[_Timed]:
    def kind(timed: _Timed) -> tuple[bool, int, int, str]:
        picture = timed[1]
        return picture.interlaced_frame, picture.width, picture.height, picture.format.name

    for (interlaced, width, height, layout), run in groupby(pictures, kind):
        if interlaced:
            yield from _filtered(run, width, height, layout)
        else:
            yield from run


def _filtered(pictures: Iterator[_Timed], width: int, height: int, layout: str) -> Iterator[_Timed]:
    graph = Graph()
    graph.threads = 1
    source = graph.add(
        "buffer", video_size=f"{width}x{height}", pix_fmt=layout, time_base="1/90000"
    )
    graph.link_nodes(source, graph.add("bwdif", "send_frame"), graph.add("buffersink")).configure()
    times: deque[float] = deque()
    for time, picture in chain(pictures, [(math.inf, None)]):
        times.append(time)
        graph.vpush(picture)
        with suppress(av.BlockingIOError, av.EOFError):
            while True:
                whole = graph.vpull()
                yield times.popleft(), whole
