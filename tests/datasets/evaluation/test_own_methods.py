"""Estimators, arrays, fixed splits and strangers."""

import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.io import savemat
from sklearn.decomposition import PCA
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC
from typer.testing import CliRunner

from mien import MienError, evaluate
from mien.cli.main import app
from mien.datasets.face_embedder import FaceEmbedder
from mien.methods import PyramidLBP, QuadTreeEnsemble
from tests.support.drawn import photo

LABELS = np.arange(60) // 6
_RANDOM = np.random.default_rng(0)
FEATURES = _RANDOM.normal(size=(10, 20))[LABELS] + _RANDOM.normal(0, 1.3, (60, 20))
IMAGES = (_RANDOM.random((10, 16, 16))[LABELS] + 3 * _RANDOM.random((60, 16, 16))) / 4
TRAIN = np.array([np.flatnonzero(np.arange(60) % 3 == third) for third in range(3)])


def by_split(*data, **options):
    (result,) = evaluate(*data, **options)
    return [split.accuracy for split in result.splits]


@pytest.mark.parametrize(
    ("X", "estimator", "given"),
    [
        (FEATURES, make_pipeline(PCA(5), SVC()), FEATURES),
        (FEATURES, RidgeClassifier(), pd.DataFrame(FEATURES)),
        (IMAGES.reshape(60, -1), KNeighborsClassifier(1), IMAGES),
        (IMAGES.reshape(60, -1), GridSearchCV(SVC(), {"C": [1, 9]}, cv=2), list(IMAGES)),
    ],
)
def test_each_split_scores_as_in_scikit_learn(X, estimator, given):
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    expected = cross_val_score(estimator, X, LABELS, cv=folds)
    assert 0.2 < expected.mean() < 1
    assert by_split((given, LABELS.astype(str)), estimator, splits=folds) == pytest.approx(expected)
    assert not hasattr(estimator, "classes_")


def test_names_and_estimators_mix_and_image_estimators_get_images():
    methods = ["no-tree", QuadTreeEnsemble(tree=False), PyramidLBP(), PCA(5), PCA(9), "no-tree"]
    results = evaluate((IMAGES, LABELS), methods, splits=1)
    names = ["no-tree", "QuadTreeEnsemble", "PyramidLBP", "PCA", "PCA-2"]
    assert [result.method for result in results] == names
    assert results[0].accuracy == results[1].accuracy
    assert evaluate((FEATURES, LABELS), {"mine": PCA(5)})[0].method == "mine"


def test_every_form_of_fixed_splits_gives_the_same(tmp_path):
    tests = [np.setdiff1d(np.arange(60), rows) for rows in TRAIN]
    np.savez(tmp_path / "sizes.npz", train_p2=TRAIN, train_p1=TRAIN[:, ::2])
    savemat(tmp_path / "all.mat", {"train": TRAIN + 1.0})
    (tmp_path / "2Train").mkdir()
    for number, train, test in zip((1, 2, 10), TRAIN, tests, strict=True):
        arrays = {"trainIdx": train[:, None] + 1, "testIdx": test[:, None] + 1}
        savemat(tmp_path / f"2Train/{number}.mat", arrays)
    data, method = (FEATURES, LABELS), RidgeClassifier()
    expected = cross_val_score(method, *data, cv=zip(TRAIN, tests, strict=True))
    masks = [np.isin(np.arange(60), rows) for rows in TRAIN]
    for splits in TRAIN, masks, zip(TRAIN, tests, strict=True), *tmp_path.glob("[a2]*"):
        assert by_split(data, method, splits=splits) == pytest.approx(expected)
    assert by_split(data, method, splits=tmp_path / "sizes.npz", train=2) == pytest.approx(expected)
    assert [r.train for r in evaluate(data, method, splits=tmp_path / "sizes.npz")] == [1, 2]
    with pytest.raises(MienError, match=r"no train_p5\. Its sizes are 1, 2"):
        evaluate(data, method, splits=tmp_path / "sizes.npz", train=5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"splits": [(TRAIN[0], TRAIN[0])]}, "both trains and tests on 20 images"),
        ({"splits": [[0, 6, 60]]}, "from 0 to 59"),
        ({"splits": [np.arange(60)]}, "nothing to test"),
        ({"splits": [[0, 1]]}, "train on 2 people"),
        ({"splits": TRAIN[0]}, "Each split is a list"),
        ({"splits": []}, "no split"),
        ({"splits": "absent.npz"}, "does not exist"),
        ({"splits": TRAIN, "train": 2}, "leave out `train`"),
        ({"strangers": 25}, "from 0 to under 1"),
        ({"strangers": 0.9}, "under 2 of 10 people"),
        ({"far": 1}, "between 0 and 1"),
        ({"methods": SVC}, "estimator object"),
        ({"methods": "no.such:Thing"}, "Cannot load the method"),
        ({"methods": PCA(50)}, "The method PCA failed"),
        ({"methods": "ensemble"}, "rows of 20 numbers"),
        ({"pairs": "pairs.txt", "methods": PCA()}, "takes a folder"),
    ],
)
def test_mistakes_are_explained(options, message):
    with pytest.raises(MienError, match=message):
        evaluate((FEATURES, LABELS), **{"methods": SVC()} | options)


def test_open_set_rates_count_right_names_above_the_strangers():
    # Two enrolled people, along the first two axes; the third is a stranger.
    angles = np.radians([0, 90, 5, 30, 50, 85, 10, 20, 40, 44])
    rows, labels = np.column_stack([np.cos(angles), np.sin(angles)]), list("abaaabcccc")
    keep = FunctionTransformer()
    (result,) = evaluate((rows, labels), keep, splits=[[0, 1]], far=[0.1, 0.25, 0.75])
    # Own photos lie 5, 30 and 5 degrees from their person, and one is misnamed.
    assert (result.accuracy, result.splits[0].tested) == (0.75, 4)
    assert result.identified == {0.1: None, 0.25: 0.5, 0.75: 0.75}


def test_strangers_are_kept_out_of_training():
    (closed,) = evaluate((FEATURES, LABELS), RidgeClassifier(), train=2, far=0.1)
    (open_,) = evaluate((FEATURES, LABELS), RidgeClassifier(), train=2, far=0.1, strangers=0.3)
    assert closed.identified == {0.1: None} and closed.open_set is None
    assert [split.tested for split in open_.splits] == [7 * 4] * 5
    assert 0 < open_.identified[0.1] < open_.open_set.rates[-1] == pytest.approx(open_.accuracy)
    assert 0.5 < closed.auc < 1 and closed.roc.rates[-1] == 1


def test_a_pipeline_on_the_network_takes_photos_in_memory():
    photos = [Image.fromarray(photo(person, shot=shot)) for person in range(3) for shot in range(2)]
    pipeline = make_pipeline(FaceEmbedder(), KNeighborsClassifier(1))
    results = evaluate((photos, list("aabbcc")), [pipeline, FaceEmbedder()], splits=1)
    assert [(result.method, result.accuracy) for result in results] == [
        ("FaceEmbedder+KNeighborsClassifier", 1),
        ("FaceEmbedder", 1),
    ]


def test_the_command_takes_an_estimator_and_reports_rates_for_each_split(tmp_path):
    np.savez(tmp_path / "faces.npz", images=IMAGES, labels=LABELS)
    np.savez(tmp_path / "splits.npz", train=TRAIN)
    words = f"evaluate {tmp_path}/faces.npz --splits {tmp_path}/splits.npz --strangers 0.2".split()
    words += ["--method", "sklearn.svm:LinearSVC", "--far", "0.1", "--per-split"]
    done = CliRunner().invoke(app, [*words, "--json", "--roc", f"{tmp_path}/roc.png"])
    (row,) = json.loads(done.stdout)
    assert row["accuracy"] == pytest.approx(np.mean([each["accuracy"] for each in row["splits"]]))
    assert 0 < row["identified"]["0.1"] <= row["accuracy"] and row["true_accepts"]["0.1"] > 0.1
    with Image.open(tmp_path / "roc.png") as image:
        assert image.width > 2 * image.height
    table = CliRunner().invoke(app, words).stdout
    assert "Named at 10%" in table and "split 2" in table
