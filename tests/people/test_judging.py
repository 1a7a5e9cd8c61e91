import numpy as np
import pytest

from mien.people.judging import Pairs, recalibrated
from tests.support.identities import THRESHOLDS


def test_each_pair_counts_once():
    pairs = Pairs.of(np.eye(5), np.array([0, 0, 0, 1, 1]))
    assert (len(pairs.same), len(pairs.strangers)) == (4, 6)


def with_strangers(mean, deviation):
    return Pairs(np.array([0.1, 0.9, 0.9, 0.9]), mean + deviation * np.array([-1, 1]))


def test_accepts_are_counted_against_the_strangers():
    assert with_strangers(0.1, 0.05).accepted() == pytest.approx(0.75, abs=1e-3)


def test_thresholds_follow_the_set_whose_strangers_rise_most():
    old = with_strangers(0, 0.05)
    moved = recalibrated(
        THRESHOLDS, [(old, with_strangers(0, 0.03)), (old, with_strangers(0, 0.06))]
    )
    assert moved.identify == pytest.approx(THRESHOLDS.identify + 0.04)


def test_a_lower_mean_alone_does_not_loosen_what_libraries_centre_anyway():
    change = with_strangers(0.1, 0.045), with_strangers(0, 0.05)
    moved = recalibrated(THRESHOLDS, [change, change])
    assert moved.verify == pytest.approx(THRESHOLDS.verify - 0.08)
    assert (moved.group, moved.identify) == pytest.approx((THRESHOLDS.group, THRESHOLDS.identify))


def test_nothing_is_lowered_unless_ordinary_faces_were_measured():
    assert (
        recalibrated(THRESHOLDS, [(with_strangers(0.3, 0.1), with_strangers(0, 0.05))])
        == THRESHOLDS
    )
