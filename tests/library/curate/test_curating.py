import json
import os

import pytest
from typer.testing import CliRunner

from benchmarks.synthetic import fill_library
from mien import Library, MienError
from mien.cli.main import app


@pytest.fixture
def library(tmp_path):
    fill_library(tmp_path / "a.mien", faces=120, people=8)
    with Library(tmp_path / "a.mien") as library:
        yield library


def ids(library, person):
    return {face.id for face in library.faces(person=person)}


def run(library, *words):
    arguments = ["--library", library.path, *words, "--json"]
    return json.loads(
        CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout
    )


def test_audit_finds_a_face_that_was_given_the_wrong_name(library, tmp_path):
    ada, bob, *_ = library.people()
    library.name(ada.id, "Ada")
    library.name(bob.id, "Bob")
    wrong = next(face for face in library.faces(person="Bob") if face.confirmed)
    library.assign(wrong.id, "Ada")
    worst = library.audit(html=tmp_path / "a.html", clean=tmp_path / "clean").photos[0]
    assert (worst.face, worst.path, worst.label, worst.suggested) == (
        wrong.id,
        wrong.path,
        "Ada",
        "Bob",
    )
    assert "data:image/jpeg;base64,/9j/" in (tmp_path / "a.html").read_text()
    assert os.name == "nt" or (tmp_path / "a.html").stat().st_mode & 0o077 == 0
    assert wrong.path not in {link.readlink() for link in (tmp_path / "clean").glob("*/*")}
    expected = {"path": str(wrong.path), "label": "Ada", "suggested": "Bob", "score": worst.score}
    assert run(library, "audit")[0] == expected


def test_namesakes_are_audited_apart(library):
    first, second, *_ = library.people()
    library.name(first.id, "Ada")
    library.name(second.id, "Ada", another=True)
    assert library.audit().people == []


def test_a_flag_that_was_answered_is_not_raised_again(library):
    ada, bob, *_ = library.people()
    library.name(ada.id, "Ada")
    library.name(bob.id, "Bob")
    moved = sorted(ids(library, "Bob"))[:2]
    library.assign(moved, "Ada", only=True)
    flagged = {flag.face: flag.suggested for flag in library.suspects().faces}
    assert [flagged[face] for face in moved] == [bob.id, bob.id]
    library.assign(moved[0], "Ada")
    assert {flag.face for flag in library.suspects().faces} == set(flagged) - {moved[0]}


def test_audit_needs_names(library):
    with pytest.raises(MienError, match="no named faces"):
        library.audit()


def test_audit_reports_a_mixed_person_and_split_separates_them_until_undone(library):
    first, second, *_ = library.people()
    before = [ids(library, person.id) for person in (second, first)]
    library.name(second.id, "Ada")
    library.merge("Ada", first.id)
    assert [finding["kind"] for finding in run(library, "audit", "--people")] == ["two_people"]
    parts = run(library, "split", "Ada")
    assert [part["name"] for part in parts] == ["Ada", None]
    assert [ids(library, part["id"]) for part in parts] == before
    library.undo()
    assert ids(library, "Ada") == before[0] | before[1]


def test_after_a_split_the_name_stays_with_the_part_that_had_it_first(library):
    first, second, *_ = library.people()
    face = min(ids(library, second.id))
    library.name(first.id, "Ada")
    library.merge("Ada", second.id)
    library.assign(face, "Ada")
    library.split("Ada", into=2)
    assert face not in ids(library, "Ada")
    assert library.person("Ada").faces == first.faces


@pytest.mark.parametrize(("into", "message"), [(None, "one person"), (1, "2 to"), (99, "too few")])
def test_a_split_that_makes_no_sense_changes_nothing(library, into, message):
    before = library.faces()
    with pytest.raises(MienError, match=message):
        library.split(library.people()[0].id, into)
    assert library.faces() == before
