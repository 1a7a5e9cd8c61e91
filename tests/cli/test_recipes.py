"""Follow docs/recipes.md, command by command."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

import mien
from tests.conftest import ROOT
from tests.support.delivered import members, tree
from tests.support.drawn import photo
from tests.support.edits import snapshot


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MIEN_LIBRARY", str(tmp_path / "default.mien"))


def steps(title):
    """The recipe's blocks of commands."""
    sections = (ROOT / "docs/recipes.md").read_text("utf-8").split("\n## ")
    (section,) = [one for one in sections if one.startswith(title)]
    return re.findall(r"^```sh\n(.*?)^```", section, re.S | re.M)


def follow(*blocks):
    """Returns what the last command printed."""
    for line in "".join(blocks).splitlines():
        done = subprocess.run(
            [sys.executable, "-m", *shlex.split(line)], capture_output=True, text=True
        )
        assert done.returncode == 0, (line, done.stderr)
    return done.stdout + done.stderr


def save(shown, make=snapshot, first=0):
    for shot, (name, people) in enumerate(shown.items(), first):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(make(*people, shot=shot)).save(name, quality=92)


def test_a_family_archive():
    save({"anna.jpg": [0], "ben.jpg": [1], "dad.jpg": [2]}, photo, first=50)
    shown = {"2015/two": [0, 1], "2015/all": [0, 1, 2], "2015/one": [0], "2016/two": [1, 0]}
    save({f"Archive/{name}.jpg": people for name, people in shown.items()})
    follow(*steps("A family archive"))
    assert tree(Path("stick")) == ["2015 two.jpg"]
    assert "Dad" in Path("Archive/2015/all.jpg.xmp").read_text("utf-8")
    with mien.Library("family-backup.mien") as backup:
        assert [person.name for person in backup.people()] == ["Anna", "Ben", "Dad"]


def test_a_school_event():
    save({f"portraits/{number}.jpg": [number] for number in range(3)}, photo, first=50)
    save({"Event/a.jpg": [0], "Event/b.jpg": [0, 1]})
    rows = ["id;name;photo;consent", "1;Ada;portraits\\0.jpg;yes", "2;Ada;portraits\\1.jpg;no"]
    Path("class.csv").write_text("\n".join([*rows, "3;Cy;portraits\\2.jpg;"]), "utf-8-sig")
    enrol, deliver = steps("A school event")
    assert "In no photo there: Cy." in follow(enrol)
    follow(deliver)
    zips = {name: len(members(Path("Families", name))) for name in tree(Path("Families"))}
    assert zips == {"Ada (1).zip": 2, "Ada (2).zip": 1}
    assert tree(Path("Yearbook")) == ["Ada (1).jpg", "Ada (2).jpg", "Cy.jpg"]
    assert mien.verify("Website/b.jpg", "portraits/0.jpg").same
    with mien.Library("school.mien") as library:
        assert [face.name for face in library.identify("Website/b.jpg") if face.name] == ["Ada"]


def test_a_nightly_scan_and_a_move():
    save({"Photos/a.jpg": [0], "Photos/Screenshots/b.jpg": [1]})
    first, nightly, move = steps("A nightly scan")
    follow(first)
    with mien.Library("nas.mien") as library:
        library.name(1, "Ada")
    save({"Photos/new.jpg": [0]}, first=9)
    Path("nas-backup.mien").write_bytes(Path("nas.mien").read_bytes())  # last night's
    follow(nightly)
    shutil.copytree("Photos", "NewDisk/Photos")
    shutil.rmtree("Photos")
    follow(move)
    with mien.Library("new.mien") as library:
        assert [found.path.name for found in library.find("Ada")] == ["a.jpg", "new.jpg"]
        assert [folder.present for folder in library.status().folders] == [True]
