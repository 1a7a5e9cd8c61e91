import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

from benchmarks.suites.methods.image_sets import accuracy, eth80_splits
from mien.methods import ImageSetClassifier
from mien.methods.image_sets import _Gaussians
from mien.numeric.arrays import unit_rows

MODELS = [
    ImageSetClassifier(),
    ImageSetClassifier(solver="iterative"),
    ImageSetClassifier(form="published"),
]
LABELS = np.repeat(["a", "b", "c"], 3)


def sets(seed=0, apart=3):
    """Each class varies along an axis of its own, around a mean `apart` from the others'."""
    random, axes = np.random.default_rng(seed), np.repeat(np.eye(12)[:3], 3, axis=0)
    return [
        1 + apart * axis + random.normal(size=(random.integers(20, 30), 12)) * (0.1 + 2 * axis)
        for axis in axes
    ]


@pytest.mark.parametrize("published", [False, True])
def test_thin_factors_equal_explicit_matrix_logarithms(published):
    gallery = [frames[: 2 + 2 * number] for number, frames in enumerate(sets())]
    logs = []
    for frames in gallery:
        values, vectors = np.linalg.eigh(np.cov(frames.T))
        ridge = 1e-3 * values.sum()
        log = np.log(values + ridge) if published else np.log1p(values / ridge)
        logs.append((vectors * log @ vectors.T).ravel())
    gaussians, logs = _Gaussians.of(gallery, published), unit_rows(np.array(logs))
    assert gaussians.cosines(gaussians)[1] == pytest.approx(logs @ logs.T, abs=1e-8)


@pytest.mark.parametrize("model", MODELS)
def test_order_does_not_matter(model):
    scores = clone(model).fit(sets(), LABELS).decision_function(sets(1))
    backwards = clone(model).fit([frames[::-1] for frames in sets()][::-1], LABELS[::-1])
    assert backwards.decision_function([s[::-1] for s in sets(1)]) == pytest.approx(
        scores, abs=1e-6
    )
    assert (backwards.predict(sets()) == LABELS).all()


def test_classes_with_one_mean_are_told_apart():
    gallery, probes = ([s - s.mean(0) + 1 for s in sets(seed, apart=0)] for seed in (0, 1))
    assert accuracy(ImageSetClassifier(), (gallery, LABELS, probes, LABELS)) == 100
    assert accuracy(None, (gallery, LABELS, probes, LABELS)) < 70


@pytest.mark.parametrize("model", MODELS)
def test_single_and_repeated_frames(model):
    frames = np.eye(3) + 0.1
    fitted = clone(model).fit(frames[:, None], [5, 6, 7])
    assert fitted.predict(np.repeat(frames[:, None], 4, axis=1)).tolist() == [5, 6, 7]


def test_without_sparsity_the_iterative_solver_is_ridge_regression():
    model = ImageSetClassifier(solver="iterative", sparsity=0, mean_weight=1, alpha=0.1)
    means, query = unit_rows(np.array([s.mean(0) for s in sets()])), unit_rows(sets(1)[0].mean(0))
    code = np.linalg.solve(means @ means.T + 0.1 * np.eye(9), means @ query)
    errors = [np.sum((query - (code * (name == LABELS)) @ means) ** 2) for name in "abc"]
    assert -model.fit(sets(), LABELS).decision_function(sets(1)[:1])[0] == pytest.approx(errors)


def test_it_works_in_scikit_learns_tools():
    assert cross_val_score(ImageSetClassifier(), sets(), LABELS, cv=3).min() == 1


@pytest.mark.parametrize(
    ("gallery", "message"),
    [
        ([np.ones(3), np.ones(3)], "has the shape"),
        ([np.ones((2, 3)), np.ones((2, 4))], "one size"),
        ([np.ones((2, 3)), np.full((2, 3), np.nan)], "NaN"),
        ([np.ones((2, 3))], "1 sets but 2 labels"),
    ],
)
def test_bad_sets_are_named(gallery, message):
    with pytest.raises(ValueError, match=message):
        ImageSetClassifier().fit(gallery, [0, 1])


def test_eth80_target(data):
    assert np.mean([accuracy(ImageSetClassifier(), split) for split in eth80_splits(data)]) >= 94
