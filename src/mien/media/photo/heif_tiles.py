"""Decode a HEIC's tiles with FFmpeg, which takes under half of libheif's time."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange
from numpy.typing import NDArray

from mien.media.images import Image, overlap
from mien.media.orientation import Size
from mien.media.photo.decoding import Region, Source, content

# Red's and blue's share of the brightness, by H.273's "matrix coefficients". 2 means that the file
# does not say, where libheif takes BT.601.
_LUMA_SHARES = {1: (0.2126, 0.0722), 9: (0.2627, 0.0593)} | dict.fromkeys((2, 5, 6), (0.299, 0.114))


@dataclass(frozen=True)
class Tiles:
    """The coded images that make up a picture, as it is stored."""

    source: Source
    items: Sequence[int]  # row by row
    size: Size  # of the picture, which may end inside the last tiles
    colours: tuple[int, bool] | None  # the matrix and "full range", if the container overrides them

    def reduced(self, shrink: int) -> Image:
        """The whole picture, with sides reduced by `shrink`."""
        width, height = (-(-side // shrink) for side in self.size)
        pixels = np.empty((height, width, 3), np.uint8)
        for left, top, tile in self._decoded([(0, 0, *self.size)], shrink):
            _paste(pixels, tile, left // shrink, top // shrink)
        return pixels

    def regions(self, regions: Sequence[Region]) -> list[Image]:
        """Regions at full size, from only the tiles that they touch."""
        parts = [np.empty((height, width, 3), np.uint8) for _, _, width, height in regions]
        for left, top, tile in self._decoded(regions, 1):
            for part, (x, y, _, _) in zip(parts, regions, strict=True):
                _paste(part, tile, left - x, top - y)
        return parts

    def _decoded(self, wanted: Sequence[Region], shrink: int) -> Iterator[tuple[int, int, Image]]:
        with av.open(io.BytesIO(content(self.source)), "r", format="mov") as container:
            coded: Any = container.demux()  # FFmpeg lists each item as a stream of one packet
            packets = {packet.stream.id: packet for packet in coded if packet.size}
            first = packets[self.items[0]].stream.codec_context
            width, height = first.width, first.height
            columns = -(-self.size[0] // width)
            if len(self.items) != columns * -(-self.size[1] // height):
                raise ValueError("the tiles do not fill the picture")
            decoder: Any = None
            for index, item in enumerate(self.items):
                left, top = index % columns * width, index // columns * height
                if not any(overlap((left, top, width, height), region) for region in wanted):
                    continue
                coding = packets[item].stream.codec_context
                if decoder is None or decoder.extradata != coding.extradata:
                    decoder = av.CodecContext.create(coding.name, "r")
                    decoder.extradata, decoder.thread_count = coding.extradata, 1
                    # What the loop filter smooths is too fine to show in a reduced picture.
                    decoder.options = {"skip_loop_filter": "all"} if shrink > 1 else {}
                (frame,) = decoder.decode(packets[item]) + decoder.decode(None)
                decoder.flush_buffers()
                yield left, top, self._as_rgb(frame, shrink)

    def _as_rgb(self, frame: Any, shrink: int) -> Image:
        """Scale first, and convert the fewer pixels. FFmpeg's own scaler takes thrice as long."""
        if not frame.format.name.startswith("yuv"):
            raise ValueError("the picture is grey or RGB")
        bits = frame.format.components[0].bits
        size = -(-frame.width // shrink), -(-frame.height // shrink)
        planes = []
        for plane in frame.planes:
            samples = np.frombuffer(plane, "u1" if bits == 8 else "<u2").reshape(plane.height, -1)
            scaled = cv2.resize(samples[:, : plane.width], size, interpolation=cv2.INTER_AREA)
            planes.append(scaled if bits == 8 else cv2.convertScaleAbs(scaled, alpha=256 / 2**bits))
        colours = self.colours or (frame.colorspace, frame.color_range == ColorRange.JPEG)
        return cv2.transform(cv2.merge(planes), _to_rgb(*colours))


@cache
def _to_rgb(coefficients: int, is_full_range: bool) -> NDArray[Any]:
    """The affine map from Y, Cb and Cr to RGB, as H.273 defines it."""
    red, blue = _LUMA_SHARES[coefficients]
    luma = np.array([red, 1 - red - blue, blue])
    forward = np.array(
        [luma, ((0, 0, 1) - luma) / (2 - 2 * blue), ((1, 0, 0) - luma) / (2 - 2 * red)]
    )
    spans, black = ((255, 255, 255), 0) if is_full_range else ((219, 224, 224), 16)
    back = np.linalg.inv(forward) * 255 / spans
    return np.column_stack([back, -back @ (black, 128, 128)])


def _paste(canvas: Image, tile: Image, left: int, top: int) -> None:
    """Copy in as much of a tile as lies on the canvas."""
    tile = tile[max(-top, 0) :, max(-left, 0) :]
    place = canvas[max(top, 0) :, max(left, 0) :][: tile.shape[0], : tile.shape[1]]
    place[:] = tile[: place.shape[0], : place.shape[1]]
