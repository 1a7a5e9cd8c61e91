import json
import stat
from concurrent.futures import ThreadPoolExecutor

import cv2
import onnx
import pytest
from PIL import Image
from typer.testing import CliRunner

from benchmarks.synthetic import fill_library
from mien import Library, MienError
from mien.cli.main import app
from mien.parallel.workers import Workers
from tests.support.networks import patterns, tiny_network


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
    assert wrong.path not in {link.readlink() for link in (tmp_path / "clean").glob("*/*")}
    expected = {"path": str(wrong.path), "label": "Ada", "suggested": "Bob", "score": worst.score}
    assert run(library, "audit")[0] == expected


def test_audit_needs_names(library):
    with pytest.raises(MienError, match="no named faces"):
        library.audit()


def test_audit_reports_a_mixed_person_and_split_separates_them_until_undone(library):
    first, second, *_ = library.people()
    before = [ids(library, person.id) for person in (second, first)]
    library.name(second.id, "Ada")
    library.merge("Ada", first.id)
    assert [doubt["kind"] for doubt in run(library, "audit", "--people")] == ["two_people"]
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


@pytest.fixture
def painted(tmp_path, collins, monkeypatch):
    """A library of one face under twelve masks, which a tiny network takes for twelve people."""
    monkeypatch.setattr(
        Workers, "local", lambda jobs=None: Workers(lambda: ThreadPoolExecutor(1), 1)
    )
    face = cv2.resize(collins[30:222, 130:322], (96, 96), interpolation=cv2.INTER_AREA)
    for number, (mask, name) in enumerate(zip(*patterns(0, 12, 4, side=96, cast=25), strict=True)):
        (tmp_path / "known" / name).mkdir(parents=True, exist_ok=True)
        photo = cv2.addWeighted(face, 0.5, mask, 0.5, 0)
        Image.fromarray(photo).save(tmp_path / "known" / name / f"{number}.png")
    onnx.save(tiny_network(112), tmp_path / "tiny.onnx")
    with Library(tmp_path / "a.mien", model=f"{tmp_path / 'tiny.onnx'}@0,1") as library:
        library.enroll(tmp_path / "known")
        yield library


def confirmed(library):
    return {(face.id, face.name) for face in library.faces() if face.confirmed}


@pytest.mark.parametrize("from_folder", [False, True])
def test_adapt_moves_the_library_to_a_private_file_and_undo_moves_it_back(painted, from_folder):
    said, original = confirmed(painted), painted.scan().model
    result = painted.adapt(painted.path.parent / "known" if from_folder else None, steps=0)
    assert result.kept and result.after > result.before
    assert stat.S_IMODE(result.model.stat().st_mode) == 0o600
    report = painted.scan()
    assert (report.model, report.read) == (str(result.model), 0)
    assert confirmed(painted) == said
    assert painted.undo() == "adapt"
    assert painted.scan().model == original
    assert confirmed(painted) == said


def test_adapt_changes_nothing_if_it_gains_nothing(painted):
    while (result := run(painted, "adapt", "--steps", 0))["kept"]:
        assert result["after"] > result["before"]
    files = set(painted.path.parent.iterdir())
    assert run(painted, "adapt", "--steps", 0) == result
    assert set(painted.path.parent.iterdir()) == files
