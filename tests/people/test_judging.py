import numpy as np
import pytest

from mien.models.fitted.kinds import read_kinds
from mien.models.thresholds import SFACE_THRESHOLDS, Thresholds
from mien.numeric.arrays import unit_rows
from mien.people.judging import Pairs, carried_over, recalibrated, with_own_kind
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


def blurred_people(count, each, seed):
    """Noisy embeddings with something in common, as those of small faces have."""
    random, people = np.random.default_rng(seed), np.arange(count * each) // each
    common = read_kinds("sface").centres[:12].mean(axis=0)
    rows = random.normal(0, 0.06, (count, 128))[people] + random.normal(0, 0.06, (len(people), 128))
    return unit_rows(np.float32(rows + 0.3 * unit_rows(common))), people


def test_hard_faces_become_a_kind_and_far_kinds_keep_their_faces():
    adapted = with_own_kind(SFACE_THRESHOLDS, *blurred_people(45, 6, seed=0))
    unseen, people = blurred_people(40, 4, seed=1)
    old, new = read_kinds("sface"), read_kinds(adapted.kinds)
    assert new.weights(unseen)[:, -1].mean() > 0.8
    before, after = (Pairs.scored(unseen, people, each) for each in (SFACE_THRESHOLDS, adapted))
    assert after.accepted() > before.accepted()
    far = old.centres[np.linalg.norm(old.centres, axis=1) > 0.55]
    faces = unit_rows(far + np.random.default_rng(0).normal(0, 0.07, far.shape))
    assert len(far) and new.weights(faces)[:, -1].max() < 0.5
    assert Thresholds.from_json(adapted.to_json()) == adapted


def test_scores_stay_when_the_kinds_turn_with_the_embeddings():
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(128, 128)))[0]
    faces, _ = blurred_people(5, 2, seed=0)
    turned = carried_over(SFACE_THRESHOLDS, 3 * turn).scores(faces @ turn, faces @ turn)
    np.testing.assert_allclose(turned, SFACE_THRESHOLDS.scores(faces, faces), atol=0.01)
