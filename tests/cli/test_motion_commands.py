import json

import typer
from typer.testing import CliRunner

from mien.cli.motion import COMMANDS
from tests.support.motion import film, line, shake
from tests.support.videos import write_video


def run(*words):
    app = typer.Typer()
    for command in COMMANDS:
        app.command()(command)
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
