import struct

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms

from mien.errors import MienError
from mien.media.clean_copies import PHOTO_FORMATS, in_srgb, reduced, write_photo
from mien.media.photo.reader import open_photo
from tests.support.photos import difference, encode


def swapped_profile():
    """sRGB with its red and blue primaries exchanged."""
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    end = 132 + 12 * struct.unpack_from(">I", profile, 128)[0]
    table = (
        profile[:end].replace(b"rXYZ", b"swap").replace(b"bXYZ", b"rXYZ").replace(b"swap", b"bXYZ")
    )
    return table + profile[end:]


@pytest.mark.parametrize(
    "suffix", {kind: suffix for suffix, kind in PHOTO_FORMATS.items()}.values()
)
def test_every_format_keeps_the_colours(tmp_path, collins, suffix):
    pixels, out = collins[:96, 200:328], tmp_path / f"a{suffix}"
    write_photo(pixels, out, swapped_profile())
    opened = pillow_heif.open_heif(out) if PHOTO_FORMATS[suffix] == "HEIF" else Image.open(out)
    assert not opened.info.get("exif") and not opened.info.get("xmp")
    shown = in_srgb(open_photo(out).pixels(), opened.info.get("icc_profile"))
    assert difference(shown, pixels[..., ::-1]) < 4


def test_a_profile_that_does_not_fit_is_not_applied(collins):
    grey = swapped_profile().replace(b"RGB ", b"GRAY", 1)
    for profile in None, b"junk", swapped_profile()[:100], grey:
        assert np.array_equal(in_srgb(collins, profile), collins)


def test_reducing_is_upright_and_never_enlarges(hopper):
    photo = open_photo(encode(hopper, orientation=6))
    assert [reduced(photo, side).shape[:2] for side in (None, 5000, 150, 1)] == [
        (600, 512), (600, 512), (150, 128), (1, 1)
    ]  # fmt: skip


def test_a_format_that_cannot_be_written_leaves_no_file(tmp_path):
    with pytest.raises(MienError, match="ends in"):
        write_photo(np.zeros((4, 4, 3), np.uint8), tmp_path / "a.cr2")
    with pytest.raises(MienError, match="Cannot write"):
        write_photo(np.zeros((1, 17000, 3), np.uint8), tmp_path / "a.webp")
    assert not any(tmp_path.iterdir())
