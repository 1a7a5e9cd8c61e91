"""What was said of a face holds in every edit of its shot, whichever comes first."""

import shutil

import numpy as np
import pytest
from PIL import Image

from mien.library.scan.reading import analyse_photo
from mien.library.scan.shots.finder import FORGOTTEN, ShotFinder
from mien.media.photo.reader import as_photo
from tests.support.drawn import photo
from tests.support.edits import EDITS, cropped, edit, edited_copy, snapshot

each_edit = pytest.mark.parametrize("change", EDITS.values(), ids=EDITS)
MISSED = (450, 300, 60, 70)  # where no detector sees a face


@pytest.fixture
def party(album):
    """A photo of Ada, whom the library knows from two more."""
    path = album.save("party.jpg", snapshot(0, shot=50))
    album.fill(a=2)
    album.library.name(album.face("a0.jpg").person, "Ada")
    return path


def shots(album):
    return album.library._store.value("SELECT count(DISTINCT shot) FROM versions")


@each_edit
@pytest.mark.parametrize("order", ["said first", "scanned first"])
def test_a_rejection_holds_for_an_edited_copy_and_outlasts_the_original(
    album, party, change, order
):
    edited_copy(party, change, "export.jpg")
    if order == "scanned first":
        album.scan()
    album.library.reject(album.face("party.jpg").id)
    album.scan()
    assert album.face("export.jpg").name is None
    party.unlink()
    assert album.regroup().gone == 0
    assert album.face("export.jpg").name is None
    album.library.undo()
    assert album.face("export.jpg").name == "Ada"


def test_a_correction_of_the_copy_holds_for_the_original_at_once(album, party):
    edited_copy(party, EDITS["cropped"], "export.jpg")
    album.scan()
    album.library.assign(album.face("export.jpg").id, "Bea", only=True)
    assert (album.face("party.jpg").name, album.face("party.jpg").confirmed) == ("Bea", True)
    album.library.ignore(album.face("party.jpg").id)
    assert album.library.faces(album.folder / "export.jpg") == []
    album.library.undo()
    album.library.undo()
    assert album.face("party.jpg").name == album.face("export.jpg").name == "Ada"
    album.library.redo()
    assert album.face("party.jpg").name == album.face("export.jpg").name == "Bea"


@pytest.mark.parametrize("top", [None, "Ada"])
def test_an_original_that_turns_up_joins_its_crops_unless_that_would_lose_a_statement(album, top):
    party = album.save("../party.jpg", snapshot(0, shot=50))
    for name, box in {"left.jpg": (0, 0.1, 0.5, 1), "top.jpg": (0.05, 0, 1, 0.8)}.items():
        edited_copy(party, cropped(*box), name).rename(album.folder / name)
    album.scan()
    if top:
        album.library.assign(album.face("top.jpg").id, top, only=True)
    album.library.assign(album.face("left.jpg").id, "Bea", only=True)
    party.rename(album.folder / "party.jpg")
    album.scan()
    assert (album.face("left.jpg").name, album.face("top.jpg").name) == ("Bea", top or "Bea")
    assert all(face.confirmed for face in album.library.faces())


def test_an_edit_that_also_fits_another_shot_follows_its_own(album):
    pair, own = album.save("pair.jpg", photo(0, 2, shot=1)), album.save("b.jpg", photo(2, shot=8))
    album.scan()
    album.library.assign(max(album.library.faces(pair), key=lambda face: face.box).id, "Ada")
    album.library.reject(album.face("b.jpg").id)
    edit(own, lambda image: image.resize((240, 240)), album.folder / "large.jpg")
    album.scan()
    assert album.face("large.jpg").name is None


@pytest.mark.parametrize("name", ["party.jpg", "elsewhere/moved.jpg"])
def test_cropping_a_photo_that_has_a_duplicate(album, party, name):
    shutil.copy(party, album.folder / "duplicate.jpg")
    (album.folder / "elsewhere").mkdir()
    album.scan()
    album.library.reject(album.face("party.jpg").id)
    edit(party, cropped(0.05, 0.15, 0.6, 0.9), album.folder / name)
    album.scan()
    assert album.face(name).name is album.face("duplicate.jpg").name is None


def test_a_straightened_copy(album, party):
    album.library.reject(album.face("party.jpg").id)
    crop = cropped(0.04, 0.07, 0.96, 0.93)
    edited_copy(party, lambda image: crop(image.rotate(3, Image.BICUBIC)), "party-edited.jpg")
    album.scan()
    assert album.face("party-edited.jpg").name is None


@pytest.mark.parametrize("change", [EDITS["grey"], EDITS["halved"], lambda image: image.reduce(5)])
def test_small_faces_keep_their_names_where_the_detector_loses_them(album, change):
    path = album.save("class.jpg", snapshot(0, 1, 2, 3, side=48))
    album.scan()
    names = ["Ada", "Bea", "Cy", "Dee"]
    for face, name in zip(sorted(album.library.faces(), key=lambda f: f.box), names, strict=True):
        album.library.assign(face.id, name, only=True)
    edit(path, change)
    album.scan()
    faces = sorted(album.library.faces(), key=lambda face: face.box)
    assert [(face.name, face.confirmed) for face in faces] == [(name, True) for name in names]


@pytest.mark.parametrize("people", [(), (0,)], ids=["alone", "beside a face"])
@pytest.mark.parametrize("name", ["party.jpg", "export.jpg"])
def test_a_drawn_box_follows_a_crop(album, people, name):
    path = album.save("party.jpg", snapshot(*people, shot=50))
    album.scan()
    album.library.mark(path, MISSED, "Zed")
    edit(path, cropped(0.06, 0.06, 1, 1), album.folder / name)
    album.scan()
    (face,) = album.library.faces(person="Zed")
    assert (face.path.name, face.confirmed) == (name, True)
    assert face.box == pytest.approx((450 - 38, 300 - 24, 60, 70), abs=4)
    album.library.undo()
    assert len(album.library.faces()) == len(people)


@pytest.mark.parametrize("people", [(), (0,)], ids=["alone", "beside a face"])
def test_a_box_drawn_later_appears_in_the_other_version_unless_cropped_away(album, people):
    path = album.save("party.jpg", snapshot(*people, shot=50))
    edited_copy(path, EDITS["halved"], "party-small.jpg")
    edited_copy(path, cropped(0, 0, 0.68, 1), "party-left.jpg")
    album.scan()
    album.library.mark(path, MISSED, "Zed")
    boxes = {face.path.stem: face.box for face in album.library.faces(person="Zed")}
    assert boxes == {"party": MISSED, "party-small": (225, 150, 30, 35)}
    album.library.undo()
    assert len(album.library.faces()) == 3 * len(people)


def test_what_was_said_of_a_dropped_photo_holds_for_its_edit(album, party):
    album.library.reject(album.face("party.jpg").id)
    album.library.drop(party)
    edited_copy(party, EDITS["cropped"], "export.jpg")
    album.scan()
    assert album.face("export.jpg").name is None


def test_copies_that_were_never_compared_inherit_when_the_original_goes(album, party):
    edited_copy(party, EDITS["cropped"], "export.jpg")
    album.scan()
    for table in "versions", "same_faces":  # as in a library of format 1
        album.library._store.run(f"DELETE FROM {table}")
    album.library.reject(album.face("party.jpg").id)
    party.unlink()
    album.scan()
    assert album.face("export.jpg").name is None


def test_an_old_version_that_is_put_back_obeys_what_was_said_since(album, party):
    original = party.read_bytes()
    edit(party, EDITS["grey"])
    album.scan()
    album.library.assign(album.face("party.jpg").id, "Bea", only=True)
    party.write_bytes(original)
    album.scan()
    assert album.face("party.jpg").name == "Bea"


class TestForgetting:
    @pytest.mark.parametrize(
        "change",
        [*EDITS.values(), cropped(0.05, 0.15, 0.55, 0.85), lambda image: image.rotate(180)],
        ids=[*EDITS, "tight", "upside down"],
    )
    def test_no_edit_with_a_rename_brings_the_face_back(self, album, party, change):
        album.library.forget("Ada")
        edit(party, change, album.folder / "export.jpg")
        assert album.scan().faces == 0

    def test_nor_does_an_edit_of_the_edit(self, album, party):
        album.library.forget("Ada")
        edit(party, cropped(0, 0, 0.6, 1), second := album.folder / "second.jpg")
        album.scan()
        edit(second, cropped(0.1, 0.2, 0.7, 0.75), album.folder / "third.jpg")
        assert album.scan().faces == 0

    def test_nor_does_a_turn_where_format_1_left_one_bit_a_cell(self, album, party):
        album.library.forget("Ada")
        store = album.library._store
        for picture, grey in store.rows("SELECT id, thumbnail FROM pictures"):
            cells = np.frombuffer(grey, np.uint8)
            bits = (cells > np.median(cells)).tobytes()
            store.run("UPDATE pictures SET thumbnail = ? WHERE id = ?", bits, picture)
        edit(party, EDITS["turned"], album.folder / "export.jpg")
        assert album.scan().faces == 0

    def test_nor_where_that_picture_has_another_face(self, album, party):
        pair = album.save("pair.jpg", snapshot(0, 1, shot=51))
        album.scan()
        album.library.forget("Ada")
        album.library.ignore(album.face("pair.jpg").id)
        store = album.library._store
        for picture, grey in store.rows("SELECT id, thumbnail FROM pictures"):
            cells = np.frombuffer(grey, np.uint8)
            bits = (cells > np.median(cells)).tobytes()
            store.run("UPDATE pictures SET thumbnail = ? WHERE id = ?", bits, picture)
        edit(pair, EDITS["turned"], pair)
        album.scan()
        assert album.library.faces() == []

    def test_someone_else_before_the_same_wall_stays(self, album, party):
        album.library.forget("Ada")
        album.save("next.jpg", snapshot(1, shot=50))
        assert album.scan().faces == 1


class TestBursts:
    def burst(self, album, frames, seconds):
        for number, (pixels, second) in enumerate(zip(frames, seconds, strict=True)):
            tags = Image.Exif()
            tags[0x0112] = 1
            if second is not None:
                tags.get_ifd(0x8769)[0x9003] = f"2020:05:05 10:00:{second:02}"
            noise = np.random.default_rng(number).integers(-2, 3, pixels.shape)
            album.save(f"IMG_{number}.jpg", (pixels + noise).clip(0, 255).astype("u1"), exif=tags)
        album.scan()
        album.library.ignore(album.face("IMG_0.jpg").id)

    @pytest.mark.parametrize(
        ("shift", "seconds"),
        [(8, (None, None)), (0, (1, 2)), (0, (1, 1))],
        ids=["by hand", "on a tripod", "within a second"],
    )
    def test_two_shots_keep_their_own_statements(self, album, shift, seconds):
        still = snapshot(0, shot=50)
        self.burst(album, [still, np.roll(still, shift, axis=1)], seconds)
        (album.folder / "IMG_0.jpg").unlink()
        assert (album.scan().faces, shots(album)) == (1, 0)

    def test_each_small_copy_follows_its_own_shot(self, album):
        still = snapshot(0, shot=50)
        self.burst(album, [still, np.roll(still, 8, axis=1)], (1, 1))
        for number, name in enumerate(["first.jpg", "second.jpg"]):
            edited_copy(album.folder / f"IMG_{number}.jpg", EDITS["halved"], name)
        album.scan()
        assert {face.path.stem for face in album.library.faces()} == {"IMG_1", "second"}

    def test_poses_of_one_person_are_not_one_shot(self, album):
        for number in range(8):
            album.add(f"pair{number}.jpg", 0, 1)
        album.fill(a=12, b=12)
        assert shots(album) == 0


def test_faces_of_a_photo_that_is_not_indexed_are_known_by_their_shot(album):
    path = album.save("pair.jpg", snapshot(0, 1, shot=50))
    album.scan()
    ada, bea = sorted(album.library.faces(), key=lambda face: face.box)
    album.library.assign(bea.id, "Bea")
    album.library.forget(ada.person)
    finder, choice = ShotFinder(album.library._store, True), album.library._session.choice()

    def known(image):
        picture = analyse_photo(choice, as_photo(image))
        pairs = zip(picture.faces, finder.known_faces(picture), strict=True)
        return [face_id for _, face_id in sorted(pairs, key=lambda pair: pair[0].box)]

    with Image.open(path) as image:
        assert known(path) == known(EDITS["cropped"](image)) == [FORGOTTEN, bea.id]
    assert known(snapshot(0, 1, shot=51)) == [None, None]
