import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from mien.methods import MultiViewClustering
from mien.methods.multiview.terms import Directions
from mien.numeric.eigen import leading_eigenvectors

forms = pytest.mark.parametrize("form", ["enhanced", "published"])


def blobs(n=120, clusters=4, seed=0, noise=1.0):
    rows, truth = make_blobs(n, 60, centers=clusters, cluster_std=noise, random_state=seed)
    return np.split(rows, [20, 45], axis=1), truth


def documents(n, words, seed):
    """Word counts on three topics, each of which favours a third of the words."""
    random = np.random.default_rng(seed)
    topics = np.arange(n) % 3
    drawn = random.integers(0, words // 3, (n, 40)) * 3
    drawn += np.where(random.random((n, 40)) < 0.8, topics[:, None], random.integers(0, 3, (n, 40)))
    places = np.repeat(np.arange(n), 40), drawn.ravel()
    return sparse.csr_array((np.ones(n * 40), places), (n, words)), topics


@settings(max_examples=10)
@given(st.integers(0, 1000), st.integers(2, 6), st.sampled_from([1e-6, 1, 1e6]))
def test_separate_blobs_are_found_and_counted_at_any_scale(seed, clusters, scale):
    views, truth = blobs(clusters=clusters, seed=seed)
    method = MultiViewClustering(random_state=0).fit([views[0] * scale, *views[1:]])
    assert method.n_clusters_ == clusters
    assert adjusted_rand_score(truth, method.labels_) == 1


@pytest.mark.parametrize("centres", [[[10], [30], [50]], [[10, 10], [30, 30], [50, 50]]])
def test_narrow_views_are_compared_by_distance(centres):
    rows, truth = make_blobs(150, centers=centres, random_state=0)
    assert adjusted_rand_score(truth, MultiViewClustering(None, 0).fit_predict(rows)) == 1


def test_one_blob_is_one_cluster():
    assert MultiViewClustering(random_state=0).fit(blobs(clusters=1)[0]).n_clusters_ == 1


@forms
def test_the_embedding_is_orthonormal_and_the_weights_sum_to_one(form):
    method = MultiViewClustering(4, 0, form=form, n_components=7)
    embedding = method.fit_transform(blobs(noise=6)[0])
    assert embedding.T @ embedding == pytest.approx(np.eye(7), abs=1e-8)
    assert method.weights_.min() >= 0
    assert method.weights_.sum() == pytest.approx(1)


@forms
def test_equal_views_weigh_the_same_and_noise_the_least(form):
    (view, *_), _ = blobs(noise=4)
    noise = np.random.default_rng(0).standard_normal(view.shape)
    weights = MultiViewClustering(4, 0, form=form).fit([view, noise, view]).weights_
    assert weights[0] == pytest.approx(weights[2])
    assert weights[1] < weights[0]


def test_the_published_objective_never_rises():
    views, _ = blobs(noise=9)
    views[0] = np.random.default_rng(0).standard_normal((120, 20))
    objective = MultiViewClustering(4, 0, form="published", alpha=100).fit(views).objective_
    assert len(objective) > 1
    assert (np.diff(objective) <= 1e-9).all()


def test_the_iterative_solver_finds_repeated_eigenvalues():
    random = np.random.default_rng(0)
    values = np.concatenate([[1.0] * 5, random.uniform(-1, 0.9, 995)])
    start = random.standard_normal((1000, 9))
    vectors = leading_eigenvectors(lambda block: values[:, None] * block, start, 5)
    assert np.linalg.svd(vectors[:5, :5])[1] == pytest.approx(np.ones(5), abs=1e-4)


@pytest.mark.parametrize(("n", "words"), [(90, 300), (300, 90), (1100, 1200)])
def test_sparse_and_dense_views_agree(n, words):
    counts, topics = documents(n, words, seed=0)
    as_sparse, as_dense = (Directions.of(view) for view in (counts, counts.toarray()))
    exact = np.linalg.svd(as_dense.rows, compute_uv=False)[:4]
    assert as_sparse.components(4)[1] == pytest.approx(exact, rel=1e-3)
    assert as_dense.components(4)[1] == pytest.approx(exact, rel=1e-3)
    assert as_sparse.neighbours(5)[0] == pytest.approx(as_dense.neighbours(5)[0], abs=1e-5)
    labels = MultiViewClustering(3, 0).fit_predict([counts, documents(n, words, 1)[0].toarray()])
    assert adjusted_rand_score(topics, labels) > 0.95


def test_a_large_sparse_view_is_never_made_dense():
    counts, topics = documents(10_200, 60, seed=0)
    counts.resize((10_200, 10**6))
    assert adjusted_rand_score(topics, MultiViewClustering(3, 0).fit_predict([counts])) > 0.95


@forms
def test_duplicates_and_constant_views_give_finite_results(form):
    rows = np.repeat(np.eye(12)[:2], 15, axis=0)
    method = MultiViewClustering(2, 0, form=form).fit([rows, np.ones((30, 12)), np.zeros((30, 3))])
    assert np.isfinite(method.embedding_).all()
    assert adjusted_rand_score(rows[:, 0], method.labels_) == 1


def test_fitting_is_repeatable_and_leaves_the_views_alone():
    views, _ = blobs(700, noise=9)
    before = views[0].copy()
    method = MultiViewClustering(4, 0)
    assert np.array_equal(method.fit_predict(views), clone(method).fit_predict(views))
    assert np.array_equal(views[0], before)


@pytest.mark.parametrize(
    ("setting", "views", "message"),
    [
        ({}, [], "one or more views"),
        ({}, [np.eye(4), np.eye(5)], "same number of rows"),
        ({}, [np.full((4, 2), np.nan)], "NaN"),
        ({"n_clusters": 5}, [np.eye(4)], "n_clusters"),
        ({"exponent": 1}, [np.eye(4)], "exponent"),
        ({"form": "new"}, [np.eye(4)], "form"),
    ],
)
def test_bad_input_is_named(setting, views, message):
    with pytest.raises(ValueError, match=message):
        MultiViewClustering(**setting).fit(views)
