import json
import os
import pickle
from datetime import date, datetime
from fractions import Fraction
from itertools import pairwise

import av
import numpy as np
import pytest
from av.video.reformatter import ColorTrc

from mien.errors import UnreadableFileError
from mien.media.video.reader import LIVE_PHOTO_KEY, open_video
from tests.support.tags import camcorder_clip
from tests.support.videos import hdr, numbered, quarter_colours, quarters, write_video

B_FRAMES = {"g": "12", "bf": "3", "crf": "10", "preset": "veryfast", "x264-params": "open-gop=1"}


def times(frames):
    return [frame.time for frame in frames]


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.mp4", "libx264", B_FRAMES),
        ("a.mov", "libx265", {"x265-params": "keyint=12:log-level=none:pools=none"}),
        ("a.mkv", "libx264", B_FRAMES),
        ("a.webm", "libvpx-vp9", {"g": "12", "deadline": "realtime"}),
        ("a.avi", "mpeg4", {"g": "12"}),
        ("a.mts", "libx264", B_FRAMES),
        ("a.mpg", "mpeg2video", {"g": "12", "bf": "2"}),
        ("a.m2v", "mpeg2video", {"g": "12", "bf": "2"}),
    ],
)
def test_ranges_give_every_frame_once(tmp_path, name, codec, options):
    path = write_video(tmp_path / name, numbered(60), codec=codec, options=options)
    video = pickle.loads(pickle.dumps(open_video(path)))
    assert video.size == (64, 48)
    assert video.duration == pytest.approx(2.4, abs=0.1)
    readings = [video.frames(*span) for span in pairwise([0, 0.45, 0.93, 1.44, 1.9, 99])]
    frames = [frame for reading in readings for frame in reading]
    assert times(frames) == pytest.approx(np.arange(60) / 25, abs=1e-3)
    assert [frame.grey().mean() for frame in frames] == pytest.approx(range(0, 120, 2), abs=4)
    assert [reading.warning for reading in readings] == [None] * 5


@pytest.mark.parametrize(
    ("name", "muxer", "codec"),
    [("a.MOD", "vob", "mpeg2video"), ("a.TOD", "mpegts", "mpeg2video"), ("a.divx", "avi", "mpeg4")],
)
def test_old_camcorder_files(tmp_path, name, muxer, codec):
    noise = np.random.default_rng(0).integers(0, 255, (50, 96, 128, 3), np.uint8)
    options = {"g": "12", "qmax": "4"}
    video = open_video(
        write_video(tmp_path / name, noise, codec=codec, muxer=muxer, options=options)
    )
    frames = [*video.frames(0, 1.1), *video.frames(1.1)]
    assert times(frames) == pytest.approx(np.arange(50) / 25, abs=1e-3)


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirror", [False, True])
def test_rotation_and_mirror_flags(tmp_path, degrees, mirror):
    def turn(stream):
        stream.set_display_rotation(degrees, hflip=mirror)

    video = open_video(write_video(tmp_path / "a.mp4", [quarters()], prepare=turn))
    shown = np.rot90(quarters(), degrees // 90)[:, :: -1 if mirror else 1]
    (frame,) = video.frames()
    assert frame.rgb().shape == shown.shape == (video.height, video.width, 3)
    assert np.abs(quarter_colours(frame.rgb()) - quarter_colours(shown)).max() < 6
    assert frame.grey((30, 20)).shape == (20, 30)


def test_wide_pixels_are_stretched(tmp_path):
    def widen(stream):
        stream.cctx.sample_aspect_ratio = Fraction(3, 2)

    video = open_video(write_video(tmp_path / "a.mp4", [quarters()], prepare=widen))
    assert next(iter(video.frames())).rgb().shape == (48, 96, 3)


@pytest.mark.parametrize(("transfer", "signal"), [("SMPTE2084", 0.38), ("ARIB_STD_B67", 0.38)])
def test_hdr_middle_grey_looks_the_same_in_both_kinds(tmp_path, transfer, signal):
    grey = np.full((48, 64, 3), round(255 * signal), np.uint8)  # 26 nits, by ITU-R BT.2408
    path = write_video(tmp_path / "a.mp4", [grey], prepare=hdr(ColorTrc[transfer]))
    (frame,) = open_video(path).frames()
    assert frame.rgb().mean() == pytest.approx(255 * (26 / 300) ** (1 / 2.2), abs=4)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.mts"])
def test_uneven_times_that_start_late_count_from_zero(tmp_path, name):
    stamps = [0, 0.04, 0.5, 0.52, 2.0, 2.04]
    video = open_video(write_video(tmp_path / name, numbered(6), times=[t + 70 for t in stamps]))
    reading = video.frames()
    frames = list(reading)
    assert times(frames) == pytest.approx(stamps, abs=2e-3)
    assert frames[3].end == frames[4].time
    assert video.duration == pytest.approx(2.08, abs=0.1)
    assert reading.warning is None


def test_joined_recordings_keep_counting(tmp_path):
    half = write_video(tmp_path / "half.mts", numbered(50), options=B_FRAMES).read_bytes()
    (tmp_path / "a.mts").write_bytes(half + half)
    video = open_video(tmp_path / "a.mts")
    assert video.duration == pytest.approx(4)
    assert times(video.frames()) == pytest.approx(np.arange(100) / 25, abs=1e-3)
    assert times(video.frames(2.99)) == pytest.approx(np.arange(75, 100) / 25, abs=1e-3)


def test_a_recording_without_a_stated_length(tmp_path):
    path = write_video(tmp_path / "a.mkv", numbered(50), muxer_options={"live": "1"})
    assert open_video(path).duration == pytest.approx(2, abs=0.05)


def test_interlacing_leaves_no_comb(tmp_path):
    images = np.zeros((6, 96, 128, 3), np.uint8)
    for number, image in enumerate(images):
        image[0::2, 16 * number : 16 * number + 20] = 200
        image[1::2, 16 * number + 8 : 16 * number + 28] = 200
    path = write_video(tmp_path / "a.mts", images, options={"flags": "+ildct+ilme", "crf": "5"})
    frames = list(open_video(path).frames())
    assert times(frames) == pytest.approx(np.arange(6) / 25, abs=1e-3)
    assert np.abs(np.diff(frames[3].grey().astype(int), axis=0)).mean() < 3  # 25 when combed


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_a_truncated_file_gives_its_start_and_says_so(tmp_path, name):
    noise = np.random.default_rng(0).integers(0, 255, (75, 48, 64, 3), np.uint8)
    options = {"movflags": "faststart"} if name == "a.mp4" else None
    path = write_video(tmp_path / name, noise, muxer_options=options)
    os.truncate(path, path.stat().st_size // 2)
    reading = open_video(path).frames()
    assert 30 < len(list(reading)) < 40
    assert reading.warning.startswith("truncated: it ends after 1.")


def test_sound_that_outlasts_the_picture_is_no_truncation(tmp_path):
    path = write_video(tmp_path / "a.mkv", numbered(5), sound="aac", sound_seconds=2)
    reading = open_video(path).frames()
    assert len(list(reading)) == 5
    assert reading.warning is None


def test_cover_art_is_no_picture(tmp_path):
    def as_cover(stream):
        stream.cctx.pix_fmt = "rgb24"
        stream.disposition = av.stream.Disposition.attached_pic

    path = write_video(tmp_path / "a.mp4", [quarters()], codec="png", sound="aac", prepare=as_cover)
    with pytest.raises(UnreadableFileError, match="no picture"):
        open_video(path)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("", "empty"),
        ("words " * 100, "not a video"),
        ("ffconcat version 1.0\nfile real.ts\n", "not a video"),
        ("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nreal.ts\n#EXT-X-ENDLIST\n", "not a video"),
    ],
)
@pytest.mark.parametrize("name", ["a.mp4", "a.m3u8"])
def test_playlists_and_junk_are_refused(tmp_path, monkeypatch, content, reason, name):
    monkeypatch.chdir(tmp_path)
    write_video(tmp_path / "real.ts", numbered(5))
    (tmp_path / name).write_text(content)
    with pytest.raises(UnreadableFileError, match=reason):
        open_video(name)


def test_a_name_is_never_an_address(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_video(tmp_path / "concat:b%d.mp4", numbered(3))
    assert len(list(open_video("concat:b%d.mp4").frames())) == 3


def test_date_and_live_photo_id(tmp_path):
    tags = {"com.apple.quicktime.creationdate": "2021-05-25T23:21:51-0700", LIVE_PHOTO_KEY: "AB"}
    options = {"movflags": "use_metadata_tags"}
    path = write_video(tmp_path / "a.mov", numbered(1), tags=tags, muxer_options=options)
    video = open_video(path)
    assert (video.recorded.date(), video.live_photo_id) == (date(2021, 5, 25), "AB")


def test_a_camcorder_keeps_its_date_among_the_pictures(tmp_path):
    camcorder_clip(tmp_path / "a.MTS", recorded := datetime(2011, 8, 3, 14, 5, 9))
    assert open_video(tmp_path / "a.MTS").recorded == recorded


def test_real_clips_have_their_size_and_length(data):
    for name, facts in json.loads((data / "clips/expected.json").read_text()).items():
        if not facts["frames"]:
            with pytest.raises(UnreadableFileError, match="no picture"):
                open_video(data / "clips" / name)
            continue
        video = open_video(data / "clips" / name)
        reading = video.frames()
        stamps = times(reading)
        assert video.size == (facts["width"], facts["height"]), name
        assert (len(stamps), reading.warning) == (facts["frames"], None), name
        assert video.duration == pytest.approx(facts["duration"], abs=0.07), name
        assert (np.diff(stamps) > 0).all(), name


def test_a_video_past_the_limits_is_refused(tmp_path):
    endless = write_video(tmp_path / "a.mkv", numbered(2), times=[0, 101 * 3600])
    with pytest.raises(UnreadableFileError, match="limit of 100 hours"):
        open_video(endless)
    huge = write_video(tmp_path / "a.avi", numbered(1), codec="mjpeg", prepare=as_jpeg)
    sides = (48).to_bytes(2) + (64).to_bytes(2)
    huge.write_bytes(huge.read_bytes().replace(b"\x08" + sides, b"\x08" + (20000).to_bytes(2) * 2))
    with pytest.raises(UnreadableFileError, match="limit of 67 megapixels"):
        open_video(huge)


def as_jpeg(stream):
    stream.cctx.pix_fmt = "yuvj420p"
