import os
import subprocess
import sys
from pathlib import Path

import pytest

from mien.media.files.walk import walk
from tests.support.file_status import pretend_status

LONG = "a_very_long_name_that_google_takeout_cuts_off_in_the_middle"


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("x")


def listed(root, **options):
    return [Path(os.path.relpath(entry.path, root)).as_posix() for entry in walk(root, **options)]


def by_name(root):
    return {Path(entry.path).name: entry for entry in walk(root)}


def test_lists_photos_and_videos_in_order(tmp_path, monkeypatch):
    make(tmp_path, "b/z.MOV", "b/a/é.HeIc", "z.JPG", "a.png", "notes.txt", "jpg", "c.jpg/d.gif")
    monkeypatch.chdir(tmp_path)
    assert listed(Path()) == ["a.png", "z.JPG", "b/z.MOV", "b/a/é.HeIc", "c.jpg/d.gif"]
    path = tmp_path / "b/z.MOV"
    assert by_name(Path())["z.MOV"] == (
        str(path),
        1,
        path.stat().st_mtime_ns,
        "video",
        (),
        "",
        None,
    )


def test_skips_clutter_but_never_the_root(tmp_path):
    folders = ["@eaDir", "#recycle", ".thumbnails", "$RECYCLE.BIN", "Thumbnails", "__MACOSX"]
    make(tmp_path, *(f"{folder}/a.jpg" for folder in folders), "._a.jpg", "SYNOFILE_THUMB_M.jpg")
    make(tmp_path, "@home/a.jpg")
    for pipe in ("pipe.jpg", "@home/a.xmp") if hasattr(os, "mkfifo") else ():
        os.mkfifo(tmp_path / pipe)
    assert listed(tmp_path) == ["@home/a.jpg"]
    assert by_name(tmp_path)["a.jpg"].sidecars == ()
    assert listed(tmp_path / ".thumbnails") == ["a.jpg"]
    assert len(listed(tmp_path / "._a.jpg")) == 1


def test_links_are_followed_once_and_real_paths_come_first(tmp_path):
    make(tmp_path, "root/real/a.jpg", "outside/b.jpg", "unrelated/c.jpg")
    root = tmp_path / "root"
    links = {"alias": "real", "real/loop": "..", "up": "..", "out": "../outside", "self": "self"}
    for link, target in {**links, "gone.jpg": "nowhere"}.items():
        (root / link).symlink_to(target)
    errors = []
    found = listed(root, on_error=lambda path, reason: errors.append((Path(path).name, reason)))
    assert found == ["real/a.jpg", "out/b.jpg"]
    assert errors == [("gone.jpg", "broken link"), ("self", "broken link")]


def test_a_folder_that_cannot_be_listed_is_reported_and_the_walk_goes_on(tmp_path):
    make(tmp_path, "a.jpg", "b/b.jpg", "c/c.jpg")
    errors = []
    entries = walk(tmp_path, on_error=lambda *error: errors.append(error))
    next(entries)
    (tmp_path / "b").rename(tmp_path / "moved")
    assert [Path(entry.path).name for entry in entries] == ["c.jpg"]
    assert errors == [(str(tmp_path / "b"), "no such file or directory")]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_names_that_are_not_utf8(tmp_path):
    name = os.fsdecode(b"caf\xe9.jpg")
    make(tmp_path, name, f"{name}.xmp")
    assert by_name(tmp_path)[name].sidecars == (f"{tmp_path}/{name}.xmp",)


@pytest.mark.parametrize(
    ("pattern", "left_out"),
    [
        ("*.png", {"old/b.PNG"}),
        ("a*.jpg", {"a.jpg"}),
        ("old", {"old/b.PNG", "album/old/c.jpg"}),
        ("old/", {"old/b.PNG", "album/old/c.jpg"}),
        ("**/old/**", {"old/b.PNG", "album/old/c.jpg"}),
        ("./old", {"old/b.PNG"}),
        ("old/*", {"old/b.PNG"}),
        ("album/old", {"album/old/c.jpg"}),
        ("album/**/old", {"album/old/c.jpg"}),
        ("Pictures/old", {"old/b.PNG"}),
        ("~/Pictures/old/", {"old/b.PNG"}),
        ("[2019] café", {"[2019] cafe\u0301/d.jpg"}),
        ("*Pictures*", set()),
    ],
)
def test_excludes(tmp_path, monkeypatch, pattern, left_out):
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path))
    names = {"a.jpg", "old/b.PNG", "album/old/c.jpg", "[2019] cafe\u0301/d.jpg"}
    make(tmp_path / "Pictures", *names)
    assert names - set(listed(tmp_path / "Pictures", exclude=[pattern])) == left_out


@pytest.mark.parametrize(
    ("photo", "sidecar"),
    [
        ("a.jpg", "a.jpg.xmp"),
        ("A.JPG", "a.XMP"),
        ("é.jpg", "e\u0301.xmp"),
        ("a.jpg", ".picasa.ini"),
        ("a.jpg", "Picasa.ini"),
        ("a.mp4", "a.mp4.json"),
        ("a.jpg", "a.json"),
        ("a.jpg", "a.jpg.supplemental-metadata.json"),
        ("a.jpg", "a.jpg.supplemental-me.json"),
        ("a.jpg", "a.jpg..json"),
        ("a(1).jpg", "a.jpg(1).json"),
        ("a(1).jpg", "a(1).jpg.json"),
        ("a(2).jpg", "a.jpg.supplemental-metadata(2).json"),
        ("a-edited.jpg", "a.jpg.json"),
        ("a-bearbeitet(1).jpg", "a.jpg(1).json"),
        ("a(1)-edited.jpg", "a.jpg(1).json"),
        (f"{LONG[:47]}.jpg", f"{LONG[:46]}.json"),
        (f"{LONG[:47]}(1).jpg", f"{LONG[:46]}(1).json"),
        (f"{LONG[:44]}.jpg", f"{LONG[:44]}.j.json"),
    ],
)
def test_finds_sidecars(tmp_path, photo, sidecar):
    make(tmp_path, photo, sidecar, "other.jpg.xmp", "other.jpg.json", "a.png.xmp", "a.jpg(7).json")
    assert by_name(tmp_path)[photo].sidecars == (str(tmp_path / sidecar),)
    assert list(walk(tmp_path / photo)) == list(walk(tmp_path))


def test_a_numbered_copy_does_not_take_the_originals_json(tmp_path):
    make(tmp_path, "a(1).jpg", "a.jpg.json")
    assert by_name(tmp_path)["a(1).jpg"].sidecars == ()


def test_the_stamp_follows_every_sidecar(tmp_path):
    make(tmp_path, "a.jpg")
    stamps = [by_name(tmp_path)["a.jpg"].sidecar_stamp]
    for name, time in [("a.xmp", 1), ("a.xmp", 2), (".picasa.ini", 2), (".picasa.ini", 3)]:
        make(tmp_path, name)
        os.utime(tmp_path / name, (time, time))
        stamps.append(by_name(tmp_path)["a.jpg"].sidecar_stamp)
    assert stamps[0] == "" and len(set(stamps)) == 5


def test_twins(tmp_path):
    make(tmp_path, "a.NEF", "A.jpg", "a.NEF.xmp", "b.heic", "b.mov", "c.dng", "c.png")
    entries = by_name(tmp_path)
    twins = {name: Path(entry.twin).name for name, entry in entries.items() if entry.twin}
    assert twins == {"a.NEF": "A.jpg", "b.mov": "b.heic"}
    assert entries["A.jpg"].sidecars == (str(tmp_path / "a.NEF.xmp"),)
    assert not any(entry.twin for entry in walk(tmp_path, ["*.jpg", "*.heic"]))


def test_a_root_that_is_missing_or_no_photo_is_reported(tmp_path):
    make(tmp_path, "a.txt")
    reasons = []
    for name in ("gone", "gone.jpg", "a.txt"):
        assert not listed(tmp_path / name, on_error=lambda _, reason: reasons.append(reason))
    assert [reason.split()[1] for reason in reasons] == ["such", "such", "extension"]


def test_imports_nothing_heavy():
    code = (
        "import sys, mien.media.files.walk; assert not {'numpy', 'PIL', 'lxml'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("still", "other"),
    [
        ("PXL_20200505_1.RAW-01.MP.COVER.jpg", "PXL_20200505_1.RAW-02.ORIGINAL.dng"),
        ("0A1B2C3D-0000-4000-8000-000000000001.jpeg", "0A1B2C3D-0000-4000-8000-000000000001_3.mov"),
        ("IMG_0001.HEIC", "IMG_0001_HEVC.MOV"),
    ],
)
def test_twins_that_differ_by_their_role(tmp_path, still, other):
    make(tmp_path, still, other, "IMG_0001_3.mov")
    twins = {name: entry.twin for name, entry in by_name(tmp_path).items() if entry.twin}
    assert twins == {other: str(tmp_path / still)}


@pytest.mark.parametrize(
    ("start", "cut"), [("", "😀" * 23), ("a", "a" + "😀" * 22), ("a", "a" + "😀" * 22 + "_")]
)
def test_takeout_counts_an_emoji_as_two_letters(tmp_path, start, cut):
    make(tmp_path, photo := f"{start}{'😀' * 24}.jpg", f"{cut}.json")
    assert by_name(tmp_path)[photo].sidecars == (str(tmp_path / f"{cut}.json"),)


@pytest.mark.parametrize("mark", [{"st_file_attributes": 0x400020}, {"st_flags": 0x40000000}])
def test_cloud_placeholders_are_reported_and_not_listed(tmp_path, monkeypatch, mark):
    make(tmp_path, "here.jpg", "cloud.jpg", ".stub.heic.icloud", ".notes.txt.icloud")
    pretend_status(monkeypatch, "cloud.jpg", **mark)
    errors = {}
    assert listed(tmp_path, on_error=errors.__setitem__) == ["here.jpg"]
    assert {Path(path).name for path in errors} == {"cloud.jpg", "stub.heic"}
    assert all("cloud" in reason for reason in errors.values())


def test_a_go_module_is_no_camcorder_clip(tmp_path):
    make(tmp_path, "go.mod", "MOV001.MOD")
    assert listed(tmp_path) == ["MOV001.MOD"]


def test_the_stamp_follows_picasas_contacts_further_up(tmp_path):
    make(tmp_path, "2009/a.jpg", "2009/.picasa.ini", "2010/b.jpg")
    before = by_name(tmp_path)
    make(tmp_path, "contacts.xml")
    assert [name for name, entry in by_name(tmp_path).items() if entry != before[name]] == ["a.jpg"]
