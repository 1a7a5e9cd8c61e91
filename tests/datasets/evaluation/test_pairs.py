import numpy as np
import pytest
from PIL import Image
from sklearn.base import BaseEstimator, TransformerMixin

from mien import MienError, evaluate
from mien.datasets.evaluation.pair_lists import read_pairs
from tests.support.drawn import photo

NAMES = ["Ada_L", "Bo", "Cy", "Zoë"]
LINES = [
    *(["Ada_L", 1, 2], ["Bo", 1, 2], ["Ada_L", 1, "Bo", 2], ["Ada_L", 2, "Bo", 1]),
    *(["Cy", 1, 2], ["Zoë", 1, 2], ["Cy", 1, "Zoë", 2], ["Cy", 2, "Zoë", 1]),
]


@pytest.fixture
def folder(tmp_path):
    for person, name in enumerate(NAMES):
        (tmp_path / "lfw" / name).mkdir(parents=True)
        for shot in 1, 2:
            image = Image.fromarray(photo(person, shot=shot))
            image.save(tmp_path / "lfw" / name / f"{name}_{shot:04}.jpg")
    return tmp_path / "lfw"


def written(folder, lines, separator="\t", encoding="utf-8", end="\n"):
    text = "".join(separator.join(map(str, line)) + end for line in lines)
    (folder.parent / "pairs.txt").write_bytes(text.encode(encoding))
    return folder.parent / "pairs.txt"


@pytest.mark.parametrize(
    ("header", "style"),
    [
        ([2, 2], {}),
        ([2, 2], {"separator": "  ", "encoding": "utf-16"}),
        ([4], {"encoding": "utf-8-sig", "end": "\r\n\r\n"}),
        (["name", "imagenum1", "imagenum2"], {"separator": ",", "end": ",\n"}),
        ([], {}),
    ],
)
def test_lists_as_people_save_them_give_the_same_pairs(folder, header, style):
    pairs = read_pairs(written(folder, [header, *LINES], **style), folder)
    assert pairs.same.tolist() == [True, True, False, False] * 2
    assert [pairs.photos[row].name for row in pairs.rows[-1]] == ["Cy_0002.jpg", "Zoë_0001.jpg"]
    folds = [0] * 4 + [1] * 4 if header == [2, 2] else [0, 1, 0, 1, 2, 3, 2, 3]
    assert pairs.folds.tolist() == folds


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([[2, 3], *LINES], "promises 2 folds of 6 pairs"),
        ([*LINES, ["Bo", 1, 7]], "Line 9 .*Bo has no photo 7"),
        ([*LINES, ["Bo", "one"]], "Line 9 .* is neither"),
        (LINES[:2], "at least 2 pairs"),
        ([], "at least 2 pairs"),
    ],
)
def test_bad_lists_are_explained(folder, lines, message):
    with pytest.raises(MienError, match=message):
        read_pairs(written(folder, lines), folder)


def test_a_pair_without_a_face_counts_as_rejected(folder):
    pairs = written(folder, [[2, 2], *LINES])
    Image.new("RGB", (200, 200)).save(folder / "Bo/Bo_0001.jpg")
    (result,) = evaluate(folder, "sface", pairs=pairs, far=0.25, aligned=False)
    assert [(fold.accuracy, fold.tested) for fold in result.splits] == [(0.75, 4), (1, 4)]
    assert (result.left_out, result.true_accepts) == (1, {0.25: 0.75})


def test_features_are_learnt_without_the_people_of_the_tested_fold(folder):
    learnt = []

    class Spy(TransformerMixin, BaseEstimator):
        def fit(self, X, y):
            learnt.append(set(y))
            return self

        def transform(self, X):
            return np.asarray(X)

    pairs = written(folder, [[2, 2], *LINES])
    evaluate(folder, Spy(), pairs=pairs)
    assert learnt == [{"Cy", "Zoë"}, {"Ada_L", "Bo"}]
    with pytest.raises(MienError, match="no method 'ensemble' for pairs"):
        evaluate(folder, "ensemble", pairs=pairs)
