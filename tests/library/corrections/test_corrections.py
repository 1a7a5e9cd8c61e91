import pytest

from mien.errors import MienError, NotFoundError


@pytest.fixture
def library(album):
    album.fill(a=4, b=3, c=2)
    return album.library


def person(album, stem):
    return album.face(f"{stem}.jpg").person


def ids(album, *stems):
    return [album.face(f"{stem}.jpg").id for stem in stems]


def test_a_name_confirms_and_draws_in_new_faces(album, library):
    ada = person(album, "a0")
    assert library.name(ada, "  Ada   Lovelace ") == ada
    album.add("later.jpg", 0)
    album.scan()
    assert [f.confirmed for f in library.faces(person="ada lovelace")] == [True] * 4 + [False]


def test_a_name_does_not_confirm_a_stray(album, library):
    album.add("stray.jpg", 3)
    album.scan()
    library.name(library.merge(person(album, "a0"), person(album, "stray")), "Ada")
    assert album.face("a0.jpg").confirmed
    assert not album.face("stray.jpg").confirmed


def test_a_name_in_use_joins_whatever_its_case_and_form(album, library):
    zoe = library.name(person(album, "a0"), "Zo\u00eb")
    assert library.name(person(album, "b0"), "ZOE\u0308") == zoe
    album.regroup()
    assert album.groups() == ["a0 a1 a2 a3 b0 b1 b2", "c0 c1"]
    assert album.face("b1.jpg").name == "Zo\u00eb"


def test_a_mistyped_name_gets_a_suggestion(album, library):
    library.name(person(album, "a0"), "Margaret")
    with pytest.raises(NotFoundError, match="Did you mean 'Margaret'"):
        library.find("Margret")


@pytest.mark.parametrize("name", ["", " \t", "x" * 201])
def test_impossible_names_are_refused(album, library, name):
    with pytest.raises(MienError, match="A name has"):
        library.name(person(album, "a0"), name)


def test_a_name_that_is_another_persons_id_is_never_guessed_at(album, library):
    a, b = person(album, "a0"), person(album, "b0")
    library.name(a, str(b))
    with pytest.raises(MienError, match="both a name and an id"):
        library.find(str(b))
    assert len(library.find(f"#{b}")) == 3


def test_a_merge_holds_and_each_look_draws_in_its_own(album, library):
    library.merge(person(album, "a0"), person(album, "c0"))
    album.add("c2.jpg", 2)
    album.scan()
    assert album.groups() == ["a0 a1 a2 a3 c0 c1 c2", "b0 b1 b2"]


def test_different_names_are_never_joined(album, library):
    library.name(person(album, "a0"), "Ada")
    library.assign(ids(album, "a1"), "Twin")
    with pytest.raises(MienError, match="different names"):
        library.merge("Ada", "Twin")
    album.regroup()
    assert album.names() == {"a0": "Ada", "a1": "Twin", "a2": "Ada", "a3": "Ada"}


@pytest.mark.parametrize("named", [False, True])
def test_a_rejected_face_never_returns(album, library, named):
    ada = person(album, "a0")
    if named:
        library.name(ada, "Ada")
    library.reject(ids(album, "a1"))
    album.regroup()
    assert album.groups()[:2] == ["a0 a2 a3", "a1"]
    assert person(album, "a0") == ada


def test_a_rejected_face_stays_out_when_its_new_group_is_merged_in(album, library):
    ada = person(album, "a0")
    library.reject(ids(album, "a1"))
    both = library.merge(person(album, "b0"), person(album, "a1"))
    library.merge(ada, both)
    album.regroup()
    assert album.groups()[:2] == ["a0 a2 a3 b0 b1 b2", "a1"]


def test_the_user_may_overrule_a_rejection(album, library):
    library.reject(ids(album, "a1"))
    library.merge(person(album, "a0"), person(album, "a1"))
    album.regroup()
    assert album.groups()[0] == "a0 a1 a2 a3"


def test_assigning_out_of_a_mixed_group_takes_the_look_alikes_along(album, library):
    mixed = library.merge(person(album, "a0"), person(album, "b0"))
    library.assign(ids(album, "b0"), "Bea")
    for _ in range(2):
        assert album.names() == dict.fromkeys(["b0", "b1", "b2"], "Bea")
        assert person(album, "a0") == mixed
        album.regroup()
    assert [face.confirmed for face in library.faces(person="Bea")] == [True, False, False]


def test_assigning_one_face_names_an_unmixed_group(album, library):
    library.assign(ids(album, "a2"), "Ada")
    assert album.names() == dict.fromkeys(["a0", "a1", "a2", "a3"], "Ada")


def test_an_ignored_face_stays_out_of_sight(album, library):
    (face,) = ids(album, "c0")
    library.ignore(face)
    assert album.regroup().faces == 9
    assert library.faces(album.folder / "c0.jpg") == []
    library.assign(face, "Cy")
    assert album.face("c0.jpg").name == "Cy"


def test_a_bad_id_changes_nothing(album, library):
    before = library.faces()
    for faces in [*ids(album, "a0"), 999], ["x"], [10**30]:
        with pytest.raises(NotFoundError, match="no face"):
            library.assign(faces, "Ada")
    assert library.faces() == before
    with pytest.raises(MienError, match="nothing to undo"):
        library.undo()


@pytest.mark.parametrize("scan_between", [False, True])
def test_undo_goes_back_many_steps(album, library, scan_between):
    def state():
        return [face for face in library.faces() if "outsider" not in face.path.name]

    states = []
    for change in (
        lambda: library.name(person(album, "a0"), "Ada"),
        lambda: library.merge(person(album, "b0"), person(album, "c0")),
        lambda: library.reject(ids(album, "a1")),
        lambda: library.assign(ids(album, "c0"), "Cy"),
        lambda: library.ignore(ids(album, "b2")),
        lambda: library.name("Cy", "Ada"),
    ):
        states.append(state())
        change()
        if scan_between:
            album.regroup()
    for earlier in reversed(states):
        library.undo()
        assert state() == earlier


def test_a_face_marked_by_hand_survives_scans_and_goes_with_undo(album, library):
    path = album.folder / "a0.jpg"
    face = library.mark(path, (0, 0, 20, 20), "Cat")
    album.regroup()
    assert [(f.id, f.box, f.confirmed) for f in library.faces(person="Cat")] == [
        (face, (0, 0, 20, 20), True)
    ]
    assert library.portrait(face).startswith(b"\xff\xd8")
    library.undo()
    assert len(library.faces(path)) == 1


def test_marking_a_detected_face_names_that_face(album, library):
    face = album.face("b0.jpg")
    assert library.mark(face.path, face.box, "Bea") == face.id
