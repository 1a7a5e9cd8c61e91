"""Carry a video's sound into a new file: untouched where the format allows, else encoded anew."""

import logging
import math
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

import av
from av.container import InputContainer, OutputContainer

from mien.media.video_container import Clock, may_jump, packet_end

_log = logging.getLogger(__name__)

_SAMPLE_RATE = 48_000  # every encoder used here takes it
_BITS_PER_CHANNEL = 96_000
_LAYOUTS = {1: "mono", 6: "5.1"}  # any other is mixed to stereo


class _Copied:
    def __init__(self, source: av.AudioStream, output: OutputContainer) -> None:
        self.stream = output.add_stream_from_template(source)
        self._last = -math.inf

    def packets(self, packet: av.Packet[Any] | None) -> list[av.Packet[Any]]:
        # A muxer refuses a packet that is out of order.
        if packet is None or packet.dts is None or packet.dts <= self._last:
            return []
        self._last = packet.dts
        packet.stream = self.stream
        return [packet]


class _Encoded:
    def __init__(self, source: av.AudioStream, output: OutputContainer, codec: str) -> None:
        self._source = source
        decoder: av.AudioCodecContext = source.cctx
        layout = _LAYOUTS.get(decoder.layout.nb_channels, "stereo")
        self.stream: Any = output.add_stream(codec, _SAMPLE_RATE, layout=layout)
        self.stream.cctx.bit_rate = _BITS_PER_CHANNEL * self.stream.cctx.layout.nb_channels
        self._last = -math.inf

    def packets(self, packet: av.Packet[Any] | None) -> list[av.Packet[Any]]:
        try:
            sounds: list[av.AudioFrame | None] = [*self._source.decode(packet)]
        except av.InvalidDataError:
            sounds = []
        if packet is None:
            sounds.append(None)
        ordered = []
        for encoded in (encoded for sound in sounds for encoded in self.stream.encode(sound)):
            if encoded.dts > self._last:
                self._last = encoded.dts
                ordered.append(encoded)
        return ordered


class SoundCopier:
    """Feeds every sound stream to the output in step with the picture, in constant memory."""

    def __init__(
        self,
        source: InputContainer,
        output: OutputContainer,
        origin: float,
        copied_codecs: Collection[str],
        other_codec: str,
    ) -> None:
        self._output = output
        self._tracks: dict[int, _Copied | _Encoded] = {}
        for stream in source.streams.audio:
            if stream.cctx is None or not stream.cctx.sample_rate:
                _log.warning("Sound stream %d cannot be decoded, and is left out.", stream.index)
                continue
            copied = stream.cctx.codec.canonical_name in copied_codecs
            track = _Copied(stream, output) if copied else _Encoded(stream, output, other_codec)
            track.stream.metadata.update({"language": stream.language or "und"})
            self._tracks[stream.index] = track
        self._packets = self._read(source, origin)
        self._reached = -math.inf

    def copy_until(self, time: float) -> None:
        while self._reached <= time and (packet := next(self._packets, None)) is not None:
            self._reached = packet_end(packet)
            self._output.mux(self._tracks[packet.stream_index].packets(packet))

    def finish(self) -> None:
        self.copy_until(math.inf)
        for track in self._tracks.values():
            self._output.mux(track.packets(None))

    def _read(self, source: InputContainer, origin: float) -> Iterator[av.Packet[Any]]:
        if not self._tracks:
            return
        clocks = {index: Clock(-origin, may_jump(source)) for index in self._tracks}
        with suppress(av.FFmpegError):  # the picture's reader reports a truncated file
            for packet in source.demux(*(source.streams[index] for index in self._tracks)):
                if packet.size:
                    clocks[packet.stream_index].set_right(packet)
                    yield packet
