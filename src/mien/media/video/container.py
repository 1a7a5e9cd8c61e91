"""Open a video file for FFmpeg without giving it a way to any other file, and mend its clock."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.format import Flags
from av.stream import Disposition

from mien.errors import UnreadableFileError

MAX_FRAME_PIXELS = 8192 * 8192

_OPTIONS = {
    # Formats that hold their own pictures. Playlists and scripts name other files and addresses.
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,mpegvideo,asf,flv,ogg,dv,mxf,rm",
    "protocol_whitelist": "none",
    "enable_drefs": "0",
    "max_pixels": str(MAX_FRAME_PIXELS),
}
_READ_SIZE = 1 << 18
_STILL = Disposition.attached_pic | Disposition.timed_thumbnails | Disposition.still_image
_LONGEST_GAP = 10.0  # seconds; in a transport stream a longer one is a new recording


@contextmanager
def open_container(path: Path) -> Iterator[InputContainer]:
    with open_file(path) as file, container_in(file) as container:
        yield container


def open_file(path: Path) -> BufferedReader:
    if not path.is_file():  # opening a pipe would wait for ever
        raise UnreadableFileError("it is not a file" if path.exists() else "no such file")
    try:
        return path.open("rb")
    except OSError as error:
        raise UnreadableFileError(error.strerror or str(error)) from error


def container_in(file: "BufferedReader[Any]") -> InputContainer:
    if not file.peek(1):
        raise UnreadableFileError("the file is empty")
    with until_damage():
        return av.open(file, "r", options=_OPTIONS, buffer_size=_READ_SIZE)
    raise UnreadableFileError(
        "it is not a video in a format that mien reads, or it is cut off before its index"
    )


@contextmanager
def until_damage() -> Iterator[None]:
    """End the block quietly where the content is damaged. A failing disk still raises `OSError`."""
    try:
        yield
    except av.FFmpegError:
        pass
    except OSError as error:
        if error.errno != errno.EINVAL:  # a damaged index can ask for a seek before the start
            raise


def picture_stream(container: InputContainer) -> av.VideoStream:
    """The moving picture: cover art and chapter thumbnails do not count."""
    streams = [stream for stream in container.streams.video if not stream.disposition & _STILL]
    if not streams:
        raise UnreadableFileError(
            "it has no picture: no video stream" + (", only sound" * bool(container.streams.audio))
        )
    decodable = [stream for stream in streams if stream.cctx is not None]
    if not decodable:
        raise UnreadableFileError("its picture is in a codec that FFmpeg cannot decode")
    return max(decodable, key=lambda stream: bool(stream.disposition & Disposition.default))


def may_jump(container: InputContainer) -> bool:
    """Whether the format lets timestamps start again, as where camcorder files were joined."""
    return bool(container.format.flags & Flags.ts_discont.value)


@dataclass
class Clock:
    """Shifts the packets of one stream so that they count from zero, and on across jumps."""

    shift: float  # seconds
    may_jump: bool
    _last: float | None = None
    _step: float = 0.0

    def set_right(self, packet: av.Packet[Any]) -> None:
        tick = float(packet.time_base)
        if self.may_jump and packet.dts is not None:
            self._follow(packet.dts * tick + self.shift, (packet.duration or 0) * tick)
        ticks = round(self.shift / tick)
        if packet.pts is not None:
            packet.pts += ticks
        if packet.dts is not None:
            packet.dts += ticks

    def _follow(self, time: float, duration: float) -> None:
        if self._last is not None and not 0 <= time - self._last <= _LONGEST_GAP:
            self.shift += self._last + self._step - time
            time = self._last + self._step
        self._last, self._step = time, duration


def packet_end(packet: av.Packet[Any]) -> float:
    stamp = packet.pts if packet.pts is not None else packet.dts
    return 0.0 if stamp is None else float((stamp + (packet.duration or 0)) * packet.time_base)
