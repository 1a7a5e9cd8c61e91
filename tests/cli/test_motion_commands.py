import json

import pytest
from PIL import Image
from typer.testing import CliRunner

from mien import Library, MienError
from mien.cli.main import app
from tests.support.library import EXECUTOR
from tests.support.motion import film, line, shake
from tests.support.videos import write_video


def run(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def test_motion_prints_spans_and_a_slash_means_a_folder(tmp_path):
    frames, _ = film(line(3, (0, 0)), [(60, line(3, (4, 0), (100, 60)))])
    clip = write_video(tmp_path / "a.mp4", frames)
    result = run("motion", clip, "-o", f"{tmp_path}/masks.1/", "--json")
    assert json.loads(result.stdout) == {"spans": [[0, 0.12]]}
    assert len(list((tmp_path / "masks.1").iterdir())) == 3
    assert run("motion", clip).stdout.split() == ["Start", "End", "0.00", "0.12"]


def test_stabilize_reports_its_crop(tmp_path):
    clip = write_video(tmp_path / "a.mp4", film(shake(6))[0])
    report = json.loads(run("stabilize", clip, "-o", tmp_path / "b.mp4", "--json").stdout)
    assert report["frames"] == 6 and 0.85 < report["kept"] < 1


@pytest.mark.parametrize(
    ("command", "out"), [("motion", "b.mp4"), ("motion", "frames"), ("stabilize", "link.mp4")]
)
def test_force_never_replaces_an_indexed_file(tmp_path, command, out):
    frames, _ = film(line(3, (2, 0)))
    clip, indexed = write_video(tmp_path / "a.mp4", frames), tmp_path / "Pictures"
    (indexed / "frames").mkdir(parents=True)
    write_video(indexed / "b.mp4", frames[::-1])
    Image.fromarray(frames[0]).save(indexed / "frames/00007.png")
    with Library(tmp_path / "a.mien") as library:
        library.scan(indexed, executor=EXECUTOR)
    (indexed / "link.mp4").symlink_to(indexed / "b.mp4")
    before = {file: file.read_bytes() for file in indexed.rglob("*.*")}
    words = "--library", tmp_path / "a.mien", command, clip, "-o", indexed / out, "--force"
    with pytest.raises(MienError, match="is in the library"):
        CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert {file: file.read_bytes() for file in indexed.rglob("*.*")} == before
