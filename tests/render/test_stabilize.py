import numpy as np
import pytest

from mien.errors import MienError
from mien.media.video.reader import open_video
from mien.render.stabilize import stabilize
from tests.support.motion import film, line, shake, shifts
from tests.support.videos import hdr, numbered, sound_of, write_video


def pictures(path):
    return np.array([frame.rgb() for frame in open_video(path).frames()])


def jitter(moves):
    return np.diff(moves, axis=0).std()


def steadied(folder, frames, **options):
    source = write_video(folder / "shaky.mp4", frames, **options)
    return stabilize(source, folder / "steady.mp4"), pictures(folder / "steady.mp4")


def test_shake_goes_and_a_pan_stays_behind_a_moving_subject(tmp_path):
    frames, _ = film(
        line(30, (2, 0)) + shake(30), [(70, shake(30, 6, seed=2) + np.array([150, 90]))]
    )
    report, result = steadied(tmp_path, frames)
    moves = shifts(result, np.s_[:, :120])
    assert result.shape == frames.shape and 0.85 < report.kept < 1
    assert jitter(moves) < 0.05 * jitter(shifts(frames, np.s_[:, :120]))
    assert moves[:, 0].mean() * report.kept == pytest.approx(-2, abs=0.3)
    assert result.max(axis=3).min() > 15  # no black border


def test_each_shot_has_its_own_path_and_crop(tmp_path):
    calm = film(line(10, (0, 0)), seed=3)[0]
    report, result = steadied(tmp_path, [*film(shake(10))[0], *calm])
    assert (report.frames, report.shots) == (20, 2)
    assert abs(result[10:].astype(int) - calm).mean() < 4


@pytest.mark.parametrize(
    "prepare", [hdr(18), lambda stream: setattr(stream.cctx, "sample_aspect_ratio", 2)]
)
def test_sound_times_colour_shape_and_date_are_kept(tmp_path, prepare):
    times = np.cumsum([0, *[0.03, 0.05] * 5]).tolist()
    tags = {"creation_time": "2020-05-06T07:08:09Z"}
    _, result = steadied(
        tmp_path, film(shake(11))[0], times=times, sound="aac", tags=tags, prepare=prepare
    )
    before, after = (open_video(tmp_path / name) for name in ("shaky.mp4", "steady.mp4"))
    assert (after.size, after.encoding) == (before.size, before.encoding)
    assert after.recorded == before.recorded
    assert [frame.time for frame in after.frames()] == pytest.approx(times, abs=1e-3)
    assert sound_of(after.path) == pytest.approx(sound_of(before.path))
    assert jitter(shifts(result)) < 0.1 * jitter(shifts(pictures(before.path)))


@pytest.mark.parametrize("count", [1, 2, 4])
def test_short_and_blank_videos_pass_through(tmp_path, count):
    report, result = steadied(tmp_path, numbered(count))
    assert len(result) == count and report.kept == 1


def test_only_force_replaces_a_file_and_never_the_input(tmp_path):
    source, out = write_video(tmp_path / "a.mp4", numbered(3)), tmp_path / "b.mp4"
    out.write_text("mine")
    with pytest.raises(MienError, match="force"):
        stabilize(source, out)
    with pytest.raises(MienError, match="never overwrites"):
        stabilize(source, source, force=True)
    assert stabilize(source, out, force=True).frames == len(pictures(out))


def test_stopping_while_writing_keeps_the_old_file(tmp_path):
    source, out = write_video(tmp_path / "a.mp4", numbered(20)), tmp_path / "b.mp4"
    out.write_text("mine")

    def stop(stage, done, total):
        if stage == "Steadying":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        stabilize(source, out, force=True, progress=stop)
    assert out.read_text() == "mine" and len(list(tmp_path.iterdir())) == 2
