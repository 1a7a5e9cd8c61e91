"""Dropping folders, and knowing them by other paths."""

import shutil

import pytest

from mien.library.db.folders import veil_dropped
from tests.library.metadata.test_metadata import sidecar
from tests.support.edits import middle
from tests.support.library import EXECUTOR


def test_undoing_a_drop_keeps_names_whose_sidecar_is_gone(album):
    sidecar(album, "a0.jpg", middle("Ada"))
    album.fill(a=1)
    (album.folder / "a0.jpg.xmp").unlink()
    album.library.drop(album.folder)
    album.library.undo()
    assert album.names() == {"a0": "Ada"}


def test_a_link_to_a_scanned_folder_doubles_nothing(album, ada):
    (album.root / "link").symlink_to(album.folder)
    assert album.scan(album.root / "link").files == 3


def test_a_folder_is_known_in_either_unicode_form(album):
    album.add("Cafe\u0301/a0.jpg", 0)
    album.scan()
    assert len(album.library.faces(album.folder / "Caf\u00e9")) == 1
    assert album.library.drop(album.folder / "Caf\u00e9") == 1


def test_a_dropped_folder_stays_out_until_it_is_asked_for(album):
    album.add("work [1]/b0.jpg", 1)
    album.fill(a=1)
    album.library.name(album.face("work [1]/b0.jpg").person, "Bea")
    assert album.library.drop(album.folder / "work [1]") == 1
    assert album.scan().files == 1
    assert album.library._store.value("SELECT count(*) FROM embeddings") == 1
    album.scan(album.folder / "work [1]")
    assert album.scan().files == 2
    assert album.names() == {"b0": "Bea"}


def test_undo_brings_a_dropped_folder_back(album):
    album.fill(a=1, b=1)
    album.library.name(album.face("a0.jpg").person, "Ada")
    album.library.drop(album.folder)
    assert album.library.people() == []
    album.library.undo()
    assert (album.groups(), album.names()) == (["a0", "b0"], {"a0": "Ada"})


def stems(album):
    return sorted({face.path.stem for face in album.library.faces()})


@pytest.fixture(params=["drop", "work", "2019/work", "{folder}/2019/work"])
def left_out(album, request):
    """The album without 2019/work, which was dropped or excluded in some spelling."""
    album.add("2019/a0.jpg", 0)
    album.add("2019/work/b0.jpg", 1)
    if request.param == "drop":
        album.fill(c=1)
        album.library.drop(album.folder / "2019/work")
    else:
        album.add("c0.jpg", 2)
        album.scan(exclude=request.param.format(folder=album.folder))


@pytest.mark.parametrize("path", [".", "photos/2019"], ids=["parent", "subfolder"])
def test_what_is_left_out_stays_out_wherever_a_scan_starts(album, left_out, path):
    assert album.scan(album.root / path).read == 0
    album.library.scan(executor=EXECUTOR)
    assert stems(album) == ["a0", "c0"]


@pytest.mark.parametrize("path", ["disk", "disk/pictures", "disk/pictures/2019"])
@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
def test_what_is_left_out_stays_out_when_the_disk_moves(album, left_out, move, path):
    (album.root / "disk").mkdir()
    move(album.folder, album.root / "disk/pictures")
    assert album.scan(album.root / path).read == 0
    assert "b0" not in stems(album)


def test_a_dropped_folder_is_known_under_a_new_name_until_the_drop_is_undone(album):
    album.add("work/b0.jpg", 1)
    album.fill(a=1)
    album.library.drop(album.folder / "work")
    renamed = (album.folder / "work").rename(album.folder / "office")
    assert (album.scan().left_out, stems(album)) == ([renamed], ["a0"])
    album.library.undo()
    assert stems(album) == ["a0", "b0"]


def test_a_dropped_root_stays_out_of_a_scan_of_its_parent(album):
    album.fill(a=1)
    album.library.drop(album.folder)
    assert album.scan(album.root).files == 0
    assert album.scan(album.folder).files == 1


def test_dropping_a_folder_of_copies_does_not_hide_the_originals_when_they_move(album):
    album.add("trip/a0.jpg", 0)
    shutil.copytree(album.folder / "trip", album.folder / "copy")
    album.scan()
    album.library.drop(album.folder / "copy")
    shutil.rmtree(album.folder / "copy")
    (album.folder / "trip").rename(album.folder / "holiday")
    assert album.scan().files == 1


def test_undoing_a_drop_keeps_later_excludes_and_redo_erases_again(album):
    album.add("work/b0.jpg", 1)
    album.fill(a=1)
    album.library.drop(album.folder / "work")
    album.add("private/c0.jpg", 2)
    album.scan(exclude="private")
    album.library.undo()
    assert stems(album) == ["a0", "b0"]
    album.library.redo()
    assert stems(album) == ["a0"]
    assert album.library._store.value("SELECT count(*) FROM embeddings") == 1


def test_a_new_exclude_takes_out_a_folder_that_was_once_scanned_by_name(album):
    album.scan(album.add("work/b0.jpg", 1).parent)
    assert album.scan(exclude="work").files == 0
    assert album.scan(album.folder / "work").files == 1


@pytest.mark.parametrize("first", ["link", "photos"])
def test_a_link_to_a_subfolder_doubles_nothing(album, first):
    album.add("trip/a0.jpg", 0)
    album.add("b0.jpg", 1)
    (album.root / "link").symlink_to(album.folder / "trip")
    album.scan(album.root / first)
    assert [album.scan(album.root / name).files for name in ("photos", "link")] == [2, 2]
    assert len(album.library.faces(album.root / "link")) == 1


def test_a_link_from_one_scanned_folder_into_another_doubles_nothing(album):
    album.add("../other/trip/a0.jpg", 0)
    (album.folder / "shortcut").symlink_to(album.root / "other/trip")
    assert album.scan(album.folder, album.root / "other").files == 1


def test_a_link_into_a_dropped_folder_is_not_followed(album):
    album.add("work/b0.jpg", 1)
    (album.folder / "shortcut").symlink_to("work")
    album.scan()
    album.library.drop(album.folder / "work")
    assert album.scan().files == 0


@pytest.mark.parametrize("spelling", ["PHOTOS", "photos/TRIP", "Photos/Trip/A0.JPG"])
def test_a_folder_in_another_letter_case_doubles_nothing(album, spelling):
    album.add("trip/a0.jpg", 0)
    if not (album.root / spelling).exists():
        pytest.skip("the file system tells letter cases apart")
    album.scan()
    assert album.scan(album.root / spelling).files == 1


def test_a_dropped_folder_stays_out_when_only_a_hash_of_its_path_is_kept(album):
    folder = album.add("Zebedee/b0.jpg", 1).parent
    album.fill(a=1)
    album.library.drop(folder)
    with album.library._store.writing():
        veil_dropped(album.library._store, folder)
    assert "Zebedee" not in repr(album.library._store.rows("SELECT * FROM dropped"))
    assert (album.scan().files, album.scan(folder).files) == (1, 2)


def test_dropping_the_place_that_a_folder_has_left_does_not_hide_it_where_it_went(album):
    album.add("trip/a0.jpg", 0)
    album.scan()
    (album.folder / "trip").rename(album.folder / "holiday")
    album.library.drop(album.folder / "trip")
    assert album.scan().files == 1
