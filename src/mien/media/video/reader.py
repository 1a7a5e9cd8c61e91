"""The one video reader.

video = open_video("clip.mp4")
for frame in video.frames(start=2.0, end=5.0):
    frame.time, frame.rgb(), frame.grey((320, 180))
"""

import math
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.format import Flags

from mien.errors import UnreadableFileError
from mien.media.metadata.avchd import recording_time
from mien.media.orientation import Size, turned_size
from mien.media.video.container import (
    MAX_FRAME_PIXELS,
    Clock,
    may_jump,
    open_container,
    packet_end,
    picture_stream,
    until_damage,
)
from mien.media.video.decoding import Keyframe, Reading, Timeline
from mien.media.video.frames import Converter, Encoding, orientation_of
from mien.media.video.sizes import fitted_size

MAX_HOURS = 100
LIVE_PHOTO_KEY = "com.apple.quicktime.content.identifier"

_DATE_KEYS = ("com.apple.quicktime.creationdate", "creation_time", "date")
_UNSET_YEAR = 1970  # cameras without a clock write 1904 or 1970
_USUAL_RATE = 30.0
_MOST_PACKETS_BEFORE_A_PICTURE = 2000


@dataclass(frozen=True)
class Video:
    """The facts of a video file. It holds nothing open, and may be sent to another process."""

    path: Path
    width: int  # as displayed: pixel aspect and rotation applied
    height: int
    duration: float  # until the picture ends
    rate: float  # frames a second, on average
    recorded: datetime | None  # the camera's local time if the file has it, else this computer's
    live_photo_id: str | None  # shared with the still of an Apple Live Photo
    orientation: int = field(repr=False)
    encoding: Encoding = field(repr=False)
    timeline: Timeline = field(repr=False)

    @property
    def size(self) -> Size:
        return self.width, self.height

    def fitted(self, pixels: float) -> Size:
        """The displayed size, shrunk where it has more than so many pixels."""
        return fitted_size(self.size, pixels)

    def frames(self, start: float = 0.0, end: float = math.inf, *, threads: int = 1) -> Reading:
        """The frames with `start <= time < end`. With `threads=0` decoding uses every core."""
        converter = Converter(self.size, self.orientation, self.encoding)
        return Reading(self.path, self.timeline, converter, start, end, threads)

    def keyframes_before(self, times: list[float]) -> list[float]:
        """For each time, the last one up to it from which reading wastes no decoding."""
        with open_container(self.path) as container:
            stream = picture_stream(container)
            return [self.timeline.keyframe_before(container, stream, time) for time in times]


def packets_of(path: Path) -> Iterator[av.Packet[Any]]:
    """The coded picture, as far as it can be read. Editing tags or sound leaves it alone."""
    with open_container(path) as container:
        yield from picture_packets(container)


def picture_packets(container: InputContainer) -> Iterator[av.Packet[Any]]:
    with until_damage():
        yield from (packet for packet in container.demux(picture_stream(container)) if packet.size)


def open_video(path: str | os.PathLike[str]) -> Video:
    """Read a video's facts, or raise `UnreadableFileError` with the reason."""
    video, is_timed = read_header(Path(path).expanduser().absolute())
    if is_timed:
        return video
    with open_container(video.path) as container:
        return timed(video, picture_packets(container), may_jump(container))


def read_header(path: Path) -> tuple[Video, bool]:
    """A video's facts, and whether its duration can be believed. If not, call `timed`."""
    with open_container(path) as container:
        stream = picture_stream(container)
        picture, camera_time = _first_picture(container, stream)
        orientation = orientation_of(picture)
        width, height = turned_size(_stretched(stream, picture), orientation)
        is_bare = bool(container.format.flags & Flags.no_timestamps.value)  # such as .m2v
        rate = float((not is_bare and stream.average_rate) or stream.guessed_rate or _USUAL_RATE)
        stamp = container.start_time
        origin = (picture.time or 0.0) if stamp is None else stamp / av.time_base
        stated_end, duration = _stated_ends(container, stream, origin)
        is_timed = bool(container.duration) and not (may_jump(container) or is_bare)
        tags = {key.lower(): value for key, value in container.metadata.items()}
    video = Video(
        path=path,
        width=width,
        height=height,
        duration=duration,
        rate=rate,
        recorded=_recording_date(tags) or camera_time,
        live_photo_id=tags.get(LIVE_PHOTO_KEY),
        orientation=orientation,
        encoding=Encoding.of(picture, orientation),
        timeline=Timeline(origin, 1 / rate, stated_end),
    )
    return _within_limit(video) if is_timed else video, is_timed


def timed(video: Video, packets: Iterable[av.Packet[Any]], jumps: bool) -> Video:
    """Time a file whose header cannot tell: a transport stream, or a browser's recording."""
    keyframes, end = [], 0.0
    clock = Clock(-video.timeline.origin, jumps)
    for packet in packets:
        clock.set_right(packet)
        end = max(end, packet_end(packet))
        if jumps and packet.is_keyframe and packet.pts and packet.pos:
            time = float(packet.pts * packet.time_base)
            keyframes.append(Keyframe(time, packet.pos, clock.shift))
    timeline = replace(video.timeline, stated_end=0.0, keyframes=tuple(keyframes))
    return _within_limit(replace(video, duration=end, timeline=timeline))


def _within_limit(video: Video) -> Video:
    if video.duration > MAX_HOURS * 3600:
        raise UnreadableFileError(f"it is longer than the limit of {MAX_HOURS} hours")
    return video


def _first_picture(
    container: InputContainer, stream: av.VideoStream
) -> tuple[av.VideoFrame, datetime | None]:
    """With the time that a camcorder wrote into the packets up to it."""
    _check_size(stream.cctx.width, stream.cctx.height)
    stream.cctx.thread_count = 1
    camera_time = None
    with until_damage():
        for count, packet in enumerate(container.demux(stream)):
            camera_time = camera_time or recording_time(bytes(packet))
            with suppress(av.FFmpegError):
                for picture in packet.decode():
                    return picture, camera_time
            if count > _MOST_PACKETS_BEFORE_A_PICTURE:
                break
    raise UnreadableFileError(
        "no picture in it can be decoded: it is damaged, cut off, copy-protected, "
        f"or over the limit of {MAX_FRAME_PIXELS // 10**6} megapixels a frame"
    )


def _stretched(stream: av.VideoStream, picture: av.VideoFrame) -> Size:
    width = max(1, round(picture.width * float(stream.sample_aspect_ratio or 1)))
    _check_size(width, picture.height)
    return width, picture.height


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_FRAME_PIXELS:
        raise UnreadableFileError(
            f"its frames are {width} x {height}, over the limit of "
            f"{MAX_FRAME_PIXELS // 10**6} megapixels"
        )


def _stated_ends(
    container: InputContainer, stream: av.VideoStream, origin: float
) -> tuple[float, float]:
    """When the header says that the file ends, and that its picture does."""
    stated = (container.duration or 0) / av.time_base
    if container.format.name.startswith("matroska"):
        stated -= origin  # Matroska states when it ends, not how long it lasts
    elif container.format.name == "avi":
        # FFmpeg shortens the duration of a cut-off AVI to fit; the count of frames stays.
        stated = max(stated, float(stream.frames * stream.time_base))
    if not stream.duration:
        return stated, stated
    return stated, float(((stream.start_time or 0) + stream.duration) * stream.time_base) - origin


def _recording_date(tags: Mapping[str, str]) -> datetime | None:
    for key in _DATE_KEYS:
        with suppress(KeyError, ValueError, OverflowError, OSError):
            text = tags[key].partition(";")[0]  # FFmpeg joins a tag that is stored twice
            date = datetime.fromisoformat(text)
            if date.year > _UNSET_YEAR:
                return date if date.tzinfo and not text.endswith("Z") else date.astimezone()
    return None
