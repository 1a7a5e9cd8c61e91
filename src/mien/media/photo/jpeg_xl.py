"""JPEG XL. The image's own header, not EXIF, says how it is turned."""

from functools import partial

from mien.errors import UnreadableFileError
from mien.media.images import as_rgb
from mien.media.metadata.exif import parse_exif, read_facts
from mien.media.photo.decoding import Header, Source, check_size, content

SIGNATURES = (b"\xff\x0a", b"\0\0\0\x0cJXL ")


def read_header(source: Source) -> Header:
    """Decodes at once, since the decoder hands out compressed metadata only with the pixels."""
    try:
        import pylibjxl
    except ImportError:
        raise UnreadableFileError(
            "JPEG XL needs the package pylibjxl, which has no wheel for this computer"
        ) from None
    data = content(source)
    stated = pylibjxl.probe(data)
    check_size((stated["width"], stated["height"]))
    with pylibjxl.JXL(threads=1, pool_size=1) as codec:
        samples, found = codec.decode(data, metadata=True)
    pixels, xmp = as_rgb(samples), found.get("xmp")
    facts = read_facts(partial(parse_exif, found.get("exif")), xmp)
    size = pixels.shape[1], pixels.shape[0]
    return Header(size, lambda _: pixels.copy(), facts, xmp, found.get("icc"))
