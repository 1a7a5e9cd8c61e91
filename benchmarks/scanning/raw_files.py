"""Camera RAW files with a preview, for want of real ones that may be shared."""

import io
from pathlib import Path

import tifffile
from PIL import Image

_JPEG, _COLOUR_FILTER_ARRAY = 7, 32803


def write_dng(
    path: Path, preview: bytes, size: tuple[int, int], orientation: int = 1, compression: int = 1
) -> Path:
    """A JPEG in front of black sensor data of the stored `size`; `compression` is only its tag."""
    width, height = Image.open(io.BytesIO(preview)).size
    camera = [
        (274, "H", 1, orientation),
        (306, "s", 0, "2019:05:06 07:08:09"),
        (50706, "B", 4, (1, 4, 0, 0)),
    ]
    pattern = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
    with tifffile.TiffWriter(path) as writer:
        # Without a JPEG codec tifffile takes ready bytes only under another compression's name.
        writer.write(
            iter([preview]), shape=(height, width, 3), dtype="u1", compression="zlib",
            rowsperstrip=height, subfiletype=1, subifds=1, extratags=camera,
        )  # fmt: skip
        writer.write(
            shape=size[::-1], dtype="u2", photometric=_COLOUR_FILTER_ARRAY, extratags=pattern
        )
    with tifffile.TiffFile(path, mode="r+") as file:
        first = file.pages[0]
        first.pages[0].tags["Compression"].overwrite(compression)
        first.tags["Compression"].overwrite(_JPEG)
    return path
