import re
import struct

import numpy as np
import pytest

from mien.media.clean_copies import in_srgb, write_photo
from mien.media.photo.reader import open_photo
from mien.media.video.tone_mapping import tone_map
from tests.support.photos import difference, encode


def coded(colour, format, primaries, transfer):
    """A photo of one colour, whose colour box has these codes."""
    data = encode(np.full((64, 64, 3), colour, np.uint8), format, quality=95)
    codes = b"colrnclx" + struct.pack(">HH", primaries, transfer)
    data, count = re.subn(rb"colrnclx....", lambda _: codes, data, flags=re.S)
    assert count == 1
    return open_photo(data)


def copy_in_srgb(photo, out):
    write_photo(photo.pixels(), out, photo.profile)
    copy = open_photo(out)
    return in_srgb(copy.pixels(), copy.profile)


@pytest.mark.parametrize(("format", "name"), [("HEIF", "a.heic"), ("AVIF", "a.jpg")])
def test_a_copy_keeps_wide_colours(format, name, tmp_path):
    photo = coded((200, 100, 50), format, 12, 13)
    # Display P3's (200, 100, 50), by the matrices of CSS Color 4.
    assert difference(copy_in_srgb(photo, tmp_path / name)[9, 9], (215, 93, 31)) < 3


@pytest.mark.parametrize("transfer", [16, 18])
def test_a_copy_of_an_hdr_photo_looks_as_a_video_frame_would(transfer, tmp_path):
    photo = coded((135, 120, 105), "HEIF", 9, transfer)
    expected = tone_map(photo.pixels(), transfer)
    assert difference(copy_in_srgb(photo, tmp_path / "a.png"), expected) < 2
    assert difference(photo.pixels(), expected) > 6


@pytest.mark.parametrize("format", ["HEIF", "AVIF"])
@pytest.mark.parametrize("codes", [(1, 13), (2, 2)])
def test_srgb_and_unstated_colours_need_no_profile(format, codes):
    assert coded((200, 100, 50), format, *codes).profile is None
