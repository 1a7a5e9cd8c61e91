import numpy as np
import pytest

from mien.people.judging import Pairs, raised, rise_of_strangers
from tests.support.identities import THRESHOLDS


def test_each_pair_with_a_judged_face_counts_once():
    pairs = Pairs.of(np.eye(5), np.array([0, 0, 0, 1, 1]), np.array([1, 1, 1, 0, 0], bool))
    assert (len(pairs.same), len(pairs.strangers)) == (3, 6)


def test_accepts_are_counted_against_the_strangers():
    strangers = np.random.default_rng(0).normal(0.1, 0.05, 5000)
    before = Pairs(np.array([0.1, 0.9, 0.9, 0.9]), strangers)
    assert before.accepted() == pytest.approx(0.75, abs=1e-3)
    rise = rise_of_strangers(before, Pairs(before.same, strangers + 0.04))
    assert raised(THRESHOLDS, rise).identify == pytest.approx(THRESHOLDS.identify + 0.04)
    assert raised(THRESHOLDS, -rise).certain == THRESHOLDS.certain
