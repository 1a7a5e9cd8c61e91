import numpy as np
import pytest

from mien.media.video.reader import open_video
from mien.media.video.unplaced import copy_without_place
from tests.support.videos import quarters, sound_of, write_video

PLACE = "+48.8577+002.2950/"


@pytest.mark.parametrize(
    ("name", "codec", "sound"),
    [
        ("a.mov", "libx264", "aac"),
        ("a.mp4", "libx264", "aac"),
        ("a.mkv", "libx264", "aac"),
        ("a.webm", "libvpx-vp9", "libopus"),
        ("a.avi", "mpeg4", "mp2"),
        ("a.mts", "libx264", "ac3"),
        ("a.mpg", "mpeg2video", "mp2"),
        ("a.wmv", "wmv2", "mp2"),
    ],
)
def test_picture_and_sound_stay_and_the_place_goes(tmp_path, name, codec, sound):
    source = write_video(
        tmp_path / name, [quarters()] * 25, codec=codec, sound=sound,
        tags={"location": PLACE, "comment": PLACE, "creation_time": "2015-06-30T10:00:00Z"},
        prepare=lambda stream: stream.set_display_rotation(90),
    )  # fmt: skip
    out = tmp_path / f"out{source.suffix}"
    copy_without_place(source, out)
    before, after = open_video(source), open_video(out)
    assert after.recorded == before.recorded
    assert np.array_equal(*([frame.rgb() for frame in video.frames()] for video in (before, after)))
    assert sound_of(out) == pytest.approx(sound_of(source), abs=0.03)
    assert not any(mark in out.read_bytes() for mark in (b"48.8577", b"loci", b"\xa9xyz"))
