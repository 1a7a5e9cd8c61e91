"""Decoded pictures, turned into upright arrays only when they are asked for."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

import av
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter
from numpy.typing import NDArray

from mien.media.images import Image
from mien.media.orientation import STEPS, Size, turned_size, upright_pixels
from mien.media.video.tone_mapping import is_hdr, tone_map

Planes: TypeAlias = tuple[NDArray[Any], ...]  # Y, U, V; uint8, or uint16 holding 10 bits

_RGB_MATRIX, _BT601_MATRIX = 0, 5  # FFmpeg's AVColorSpace


def orientation_of(picture: av.VideoFrame) -> int:
    """The EXIF orientation that does what the picture's display matrix asks."""
    matrix = picture.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return 1
    # A stored point (x, y) is shown at (a x + c y, b x + d y).
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    steps = (True, c < 0, b < 0) if abs(b) > abs(a) else (False, a < 0, d < 0)
    return next(orientation for orientation in STEPS if STEPS[orientation] == steps)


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
    def of(cls, picture: av.VideoFrame, orientation: int) -> "Encoding":
        is_rgb = _is_rgb(picture)
        return cls(
            size=turned_size((picture.width, picture.height), orientation),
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

    def __init__(self, size: Size, orientation: int, encoding: Encoding) -> None:
        self.size, self.orientation, self.encoding = size, orientation, encoding
        self._idle: dict[tuple[Size, str], list[VideoReformatter]] = {}

    def pixels(self, picture: av.VideoFrame, size: Size | None, layout: str) -> NDArray[Any]:
        scaled = self._scale(picture, size or self.size, layout, ColorRange.JPEG)
        pixels = self._upright(scaled.to_ndarray())
        return pixels.copy() if scaled is picture else pixels  # the decoder still needs its own

    def planes(self, picture: av.VideoFrame) -> Planes:
        wanted = self.encoding
        stored = picture.format.name.replace("yuvj", "yuv"), picture.width, picture.height
        if stored != (wanted.pixel_format, *turned_size(wanted.size, self.orientation)):
            picture = self._scale(picture, wanted.size, wanted.pixel_format, wanted.color_range)
        return tuple(self._upright(plane) for plane in plane_arrays(picture))

    def _upright(self, pixels: NDArray[Any]) -> NDArray[Any]:
        return np.ascontiguousarray(upright_pixels(pixels, self.orientation))

    def _scale(self, picture: av.VideoFrame, size: Size, layout: str, span: int) -> av.VideoFrame:
        # A scaler is taken out while it works, so that threads may convert at the same time.
        idle = self._idle.setdefault((size, layout), [])
        try:
            scaler = idle.pop()
        except IndexError:
            scaler = VideoReformatter()
        scaled = scaler.reformat(
            picture,
            *turned_size(size, self.orientation),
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
