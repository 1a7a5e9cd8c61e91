import numpy as np
import pytest

from benchmarks.synthetic import synthetic_crowd
from mien.numeric import neighbours
from mien.numeric.neighbours import nearest


def test_exact_search_equals_sorting():
    vectors = np.random.default_rng(0).normal(size=(40, 8))
    similarities, found = nearest(vectors[:5], vectors, 3)
    products = vectors[:5] @ vectors.T
    assert np.array_equal(found, np.argsort(-products)[:, :3])
    assert similarities == pytest.approx(-np.sort(-products)[:, :3], abs=1e-5)


def test_fewer_rows_than_asked_for():
    assert nearest(np.ones((2, 3)), np.ones((1, 3)), 5)[1].shape == (2, 1)
    assert nearest(np.ones((2, 3)), np.ones((0, 3)), 5)[1].shape == (2, 0)


def test_hashing_finds_nearly_all_of_a_faces_own_person(monkeypatch):
    vectors = synthetic_crowd(9000, 2000).vectors
    similarities, exact = nearest(vectors, vectors, 2)
    monkeypatch.setattr(neighbours, "EXACT_PRODUCTS", 0)
    alike = similarities[:, 1] > 0.5
    assert (nearest(vectors, vectors, 2, floor=0.4)[1] == exact)[alike, 1].mean() > 0.9


@pytest.mark.parametrize("floor", [-0.5, 0.45])
def test_a_floor_loses_nothing_above_it(floor):
    vectors = synthetic_crowd(1500, 30).vectors
    exact, _ = nearest(vectors[:1100], vectors, 5)
    similarities, found = nearest(vectors[:1100], vectors, 5, floor)
    above = exact >= floor
    assert similarities[above] == pytest.approx(exact[above], abs=1e-5)
    products = np.einsum("qd,qkd->qk", vectors[:1100], vectors[found])
    assert products[above] == pytest.approx(exact[above], abs=1e-5)
    assert (similarities[~above] < floor).all()
