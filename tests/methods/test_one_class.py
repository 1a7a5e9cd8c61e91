import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ortho_group
from sklearn.utils.estimator_checks import parametrize_with_checks

from mien.methods import OneClassFilter
from mien.methods.one_class import find_core, support
from tests.support.identities import WIDTH, someone, strangers

seeds = st.integers(0, 1000)


def spoiled(seed, true=12, wrong=5, spread=0.6):
    random = np.random.default_rng(seed)
    return np.vstack([someone(random, true, spread), strangers(random, wrong)])


@parametrize_with_checks([OneClassFilter(), OneClassFilter(form="published")])
def test_follows_the_estimator_contract(estimator, check):
    check(estimator)


@given(seeds)
def test_a_clean_set_loses_rows_only_as_published(seed):
    rows = spoiled(seed, wrong=0)
    assert (OneClassFilter(form="published").fit_predict(rows) == -1).any()
    assert (OneClassFilter().fit_predict(rows) == 1).all()


@given(seeds, st.integers(1, 18), st.sampled_from([0.01, 0.2, 0.5]))
def test_flags_exactly_the_intruders(seed, wrong, spread):
    labels = OneClassFilter().fit_predict(spoiled(seed, 12, wrong, spread))
    assert labels.tolist() == [1] * 12 + [-1] * wrong


@given(seeds, st.integers(3, 11))
def test_the_larger_of_two_classes_stays(seed, second):
    random = np.random.default_rng(seed)
    rows = np.vstack([someone(random, 12, 0.5), someone(random, second, 0.2)])
    assert OneClassFilter().fit_predict(rows).tolist() == [1] * 12 + [-1] * second


@given(seeds)
def test_coefficients_have_length_one_and_the_objective_never_rises(seed):
    core = find_core(spoiled(seed, 20, 20, spread=2).astype(float), 1, 1, 6)
    assert np.linalg.norm(core.coefficients) == pytest.approx(1)
    assert (np.diff(core.objective) <= 1e-8).all()


@pytest.mark.parametrize("form", ["enhanced", "published"])
def test_row_order_and_rotation_change_nothing(form):
    rows = spoiled(0)
    order = np.random.default_rng(0).permutation(len(rows))
    turned = rows[order] @ ortho_group.rvs(WIDTH, random_state=0)
    first, second = (OneClassFilter(form=form).fit(X) for X in (rows, turned))
    assert np.array_equal(first.labels_[order], second.labels_)
    assert first.scores_[order] == pytest.approx(second.scores_, abs=1e-5)


def test_strangers_have_no_main_class():
    method = OneClassFilter().fit(strangers(np.random.default_rng(0), 20))
    assert not method.has_main_class_
    assert (method.labels_ == 1).all()


@pytest.mark.parametrize("form", ["enhanced", "published"])
@pytest.mark.parametrize("rows", [np.eye(4)[:1], np.eye(4)[:2], np.ones((6, 4)), np.zeros((6, 4))])
def test_sets_that_allow_no_verdict_get_no_flags(rows, form):
    method = OneClassFilter(form=form).fit(rows)
    assert (method.labels_ == 1).all()
    assert np.isfinite(method.scores_).all()


def test_a_large_set_is_judged_from_a_sample():
    labels = OneClassFilter().fit_predict(spoiled(0, 3000, 2000, 0.3))
    assert labels.tolist() == [1] * 3000 + [-1] * 2000


def test_support_leaves_each_member_out():
    rows = np.array([[1.0, 0], [0, 1], [0.6, 0.8]])
    assert support(rows, np.array([True, True, False])) == pytest.approx([0, 0, 1.4 / 2**0.5])


@pytest.mark.parametrize("setting", [{"form": "new"}, {"support_ratio": 1}, {"n_neighbors": 0}])
def test_a_bad_setting_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        OneClassFilter(**setting).fit(spoiled(0))
