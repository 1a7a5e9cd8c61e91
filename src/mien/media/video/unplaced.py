"""Copy a video without the tags and tracks that say where it was recorded."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer, OutputContainer

from mien.errors import UnreadableFileError
from mien.media.video.container import open_container, picture_stream

# FFmpeg's writer for each of its readers whose name differs. The suffix tells the variants apart.
_MUXERS = {"mov": "mp4", "mpeg": "vob", "mpegvideo": "mpeg2video"}
_VARIANTS = {("mov", ".mov"): "mov", ("mov", ".3gp"): "3gp", ("matroska", ".webm"): "webm"}
_OPTIONS = {"fflags": "bitexact", "strict": "unofficial"}  # no random ids; keep Dolby Vision


def copy_without_place(source: Path, out: Path) -> None:
    """Write the picture and the sound as they are, in the same kind of file, with the date only.

    Raises `UnreadableFileError` if the video cannot be taken apart or put together again.
    """
    with open_container(source) as container:
        reader = container.format.name.split(",")[0]
        muxer = _VARIANTS.get((reader, source.suffix.lower())) or _MUXERS.get(reader, reader)
        try:
            with av.open(f"file:{out}", "w", muxer, container_options=dict(_OPTIONS)) as output:
                _remux(container, output)
        except OSError:  # the disk's fault
            raise
        except (av.FFmpegError, ValueError) as error:
            reason = getattr(error, "strerror", error)
            raise UnreadableFileError(f"its location cannot be taken out ({reason})") from error


def _remux(source: InputContainer, output: OutputContainer) -> None:
    if recorded := source.metadata.get("creation_time"):
        output.metadata["creation_time"] = recorded
    picture = picture_stream(source)
    # A phone's spatial sound is in a codec that FFmpeg lacks, and comes with a plain track.
    streams: list[Any] = [picture, *(sound for sound in source.streams.audio if sound.cctx)]
    copies = {one.index: output.add_stream_from_template(one, opaque=True) for one in streams}
    if picture.cctx.name == "hevc" and picture.cctx.codec_tag == "hvc1":
        copies[picture.index].cctx.codec_tag = "hvc1"  # Apple's players refuse FFmpeg's default
    for packet in _in_order(source.demux(streams)):
        packet.stream = copies[packet.stream.index]
        output.mux(packet)


def _in_order(packets: Iterable[Any]) -> Iterator[Any]:
    """Players put up with timestamps that repeat or run backwards, but FFmpeg's writers do not."""
    last: dict[int, int] = {}
    for packet in packets:
        if packet.dts is not None:
            packet.dts = max(packet.dts, last.get(packet.stream.index, packet.dts - 1) + 1)
            last[packet.stream.index] = packet.dts
            if packet.pts is not None:
                packet.pts = max(packet.pts, packet.dts)
        if packet.size:
            yield packet
