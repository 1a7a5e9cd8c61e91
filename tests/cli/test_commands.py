import subprocess
import sys

import pytest

from mien.cli.common import clock


def test_the_json_of_an_evening(album):
    a, b, other = album.add("a0.jpg", 0), album.add("a1.jpg", 0), album.add("b0.jpg", 1)
    (album.folder / "bad.jpg").touch()
    assert album.json("scan", "photos", cwd=album.root).items() >= {
        "files": 3, "read": 3, "faces": 3, "people": 2, "model": "sface",
        "skipped": [{"path": str(album.folder / "bad.jpg"), "reason": "the file is empty"}],
    }.items()  # fmt: skip
    assert "Ada (id 1, 2 faces)" in album.run("name", 1, "Ada").stderr
    assert album.json("people") == [
        {"id": 1, "name": "Ada", "faces": 2, "files": 2, "label": None},
        {"id": 2, "name": None, "faces": 1, "files": 1, "label": None},
    ]
    assert album.json("faces", a) == [
        {"id": 1, "path": str(a), "box": list(album.face("a0.jpg").box), "person": 1, "name": "Ada",
         "confirmed": True, "start": None, "end": None}
    ]  # fmt: skip
    found = album.json("find", "ADA")
    assert [(row["path"], row["spans"]) for row in found] == [(str(a), []), (str(b), [])]
    assert album.json("find", "Ada", 2, status=1) == []
    (row,) = album.json("identify", other)
    assert (list(row)[:6], row["name"]) == (["path", "box", "name", "score", "start", "end"], None)
    assert "Did you mean 'Ada'" in album.run("find", "Adda", status=2).stderr


def test_corrections_and_their_messages(album):
    album.fill(a=2, b=1, c=1)
    for command in ("merge", 2, 3), ("assign", 1, "--to", "Ada"), ("reject", 2), ("ignore", 3):
        assert album.run(*command).stdout == ""
    assert "ignore face 3" in album.run("undo").stderr
    assert album.groups() == ["a0", "a1", "b0 c0"]
    album.run("forget", "Ada", input="", status=2)
    assert album.names() == {"a0": "Ada"}
    album.run("forget", "Ada", input="y\n")
    assert album.names() == {}


def test_verify_answers_with_its_status(album):
    ada, both, bea = album.add("a.jpg", 0), album.add("both.jpg", 0, 2), album.add("b.jpg", 1)
    assert "best-matching pair" in album.run("verify", ada, both).stderr
    assert list(album.json("verify", ada, bea, status=1))[:3] == ["same", "score", "threshold"]
    assert "absent.jpg" in album.run("verify", ada, "absent.jpg", status=2).stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Windows forbids such names")
def test_escape_codes_in_file_names_do_not_reach_the_terminal(album):
    album.add("\x1b[2Jclear.jpg", 0)
    album.scan()
    assert "\\x1b[2Jclear.jpg" in album.run("faces").stdout


@pytest.mark.parametrize("command", ["--help", "people"])
def test_quick_commands_import_nothing_heavy(command, album, monkeypatch):
    monkeypatch.setenv("MIEN_LIBRARY", str(album.library.path))
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "mien", command], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert not imported & {"numpy", "cv2", "PIL", "rich.console", "flask"}


def test_times_are_readable():
    assert (clock(59.96, 3725.04), clock(None, None)) == ("1:00.0-1:02:05.0", "")
