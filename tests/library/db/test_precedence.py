"""The user's word, then an enrolment, then a tag, then a guess. Grouping writes none of them."""

import shutil

import pytest

from mien import Library
from mien.library.db.registry import TABLES
from mien.library.grouping import regrouping
from tests.library.metadata.test_metadata import sidecar
from tests.support.edits import edit, middle


def statements(library):
    names = [t.name for t in TABLES if t.undoable and t.name != "settings"]
    return {name: library._store.rows(f"SELECT * FROM {name}") for name in names}


def test_each_source_outranks_the_next(album):
    album.fill(a=1)
    sidecar(album, "a0.jpg", middle("Tagged"))
    album.scan()
    assert album.names() == {"a0": "Tagged"}
    album.library.enroll({"Enrolled": album.folder / "a0.jpg"}, jobs=1)
    album.regroup()
    assert album.names() == {"a0": "Enrolled"}
    album.library.assign(album.face("a0.jpg"), "Assigned")
    album.library.enroll({"Enrolled": album.folder / "a0.jpg"}, jobs=1)
    album.regroup()
    assert album.names() == {"a0": "Assigned"}


def test_a_rejection_from_an_unnamed_group_holds_once_a_tag_names_it(album):
    album.fill(a=3)
    album.library.reject(album.face("a2.jpg"))
    for name in "a0.jpg", "a1.jpg":
        sidecar(album, name, middle("Ada"))
    album.scan()
    before = statements(album.library)
    album.regroup()
    assert album.names() == {"a0": "Ada", "a1": "Ada"}
    assert statements(album.library) == before


def test_different_is_not_asked_again_once_a_tag_names_one_side(album):
    album.fill(a=4)
    library = album.library
    library.split(1, 2)
    first, second = (group.split() for group in album.groups())
    for stem in first:
        sidecar(album, f"{stem}.jpg", middle("Ada"))
    album.scan()
    assert (sorted(album.names()), library.questions()) == (first, [])
    for stem in second:
        sidecar(album, f"{stem}.jpg", middle("Ada"))
    album.scan()
    assert len(album.groups()) == 2


def test_a_tag_names_all_of_a_merged_person(album):
    album.fill(a=2, b=2)
    album.library.merge(1, 2)
    sidecar(album, "a0.jpg", middle("Ada"))
    album.scan()
    assert album.names() == dict.fromkeys(["a0", "a1", "b0", "b1"], "Ada")


def test_enrolling_again_does_not_undo_a_split(album):
    for number in range(4):
        album.add(f"Ada/a{number}.jpg", 0)
    album.library.enroll(album.folder, jobs=1)
    album.library.split("Ada", 2)
    groups = album.groups()
    album.library.enroll(album.folder, jobs=1)
    assert (album.groups(), len(groups)) == (groups, 2)


def test_the_later_of_two_enrolments_holds_for_both_versions_of_a_shot(album):
    original = album.add("a0.jpg", 0)
    copy = shutil.copy(original, album.folder / "a0-edited.jpg")
    edit(copy, lambda image: image.convert("L"))
    album.scan()
    album.library.enroll({"Wrong": copy}, jobs=1)
    album.library.enroll({"Ada": original}, jobs=1)
    album.regroup()
    assert album.names() == {"a0": "Ada", "a0-edited": "Ada"}


def test_a_scan_of_another_folder_notices_a_deleted_enrolment_photo(album):
    wrong = album.add("known/Ada/1.jpg", 0)
    album.add("known/Bea/1.jpg", 1)
    album.library.enroll(album.folder / "known", jobs=1)
    album.scan(album.add("trip/a0.jpg", 0).parent)
    wrong.unlink()
    report = album.scan(album.folder / "trip")
    assert ([one.path for one in report.skipped], album.names()) == ([wrong], {"1": "Bea"})


def test_renaming_does_not_freeze_tags(album):
    sidecar(album, "a0.jpg", middle("Mum"))
    album.fill(a=1)
    album.library.name("Mum", "Ada")
    sidecar(album, "a0.jpg", middle("Aunt"))
    album.scan()
    assert album.names() == {"a0": "Aunt"}


def test_tags_stay_with_their_person_when_the_name_goes_to_another(album):
    sidecar(album, "a0.jpg", middle("Mum"))
    album.fill(a=1, b=1)
    album.library.name("Mum", "Gran")
    album.library.name(album.face("b0.jpg").person, "Mum")
    album.regroup()
    assert album.names() == {"a0": "Gran", "b0": "Mum"}


@pytest.mark.parametrize(
    ("correct", "groups"),
    [
        (lambda library: library.name(1, "Ada"), ["a0 a1 a2 a3", "b0 b1"]),
        (lambda library: library.reject(1), ["a1 a2", "b0 b1"]),
        (lambda library: library.merge(1, 2), ["a0 a1 a2 a3 b0 b1"]),
        (lambda library: library.ignore(1, 6), ["a1 a2", "b0 b1"]),
    ],
)
def test_a_correction_made_during_grouping_is_obeyed(album, monkeypatch, correct, groups):
    album.fill(a=3, b=2)
    group_faces, pending = regrouping.group_faces, [correct]

    def interrupted(*arguments):
        while pending:
            with Library(album.library.path) as other:
                pending.pop()(other)
        return group_faces(*arguments)

    monkeypatch.setattr(regrouping, "group_faces", interrupted)
    album.add("a3.jpg", 0)
    album.scan()
    if "a0" not in groups[0]:  # the new face may go with either side of a rejection
        shown = [group.replace(" a3", "") for group in album.groups() if "a0" not in group]
        assert shown == groups
    else:
        assert album.groups() == groups
    assert len(album.names()) == (4 if "name" in album.library.history()[0].description else 0)
