from fractions import Fraction

import av
import numpy as np
import pytest
from av.video.reformatter import ColorTrc

from mien.errors import MienError
from mien.media.video.reader import open_video
from mien.media.video.writer import WRITABLE_SUFFIXES, writing_video
from tests.support.videos import hdr, quarter_colours, quarters, sound_of, write_video


def copy(source, out, planes=False, force=False):
    video = open_video(source)
    with writing_video(video, out, force=force) as writer:
        for frame in video.frames():
            if planes:
                writer.write_planes(frame.planes(), frame)
            else:
                writer.write(frame.rgb(), frame)
    return open_video(out)


def first(video):
    return next(iter(video.frames()))


@pytest.fixture
def source(tmp_path):
    tags = {"creation_time": "2019-03-04T12:00:00Z"}
    return write_video(tmp_path / "in.mp4", [quarters()] * 25, sound="aac", tags=tags)


@pytest.mark.parametrize("suffix", WRITABLE_SUFFIXES)
def test_every_format_keeps_frames_and_sound(source, suffix):
    video = copy(source, source.with_name(f"out{suffix}"))
    stamps = np.array([frame.time for frame in video.frames()])
    assert stamps == pytest.approx(np.arange(25) / 25, abs=0.045)
    assert sound_of(video.path) == pytest.approx((0, 1), abs=0.06)


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv", ".webm"])
def test_date_and_uneven_times_are_kept(tmp_path, suffix):
    stamps, tags = [0, 0.04, 0.5, 0.52, 2.0], {"creation_time": "2019-03-04T12:00:00Z"}
    source = write_video(tmp_path / "in.mp4", [quarters()] * 5, times=stamps, tags=tags)
    video = copy(source, tmp_path / f"out{suffix}")
    assert [frame.time for frame in video.frames()] == pytest.approx(stamps, abs=2e-3)
    assert video.recorded == open_video(source).recorded is not None


def set_codec(**settings):
    def prepare(stream):
        for name, value in settings.items():
            setattr(stream.cctx, name, value)

    return prepare


@pytest.mark.parametrize("planes", [False, True])
@pytest.mark.parametrize(
    ("size", "codec", "prepare"),
    [
        ((64, 48), "libx264", lambda stream: stream.set_display_rotation(90, hflip=True)),
        ((64, 48), "libx264", set_codec(sample_aspect_ratio=Fraction(3, 2))),
        ((64, 48), "libx264", set_codec(colorspace=1, color_primaries=1, color_trc=1)),
        ((64, 48), "mjpeg", set_codec(pix_fmt="yuvj422p")),
        ((64, 48), "png", set_codec(pix_fmt="rgb24")),
        ((65, 47), "libx264", set_codec(pix_fmt="yuv444p")),
    ],
)
@pytest.mark.parametrize("out", ["out.mp4", "out.webm"])
def test_the_copy_looks_like_the_source(tmp_path, size, codec, prepare, planes, out):
    source = write_video(tmp_path / "in.mov", [quarters(*size)] * 2, codec=codec, prepare=prepare)
    before, after = first(open_video(source)), first(copy(source, tmp_path / out, planes))
    assert after.rgb().shape == before.rgb().shape
    assert np.abs(quarter_colours(after.rgb()) - quarter_colours(before.rgb())).max() < 7


def test_planes_keep_hdr_and_rgb_maps_it_once(tmp_path):
    source = write_video(tmp_path / "in.mp4", [quarters()], prepare=hdr(ColorTrc.ARIB_STD_B67))
    video = open_video(source)
    kept, mapped = copy(source, tmp_path / "a.mp4", planes=True), copy(source, tmp_path / "b.mp4")
    assert kept.encoding == video.encoding
    assert first(kept).planes()[0].max() > 255
    assert (
        np.abs(quarter_colours(first(mapped).rgb()) - quarter_colours(first(video).rgb())).max() < 7
    )


def test_nothing_is_overwritten_unasked(source):
    original, link, other = source.read_bytes(), source.with_stem("link"), source.with_stem("other")
    link.symlink_to(source)
    other.write_text("mine")
    for out, force, message in [
        (source, True, "is the input"),
        (link, True, "is the input"),
        (other, False, "already exists"),
        (source.with_suffix(".txt"), True, "ends in"),
    ]:
        with pytest.raises(MienError, match=message):
            copy(source, out, force=force)
    assert (source.read_bytes(), other.read_text()) == (original, "mine")
    assert copy(source, other, force=True).size == (64, 48)


def test_an_interruption_leaves_no_file(source):
    video = open_video(source)
    with pytest.raises(KeyboardInterrupt), writing_video(video, source.with_stem("out")) as writer:
        writer.write(quarters(), first(video))
        raise KeyboardInterrupt
    assert list(source.parent.iterdir()) == [source]


def test_sound_that_is_encoded_anew_stays_in_step_across_a_gap(tmp_path):
    half = write_video(tmp_path / "half.mkv", [quarters()] * 50, sound="flac")
    with av.open(str(half)) as whole, av.open(str(tmp_path / "in.mkv"), "w") as holed:
        streams = [holed.add_stream_from_template(stream) for stream in whole.streams]
        for packet in whole.demux():
            is_hole = packet.stream.type == "audio" and 500 < (packet.pts or 0) < 1500
            if packet.size and not is_hole:
                packet.stream = streams[packet.stream_index]
                holed.mux(packet)
    assert sound_of(tmp_path / "in.mkv")[1] < 1.2
    assert sound_of(copy(tmp_path / "in.mkv", tmp_path / "out.mov").path) == pytest.approx(
        (0, 2), abs=0.06
    )
