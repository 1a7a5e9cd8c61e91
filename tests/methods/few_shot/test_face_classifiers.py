"""The contract that every few-example classifier keeps. A new one joins `CLASSIFIERS`."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from benchmarks.aligned_splits import AlignedSet
from mien.methods import (
    AdaptiveBlockClassifier,
    PyramidLBP,
    PyramidLBPClassifier,
    QuadTreeClassifier,
    QuadTreeEnsemble,
)
from mien.methods.few_shot.eigenfaces import Eigenfaces
from tests.support.aligned_faces import people

FAMILIES = [AdaptiveBlockClassifier, QuadTreeClassifier, QuadTreeEnsemble, PyramidLBPClassifier]
CLASSIFIERS = [
    *(family(form=form) for family in FAMILIES for form in ("enhanced", "published")),
    QuadTreeEnsemble(select=True, n_trees=4),
    QuadTreeEnsemble(select=True, form="published"),
    PyramidLBPClassifier(classifier="svm"),
    Eigenfaces(),
]
CANNOT_APPLY = {
    "check_classifiers_train": "its classes differ only in the brightness of two pixels, "
    "and these methods are built to ignore brightness",
}

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(params=CLASSIFIERS, ids=repr)
def classifier(request):
    return clone(request.param)


@parametrize_with_checks(
    [family(image_shape=(1, -1)) for family in (*FAMILIES, PyramidLBP)],
    expected_failed_checks=lambda _: CANNOT_APPLY,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_string_labels_unequal_classes_and_an_odd_size(classifier):
    images, labels = people([9, 4, 6, 2], shape=(45, 38))
    names, tested = np.array(["Zoë", "Ada", "李", "Bo"])[labels], np.diff(labels, append=9) > 0
    classifier.fit(images[~tested], names[~tested])
    assert classifier.predict(images[tested]).tolist() == names[tested].tolist()


def test_one_photo_a_person(classifier):
    images, labels = people([2] * 22)
    assert classifier.fit(images[::2], labels[::2]).score(images[1::2], labels[1::2]) > 0.9


def test_scores_depend_on_neither_type_nor_batch_nor_pickling(classifier):
    images, labels = people([3] * 4)
    scores = classifier.fit(images, labels).decision_function(images)
    restored = pickle.loads(pickle.dumps(classifier))
    variants = images / 255, images.astype(np.uint16) * 257, images.astype(int), list(images)
    for variant in variants:
        np.testing.assert_allclose(restored.decision_function(variant), scores, atol=1e-4)
    np.testing.assert_allclose(restored.decision_function(images[:1]), scores[:1], atol=1e-3)


@pytest.mark.parametrize("level", [0, 200])
def test_blank_images_give_finite_scores(classifier, level):
    blank = np.full((4, 32, 32), level, np.uint8)
    classifier.fit(blank, [0, 0, 1, 1])
    assert np.isfinite(classifier.decision_function(np.vstack([blank, people([1])[0]]))).all()


def test_the_same_photo_twice_is_no_trouble(classifier):
    images, labels = people([2] * 4)
    classifier.fit(images[::2].repeat(2, axis=0), labels)
    assert classifier.score(images[::2], labels[::2]) == 1


@pytest.mark.parametrize("family", FAMILIES)
def test_flat_rows_in_a_grid_searched_pipeline(family):
    images, labels = people([4] * 3, shape=(24, 20))
    pipeline = make_pipeline(MinMaxScaler((-1, 1)), family(image_shape=(24, 20)))
    grid = {f"{family.__name__.lower()}__form": ["enhanced", "published"]}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise")
    assert search.fit(images.reshape(12, -1), labels).best_score_ == 1


@pytest.mark.parametrize(
    ("settings", "images", "labels", "message"),
    [
        ({}, np.ones((2, 64)), [0, 1], r"image_shape=\(height, width\).*\(2, 64\)"),
        ({"image_shape": (5, 5)}, np.ones((2, 64)), [0, 1], r"\(2, 64\) and image_shape=\(5, 5\)"),
        ({}, np.ones((2, 8, 8, 3)), [0, 1], "colour to grey"),
        ({}, [np.ones((8, 8)), np.ones((9, 8))], [0, 1], r"\(8, 8\) and \(9, 8\)"),
        ({}, np.full((2, 8, 8), np.nan), [0, 1], "NaN"),
        ({}, np.ones((2, 8, 8)), [0, 1, 2], "got 2 and 3"),
        ({}, np.ones((2, 8, 8)), ["Ada", "Ada"], "2 people.*Ada"),
        ({"form": "best"}, np.ones((2, 8, 8)), [0, 1], "'published'; got 'best'"),
    ],
)
@pytest.mark.parametrize("family", FAMILIES)
def test_errors_say_what_was_given(family, settings, images, labels, message):
    with pytest.raises(ValueError, match=message):
        family(**settings).fit(images, labels)


def test_queries_of_another_size_are_refused():
    fitted = QuadTreeEnsemble().fit(*people([1, 1], shape=(30, 20)))
    with pytest.raises(ValueError, match=r"\(20, 30\).*\(30, 20\)"):
        fitted.predict(np.ones((1, 20, 30)))


@pytest.mark.parametrize(
    ("family", "name", "photos", "least"),
    [
        (QuadTreeEnsemble, "orl_32x32", 1, 0.78),
        (QuadTreeEnsemble, "orl_32x32", 2, 0.935),
        (QuadTreeEnsemble, "yaleb_32x32", 5, 0.975),
        (AdaptiveBlockClassifier, "yaleb_32x32", 5, 0.975),
        (QuadTreeClassifier, "yaleb_32x32", 5, 0.975),
        (PyramidLBPClassifier, "yaleb_32x32", 5, 0.97),
    ],
)
def test_accuracy_on_real_faces(data, family, name, photos, least):
    assert np.mean(AlignedSet(data, name).accuracies(family(), photos, range(1))) > least
