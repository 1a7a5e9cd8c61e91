import numpy as np
import pytest
from sklearn.metrics import roc_auc_score, roc_curve

from mien.datasets.evaluation.rates import NEVER, Claims


@pytest.mark.parametrize("seed", range(5))
def test_rates_equal_scikit_learns_even_with_ties(seed):
    random = np.random.default_rng(seed)
    claims = Claims(random.normal(1.5, 1, 80).round(1), random.normal(0, 1, 400).round(1))
    truth, scores = np.repeat([1, 0], [80, 400]), np.hstack([claims.true, claims.false])
    false, true, thresholds = roc_curve(truth, scores, drop_intermediate=False)
    for rate, share in claims.at([0.0025, 0.01, 0.1, 0.5], 400).items():
        assert share == pytest.approx(true[false <= rate + 1e-12].max())
    assert claims.area() == pytest.approx(roc_auc_score(truth, scores))
    assert claims.equal_error() == pytest.approx(np.maximum(false, 1 - true).min())
    best = max(np.mean((scores >= threshold) == truth) for threshold in thresholds)
    assert np.mean((scores >= claims.best_threshold()) == truth) == best


def test_a_rate_that_too_few_false_claims_cannot_measure_is_none():
    assert Claims(np.ones(5), np.zeros(100)).at([0.001, 0.01], 100) == {0.001: None, 0.01: 1}
    assert Claims().at([0.01], 0) == {0.01: None}


def test_a_claim_that_never_passes_caps_the_curve():
    curve = Claims(np.array([NEVER, 1, 1, 1]), np.zeros(10)).curve(10)
    assert (curve.false_accepts[0], curve.false_accepts[-1]) == (0.1, 1)
    assert set(curve.rates) == {0.75}
