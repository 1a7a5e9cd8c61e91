"""Corrections that meet renames, exports, copies and edits."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from mien import Library, MienError
from tests.library.metadata.test_metadata import caption, sidecar
from tests.support.drawn import photo
from tests.support.library import EXECUTOR
from tests.support.scenes import film, scene
from tests.support.tags import area


def middle(name):
    return area(name, 0.5, 0.5, 0.6, 0.6)


def move_everything(album):
    (album.folder / "moved").mkdir()
    for file in list(album.folder.glob("*.*")):
        file.rename(album.folder / "moved" / file.name)
    album.scan()


def edit(path, change, to=None):
    with Image.open(path) as image:
        changed = change(image)
    path.unlink()
    changed.save(to or path, quality=95)


@pytest.fixture
def ada(album):
    album.fill(a=3)
    album.library.name(album.face("a0.jpg").person, "Ada")


def test_a_mistaken_name_is_free_for_its_real_bearer(album, ada):
    album.library.name("Ada", "Bea")
    album.library.enroll({"Ada": album.add("b0.jpg", 1)}, jobs=1)
    assert (album.face("a0.jpg").name, album.face("b0.jpg").name) == ("Bea", "Ada")


def test_a_name_that_sidecars_use_still_means_the_renamed_person(album):
    sidecar(album, "a0.jpg", middle("Mum"))
    album.fill(a=1)
    album.library.name("Mum", "Ada")
    sidecar(album, "b0.jpg", middle("Mum"))
    album.fill(b=1)
    assert album.names() == {"a0": "Ada", "b0": "Ada"}


def test_an_undone_name_does_not_return_from_its_export(album, ada):
    album.library.export(xmp=True)
    album.library.undo()
    move_everything(album)
    assert album.names() == {}


def test_an_undone_rename_goes_back_to_the_imported_name(album):
    sidecar(album, "a0.jpg", middle("Ada"))
    album.fill(a=1)
    album.library.name("Ada", "Wrong")
    album.library.export(xmp=True)
    move_everything(album)
    album.library.undo()
    assert album.names() == {"a0": "Ada"}


def test_an_export_never_names_the_picture_that_replaced_its_own(album, ada):
    album.library.export(xmp=True)
    album.add("a0.jpg", 1)
    album.scan()
    move_everything(album)
    assert album.names() == {"a1": "Ada", "a2": "Ada"}
    album.library.export(xmp=True)
    assert "Ada" not in (album.folder / "moved/a0.jpg.xmp").read_text()


def test_turning_a_photo_under_its_sidecar_adds_no_box(album):
    path = album.save("wide.jpg", np.pad(photo(0), ((0, 0), (0, 320), (0, 0))))
    sidecar(album, "wide.jpg", area("Ada", 1 / 6, 0.5, 0.2, 0.6))
    album.scan()
    edit(path, lambda image: image.rotate(180))
    album.scan()
    move_everything(album)
    assert [(f.name, f.confirmed, f.box[0] > 320) for f in album.library.faces()] == [
        ("Ada", True, True)
    ]


@pytest.mark.parametrize("name", ["a0.jpg", "renamed.jpg"])
def test_a_rejection_outlasts_a_crop_and_can_still_be_undone(album, ada, name):
    album.library.reject(album.face("a0.jpg").id)
    edit(album.folder / "a0.jpg", lambda image: image.crop((16, 0, 160, 160)), album.folder / name)
    album.scan()
    assert album.face(name).name is None
    album.library.undo()
    assert album.face(name).name == "Ada"


@pytest.mark.parametrize("other", ["Bea", " "])
def test_a_copys_sidecar_erases_no_name_until_it_is_edited(album, other):
    shutil.copy(album.add("a0.jpg", 0), album.folder / "copy.jpg")
    sidecar(album, "a0.jpg", middle("Ada"))
    sidecar(album, "copy.jpg", middle(other))
    album.scan()
    assert album.names() == {"a0": "Ada", "copy": "Ada"}
    sidecar(album, "copy.jpg", middle("Cecily"))
    album.scan()
    assert album.face("a0.jpg").name == "Cecily"


def test_undoing_a_drop_keeps_names_whose_sidecar_is_gone(album):
    sidecar(album, "a0.jpg", middle("Ada"))
    album.fill(a=1)
    (album.folder / "a0.jpg.xmp").unlink()
    album.library.drop(album.folder)
    album.library.undo()
    assert album.names() == {"a0": "Ada"}


@pytest.mark.parametrize("correct", ["reject", "assign"])
def test_look_alikes_leave_with_the_face_that_brought_them(album, ada, correct):
    album.fill(b=3)
    face = album.face("b0.jpg").id
    album.library.assign(face, "Ada")
    assert album.face("b2.jpg").name == "Ada"
    getattr(album.library, correct)(face, *["Bea"] * (correct == "assign"))
    assert album.groups() == ["a0 a1 a2", "b0 b1 b2"]
    album.regroup()
    assert album.groups() == ["a0 a1 a2", "b0 b1 b2"]


def test_enrolling_again_follows_the_folders_but_not_against_the_user(album):
    album.add("Wrong/a0.jpg", 0)
    album.add("Bea/b0.jpg", 1)
    album.add("Cy/c0.jpg", 2)
    library = album.library
    library.enroll(album.folder, jobs=1)
    (album.folder / "Wrong").rename(album.folder / "Ada")
    library.name("Bea", "Beatrice")
    library.assign(album.face("Cy/c0.jpg").id, "Dee")
    report = library.enroll(album.folder, jobs=1)
    assert album.names() == {"a0": "Ada", "b0": "Beatrice", "c0": "Dee"}
    assert [skipped.path.name for skipped in report.skipped] == ["c0.jpg"]


def test_forgetting_one_person_spares_the_other_and_outlasts_a_turn(album):
    path = album.add("pair.jpg", 0, 1)
    album.fill(a=1, b=1)
    ada, bea = sorted(album.library.faces(path), key=lambda face: face.box)
    album.library.assign(bea.id, "Bea")
    album.library.forget(ada.person)
    edit(path, lambda image: image.rotate(90, expand=True))
    album.scan()
    assert (album.face("pair.jpg").name, album.face("pair.jpg").confirmed) == ("Bea", True)


def test_forgetting_one_person_spares_the_others_captions(album):
    for name, *people in ("a0", 0), ("a1", 0), ("ab0", 0, 1), ("ab1", 0, 1):
        album.add(f"{name}.jpg", *people)
        caption(album, f"{name}.jpg", *(["Ada", "Bea"][person] for person in people))
    album.scan()
    album.library.forget("Ada")
    move_everything(album)
    assert [(person.name, person.faces) for person in album.library.people()] == [("Bea", 2)]


def clip_of(album, person):
    head = photo(person)[25:135, 25:135]
    return film(album.folder / "clip.mp4", 1, lambda _: scene((head, 100)))


def test_a_video_is_known_by_its_picture_whatever_the_model(album):
    clip_of(album, 0)
    album.scan()
    album.library.name(1, "Ada")
    before = album.library._store.column("SELECT hash FROM pictures")
    album.library.drop(album.folder)
    with Library(album.library.path, model="classic") as other:
        other.scan(album.folder, executor=EXECUTOR)
    assert album.library._store.column("SELECT hash FROM pictures") == before
    assert album.names() == {"clip": "Ada"}


def test_another_video_of_the_same_length_inherits_nothing(album):
    clip_of(album, 0)
    album.scan()
    album.library.name(1, "Ada")
    clip_of(album, 1)
    with Library(album.library.path, model="classic") as other:
        other.scan(executor=EXECUTOR)
    assert album.names() == {}


def test_no_output_replaces_an_indexed_photo(album, ada):
    path = album.folder / "a0.jpg"
    with pytest.raises(MienError, match="never changes a photo"):
        album.library.backup(path, force=True)
    with pytest.raises(MienError, match="never changes a photo"):
        album.library.identify(photo(0), out=path, force=True)


def test_a_link_to_a_scanned_folder_doubles_nothing(album, ada):
    (album.root / "link").symlink_to(album.folder)
    assert album.scan(album.root / "link").files == 3


def test_a_folder_is_known_in_either_unicode_form(album):
    album.add("Cafe\u0301/a0.jpg", 0)
    album.scan()
    assert len(album.library.faces(album.folder / "Caf\u00e9")) == 1
    assert album.library.drop(album.folder / "Caf\u00e9") == 1


@pytest.mark.parametrize(("given", "typed"), [("Ada\u200e", "ada"), ("İpek Işık", "İPEK IŞIK")])
def test_names_match_as_they_look(album, ada, given, typed):
    album.library.name("Ada", given)
    assert len(album.library.find(typed)) == 3


def test_python_callers_may_pass_what_they_have(album, ada):
    library, one = album.library, np.int64(1)
    assert len(library.find(one)) == 3
    assert library.portrait(one) == library.portrait(1)
    album.add("b/b0.jpg", 1)
    album.add("c/c0.jpg", 2)
    library.enroll({"Bea": album.folder / "b", "Cy": album.folder.glob("c/*")}, jobs=1)
    assert (album.face("b/b0.jpg").name, album.face("c/c0.jpg").name) == ("Bea", "Cy")
    with pytest.raises(MienError, match="A name is a text"):
        library.name(1, None)
    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(lambda n: library.name(1, f"Ada {n}"), range(20))) == {1}


def test_an_erased_name_does_not_pass_to_a_bystander(album):
    album.add("Ada/a0.jpg", 0)
    album.add("Ada/pair.jpg", 0, 1)
    album.library.enroll(album.folder, jobs=1)
    album.library.forget("Ada")
    report = album.library.enroll(album.folder, jobs=1)
    assert album.names() == {}
    assert ["erased" in skipped.reason for skipped in report.skipped] == [True, True]


def test_a_sidecar_that_contradicts_the_user_is_reported(album, ada, caplog):
    sidecar(album, "a0.jpg", middle("Bea"))
    album.library.assign(album.face("a0.jpg"), "Ada")
    album.scan()
    assert album.face("a0.jpg").name == "Ada"
    assert "names a face Bea, but you said Ada" in caplog.text


def test_only_miens_own_table_is_replaced(album, ada):
    own, other = album.root / "own.csv", album.root / "other.csv"
    other.write_text("precious")
    for _ in range(2):
        assert album.library.export(csv=own).written == [own]
    with pytest.raises(MienError, match="not a table from mien"):
        album.library.export(csv=other)
    assert other.read_text() == "precious"


def test_a_correction_overrules_the_tag_of_a_cropped_photo_too(album):
    sidecar(album, "a0.jpg", middle("Wrong"))
    album.fill(a=1)
    album.library.assign(album.face("a0.jpg"), "Ada")
    edit(album.folder / "a0.jpg", lambda image: image.crop((16, 0, 160, 160)))
    sidecar(album, "a0.jpg", area("Wrong", 0.45, 0.5, 0.6, 0.6))
    album.scan()
    assert album.names() == {"a0": "Ada"}


def test_a_file_that_starts_with_a_blank_line_is_not_miens_table(album, ada):
    notes = album.root / "notes.txt"
    notes.write_text("\nprecious")
    with pytest.raises(MienError, match="not a table from mien"):
        album.library.export(csv=notes)
    assert notes.read_text() == "\nprecious"


def test_exporting_folders_renews_moved_links_and_spares_the_users_own(album, ada):
    out = album.root / "people"
    album.library.export(folders=out)
    (out / "Ada/mine.jpg").symlink_to("a0.jpg")
    moved = album.folder.rename(album.root / "moved")
    album.scan(moved)
    album.library.drop(album.folder)
    album.library.export(folders=out)
    assert (out / "Ada/mine.jpg").samefile(moved / "a0.jpg")
