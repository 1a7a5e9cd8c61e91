import os
import shutil
import stat
import sys
import unicodedata

import numpy as np
import pytest

from mien.errors import MienError, NotFoundError
from tests.support.drawn import photo


def test_groups_photos_by_person(album):
    report = album.fill(a=3, b=2, c=2, d=1)
    assert (report.files, report.read, report.faces, report.people) == (8, 8, 8, 4)
    assert album.groups() == ["a0 a1 a2", "b0 b1", "c0 c1", "d0"]
    assert [person.faces for person in album.library.people()] == [3, 2, 2, 1]
    assert os.name != "posix" or stat.S_IMODE(album.library.path.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("counts", "groups"),
    [({}, []), ({"a": 1}, ["a0"]), ({"a": 2}, ["a0 a1"]), ({"a": 1, "b": 1}, ["a0", "b0"])],
)
def test_tiny_libraries(album, counts, groups):
    assert album.fill(**counts).people == len(groups)
    assert album.groups() == groups


def test_a_photo_with_no_face_is_counted_and_matches_no_one(album):
    album.save("wall.png", np.full((200, 300, 3), 90, np.uint8))
    report = album.scan()
    assert (report.files, report.faces, report.people) == (1, 0, 0)
    assert album.library.faces(album.folder / "wall.png") == []


def test_a_rescan_reads_only_what_is_new_and_keeps_ids(album):
    album.fill(a=2, b=1)
    before = album.library.faces()
    assert album.library.scan().read == 0
    for name in "b1.jpg", "b2.jpg":
        album.add(name, 1)
    assert album.scan().read == 2
    assert album.library.faces()[:3] == before


def test_unreadable_files_are_listed_each_time(album):
    (album.folder / "empty.jpg").touch()
    (album.folder / "text.PNG").write_text("hello")
    assert album.fill(a=1).files == 1
    reasons = {skipped.path.name: skipped.reason for skipped in album.scan().skipped}
    assert set(reasons) == {"empty.jpg", "text.PNG"}
    assert "empty" in reasons["empty.jpg"]


def test_paths_in_any_script_or_none(album):
    names = ["写真/Ünï.JPG", "50% 'off' [1].jpeg"]
    if sys.platform == "linux":  # other systems refuse such names
        names.append(os.fsdecode(b"latin-\xe9.jpg"))
    paths = {album.add(name, 0) for name in names}
    assert album.scan().people == 1
    assert {face.path for face in album.library.faces()} == paths


def test_excludes_are_remembered_until_cleared(album):
    album.add("keep.jpg", 0)
    album.add("work/skip.jpg", 1)
    assert album.scan(exclude="work").files == 1
    assert album.scan().files == 1
    assert album.scan(exclude="").files == 2


def test_a_missing_folder_and_an_empty_library_are_errors(album):
    with pytest.raises(NotFoundError, match="does not exist"):
        album.scan(album.root / "typo")
    with pytest.raises(MienError, match="Say what to scan"):
        album.library.scan()


def test_a_mirrored_face_in_one_photo_is_one_person(album):
    face = photo(0)
    album.save("mirror.jpg", np.hstack([face, face[:, ::-1]]))
    report = album.scan()
    assert (report.faces, report.people) == (2, 1)


def test_copies_count_once(album):
    album.fill(a=1)
    shutil.copy(album.folder / "a0.jpg", album.folder / "copy.jpg")
    assert album.scan().read == 0
    (person,) = album.library.people()
    assert (person.faces, person.files) == (1, 2)
    assert len(album.library.find(person.id)) == 2


def test_a_raw_and_its_jpeg_count_once(album):
    album.add("shot.jpg", 0)
    (album.folder / "shot.NEF").write_bytes(b"never opened")
    report = album.scan()
    assert (report.files, report.skipped) == (1, [])


class TestFilesMove:
    @pytest.fixture(autouse=True)
    def named(self, album):
        album.fill(a=2, b=1)
        album.library.assign(album.face("a0.jpg").id, "Ada")
        album.library.assign(album.face("b0.jpg").id, "Bea")

    def test_renames_and_respellings(self, album):
        path = album.folder / "a0.jpg"
        for form in "NFC", "NFD":
            path = path.rename(album.folder / unicodedata.normalize(form, "été.jpg"))
            report = album.scan()
            assert (report.read, report.files) == (0, 3)
            assert (album.face(path.name).name, album.face(path.name).confirmed) == ("Ada", True)

    def test_two_files_swap_their_names(self, album):
        for old, new in ("a0", "x"), ("b0", "a0"), ("x", "b0"):
            (album.folder / f"{old}.jpg").rename(album.folder / f"{new}.jpg")
        assert album.scan().read == 0
        assert album.names() == {"a0": "Bea", "a1": "Ada", "b0": "Ada"}

    def test_a_new_drive_letter(self, album):
        moved = album.folder.rename(album.root / "elsewhere")
        report = album.scan(moved)
        assert (report.read, report.files) == (0, 3)
        assert [found.path.parent for found in album.library.find("ada")] == [moved, moved]

    def test_an_unplugged_drive(self, album):
        before = album.library.faces()
        away = album.folder.rename(album.root / "away")
        assert album.library.scan().files == 0
        assert album.library.find("Ada") == []
        away.rename(album.folder)
        assert album.library.scan().read == 0
        assert album.library.faces() == before

    def test_a_file_that_was_corrupt_for_a_while(self, album):
        path = album.folder / "a0.jpg"
        intact = path.read_bytes()
        path.write_bytes(intact[:50])
        assert album.scan().files == 2
        path.write_bytes(intact)
        album.scan()
        assert album.face("a0.jpg").confirmed

    def test_another_picture_in_its_place(self, album):
        album.add("a0.jpg", 2)
        album.scan()
        assert album.face("a0.jpg").name is None

    def test_edited_metadata_even_with_a_move(self, album):
        before, old = album.face("a0.jpg"), album.folder / "a0.jpg"
        data = old.read_bytes()
        (album.folder / "new.jpg").write_bytes(data[:2] + b"\xff\xfe\x00\x07hello" + data[2:])
        old.unlink()
        album.scan()
        assert (album.face("new.jpg").id, album.face("new.jpg").confirmed) == (before.id, True)

    @pytest.mark.parametrize("has_copy", [False, True])
    def test_turned_and_saved_again(self, album, has_copy):
        from PIL import Image

        path = album.folder / "a0.jpg"
        if has_copy:
            shutil.copy(path, album.folder / "copy.jpg")
            album.scan()
        with Image.open(path) as image:
            image.transpose(Image.Transpose.ROTATE_90).resize((200, 200)).save(path)
        album.scan()
        assert (album.face("a0.jpg").name, album.face("a0.jpg").confirmed) == ("Ada", True)
        assert not has_copy or album.face("copy.jpg").confirmed
