"""Carry a video's sound into a new file: untouched where the format allows, else encoded anew."""

import logging
import math
from collections.abc import Collection, Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

import av
import numpy as np
from av.container import InputContainer, OutputContainer

from mien.media.video.container import Clock, may_jump, packet_end

_log = logging.getLogger(__name__)

_SAMPLE_RATE = 48_000  # every encoder used here takes it
_SLACK = _SAMPLE_RATE // 12  # by which sound may lead or lag before it is cut or padded
_LONGEST_SILENCE = 10 * _SAMPLE_RATE  # at a time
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
        self._layout = layout = _LAYOUTS.get(source.cctx.layout.nb_channels, "stereo")
        self.stream: Any = output.add_stream(codec, _SAMPLE_RATE, layout=layout)
        self.stream.cctx.bit_rate = _BITS_PER_CHANNEL * av.AudioLayout(self._layout).nb_channels
        self._resamplers: dict[tuple[str, str, int], av.AudioResampler] = {}
        self._written: int | None = None  # in samples, on the video's clock

    def packets(self, packet: av.Packet[Any] | None) -> list[av.Packet[Any]]:
        try:
            sounds = self._source.decode(packet)
        except av.FFmpegError:  # damage; the gap is filled with silence
            sounds = []
        pieces = (piece for sound in sounds for piece in self._in_step(sound))
        encoded = [one for piece in pieces for one in self.stream.encode(piece)]
        return encoded + (self.stream.encode(None) if packet is None else [])

    def _in_step(self, sound: av.AudioFrame) -> Iterator[av.AudioFrame]:
        """Encoders want one unbroken run of samples in one layout, which recordings need not be."""
        due = None if sound.time is None else round(sound.time * _SAMPLE_RATE)
        if self._written is None:
            self._written = due or 0
        early = 0 if due is None else due - self._written
        if early < -_SLACK:
            return
        kind = sound.format.name, sound.layout.name, sound.sample_rate
        if kind not in self._resamplers:
            self._resamplers[kind] = av.AudioResampler("fltp", self._layout, _SAMPLE_RATE)
        gap = [self._silence(min(early, _LONGEST_SILENCE))] if early > _SLACK else []
        for piece in gap + self._resamplers[kind].resample(sound):
            piece.pts, piece.time_base = self._written, Fraction(1, _SAMPLE_RATE)
            self._written += piece.samples
            yield piece

    def _silence(self, samples: int) -> av.AudioFrame:
        zeros = np.zeros((av.AudioLayout(self._layout).nb_channels, samples), np.float32)
        silence = av.AudioFrame.from_ndarray(zeros, "fltp", self._layout)
        silence.sample_rate = _SAMPLE_RATE
        return silence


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
