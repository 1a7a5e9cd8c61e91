import io
import json
import os
import struct
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms
from PIL.ExifTags import IFD, Base

from mien.errors import MienError, UnreadableFileError
from mien.media.orientation import stored_pixels
from mien.media.photo.reader import as_photo, open_photo
from tests.support.photos import difference, encode

TAGGED_FORMATS = ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"]
FORMATS = [*TAGGED_FORMATS, "GIF", "BMP", "PPM", "JPEG2000"]
LOSSY = 12  # grey levels; a wrong turn or swapped channels cost over 20


@pytest.fixture(scope="module")
def scene(collins):
    return np.ascontiguousarray(collins[:384:4, ::4])


def saved(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def tiff_of(samples, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, samples, **options)
    return file.getvalue()


def exif_with(**tags):
    exif = Image.Exif()
    exif[IFD.Exif] = {Base[name]: value for name, value in tags.items()}
    return exif


def dng_of(scene, orientation):
    mosaic = scene[..., 1].astype(np.uint16) * 16
    tags = [
        (274, "H", 1, orientation),
        (306, "s", 0, "2019:05:06 07:08:09"),
        (33421, "H", 2, (2, 2)),
        (33422, "B", 4, (0, 1, 1, 2)),
        (50706, "B", 4, (1, 4, 0, 0)),
        (50717, "H", 1, 4095),
    ]
    return tiff_of(stored_pixels(mosaic, orientation), photometric=32803, extratags=tags)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("format", TAGGED_FORMATS)
def test_every_orientation_stands_upright(scene, format, orientation):
    options = {"speed": 10} if format == "AVIF" else {}
    photo = open_photo(encode(scene, format, orientation, **options))
    assert (photo.size, photo.orientation) == ((128, 96), orientation)
    pixels = photo.pixels()
    assert pixels.dtype == np.uint8 and pixels.flags.c_contiguous and pixels.flags.writeable
    assert difference(pixels, scene) < LOSSY


@pytest.mark.parametrize("format", FORMATS)
def test_content_decides_the_format(tmp_path, scene, format):
    path = tmp_path / "写真 é.JPG"
    path.write_bytes(encode(scene, format))
    assert difference(open_photo(path).pixels(), scene) < LOSSY


@pytest.mark.parametrize("shrink", [1, 2, 4, 8])
@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
def test_jpeg_shrinks_by_at_most_what_was_asked(scene, mode, shrink):
    image = Image.fromarray(scene).convert(mode)
    photo = open_photo(saved(image, "JPEG", quality=95, subsampling=0))
    assert difference(photo.pixels(shrink), image.convert("RGB").reduce(shrink)) < 5


def test_other_formats_come_at_full_size(scene):
    photo = open_photo(encode(scene, "PNG"))
    assert np.array_equal(photo.pixels(4), scene)
    with pytest.raises(ValueError, match="got 3"):
        photo.pixels(3)


@pytest.mark.parametrize(
    ("mode", "format"),
    [("1", "PNG"), ("P", "PNG"), ("LA", "PNG"), ("L", "PPM"), ("CMYK", "TIFF"), ("LAB", "TIFF")],
)
def test_modes(scene, mode, format):
    image = Image.fromarray(scene).convert(mode)
    assert difference(open_photo(saved(image, format)).pixels(), image.convert("RGB")) < 1
    assert difference(as_photo(image).pixels(), image.convert("RGB")) < 1


@pytest.mark.parametrize("format", ["PNG", "GIF", "WEBP", "TIFF", "HEIF"])
def test_transparent_parts_are_white(scene, format):
    rgba = np.dstack([scene, np.full(scene.shape[:2], 255, np.uint8)])
    rgba[:, :32, 3] = 0
    pixels = open_photo(encode(rgba, format)).pixels()
    assert pixels[:, :24].min() > 240
    assert difference(pixels[:, 40:], scene[:, 40:]) < LOSSY


@pytest.mark.parametrize("colour", [False, True])
@pytest.mark.parametrize(
    ("dtype", "white"), [("<u2", 65535), (">u2", 65535), ("u2", 4095), ("f4", 1), ("f4", 255)]
)
def test_deep_tiff(scene, colour, dtype, white):
    wanted = scene if colour else scene[..., [1, 1, 1]]
    samples = ((scene if colour else scene[..., 1]) / 255 * white).astype(dtype)
    data = tiff_of(
        samples, photometric="rgb" if colour else "minisblack", byteorder=samples.dtype.byteorder
    )
    assert difference(open_photo(data).pixels(), wanted) < 1.5


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("layout", [{}, {"bigtiff": True, "tile": (32, 32), "compression": "zlib"}])
def test_deep_colour_tiff_stands_upright(scene, orientation, layout):
    samples = stored_pixels(scene, orientation).astype(np.uint16) * 257
    data = tiff_of(samples, extratags=[(274, "H", 1, orientation)], **layout)
    assert np.array_equal(open_photo(data).pixels(), scene)


@pytest.mark.parametrize("compression", [None, "zlib"])
def test_deep_tiff_in_separate_planes(scene, compression):
    planes = scene.transpose(2, 0, 1).astype(np.uint16) * 257
    data = tiff_of(planes, photometric="rgb", planarconfig="separate", compression=compression)
    assert np.array_equal(open_photo(data).pixels(), scene)


@pytest.mark.parametrize("format", ["PNG", "PPM"])
def test_sixteen_bit_grey(scene, format):
    image = Image.fromarray(scene[..., 1].astype(np.uint16) * 257)
    assert np.array_equal(open_photo(saved(image, format)).pixels(), scene[..., [1, 1, 1]])


@pytest.mark.parametrize("format", ["MPO", "GIF", "TIFF", "WEBP"])
def test_the_first_frame_is_the_photo(scene, format):
    more = [Image.fromarray(255 - scene)]
    data = saved(Image.fromarray(scene), format, save_all=True, append_images=more)
    assert difference(open_photo(data).pixels(), scene) < LOSSY


@pytest.mark.parametrize("orientation", range(1, 9))
def test_jpeg_xl_keeps_its_turn_and_its_metadata(scene, orientation):
    pylibjxl = pytest.importorskip("pylibjxl", reason="it has no wheel for this computer")
    exif = exif_with(DateTimeOriginal="2019:05:06 07:08:09")
    jpeg = encode(scene, "JPEG", orientation, exif, xmp=b"<packet/>")
    photo = open_photo(data := pylibjxl.jpeg_to_jxl(jpeg, effort=1))
    assert (photo.size, photo.orientation) == ((128, 96), orientation)
    assert (photo.taken, photo.xmp) == ("2019-05-06T07:08:09", b"<packet/>")
    assert difference(photo.pixels(), scene) < LOSSY
    with pytest.raises(UnreadableFileError, match="damaged"):
        open_photo(data[: len(data) // 2]).pixels()


def test_jpeg_xl_bare_and_with_a_profile(scene):
    pylibjxl = pytest.importorskip("pylibjxl", reason="it has no wheel for this computer")
    assert np.array_equal(open_photo(pylibjxl.encode(scene, 1, lossless=True)).pixels(), scene)
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    assert open_photo(pylibjxl.encode(scene, 1, lossless=True, icc=profile)).profile == profile


def test_png_metadata_after_the_pixels(scene):
    data = encode(scene, "PNG", 6)
    start = data.index(b"eXIf") - 4
    end = start + 12 + int.from_bytes(data[start : start + 4])
    moved = data[:start] + data[end:-12] + data[start:end] + data[-12:]
    assert np.array_equal(open_photo(moved).pixels(), scene)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_raw_develops_upright_whatever_its_name(scene, orientation):
    photo = open_photo(dng_of(scene, orientation), "a.tif")
    assert (photo.size, photo.orientation) == ((128, 96), orientation)
    assert photo.taken == "2019-05-06T07:08:09"
    assert np.corrcoef(photo.pixels()[..., 1].ravel(), scene[..., 1].ravel())[0, 1] > 0.8
    assert photo.pixels(8).shape == (48, 64, 3)


def test_raw_without_the_extra_says_how_to_get_it(scene, monkeypatch):
    monkeypatch.setitem(sys.modules, "rawpy", None)
    with pytest.raises(UnreadableFileError, match=r'pip install "\.\[raw\]"'):
        open_photo(dng_of(scene, 1), "a.dng")


@pytest.mark.parametrize(
    ("text", "taken"),
    [
        ("2019:05:06 07:08:09", "2019-05-06T07:08:09"),
        ("2019-05-06T07:08:09+02:00", "2019-05-06T07:08:09"),
        ("1962:05:06", "1962-05-06T00:00:00"),
        ("0000:00:00 00:00:00", None),
        ("2019:13:45 07:08:09", None),
        ("    :  :     :  :  ", None),
    ],
)
def test_dates(scene, text, taken):
    assert open_photo(encode(scene, exif=exif_with(DateTimeOriginal=text))).taken == taken


@pytest.mark.parametrize("format", ["JPEG", "HEIF"])
def test_live_photo_id(scene, format):
    note = b"Apple iOS\0\0\1MM" + struct.pack(">HHHIII", 1, 0x11, 2, 8, 32, 0) + b"AB-12-C\0"
    assert open_photo(encode(scene, format, exif=exif_with(MakerNote=note))).live_id == "AB-12-C"


@given(place=st.integers(6, 90), junk=st.binary(min_size=1, max_size=8))
def test_broken_exif_never_costs_the_picture(scene, place, junk):
    exif = exif_with(DateTimeOriginal="2019:05:06 07:08:09", FNumber=2.8)
    exif[Base.Orientation] = 1
    block = exif.tobytes()
    data = saved(Image.fromarray(scene), "JPEG", exif=block[:place] + junk + block[place + 8 :])
    with warnings.catch_warnings(action="error"):
        assert open_photo(data).pixels().size == scene.size


@pytest.mark.parametrize("share", [0.01, 0.6])
@pytest.mark.parametrize("format", FORMATS)
def test_a_truncated_file_is_refused(scene, format, share):
    data = encode(scene, format)
    with pytest.raises(UnreadableFileError, match="damaged"):
        open_photo(data[: int(len(data) * share)]).pixels()


def test_a_heic_that_lacks_its_last_tiles_is_refused(collins):
    data = encode(collins, "HEIF", tile_size=128)
    assert difference(open_photo(data).pixels(), collins) < LOSSY
    with pytest.raises(UnreadableFileError, match="part of the picture is missing"):
        open_photo(data[: len(data) * 4 // 5])


def test_reasons_leave_out_the_path(tmp_path, scene):
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "text.nef").write_text("no photo " * 99)
    for other in ("EPS", "PCX"):
        (tmp_path / f"{other}.jpg").write_bytes(saved(Image.fromarray(scene), other))
    reasons = {
        "empty.jpg": "empty",
        "gone.jpg": "no such file",
        "text.nef": "RAW file is damaged",
        "EPS.jpg": "not a photo",
        "PCX.jpg": "not a photo",
    }
    for name, reason in reasons.items():
        with pytest.raises(UnreadableFileError, match=reason) as caught:
            open_photo(tmp_path / name)
        assert name not in str(caught.value)


def jpeg_claiming(scene, width, height):
    data = encode(scene)
    at = data.index(b"\xff\xc0") + 5
    return data[:at] + struct.pack(">HH", height, width) + data[at + 4 :]


@pytest.mark.parametrize("side", [17_321, 30_000, 65_000])
def test_too_many_pixels_are_refused_from_the_header(scene, side):
    with pytest.raises(UnreadableFileError, match="limit is 300 megapixels"):
        open_photo(jpeg_claiming(scene, side, side))


def test_threads_open_huge_photos_and_leave_pillow_as_it_was(scene):
    data = jpeg_claiming(scene, 20_000, 15_000)
    with warnings.catch_warnings(action="error"), ThreadPoolExecutor(4) as pool:
        before = Image.MAX_IMAGE_PIXELS, list(warnings.filters)
        assert {photo.size for photo in pool.map(open_photo, [data] * 400)} == {(20_000, 15_000)}
        assert before == (Image.MAX_IMAGE_PIXELS, warnings.filters)


@pytest.mark.parametrize("format", ["JPEG", "TIFF", "PNG"])
def test_as_photo_honours_a_pillow_images_orientation(scene, format):
    photo = as_photo(Image.open(io.BytesIO(encode(scene, format, 6))))
    assert photo.size == (128, 96)
    assert difference(photo.pixels(), scene) < LOSSY


def test_as_photo_takes_paths_and_arrays(tmp_path, scene, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "a.png").write_bytes(encode(scene, "PNG"))
    for source in ("~/a.png", tmp_path / "a.png", scene, scene / 255, as_photo(scene)):
        assert np.array_equal(as_photo(source).pixels(2), scene)
    with pytest.raises(MienError, match="got list"):
        as_photo([1, 2])


@pytest.mark.parametrize("format", ["JPEG", "HEIF"])
def test_as_photo_takes_bytes_and_open_files(tmp_path, scene, format):
    (path := tmp_path / "upload").write_bytes(data := encode(scene, format, 6))
    with path.open("rb") as file:
        for source in data, bytearray(data), memoryview(data), io.BytesIO(data), file, file:
            assert difference(as_photo(source).pixels(), scene) < LOSSY
    with pytest.raises(MienError, match="has been closed"):
        as_photo(file)
    with path.open() as text, pytest.raises(MienError, match="binary mode"):
        as_photo(text)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="the system has no named pipes")
def test_a_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "a.jpg")
    with pytest.raises(UnreadableFileError, match="not a regular file"):
        as_photo(tmp_path / "a.jpg")


@pytest.mark.parametrize("format", TAGGED_FORMATS)
def test_the_colour_profile_is_handed_on(scene, format):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    assert open_photo(encode(scene, format, icc_profile=profile)).profile == profile


def test_rare_decoders_are_not_imported_for_a_jpeg(tmp_path, scene):
    (tmp_path / "a.jpg").write_bytes(encode(scene))
    code = (
        "import sys; from mien.media.photo.reader import as_photo; as_photo('a.jpg').pixels();"
        "assert not {'pillow_heif', 'rawpy', 'PIL.EpsImagePlugin'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == 0


def test_real_photos_open_upright_at_their_size(data):
    folder = data / "photos"
    upright_hopper = open_photo(folder / "hopper.png").pixels().mean(axis=2)
    for name, facts in json.loads((folder / "expected.json").read_text("utf-8")).items():
        photo = open_photo(folder / name)
        pixels = photo.pixels()
        assert photo.size == pixels.shape[1::-1] == (facts["width"], facts["height"]), name
        assert photo.orientation == facts["orientation"], name
        assert np.ptp(pixels) > 8, name
        if name.startswith("hopper"):
            assert difference(pixels.mean(axis=2), upright_hopper) < LOSSY, name
