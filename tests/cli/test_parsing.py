import os
import re

import pytest
import typer

from mien.cli import parsing
from mien.cli.main import app

COMMANDS = typer.main.get_command(app).commands


def test_every_command_stands_under_one_heading(album):
    listed = [name for names in parsing.SECTIONS.values() for name in names]
    assert sorted(listed) == sorted(COMMANDS)
    assert re.search(r"^Correct:\n  name ", album.run("--help").stdout, re.M)


@pytest.mark.parametrize("name", COMMANDS)
def test_help_shows_no_python_types(name, capsys):
    app([name, "--help"], standalone_mode=False)
    text = capsys.readouterr().out
    assert "--library FILE" in text
    assert not re.search(r"<\w|list\[|\{\w+\}|\bNone\b|x>=", text)


def test_the_shared_options_may_follow_the_command(album):
    album.add("a0.jpg", 0)
    other = album.root / "other.mien"
    report = album.json("scan", album.folder, "--library", other, "--model", "classic", "--jobs", 1)
    assert (report["model"], other.exists(), album.library.faces()) == ("classic", True, [])


def test_names_are_piped_as_utf8_whatever_the_code_page(album):
    album.fill(a=1)
    album.library.name(1, "Zoë 李")
    legacy = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "Zoë 李" in album.run("people", env=legacy).stdout


def test_an_error_names_the_flag_and_not_the_argument(album):
    album.fill(a=1)
    (album.root / "taken").write_text("precious")
    assert "--force" in album.run("backup", album.root / "taken", status=2).stderr


def test_wildcards_that_windows_leaves_alone_are_expanded(tmp_path):
    folder = tmp_path / "trip [1]"
    folder.mkdir()
    for name in "a.jpg", "b.jpg", "c.png":
        (folder / name).touch()
    assert parsing._expanded(folder / "*.jpg") == [folder / "a.jpg", folder / "b.jpg"]
    assert parsing._expanded("who?") == ["who?"]
