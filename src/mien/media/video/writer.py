"""The one video writer: new pictures for a video, with its sound, timing, colour and date.

with writing_video(video, "out.mp4") as writer:
    for frame in video.frames():
        writer.write(frame.rgb(), frame)
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

import av
import numpy as np
from av.container import InputContainer, OutputContainer
from av.video.reformatter import VideoReformatter

from mien.errors import MienError
from mien.media.files.atomic import replacing
from mien.media.files.outputs import check_output
from mien.media.images import Image
from mien.media.video.container import open_container
from mien.media.video.frames import Encoding, Frame, Planes, plane_arrays
from mien.media.video.reader import LIVE_PHOTO_KEY, Video
from mien.media.video.sound import SoundCopier
from mien.media.video.tone_mapping import is_hdr

if TYPE_CHECKING:  # it loads the photo decoders
    from mien.media.video.frame_folder import FrameFolder, Still

X264_OPTIONS = {"crf": "18", "preset": "veryfast"}

_VP9_OPTIONS = {"crf": "24", "b": "0", "deadline": "realtime", "cpu-used": "6", "row-mt": "1"}
_TIME_BASE = Fraction(1, 90000)
_BT709 = 1  # FFmpeg's number for its matrix, primaries and transfer alike
# These describe the source file, not the recording.
_STALE_TAGS = {"major_brand", "minor_version", "compatible_brands", "encoder", LIVE_PHOTO_KEY}


@dataclass(frozen=True)
class _Format:
    muxer: str
    sounds: str  # the codecs that are copied as they are
    picture: str = "libx264"
    sound: str = "aac"  # for any other


_MP4 = _Format("mp4", "aac mp3 ac3 eac3 alac opus flac")
_TRANSPORT = _Format("mpegts", "aac mp3 mp2 ac3 eac3", sound="ac3")
_FORMATS = {
    ".mp4": _MP4,
    ".m4v": _MP4,
    ".mov": _Format("mov", "aac mp3 ac3 eac3 alac pcm_s16le pcm_s16be pcm_s24le pcm_s24be"),
    ".mkv": _Format("matroska", "aac mp3 mp2 ac3 eac3 alac opus vorbis flac pcm_s16le pcm_s24le"),
    ".webm": _Format("webm", "opus vorbis", picture="libvpx-vp9", sound="libopus"),
    ".avi": _Format("avi", "mp3 mp2 ac3 pcm_s16le pcm_u8", sound="ac3"),
    ".mts": _TRANSPORT,
    ".m2ts": _TRANSPORT,
    ".ts": _TRANSPORT,
}
WRITABLE_SUFFIXES = tuple(_FORMATS)


class VideoWriter:
    """Takes either RGB images or `Planes` throughout, in the order of their frames."""

    def __init__(
        self,
        video: "Video | FrameFolder",
        source: InputContainer | None,
        output: OutputContainer,
        kind: _Format,
        tags: Mapping[str, str],
    ) -> None:
        self._video, self._output, self._kind = video, output, kind
        self._encoding: Encoding | None = None
        self._scaler = VideoReformatter()
        self._last_tick = -1
        self._durations: dict[int | None, int] = {}
        rate = Fraction(video.rate).limit_denominator(1001)
        self._tick = 1 / rate if kind.muxer == "avi" else _TIME_BASE  # AVI has no timestamps
        self._stream: av.VideoStream = output.add_stream(kind.picture, rate)  # type: ignore[assignment]
        self._sound: SoundCopier | None = None
        if source is None or not isinstance(video, Video):
            return
        self._sound = SoundCopier(
            source, output, video.timeline.origin, kind.sounds.split(), kind.sound
        )
        output.metadata.update(tags)

    def write(self, image: Image, frame: "Frame | Still") -> None:
        """Show an upright RGB image, of any size, in place of `frame`."""
        encoding = self._encoding or self._begin(_for_rgb(self._video.encoding))
        source = av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(image), "rgb24")
        source.colorspace = encoding.colorspace  # the matrix that the result takes
        picture = self._scaler.reformat(
            source,
            *encoding.size,
            encoding.pixel_format,
            dst_color_range=encoding.color_range,
            threads=1,
        )
        encoding.tag(picture)
        self._encode(picture, frame)

    def write_planes(self, planes: Planes, frame: Frame) -> None:
        """Show planes shaped like `frame.planes()`: no colour conversion, and HDR stays HDR."""
        encoding = self._encoding or self._begin(self._video.encoding)
        picture = av.VideoFrame(*encoding.size, encoding.pixel_format)
        encoding.tag(picture)
        for target, plane in zip(plane_arrays(picture), planes, strict=True):
            target[:] = plane
        self._encode(picture, frame)

    def finish(self) -> None:
        if self._encoding is None:
            raise MienError(f"{self._video.path} has no frame to write.")
        self._mux(None)
        if self._sound:
            self._sound.finish()

    def _begin(self, encoding: Encoding) -> Encoding:
        codec = self._stream.cctx
        codec.width, codec.height = encoding.size
        codec.pix_fmt = encoding.pixel_format
        codec.time_base = self._stream.time_base = self._tick
        aspect = Fraction(self._video.width * codec.height, self._video.height * codec.width)
        codec.sample_aspect_ratio = aspect.limit_denominator(255)
        codec.thread_count, codec.thread_type = 0, "FRAME"
        codec.options = dict(X264_OPTIONS if self._kind.picture == "libx264" else _VP9_OPTIONS)
        if self._kind.muxer == "avi":
            codec.max_b_frames = 0
        encoding.tag(codec)
        self._encoding = encoding
        return encoding

    def _encode(self, picture: av.VideoFrame, frame: "Frame | Still") -> None:
        self._last_tick = max(round(frame.time / self._tick), self._last_tick + 1)
        picture.pts, picture.time_base = self._last_tick, self._tick
        self._durations[picture.pts] = max(1, round((frame.end - frame.time) / self._tick))
        self._mux(picture)

    def _mux(self, picture: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(picture):
            packet.duration = self._durations.pop(packet.pts, 0)
            if self._sound:
                self._sound.copy_until(float((packet.dts or 0) * self._tick))
            self._output.mux(packet)


def _for_rgb(source: Encoding) -> Encoding:
    """RGB images have 8 bits, and are tone-mapped where the source is HDR."""
    if is_hdr(source.color_trc):
        source = replace(source, colorspace=_BT709, color_primaries=_BT709, color_trc=_BT709)
    return replace(source, deep=False)


def _options(kind: _Format, tags: Mapping[str, str]) -> dict[str, str]:
    if kind.muxer not in ("mp4", "mov"):
        return {}
    from_phone = any(key.startswith("com.") for key in tags)  # such as the local date
    return {"movflags": "faststart+use_metadata_tags" if from_phone else "faststart"}


def check_video_output(source: Path, out: Path, force: bool) -> None:
    """Raise what `writing_video` would, for callers with long work to do before they write."""
    if out.suffix.lower() not in _FORMATS:
        raise MienError(f"Cannot write {out}: a video's name ends in {', '.join(_FORMATS)}.")
    check_output(source, out, force)


@contextmanager
def writing_video(
    video: "Video | FrameFolder",
    out: str | os.PathLike[str],
    *,
    force: bool = False,
    keep_tags: bool = True,
) -> Iterator[VideoWriter]:
    """Write a copy of `video` with new pictures. `out` appears only once it is whole.

    Without `keep_tags`, the copy holds no date, place, title or other tag.
    """
    out = Path(out).expanduser()
    check_video_output(video.path, out, force)
    kind = _FORMATS[out.suffix.lower()]
    try:
        with (
            replacing(out) as temporary,
            open_container(video.path) if isinstance(video, Video) else nullcontext() as source,
        ):
            stored = source.metadata if source and keep_tags else {}
            tags = {key: text for key, text in stored.items() if key.lower() not in _STALE_TAGS}
            with av.open(
                f"file:{temporary}", "w", kind.muxer, None, _options(kind, tags)
            ) as output:
                writer = VideoWriter(video, source, output, kind, tags)
                yield writer
                writer.finish()
    except (av.FFmpegError, OSError) as error:
        raise MienError(f"Cannot write {out}: {error.strerror or error}.") from error
