"""Erasing a person."""

import numpy as np
import pytest

from mien import Library, MienError
from tests.library.metadata.test_metadata import caption, sidecar
from tests.support.drawn import photo
from tests.support.edits import edit, move_everything
from tests.support.library import EXECUTOR
from tests.support.tags import area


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


def test_forget_erases_for_good(album):
    sidecar(album, "a0.jpg", area("Annabelle", 0.5, 0.5, 0.6, 0.6))
    album.add("Annabelle/pair.jpg", 0, 1)
    album.fill(a=2, b=1)
    library = album.library
    library.name(album.face("b0.jpg").person, "Bea")
    library.name("Annabelle", "Zebedee")
    traces = [b"Annabelle", b"annabelle", b"Zebedee", b"zebedee"]
    for face in library.faces(person="Zebedee"):
        traces.append(library.portrait(face.id)[700:760])
        traces.append(library._store.value("SELECT vector FROM embeddings WHERE face = ?", face.id))
    assert sum(trace in library.path.read_bytes() for trace in traces) >= len(traces) - 1

    forgotten = library.forget("zebedee")
    assert (forgotten.faces, forgotten.sidecars) == (3, [album.folder / "a0.jpg.xmp"])
    for file in album.root.glob("test.mien*"):
        assert not any(trace in file.read_bytes() for trace in traces)
    with pytest.raises(MienError, match="nothing to undo"):
        library.undo()

    (album.folder / "a1.jpg").rename(album.folder / "moved.jpg")
    sidecar(album, "a0.jpg", area("Annabelle", 0.5, 0.5, 0.62, 0.62))
    album.scan()
    assert [(person.name, person.faces) for person in library.people()] == [("Bea", 2)]
    with Library(library.path, model="classic") as other_model:
        other_model.scan(jobs=1)
        assert {face.name for face in other_model.faces()} == {"Bea"}


def holds(album, *traces):
    content = b"".join(file.read_bytes() for file in album.root.glob("test.mien*"))
    return [trace for trace in traces if trace in content]


def vector_of(album, face):
    return album.library._store.value("SELECT vector FROM embeddings WHERE face = ?", face.id)


def test_an_enrolled_name_leaves_every_table(album):
    album.add("Annabelle/1.jpg", 0)
    album.save("Annabelle/blank.jpg", np.zeros((64, 64, 3), np.uint8))
    (album.folder / "Annabelle/broken.jpg").write_bytes(b"no photo")
    library = album.library
    library.enroll({"Annabelle": album.folder / "Annabelle"}, jobs=1)
    album.scan(album.folder / "Annabelle")
    library.export(xmp=True, csv=album.root / "faces.csv", folders=album.root / "out")
    library.forget("Annabelle")
    assert holds(album, b"Annabelle", b"annabelle") == []


def test_a_name_that_the_home_folder_has_costs_no_one_else_their_files(album):
    album.add("anna/a0.jpg", 0)
    album.add("anna/b0.jpg", 1)
    album.scan(album.folder / "anna")
    album.library.name(album.face("anna/a0.jpg").person, "Anna")
    album.library.forget("Anna")
    assert album.groups() == ["b0"]
    assert album.library.scan(executor=EXECUTOR).faces == 1


@pytest.mark.parametrize("way", ["from the person", "after a rejection", "whole"])
def test_ignored_faces_are_erased_too(album, way):
    album.fill(a=3, b=2)
    library, face = album.library, album.face("a0.jpg")
    traces = [vector_of(album, face), library.portrait(face.id)[700:760]]
    library.name(face.person, "Ada")
    if way == "after a rejection":
        library.reject(face)
    library.ignore(album.face("b0.jpg"))
    library.ignore(person="Ada") if way == "whole" else library.ignore(face)
    assert library.forget("Ada").faces == 3
    assert holds(album, *traces) == []
    assert library.ignored_faces().total == 1


def test_no_stored_mean_is_made_with_an_erased_face(album):
    album.fill(a=4)
    library = album.library
    means = library._store.column("SELECT direction FROM clusters")
    library.assign(album.face("a3.jpg"), "Twin", only=True)
    library.forget("Twin")
    assert (len(means), holds(album, *means)) == (1, [])


def test_an_edit_of_a_forgotten_photo_is_not_taken_for_a_crop_of_a_similar_one(album):
    album.save("pair.jpg", photo(0, 2, shot=1))
    path = album.save("b.jpg", photo(2, shot=8))
    album.scan()
    album.library.forget(album.library.assign(album.face("b.jpg"), "Bea", only=True))
    edit(path, lambda image: image.resize((240, 240)), album.folder / "larger.jpg")
    album.scan()
    assert [face.path.name for face in album.library.faces()] == ["pair.jpg", "pair.jpg"]


def test_a_similar_picture_without_portraits_does_not_take_another_photos_edit(album):
    path = album.save("a.jpg", photo(0, shot=2))
    others = [album.save(f"work/{shot}.jpg", photo(0, shot=shot)) for shot in (4, 6)]
    album.scan()
    album.library.name(1, "Ada")
    album.library.reject(album.library.faces(others))
    album.library.drop(album.folder / "work")
    edit(path, lambda image: image.resize((240, 240)), album.folder / "larger.jpg")
    album.scan()
    assert [(face.name, face.confirmed) for face in album.library.faces()] == [("Ada", True)]
