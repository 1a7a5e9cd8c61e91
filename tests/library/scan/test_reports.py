"""A scan's result, and `status`, leave nothing out in silence."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from mien import Library
from mien.errors import DamagedLibraryError
from mien.library.scan import indexing, reading, scanning
from tests.support.edits import EDITS, edit
from tests.support.file_status import pretend_status
from tests.support.library import EXECUTOR


@pytest.fixture
def opened(monkeypatch):
    """The names of the files that workers are asked to read."""
    names, real = [], reading._open

    def spy(request):
        names.append(os.path.basename(request.entry.path))  # noqa: PTH119
        return real(request)

    monkeypatch.setattr(reading, "_open", spy)
    return names


def test_an_unreadable_file_is_tried_once_and_listed_until_it_changes(album, opened):
    (album.folder / "bad.jpg").write_text("no photo")
    first, second = album.scan(), album.scan()
    assert opened == ["bad.jpg"]
    assert first.skipped == second.skipped == album.library.status().skipped != []
    album.add("bad.jpg", 0)
    assert (album.scan().skipped, album.library.status().skipped) == ([], [])


def test_a_file_that_the_disk_failed_on_is_tried_again(album, monkeypatch):
    def fail(request):
        raise OSError(5, "Input/output error")

    with monkeypatch.context() as patch:
        patch.setattr(reading, "_open", fail)
        assert [one.reason for one in album.fill(a=1).skipped] == ["input/output error"]
    assert (album.scan().files, album.library.status().skipped) == (1, [])


def test_a_new_photo_is_read_from_the_disk_once(album, monkeypatch):
    from pathlib import Path

    path, real, opens = album.add("a0.jpg", 0), Path.open, []
    monkeypatch.setattr(Path, "open", lambda *a, **k: opens.append(a[0]) or real(*a, **k))
    album.scan()
    assert opens.count(path) == 1


@pytest.mark.parametrize("mount_point_stays", [False, True])
def test_a_drive_that_is_away(album, ada, mount_point_stays):
    album.folder.rename(album.root / "away")
    if mount_point_stays:
        album.folder.mkdir()
    report, status = album.scan(), album.library.status()
    assert (report.away, report.gone, report.files) == ([album.folder], 0, 0)
    assert [(one.present, one.files) for one in status.folders] == [(False, 3)]
    assert status.missing == 3
    assert album.scan(album.root / "away").away == album.scan().away == []


def test_the_command_says_that_the_names_of_an_absent_drive_are_kept(album, ada):
    album.folder.rename(album.root / "away")
    said = album.run("scan").stderr
    assert f"{album.folder} is not there. Its names are kept" in said
    assert "0 faces" not in said + album.run("status").stdout


def test_deleted_files_are_counted_and_moved_ones_are_not(album, ada):
    (album.folder / "a0.jpg").unlink()
    (album.folder / "a1.jpg").rename(album.folder / "moved.jpg")
    assert (album.scan().gone, album.scan().gone, album.library.status().missing) == (1, 0, 1)


def test_who_is_in_the_new_files(album, ada):
    album.add("pair.jpg", 0, 1)
    album.add("more.jpg", 0)
    report = album.scan()
    assert [(person.name, person.files) for person in report.seen] == [("Ada", 2)]
    assert (report.unnamed, report.device[:3]) == (1, "CPU")
    assert (album.scan().seen, album.scan().device) == ([], None)


def test_a_name_that_a_scan_takes_off_a_face_is_reported(album):
    from tests.library.metadata.test_metadata import sidecar
    from tests.support.edits import middle

    sidecar(album, "a0.jpg", middle("Ada"))
    assert album.fill(a=2).renamed == []
    sidecar(album, "a0.jpg", middle("Beatrice"))
    assert [(one.path.stem, one.was, one.now) for one in album.scan().renamed] == [
        ("a0", "Ada", "Beatrice"),
        ("a1", "Ada", "Beatrice"),
    ]
    assert album.scan().renamed == []


def test_other_picture_and_video_types_are_counted(album):
    for name in "a.psd", "b.PSD", "c.r3d", "notes.txt":
        (album.folder / name).touch()
    assert album.scan().other_types == {".psd": 2, ".r3d": 1}


def test_a_placeholder_is_not_read_and_a_scanned_file_that_became_one_stays(
    album, opened, monkeypatch
):
    album.fill(a=1)
    album.add("b0.jpg", 1)
    pretend_status(monkeypatch, ".jpg", st_file_attributes=0x400000)
    report = album.scan()
    assert (opened, report.files) == (["a0.jpg"], 1)
    assert [(one.path.name, "cloud" in one.reason) for one in report.skipped] == [("b0.jpg", True)]


@pytest.mark.parametrize("year", [1601, 2300])
def test_a_file_with_an_absurd_time(album, monkeypatch, year):
    pretend_status(monkeypatch, ".jpg", st_mtime_ns=(year - 1970) * 31_557_600 * 10**9)
    assert (album.fill(a=1).faces, album.scan().read) == (1, 0)


def test_the_earliest_file_time_outlasts_copying_and_editing(album):
    path = album.add("a0.jpg", 0)
    os.utime(path, (1_340_000_000,) * 2)  # June 2012
    album.scan()
    shutil.copy(path, album.folder / "copy.jpg")
    edit(path, EDITS["grey"])
    album.scan()
    assert (
        album.library._store.rows("SELECT substr(date, 1, 7), date_source FROM files")
        == [("2012-06", "file")] * 2
    )


def test_a_moved_file_takes_the_date_of_its_new_folder(album):
    album.fill(a=1)
    (album.folder / "2013").mkdir()
    (album.folder / "a0.jpg").rename(album.folder / "2013/a0.jpg")
    album.scan()
    assert album.library._store.rows("SELECT date, date_source FROM files WHERE NOT missing") == [
        ("2013", "folder")
    ]


def test_people_can_be_named_while_the_first_scan_runs(album, monkeypatch):
    monkeypatch.setattr(indexing, "_COMMIT_EVERY", 0)
    monkeypatch.setattr(scanning, "_FIRST_GROUPING", 0)
    for number in range(8):
        album.add(f"a{number}.jpg", 0)
    named_at = []

    def name_someone(stage, done, total):
        with Library(album.library.path) as page:
            if stage == "Reading files" and not named_at and (people := page.people()):
                page.name(people[0].id, "Ada")
                named_at.append(done)

    report = album.library.scan(album.folder, executor=EXECUTOR, progress=name_someone)
    assert named_at[0] < 8
    assert [(person.name, person.faces) for person in album.library.people()] == [("Ada", 8)]
    assert report.renamed == []


def test_status(album, ada):
    album.add("work/b0.jpg", 1)
    album.scan(exclude="*.png")
    status = album.json("status", "--check")
    assert status.pop("last_scan")
    assert status == {
        "format": 2, "model": "sface", "files": 4, "faces": 4, "people": 2, "named": 1,
        "missing": 0, "skipped": [], "dropped": [],
        "folders": [
            {"path": str(album.folder), "present": True, "files": 4, "excludes": ["*.png"]}
        ],
    }  # fmt: skip


def test_a_check_finds_damage(album, ada):
    with closing(sqlite3.connect(album.library.path)) as other, other:
        other.execute("DELETE FROM faces")
    assert album.library.status().format == 2
    with pytest.raises(DamagedLibraryError, match="Restore a backup"):
        album.library.status(check=True)


def test_excluded_and_moved_files_are_not_missing(album, ada):
    assert album.scan(exclude="a0.jpg").gone == album.library.status().missing == 0
    album.scan(album.folder.rename(album.root / "moved"))
    folders = album.library.status().folders
    assert [(one.path.name, one.files) for one in folders] == [("moved", 2), ("photos", 0)]
    assert album.scan().away == []


def test_a_mistyped_path_creates_no_library(album):
    new = album.root / "new.mien"
    assert (
        "does not exist"
        in album.run("scan", album.root / "typo", "--library", new, status=2).stderr
    )
    assert not new.exists()


def test_every_scan_names_what_was_dropped_inside_it(album, ada):
    album.library.drop(album.folder / "a0.jpg")
    assert album.scan().left_out == album.scan().left_out == [album.folder / "a0.jpg"]
