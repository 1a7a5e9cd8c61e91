import json
import stat
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import onnx
import pytest
from PIL import Image
from typer.testing import CliRunner

from mien import Library
from mien.cli.main import app
from mien.models.catalogue import cache_folder, choose_model
from mien.parallel.workers import Workers
from tests.support.networks import patterns, tiny_network


def run(library, *words):
    arguments = ["--library", library.path, *words, "--json"]
    return json.loads(
        CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout
    )


@pytest.fixture
def painted(tmp_path, collins, monkeypatch):
    """A library of one face under twelve masks, which a tiny network takes for twelve people."""
    monkeypatch.setattr(
        Workers, "local", lambda jobs=None: Workers(lambda: ThreadPoolExecutor(1), 1)
    )
    face = cv2.resize(collins[30:222, 130:322], (96, 96), interpolation=cv2.INTER_AREA)
    for number, (mask, name) in enumerate(zip(*patterns(0, 12, 4, side=96, cast=25), strict=True)):
        (tmp_path / "known" / name).mkdir(parents=True, exist_ok=True)
        # Without a scene of its own, each photo would be taken for an edit of the others.
        random = np.random.default_rng(number)
        photo = cv2.resize(random.integers(256, size=(6, 10, 3), dtype=np.uint8), (256, 160))
        top, left = 32 * random.integers((3, 6))
        photo[top : top + 96, left : left + 96] = cv2.addWeighted(face, 0.5, mask, 0.5, 0)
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


def test_a_library_moved_with_its_adapted_model_keeps_working(painted, tmp_path):
    model, said = painted.adapt(steps=0).model, confirmed(painted)
    copies = list(cache_folder().rglob(f"{choose_model(model).identity}*"))
    assert copies and {stat.S_IMODE(file.stat().st_mode) for file in copies} == {0o600}
    painted.close()
    (moved := tmp_path / "moved").mkdir()
    for file in painted.path, model:
        file.rename(moved / file.name)
    with Library(moved / painted.path.name) as library:
        report = library.scan()
        assert (report.model, report.read) == (str(moved / model.name), 0)
        assert confirmed(library) == said


def test_adapt_changes_nothing_if_it_gains_nothing(painted):
    while (result := run(painted, "adapt", "--steps", 0))["kept"]:
        assert result["after"] > result["before"]
    files = set(painted.path.parent.iterdir())
    assert run(painted, "adapt", "--steps", 0) == result
    assert set(painted.path.parent.iterdir()) == files
