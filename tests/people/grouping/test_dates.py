import numpy as np
import pytest

from mien.people.grouping import Faces, group_faces
from tests.support.kin import AGEING, aged, family


def count_groups(vectors, dates=None):
    dates = None if dates is None else np.asarray(dates, float)
    return len(set(group_faces(Faces(vectors, np.ones(len(vectors)), dates=dates), AGEING).groups))


@pytest.mark.parametrize("kinship", [0.36, 0.38])
def test_siblings_who_were_babies_in_different_years_stay_apart(kinship):
    babies = aged(family(4, 4, kinship=kinship)[0], 1)
    assert count_groups(babies) == 1
    assert count_groups(babies, np.repeat([2010.5, 2010.9], 4)) == 1
    assert count_groups(babies, np.repeat([2010.5, 2016.5], 4)) == 2


def growing_child():
    """One child at 1 and at 4, hardly alike, among others born in other years."""
    child = family(4, 4, kinship=0.19)[0]
    others = family(4, 4, 4, seed=1)[0][:, ::-1]
    ages, born = np.repeat([1, 4, 2, 2, 2], 4), np.repeat([2010, 2010, 1990, 2000, 2020], 4)
    return aged(np.vstack([child, np.roll(others, -20, axis=1)]), ages), born + ages + 0.5


def test_dates_follow_a_child_who_grows():
    vectors, dates = growing_child()
    assert count_groups(vectors) == 5
    assert count_groups(vectors, dates) == 4


@pytest.mark.parametrize("scanned", [1.0, 0.5], ids=["all", "half"])
def test_the_day_of_a_scan_does_not_split_anyone(scanned):
    vectors, people = family(*[10] * 4)
    ages = np.tile(np.arange(10), 4)
    dates = 1980.5 + 4 * people + ages
    dates[np.random.default_rng(0).random(40) < scanned] = 2024.2
    assert count_groups(aged(vectors, ages), dates) == 4


def test_missing_dates_change_nothing():
    vectors, _ = growing_child()
    assert count_groups(vectors, np.full(len(vectors), np.nan)) == count_groups(vectors)
