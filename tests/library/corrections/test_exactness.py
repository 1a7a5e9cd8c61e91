"""An action does what was asked, says what it did, and is refused if what was seen has changed."""

import numpy as np
import pytest

from mien import Library
from mien.errors import LibraryError, MienError, NotFoundError, StaleError
from mien.library.db.naming import Name
from tests.support.drawn import photo


@pytest.fixture
def library(album):
    album.fill(a=4, b=3, c=2)
    return album.library


def test_assign_counts_and_names_the_faces_that_followed(album, library):
    step = album.json("assign", album.face("a0.jpg").id, "--to", "Ada")
    assert (step["faces"], set(step)) == (4, {"step", "description", "faces"})
    assert "Ada, with 3 more faces" in step["description"]


def test_assign_only_moves_one_face_and_no_scan_has_the_rest_follow(album, library):
    library.assign(album.face("a0.jpg"), "Ada", only=True)
    assert library.last_step.faces == 1
    album.regroup()
    assert album.names() == {"a0": "Ada"}
    library.name(album.face("a1.jpg").person, "Ada")
    album.regroup()
    assert set(album.names()) == {"a0", "a1", "a2", "a3"}


def test_a_rejection_is_refused_if_the_face_has_moved_since(album, library):
    face = album.face("a0.jpg")
    library.assign(face, "Ada", only=True)
    with pytest.raises(StaleError, match="now shown as Ada"):
        library.reject(face, shown_as=face.person)
    assert len(library.history()) == 1
    assert "from Ada" in album.run("reject", face.id, "--from", "ada").stderr


def test_a_record_of_the_wrong_kind_is_refused(album, library):
    face, person = library.faces()[0], library.people()[0]
    for call in (
        lambda: library.name(face, "Ada"),
        lambda: library.forget(face),
        lambda: library.ignore(person),
        lambda: library.assign(person, "Ada"),
    ):
        with pytest.raises(MienError, match="is needed here"):
            call()
    assert (library.history(), len(library.faces())) == ([], 9)


def test_ignoring_a_face_says_whose_it_was(album, library):
    library.name(album.face("b0.jpg").person, "Bea")
    assert "of Bea" in album.run("ignore", album.face("b1.jpg").id).stderr


@pytest.mark.parametrize("name", [None, "Bea"])
def test_an_ignored_person_comes_back_whole_and_unnamed(album, library, name):
    person = library.merge(album.face("b0.jpg").person, album.face("c0.jpg").person)
    if name:
        library.name(person, name)
    assert album.json("ignore", "--person", name or person)["faces"] == 5
    album.regroup()
    assert album.groups() == ["a0 a1 a2 a3"]
    library.ignore(person=name or person, clear=True)
    for _ in range(2):
        assert (album.groups()[1], album.names()) == ("b0 b1 b2 c0 c1", {})
        album.regroup()


def test_an_ignored_face_comes_back_with_no_name(album, library):
    named, unnamed = album.face("a0.jpg"), album.face("b0.jpg")
    library.name(named.person, "Ada")
    library.ignore(named, unnamed)
    library.ignore(named, unnamed, clear=True)
    assert (album.face("a0.jpg").name, album.face("b0.jpg")) == (None, unnamed)
    with pytest.raises(MienError, match="not ignored"):
        library.ignore(named, clear=True)


def test_taking_a_name_off_keeps_the_group_and_its_rejections(album, library):
    ada = library.name(album.face("a0.jpg").person, "Ada")
    library.name(album.face("b0.jpg").person, "Ada")
    library.reject(album.face("a3.jpg"))
    album.run("name", "Ada", "--clear")
    album.regroup()
    assert (album.groups()[:2], album.names()) == (["a0 a1 a2 b0 b1 b2", "a3"], {})
    assert album.face("a0.jpg").person == ada


def test_two_people_may_share_a_name(album, library):
    first, second = album.face("a0.jpg").person, album.face("b0.jpg").person
    library.name(first, "Sam")
    assert library.name(second, "sam", another=True) == second
    album.regroup()
    assert len(album.groups()) == 3
    for call in (
        lambda: library.find("Sam"),
        lambda: library.name(album.face("c0.jpg").person, "Sam"),
    ):
        with pytest.raises(MienError, match=f"'#{first}'.*'#{second}'"):
            call()
    library.forget(first)
    assert library.describe("Sam") == f"sam (id {second}, 3 faces)"


def test_a_name_is_found_without_its_accents_unless_that_is_ambiguous(album, library):
    library.name(album.face("a0.jpg").person, "Søren Zoë")
    assert len(library.find("soren zoe")) == 4
    library.name(album.face("b0.jpg").person, "Sören Zoé")
    with pytest.raises(MienError, match="may mean 2 people"):
        library.find("soren zoe")
    assert len(library.find("sören zoé")) == 3


def test_a_number_can_be_a_name(album, library):
    library.assign(album.face("c0.jpg"), Name("1"))
    assert album.names() == {"c0": "1", "c1": "1"}


def test_undo_and_redo_take_only_the_step_that_is_meant(album, library):
    library.name(1, "Ada")
    first = library.last_step
    with Library(library.path) as other_tab:
        other_tab.ignore(person=2)
    with pytest.raises(StaleError, match="ignore person 2"):
        library.undo(first.step)
    assert [step["step"] for step in album.json("undo", "--list")] == [first.step + 1, first.step]
    album.run("undo", first.step + 1)
    library.undo(first.step)
    album.run("redo")
    assert (len(album.names()), len(library.faces())) == (4, 9)
    library.name(3, "Cy")
    assert library.last_step.step == first.step + 2
    with pytest.raises(MienError, match="nothing to redo"):
        library.redo()


@pytest.mark.parametrize("scan_between", [False, True])
def test_a_marked_face_comes_back_with_redo(album, library, scan_between):
    face = library.mark(album.folder / "a0.jpg", (0, 0, 20, 20), "Cat")
    library.undo()
    if scan_between:
        album.regroup()
    library.redo()
    assert [(f.id, f.box) for f in library.faces(person="Cat")] == [(face, (0, 0, 20, 20))]


def test_an_undo_that_fails_has_taken_nothing_back(album, library):
    library.drop(album.folder)
    with Library(library.path) as other, other._session.scanning():
        with pytest.raises(LibraryError, match="Try again"):
            library.undo()
        assert len(library.history()) == 1


@pytest.mark.parametrize("shift", [0.55, 0.7])
def test_a_loose_box_beside_a_named_face_leaves_it_alone(album, shift):
    path = album.save("a.jpg", np.pad(photo(0), ((60, 60), (60, 200), (0, 0))))
    album.scan()
    face = album.face("a.jpg")
    album.library.assign(face, "Ada")
    x, y, w, h = face.box
    album.library.mark(path, (x + (shift - 0.4) * w, y - 0.3 * h, 1.8 * w, 1.6 * h), "Baby")
    assert sorted(face.name for face in album.library.faces()) == ["Ada", "Baby"]


def test_a_split_leaves_the_name_with_its_first_bearer(album):
    album.fill(a=6, b=5)
    library = album.library
    library.name(album.face("a0.jpg").person, "Ada")
    library.name(album.face("b0.jpg").person, "Bea")
    library.assign([album.face(f"b{n}.jpg") for n in range(3)], "Ada", only=True)
    ada, moved = library.split("Ada")
    assert (ada.name, ada.faces, moved.name, moved.faces) == ("Ada", 6, None, 3)
    question = library.questions()[0]
    assert {question.person, question.other} == {moved.id, album.face("b4.jpg").person}


def test_a_chosen_cover_stands_for_the_person_until_undone(album, library):
    best = library.person(1).cover
    other = next(face.id for face in library.faces(person=1) if face.id != best)
    library.choose_cover(other)
    album.regroup()
    assert library.person(1).cover == other
    library.undo()
    assert library.person(1).cover == best


def test_an_unknown_person_is_not_made_by_a_failed_correction(album, library):
    with pytest.raises(NotFoundError):
        library.assign([1, 999], "Nobody")
    with pytest.raises(NotFoundError):
        library.describe("Nobody")
