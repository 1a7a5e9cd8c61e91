import json

import numpy as np
import pytest
import typer
from PIL import Image
from scipy.io import savemat
from typer.testing import CliRunner

from mien.cli.commands.evaluate import COMMANDS
from mien.cli.common import Settings
from mien.datasets.evaluation import evaluate
from mien.datasets.evaluation.array_files import read_arrays
from mien.datasets.evaluation.damage import DAMAGES
from mien.errors import MienError
from tests.support.aligned_faces import people
from tests.support.drawn import photo

IMAGES, LABELS = people([4] * 3, shape=(20, 16))
BY_COLUMN = IMAGES.swapaxes(1, 2).reshape(12, -1)


@pytest.fixture
def faces(tmp_path):
    np.savez(tmp_path / "faces.npz", images=IMAGES, labels=LABELS)
    return tmp_path / "faces.npz"


@pytest.mark.parametrize(
    ("name", "arrays"),
    [
        ("a.mat", {"fea": BY_COLUMN.astype(float), "gnd": LABELS[:, None] + 1}),
        ("a.MAT", {"X": BY_COLUMN.T, "Y": LABELS.astype(str).astype(object)}),
        ("a.mat", {"images": np.moveaxis(IMAGES, 0, -1), "labels": LABELS}),
        ("a.npz", {"X": IMAGES.reshape(12, -1), "y": LABELS.astype(str)}),
        ("a.npz", {"arr_0": IMAGES[:, None], "arr_1": LABELS, "notes": np.array([{}])}),
    ],
)
def test_common_layouts_give_the_same_faces(tmp_path, name, arrays):
    with (tmp_path / name).open("wb") as file:
        np.savez(file, **arrays) if name.endswith("npz") else savemat(file, arrays)
    images, labels = read_arrays(tmp_path / name, (20, 16))
    np.testing.assert_array_equal(images, IMAGES)
    assert np.unique(labels, return_inverse=True)[1].tolist() == LABELS.tolist()


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"pictures": IMAGES}, "it has pictures"),
        ({"X": IMAGES, "y": LABELS[1:]}, "11 labels"),
        ({"X": BY_COLUMN, "y": LABELS}, "rows of 320 numbers.*image_shape"),
        ({"X": IMAGES * np.nan, "y": LABELS}, "finite"),
        ({"X": IMAGES, "y": LABELS.astype(object)}, "Cannot read"),
        ({"X": IMAGES, "y": np.arange(12)}, "2 people with at least 2"),
    ],
)
def test_unusable_files_are_explained(tmp_path, arrays, message):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(MienError, match=message):
        evaluate(tmp_path / "a.npz")


@pytest.mark.parametrize("name", ["a.npz", "a.mat"])
@pytest.mark.parametrize("content", [b"", b"not what its name says" * 20])
def test_broken_files_are_explained(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(MienError, match="Cannot read"):
        evaluate(tmp_path / name)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": ["magic"]}, "no method 'magic'.*ensemble"),
        ({"train": 4}, "at least 5"),
        ({"train": 0}, "at least 1"),
        ({"damage": "dead-pixels", "levels": [8]}, "from 0 to 1"),
        ({"levels": [1]}, "Choose the damage"),
        ({"plot": "a.txt"}, "must end in"),
    ],
)
def test_bad_options_are_explained(faces, options, message):
    with pytest.raises(MienError, match=message):
        evaluate(faces, **options)


def test_damage_lowers_accuracy_and_runs_repeat(faces):
    def accuracies():
        results = evaluate(faces, ["eigenfaces"], damage="occlusion", levels=[0, 1])
        return [result.accuracy for result in results]

    assert accuracies() == accuracies() == [1, pytest.approx(1 / 3, abs=0.2)]


@pytest.mark.parametrize("kind", DAMAGES)
def test_damage_of_level_zero_changes_nothing(kind):
    damage = DAMAGES[kind]
    assert (damage.apply(IMAGES, 0, seed=0) == IMAGES).all()
    assert (damage.apply(IMAGES, damage.usual, seed=0) != IMAGES).any()


def test_unaligned_photos_are_aligned_and_strays_left_out(tmp_path, caplog):
    for person in range(3):
        (tmp_path / str(person)).mkdir()
        for shot in range(3):
            margins = (40 * shot, 20), (100 - 50 * shot, 30 * person), (0, 0)
            placed = np.pad(photo(person, shot=shot), margins, "edge")
            Image.fromarray(placed).save(tmp_path / f"{person}/{shot}.png")
    (tmp_path / "0/broken.jpg").write_bytes(b"no")
    Image.new("RGB", (200, 200)).save(tmp_path / "1/blank.png")
    results = evaluate(tmp_path, ["ensemble", "sface"], train=1, splits=2)
    assert [result.accuracy for result in results] == [1, 1]
    assert "broken.jpg" in caplog.text and "Left out 2 of 11" in caplog.text


def test_the_command_prints_json_and_draws_both_pictures(faces, tmp_path):
    app = typer.Typer()
    app.command()(*COMMANDS)
    plot, partition = tmp_path / "plot.png", tmp_path / "trees.png"
    words = [faces, "--splits", 1, "--json", "--plot", plot, "--partition", partition]
    done = CliRunner().invoke(app, list(map(str, words)), obj=Settings(None, None, None))
    rows = json.loads(done.stdout)
    assert {"eigenfaces", "fisherfaces", "no-tree", "sface"} < {row["method"] for row in rows}
    assert list(rows[0]) == ["method", "accuracy", "std", "fit_s", "predict_s"]
    for picture in plot, partition:
        with Image.open(picture) as image:
            assert image.width > image.height
    with pytest.raises(MienError, match="already exists"):
        evaluate(faces, plot=plot)
