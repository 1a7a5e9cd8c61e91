import datetime
import os
import shutil

import cv2
import pytest

from mien import Library, MienError
from tests.support.drawn import photo
from tests.support.edits import EDITS, edited_copy, snapshot
from tests.support.library import Album

COPIED_IN_2024 = (datetime.datetime(2024, 5, 5).timestamp(),) * 2


@pytest.fixture(scope="module")
def album(tmp_path_factory):
    album = Album(tmp_path_factory.mktemp("finding"))
    shown = {
        "2013/a": [0], "2015-06-30/ab": [0, 1], "2015-08/abd": [0, 1, 2], "2016/b": [1],
        "2016/d": [2], "2016/a stranger": [0, 3], "2016/a ignored": [0, 4], "2016/no one": [],
        "loose/a undated": [0],
    }  # fmt: skip
    for shot, (name, people) in enumerate(shown.items()):
        os.utime(album.save(f"{name}.jpg", snapshot(*people, shot=shot)), COPIED_IN_2024)
    far = cv2.resize(snapshot(0, shot=40), (1280, 800))
    far[40:120, 1100:1180] = cv2.resize(photo(1), (80, 80), interpolation=cv2.INTER_AREA)
    album.save("2016/a tiny.jpg", far)
    shutil.copy2(album.folder / "2013/a.jpg", album.folder / "loose/a copy.jpg")
    album.scan()
    for name, file in ("Änna", "2013/a"), ("Ben", "2016/b"), ("Dad", "2016/d"):
        album.library.name(album.face(f"{file}.jpg").person, name)
    ignored = album.library.faces(album.folder / "2016/a ignored.jpg")
    album.library.ignore([face.id for face in ignored if face.name != "Änna"])
    assert len(album.library.faces(album.folder / "2016/a tiny.jpg")) == 2
    yield album
    album.library.close()


def stems(found):
    return sorted(one.path.stem for one in found)


@pytest.mark.parametrize(
    ("who", "options", "expected"),
    [
        (["anna", "Ben"], {"since": 2015, "until": 2015, "without": "Dad"}, "ab"),
        (["Anna"], {"only": True}, "a,a copy,a ignored,a tiny,a undated"),
        (["Anna", "Ben"], {"only": True, "until": 2015}, "ab"),
        ([], {"any": ["Ben", "Dad"], "without": ["Anna"]}, "b,d"),
        (["Dad"], {"any": ["Ben", "Anna"]}, "abd"),
        ([], {"any": ["Ben", "Dad"], "only": True}, "b,d"),
        ([], {"since": 2016, "until": 2016, "without": ["Anna", "Ben"]}, "d,no one"),
        ([], {"within": ["2013", "2015-08"]}, "a,abd"),
        (["Anna"], {"within": "loose", "until": 2013}, "a copy"),
        ([], {"since": "2013-06-30", "until": "2015-07"}, "a,a copy,ab"),
        ([], {"since": "2015-08-31", "until": datetime.date(2015, 12, 31)}, "abd"),
    ],
)
def test_questions(album, who, options, expected):
    assert stems(album.library.find(*who, **options)) == expected.split(",")


def test_results_carry_their_dates_and_a_search_by_date_counts_the_undated(album):
    found = album.library.find("Anna", until=2015)
    assert [(one.date, one.date_source) for one in found] == [
        ("2013", "folder"), ("2015-06-30", "folder"), ("2015-08", "folder"), ("2013", "folder")
    ]  # fmt: skip
    assert (found.undated, album.library.find("Ben", until=2015).undated) == (1, 0)
    (undated,) = album.json("find", "Anna", "--from", "2024")
    assert (undated["date"][:7], undated["date_source"]) == ("2024-05", "file")
    said = album.run(
        "find", "Anna", "--in", album.folder / "loose", "--to", "2000", status=1
    ).stderr
    assert "1 picture has no real date" in said


def test_a_photo_stands_for_a_person_anywhere(album):
    anna, dad, stranger = photo(0, shot=70), photo(2, shot=71), photo(4, shot=72)
    assert stems(album.library.find(anna, "Ben", without=dad, until=2015)) == ["ab"]
    assert album.library.find(any=stranger) == album.library.find("Anna", stranger) == []
    assert album.library.describe(album.folder / "2016/d.jpg").startswith("Dad")
    assert {f.name for f in album.library.faces(person=str(album.folder / "2016/d.jpg"))} == {"Dad"}
    with pytest.raises(MienError, match="No one in the library looks like"):
        album.library.faces(person=stranger)


def test_people_in_a_folder_with_zeros_for_the_absent(album):
    rows = album.json("people", "--named", "--in", album.folder / "2015-06-30")
    assert sorted((row["name"], row["faces"], row["files"]) for row in rows) == [
        ("Ben", 1, 1), ("Dad", 0, 0), ("Änna", 1, 1)
    ]  # fmt: skip
    assert [(p.name, p.faces, p.files) for p in album.library.people(within=["2013", "loose"])] == [
        ("Änna", 2, 3)
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "Say what to find"),
        ({"since": 2016, "until": 2015}, "No date is both"),
        ({"since": "30.6.2015"}, "A date is written"),
        ({"since": 2015, "only": True}, "needs someone"),
        ({"within": "nowhere"}, "not in the library"),
        ({"any": "Ben", "jpeg": True}, "are for copies"),
    ],
)
def test_a_question_that_makes_no_sense_says_why(album, options, cause):
    with pytest.raises(MienError, match=cause):
        album.library.find(**options)


def test_near_misses_are_counted_and_listed_until_they_are_settled(tmp_path):
    album = Album(tmp_path)
    album.add("with Cy.jpg", 1, 2)
    album.fill(a=2, b=1, c=1)
    library, near = album.library, album.face("b0.jpg")
    library.name(album.face("a0.jpg").person, "Ada")
    library.name(album.face("c0.jpg").person, "Cy")
    with library._store.writing():  # no two test faces are alike enough to be a near miss
        library._store.run(
            "INSERT INTO candidate_pairs (face, other, likelihood, score) VALUES (?, ?, 0.5, 0.3)",
            album.face("a0.jpg").id, near.id,
        )  # fmt: skip
    assert "2 more may show Ada; --maybe lists them." in album.run("find", "Ada").stderr
    assert stems(library.find("Ada", maybe=True)) == ["b0", "with Cy"]
    assert stems(library.find("Ada", maybe=True, only=True)) == ["b0"]
    assert stems(library.find("Ada", "Cy", maybe=True)) == ["with Cy"]
    assert (library.find("Ada", without="Cy").maybe, library.find(any=["Ada", "Cy"]).maybe) == (
        1,
        1,
    )
    library.apart("Ada", near.person)
    assert (library.find("Ada").maybe, library.find("Ada", maybe=True)) == (0, [])
    library.close()


def test_an_edit_borrows_the_date_and_a_drive_that_is_away_is_counted(tmp_path):
    album = Album(tmp_path)
    original = album.save("IMG_20130630_101500.jpg", snapshot(0))
    edited_copy(original, EDITS["halved"], "small.jpg")
    album.scan()
    album.library.close()
    with Library(album.library.path) as library:
        assert [one.date for one in library.find(1, until=2013)] == ["2013-06-30T10:15:00"] * 2
        album.folder.rename(tmp_path / "unplugged")
        library.scan()
        found = library.find(1)
        assert (found, found.away) == ([], 2)
