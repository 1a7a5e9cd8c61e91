import errno

import av
import numpy as np
import pytest
from av.video.reformatter import ColorTrc

from mien import blur
from mien.media.video.reader import open_video
from mien.render.blur import videos
from tests.support.scenes import RATE, film, heads, pasted, scene
from tests.support.videos import hdr, sound_of, write_video


@pytest.fixture(scope="module")
def faces(collins, hopper):
    return heads(collins, hopper)


def frames_of(path):
    return [frame.grey() for frame in open_video(path).frames()]


def is_black(frame, x, y=95):
    """About the eyes and nose of a head whose left edge is at `x`."""
    return frame[y - 15 : y + 15, max(0, round(x) + 38) : max(0, round(x) + 72)].max(initial=0) < 25


def test_a_face_is_hidden_from_the_edge_on_and_through_a_full_turn(faces, tmp_path):
    def left(time):
        return np.interp(time, (0, 1, 3, 4), (-110, 100, 100, 320))

    def frame_at(time):
        return pasted(scene(), faces["collins"], left(time), 35, np.interp(time, (1, 3), (0, 360)))

    (copy,) = blur(film(tmp_path / "a.mp4", 4, frame_at), tmp_path / "b.mp4", style="box")
    frames = frames_of(copy.out)
    in_view = [n for n in range(60) if not 1.2 < n / RATE < 2.8 and -55 < left(n / RATE) < 265]
    assert [n for n in in_view if not is_black(frames[n], left(n / RATE))] == []
    assert np.mean([(frame < 25).mean() for frame in frames]) < 0.4


def test_a_face_that_shows_for_one_frame_is_hidden(faces, tmp_path):
    images = [scene((faces["hopper"], 100)) if number == 8 else scene() for number in range(30)]
    (copy,) = blur(write_video(tmp_path / "a.mp4", images), tmp_path / "b.mp4", style="box")
    frames = frames_of(copy.out)
    assert is_black(frames[8], 100) and not is_black(frames[-1], 100)
    assert copy.hidden == 1


def test_a_video_on_its_side_is_hidden_in_every_frame(faces, tmp_path):
    images = [np.rot90(scene((faces["hopper"], 60 + 6 * number))) for number in range(14)]
    (copy,) = blur(write_video(tmp_path / "a.mp4", images), tmp_path / "b.mp4", style="box")
    frames = frames_of(copy.out)
    assert all(is_black(np.rot90(frame, -1), 60 + 6 * n) for n, frame in enumerate(frames))


def test_sound_times_and_hdr_stay_and_tags_go(faces, tmp_path):
    times = [0, 0.04, 0.5, 0.52, 1.0]
    source = write_video(
        tmp_path / "a.mov", [scene((faces["hopper"], 100))] * 5, times=times, sound="aac",
        sound_seconds=1, tags={"location": "+48.8577+002.2950/", "title": "Secret Name"},
        prepare=hdr(ColorTrc.ARIB_STD_B67),
    )  # fmt: skip
    (copy,) = blur(source, tmp_path / "b.mov", style="box")
    video = open_video(copy.out)
    assert [frame.time for frame in video.frames()] == pytest.approx(times, abs=2e-3)
    assert video.encoding == open_video(source).encoding
    assert sound_of(copy.out) == pytest.approx(sound_of(source), abs=0.03)
    assert all(is_black(frame, 100) for frame in frames_of(copy.out))
    with av.open(str(copy.out)) as container:
        assert [stream.type for stream in container.streams] == ["video", "audio"]
    assert not any(secret in copy.out.read_bytes() for secret in (b"Secret", b"48.85"))


def test_a_video_of_which_a_part_fails_gets_no_copy(faces, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(errno.EIO, "Input/output error")

    (tmp_path / "in").mkdir()
    write_video(tmp_path / "in/a.mp4", [scene()] * 3)
    monkeypatch.setattr(videos, "follow_part", fail)
    (row,) = blur(tmp_path / "in", tmp_path / "out")
    assert (row.out, row.problem) == (None, "input/output error")
    assert not (tmp_path / "out").exists()


def test_one_appearance_across_parts_is_counted_once(faces, tmp_path):
    images = [scene((faces["hopper"], 5 * number)) for number in range(33)]
    source = write_video(
        tmp_path / "a.mp4", images, rate=3, options={"g": "3", "preset": "ultrafast"}
    )
    (copy,) = blur(source, tmp_path / "b.mp4", style="box")
    assert copy.hidden == 1
    assert all(is_black(frame, 5 * number) for number, frame in enumerate(frames_of(copy.out)))
