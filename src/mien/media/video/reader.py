"""The one video reader.

video = open_video("clip.mp4")
for frame in video.frames(start=2.0, end=5.0):
    frame.time, frame.rgb(), frame.grey((320, 180))
"""

import math
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from mien.errors import UnreadableFileError
from mien.media.orientation import Size, turned_size
from mien.media.video.container import (
    MAX_FRAME_PIXELS,
    Clock,
    may_jump,
    open_container,
    packet_end,
    picture_stream,
)
from mien.media.video.decoding import Keyframe, Reading, Timeline
from mien.media.video.frames import Converter, Encoding, orientation_of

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
    recorded: datetime | None  # in the camera's time zone if the file has it, else this computer's
    live_photo_id: str | None  # shared with the still of an Apple Live Photo
    orientation: int = field(repr=False)
    encoding: Encoding = field(repr=False)
    timeline: Timeline = field(repr=False)

    @property
    def size(self) -> Size:
        return self.width, self.height

    def fitted(self, pixels: float) -> Size:
        """The displayed size, shrunk where it has more than so many pixels."""
        scale = min(1.0, math.sqrt(pixels / (self.width * self.height)))
        return max(1, round(self.width * scale)), max(1, round(self.height * scale))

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
    with open_container(path) as container, suppress(av.FFmpegError, OSError):
        yield from (packet for packet in container.demux(picture_stream(container)) if packet.size)


def open_video(path: str | os.PathLike[str]) -> Video:
    """Read a video's facts, or raise `UnreadableFileError` with the reason."""
    path = Path(path).expanduser().absolute()
    with open_container(path) as container:
        stream = picture_stream(container)
        picture = _first_picture(container, stream)
        orientation = orientation_of(picture)
        width, height = turned_size(_stretched(stream, picture), orientation)
        rate = float(stream.average_rate or stream.guessed_rate or _USUAL_RATE)
        stamp = container.start_time
        origin = (picture.time or 0.0) if stamp is None else stamp / av.time_base
        timeline, duration = _survey(path, container, stream, origin, rate)
        tags = {key.lower(): value for key, value in container.metadata.items()}
    if duration > MAX_HOURS * 3600:
        raise UnreadableFileError(f"it is longer than the limit of {MAX_HOURS} hours")
    return Video(
        path=path,
        width=width,
        height=height,
        duration=duration,
        rate=rate,
        recorded=_recording_date(tags),
        live_photo_id=tags.get(LIVE_PHOTO_KEY),
        orientation=orientation,
        encoding=Encoding.of(picture, orientation),
        timeline=timeline,
    )


def _first_picture(container: InputContainer, stream: av.VideoStream) -> av.VideoFrame:
    _check_size(stream.cctx.width, stream.cctx.height)
    stream.cctx.thread_count = 1
    with suppress(av.FFmpegError, OSError):
        for count, packet in enumerate(container.demux(stream)):
            with suppress(av.FFmpegError):
                for picture in packet.decode():
                    return picture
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


def _survey(
    path: Path, container: InputContainer, stream: av.VideoStream, origin: float, rate: float
) -> tuple[Timeline, float]:
    if may_jump(container) or not container.duration:
        return _walk_through(path, origin, rate)
    stated = container.duration / av.time_base
    if container.format.name.startswith("matroska"):
        stated -= origin  # Matroska states when it ends, not how long it lasts
    elif container.format.name == "avi":
        # FFmpeg shortens the duration of a cut-off AVI to fit; the count of frames stays.
        stated = max(stated, float(stream.frames * stream.time_base))
    duration = stated
    if stream.duration:
        duration = float(((stream.start_time or 0) + stream.duration) * stream.time_base) - origin
    return Timeline(origin, 1 / rate, stated), duration


def _walk_through(path: Path, origin: float, rate: float) -> tuple[Timeline, float]:
    """Time a file whose header cannot tell: a transport stream, or a browser's recording."""
    keyframes, end = [], 0.0
    with open_container(path) as container, suppress(av.FFmpegError, OSError):
        clock = Clock(-origin, may_jump(container))
        for packet in container.demux(picture_stream(container)):
            clock.set_right(packet)
            end = max(end, packet_end(packet))
            if clock.may_jump and packet.is_keyframe and packet.pts and packet.pos:
                time = float(packet.pts * packet.time_base)
                keyframes.append(Keyframe(time, packet.pos, clock.shift))
    return Timeline(origin, 1 / rate, 0.0, tuple(keyframes)), end


def _recording_date(tags: Mapping[str, str]) -> datetime | None:
    for key in _DATE_KEYS:
        with suppress(KeyError, ValueError, OverflowError, OSError):
            text = tags[key].partition(";")[0]  # FFmpeg joins a tag that is stored twice
            date = datetime.fromisoformat(text)
            if date.year > _UNSET_YEAR:
                return date if date.tzinfo and not text.endswith("Z") else date.astimezone()
    return None
