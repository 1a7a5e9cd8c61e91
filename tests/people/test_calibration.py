from dataclasses import replace

import numpy as np
import pytest

from mien.models.fitted.kinds import read_kinds, shipped_file
from mien.models.thresholds import BUILT_IN, SFACE_THRESHOLDS, Thresholds
from mien.numeric.arrays import unit_rows
from mien.people.calibration import LEAST_PEOPLE, calibrate, fit_kinds, sort_into_kinds
from mien.people.gallery import Gallery
from tests.support.identities import strangers


def two_kinds(count, seed):
    """Strangers; the even ones share a direction that gives them a cosine of about 0.25."""
    vectors = strangers(np.random.default_rng(seed), count)
    vectors[::2, 0] += 0.58
    vectors[1::2, 1] += 0.2
    return unit_rows(vectors)


def strangers_named(thresholds):
    faces = two_kinds(2000, 1)[::2]
    matches = Gallery(faces[:10], np.arange(10), thresholds).match(faces[10:], np.ones(990))
    return np.mean([match.person is not None for match in matches])


def test_a_fitted_kind_keeps_the_promise_for_its_strangers():
    kinds = fit_kinds(two_kinds(600, 0), np.arange(600) // 2, np.arange(600) % 2, n_axes=4)
    assert strangers_named(replace(SFACE_THRESHOLDS, kinds="")) > 0.5
    assert strangers_named(replace(SFACE_THRESHOLDS, kinds=kinds.to_text())) < 0.015


def test_a_library_fits_kinds_for_a_network_that_brings_none():
    thresholds = calibrate(two_kinds(900, 0), np.arange(900) // 2)
    assert strangers_named(Thresholds.from_json(None)) > 0.1
    assert strangers_named(Thresholds.from_json(thresholds.to_json())) < 0.015


def test_no_kind_is_made_of_a_few_people():
    people = np.r_[0:200, [200] * 300]
    vectors = two_kinds(201, 0)[people]
    labels = sort_into_kinds(vectors, people, 6)
    assert all(len(set(people[labels == kind])) >= LEAST_PEOPLE for kind in set(labels))


def test_a_much_photographed_person_gets_no_axis():
    people = np.r_[0:600, [600] * 200]
    vectors = two_kinds(601, 0)[people]
    kinds = fit_kinds(vectors, people, np.zeros(800, int), n_axes=4)
    assert kinds.fit(vectors[-1:]).vectors[0] @ vectors[-1] > 0.85


@pytest.mark.parametrize("name", BUILT_IN)
def test_fitted_vectors_are_unit_or_zero_in_the_shape_given(name):
    thresholds, width = BUILT_IN[name], read_kinds(name).centres.shape[1]
    rows = np.random.default_rng(0).normal(size=(3, width)) * [[1], [40], [0]]
    assert np.linalg.norm(thresholds.fitted(rows), axis=1) == pytest.approx([1, 1, 0], abs=1e-5)
    assert thresholds.fitted(rows[1]) == pytest.approx(thresholds.fitted(rows)[1], abs=1e-5)
    assert thresholds.scores(rows[0], 3 * rows[0]) == pytest.approx(1)


def test_the_shipped_figures_are_small():
    assert sum(shipped_file(name).stat().st_size for name in BUILT_IN) < 1_000_000
