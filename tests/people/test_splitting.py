import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from mien.people.splitting import split_faces
from tests.support.identities import photos_of, someone, strangers


def look_alikes(sizes, seed=0):
    random = np.random.default_rng(seed)
    truth = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    family = photos_of(random, strangers(random, 1), len(sizes), spread=1.2)
    return photos_of(random, family[truth], len(truth), spread=0.6), truth


@given(st.lists(st.integers(2, 20), min_size=2, max_size=4), st.integers(0, 100))
def test_look_alikes_are_separated_whatever_their_shares(sizes, seed):
    vectors, truth = look_alikes(sizes, seed)
    assert adjusted_rand_score(truth, split_faces(vectors, len(sizes))) == 1


@pytest.mark.parametrize("sizes", [[8, 8], [30, 3], [6, 9, 7], [5] * 6, [2500, 2000]])
def test_the_number_of_people_is_guessed(sizes):
    vectors, truth = look_alikes(sizes)
    assert adjusted_rand_score(truth, split_faces(vectors)) == 1


@pytest.mark.parametrize("vectors", [someone(np.random.default_rng(0), 12), np.eye(4)[[0] * 5]])
def test_one_person_is_split_only_on_demand(vectors):
    assert not split_faces(vectors).any()
    assert set(split_faces(vectors, 3)) == {0, 1, 2}
