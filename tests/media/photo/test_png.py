import io
import tracemalloc

import cv2
import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from mien.errors import UnreadableFileError
from mien.media.photo import png
from mien.media.photo.reader import open_photo
from tests.support.photos import difference, encode


@pytest.fixture(scope="module")
def scene(collins):
    return np.ascontiguousarray(collins[:403:4, :470:4])


def saved(image, **options):
    image.save(file := io.BytesIO(), "PNG", **options)
    return file.getvalue()


def read_all_in_bands(monkeypatch):
    for name, value in ("_HUGE", 0), ("_BAND_PIXELS", 2000), ("_READ_BYTES", 999):
        monkeypatch.setattr(png, name, value)


@pytest.mark.parametrize("kind", ["1", "L", "LA", "P", "RGB", "RGBA", "4 bits", "48 bits"])
def test_bands_give_the_pixels_of_the_whole(scene, kind, monkeypatch):
    image = Image.fromarray(np.dstack([scene, scene[::-1, :, 0]]))
    if kind == "48 bits":
        data = cv2.imencode(".png", scene * np.uint16(256) + scene[::-1])[1].tobytes()
    elif kind == "4 bits":
        data = saved(image.convert("RGB").quantize(16), bits=4, transparency=3)
    else:
        data = saved(image.convert(kind))
    whole = open_photo(data).pixels()
    read_all_in_bands(monkeypatch)
    assert np.array_equal(open_photo(data).pixels(), whole)


def test_bands_are_reduced_cut_and_turned(collins, monkeypatch):
    read_all_in_bands(monkeypatch)
    scene = collins[:200, :304]
    photo = open_photo(encode(scene, "PNG", 6))
    assert difference(photo.pixels(4), Image.fromarray(scene).reduce(4)) < 1
    assert np.array_equal(photo.regions([(30, 50, 70, 90)])[0], scene[50:140, 30:100])


def test_a_cut_off_file_is_refused_in_bands_too(scene, monkeypatch):
    read_all_in_bands(monkeypatch)
    with pytest.raises(UnreadableFileError, match="damaged"):
        open_photo(encode(scene, "PNG")[:9000]).pixels(2)


def test_a_huge_file_is_never_held_at_full_size():
    data = saved(Image.new("1", (9000, 9000)))
    tracemalloc.start()
    try:
        assert open_photo(data).pixels(4).shape == (2250, 2250, 3)
        assert tracemalloc.get_traced_memory()[1] < 9000 * 9000
    finally:
        tracemalloc.stop()


def test_xmp_as_imagemagick_writes_it(scene):
    packet, texts = b"<x:xmpmeta xmlns:x='adobe:ns:meta/'/>", PngImagePlugin.PngInfo()
    texts.add_text("Raw profile type xmp", f"\nxmp\n{len(packet):8}\n{packet.hex()}\n", zip=True)
    assert open_photo(saved(Image.fromarray(scene), pnginfo=texts)).xmp == packet
