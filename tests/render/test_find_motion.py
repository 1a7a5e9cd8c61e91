from itertools import islice

import numpy as np
import pytest
from PIL import Image

from mien.errors import MienError
from mien.media.video.reader import open_video
from mien.methods import segment_motion
from mien.render.motion import find_motion
from tests.support.motion import film, jaccard, line
from tests.support.videos import numbered, sound_of, write_video

FRAMES, MASKS = film(line(5, (2, 0)), [(60, line(5, (3, 1), (110, 50)))])


@pytest.fixture
def stills(tmp_path):
    folder = tmp_path / "frames"
    folder.mkdir()
    for number, frame in enumerate(FRAMES, start=8):
        Image.fromarray(frame).save(folder / f"{number}.png")
    (folder / "._8.png").write_bytes(b"left by a Mac")
    (folder / "notes.txt").write_text("not a frame")
    return folder


@pytest.fixture
def blank(tmp_path):
    return write_video(tmp_path / "blank.mp4", numbered(2))


def names(folder):
    return sorted(file.name for file in folder.iterdir())


def test_masks_of_a_folder_follow_its_numbering(stills, tmp_path):
    report = find_motion(stills, tmp_path / "masks", rate=10)
    assert report.spans == [(0, 0.5)]
    assert names(tmp_path / "masks") == [f"0000{number}.png" for number in range(5)]
    for number, true in enumerate(MASKS):
        with Image.open(tmp_path / "masks" / f"0000{number}.png") as mask:
            assert jaccard(np.asarray(mask) == 255, true) > 0.9


@pytest.mark.parametrize("from_folder", [False, True])
def test_the_overlay_marks_the_object_only(stills, tmp_path, from_folder):
    source = stills if from_folder else write_video(tmp_path / "a.mp4", FRAMES, sound="aac")
    find_motion(source, tmp_path / "marked.mp4")
    marked = np.array([frame.rgb() for frame in open_video(tmp_path / "marked.mp4").frames()])
    reddening = marked[..., 0].astype(int) - FRAMES[..., 0]
    assert reddening[MASKS].mean() > 20 and abs(reddening[~MASKS].mean()) < 3
    assert from_folder or sound_of(tmp_path / "marked.mp4") == pytest.approx(sound_of(source))


def test_a_span_is_in_the_time_of_the_video(tmp_path):
    still = film(line(4, (0, 1)), seed=7)[0]
    clip = write_video(tmp_path / "a.mp4", [*still, *FRAMES, *still], rate=5)
    assert find_motion(clip).spans == [(0.8, 1.8)]


def test_force_replaces_old_masks_and_nothing_else(blank, tmp_path):
    out = tmp_path / "masks.v2"
    out.mkdir()
    for name in ("00000.png", "00007.png", "mine.png"):
        (out / name).write_text("old")
    with pytest.raises(MienError, match="`force`"):
        find_motion(blank, out)
    assert (out / "00000.png").read_text() == "old"
    find_motion(blank, out, force=True)
    assert names(out) == ["00000.png", "00001.png", "mine.png"]
    assert (out / "00000.png").read_bytes().startswith(b"\x89PNG")


def test_the_input_is_never_overwritten(blank, stills, tmp_path):
    (tmp_path / "link").symlink_to(stills)
    for source, out in ((blank, blank), (stills, stills), (stills, tmp_path / "link")):
        with pytest.raises(MienError, match="never overwrites"):
            find_motion(source, out, force=True)


@pytest.mark.parametrize("out", ["masks", "marked.mp4"])
def test_stopping_leaves_nothing(blank, tmp_path, out):
    def stop(stage, done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        find_motion(blank, tmp_path / out, progress=stop)
    assert names(tmp_path) == ["blank.mp4"]


def test_a_bad_frame_is_named(stills, tmp_path):
    Image.new("RGB", (9, 9)).save(stills / "9.png")
    with pytest.raises(MienError, match=r"9\.png: it is 9 x 9"):
        find_motion(stills, tmp_path / "masks")
    assert names(tmp_path) == ["frames"]


def test_bad_paths_and_rates_are_explained(blank, stills, tmp_path):
    for source, out, rate, message in (
        (tmp_path / "gone.mp4", None, 25, r"gone\.mp4: no such file"),
        (tmp_path, None, 25, "no pictures"),
        (stills, None, 0, "rate"),
        (blank, tmp_path / "a" / "b", 25, "no folder"),
        (blank, tmp_path / "a.png", 25, r"\.mp4"),
    ):
        with pytest.raises(MienError, match=message):
            find_motion(source, out, rate=rate)


def test_a_shaky_view_of_a_park_is_still(data):
    frames = islice(open_video(data / "clips/shaky-5.avi").frames(), 90, 125)
    assert not segment_motion(frame.rgb() for frame in frames).masks.any()


def test_real_traffic_keeps_its_score(data):
    from benchmarks.suites.videos.motion import score

    assert score(data / "motion/bms/cars3", "Enhanced") > 89
