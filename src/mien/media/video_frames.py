"""Decoded pictures, turned into upright arrays only when they are asked for."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter
from numpy.typing import NDArray

from mien.media.images import Image
from mien.media.tone_mapping import is_hdr, tone_map

Size: TypeAlias = tuple[int, int]  # width, height
Planes: TypeAlias = tuple[NDArray[Any], ...]  # Y, U, V; uint8, or uint16 holding 10 bits

_RGB_MATRIX, _BT601_MATRIX = 0, 5  # FFmpeg's AVColorSpace


@dataclass(frozen=True)
class Turn:
    """Stored pixels to displayed ones: transpose, then flip."""

    transpose: bool = False
    flip_across: bool = False
    flip_down: bool = False

    @classmethod
    def of(cls, picture: av.VideoFrame) -> "Turn":
        matrix = picture.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls()
        # A stored point (x, y) is shown at (a x + c y, b x + d y).
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        return cls(True, c < 0, b < 0) if abs(b) > abs(a) else cls(False, a < 0, d < 0)

    def size(self, size: Size) -> Size:
        return (size[1], size[0]) if self.transpose else size

    def apply(self, pixels: NDArray[Any]) -> NDArray[Any]:
        if self.transpose:
            pixels = cv2.transpose(pixels)
        if self.flip_across:
            pixels = cv2.flip(pixels, 1)
        if self.flip_down:
            pixels = cv2.flip(pixels, 0)
        return np.ascontiguousarray(pixels)


@dataclass(frozen=True)
class Encoding:
    """How a video's `Planes` are laid out, and what their values mean (FFmpeg's constants)."""

    size: Size  # upright, with pixels that need not be square
    deep: bool
    colorspace: int
    color_range: int
    color_primaries: int
    color_trc: int

    @classmethod
    def of(cls, picture: av.VideoFrame, turn: Turn) -> "Encoding":
        is_rgb = _is_rgb(picture)
        return cls(
            size=turn.size((picture.width, picture.height)),
            deep=max(part.bits for part in picture.format.components) > 8,
            colorspace=_BT601_MATRIX if is_rgb else picture.colorspace,
            color_range=int(ColorRange.MPEG) if is_rgb else picture.color_range,
            color_primaries=picture.color_primaries,
            color_trc=picture.color_trc,
        )

    @property
    def pixel_format(self) -> str:
        odd = self.size[0] % 2 or self.size[1] % 2  # H.264 cannot halve an odd side for colour
        return ("yuv444p" if odd else "yuv420p") + ("10le" if self.deep else "")

    def tag(self, target: av.VideoFrame | av.VideoCodecContext) -> None:
        target.colorspace, target.color_range = self.colorspace, self.color_range
        target.color_primaries, target.color_trc = self.color_primaries, self.color_trc


def plane_arrays(picture: av.VideoFrame) -> Planes:
    """Views of a planar picture's memory."""
    dtype = np.uint16 if picture.format.components[0].bits > 8 else np.uint8
    return tuple(
        np.frombuffer(memoryview(plane), dtype).reshape(plane.height, -1)[:, : plane.width]
        for plane in picture.planes
    )


class Converter:
    """Converts the pictures of one reading. Setting up a scaler is slow, so they are kept."""

    def __init__(self, size: Size, turn: Turn, encoding: Encoding) -> None:
        self.size, self.turn, self.encoding = size, turn, encoding
        self._idle: dict[tuple[Size, str], list[VideoReformatter]] = {}

    def pixels(self, picture: av.VideoFrame, size: Size | None, layout: str) -> NDArray[Any]:
        scaled = self._scale(picture, size or self.size, layout, ColorRange.JPEG)
        pixels = self.turn.apply(scaled.to_ndarray())
        return pixels.copy() if scaled is picture else pixels  # the decoder still needs its own

    def planes(self, picture: av.VideoFrame) -> Planes:
        wanted = self.encoding
        stored = picture.format.name.replace("yuvj", "yuv"), picture.width, picture.height
        if stored != (wanted.pixel_format, *self.turn.size(wanted.size)):
            picture = self._scale(picture, wanted.size, wanted.pixel_format, wanted.color_range)
        return tuple(self.turn.apply(plane) for plane in plane_arrays(picture))

    def _scale(self, picture: av.VideoFrame, size: Size, layout: str, span: int) -> av.VideoFrame:
        # A scaler is taken out while it works, so that threads may convert at the same time.
        idle = self._idle.setdefault((size, layout), [])
        try:
            scaler = idle.pop()
        except IndexError:
            scaler = VideoReformatter()
        scaled = scaler.reformat(
            picture,
            *self.turn.size(size),
            layout,
            dst_colorspace=_BT601_MATRIX if _is_rgb(picture) else None,
            src_color_range=picture.color_range,
            dst_color_range=span,
            interpolation="AREA",
            threads=1,
        )
        idle.append(scaler)
        return scaled


def _is_rgb(picture: av.VideoFrame) -> bool:
    return picture.format.is_rgb or picture.colorspace == _RGB_MATRIX


@dataclass(frozen=True, eq=False)
class Frame:
    """One picture, on show from `time` until `end`. A size is (width, height), upright."""

    time: float
    end: float
    _picture: av.VideoFrame = field(repr=False)
    _converter: Converter = field(repr=False)

    def rgb(self, size: Size | None = None) -> Image:
        """The picture as a player shows it; HDR is mapped to the ordinary range."""
        pixels = self._converter.pixels(self._picture, size, "rgb24")
        transfer = self._picture.color_trc
        return tone_map(pixels, transfer) if is_hdr(transfer) else pixels

    def grey(self, size: Size | None = None) -> NDArray[Any]:
        """The luma as `uint8`: the cheapest view, for tracking and flow."""
        return self._converter.pixels(self._picture, size, "gray")

    def planes(self) -> Planes:
        """Upright Y, U and V as decoded, for reading only. Each plane spans the whole picture."""
        return self._converter.planes(self._picture)
