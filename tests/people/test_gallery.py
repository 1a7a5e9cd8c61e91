from dataclasses import replace

import numpy as np
import pytest

from mien.models.classic import THRESHOLDS
from mien.numeric.arrays import unit_rows
from mien.people.gallery import Gallery, _ridge_directions
from tests.support.identities import THRESHOLDS as IDENTITIES

SIZE = 2000


def photos(people, seed):
    """Vectors in which a few kinds of light, common to everyone, outweigh who it is."""
    world, random = np.random.default_rng(0), np.random.default_rng(seed)
    lights, looks = world.normal(size=(3, SIZE)), world.normal(size=(200, SIZE))
    lit = random.normal(size=(len(people), 3)) @ lights
    return unit_rows(looks[people] + lit + random.normal(size=lit.shape)).astype(np.float32)


def names(gallery, vectors):
    return [match.person for match in gallery.match(vectors, np.ones(len(vectors)))]


def test_under_classic_the_gallery_sees_past_the_light_and_still_says_unknown():
    known, strangers = np.arange(1, 41), np.arange(100, 200)
    enrolled = photos(known.repeat(3), 1), known.repeat(3), THRESHOLDS
    gallery, nearest = Gallery(*enrolled), Gallery(*enrolled[:2], replace(THRESHOLDS, raw=False))
    assert np.mean(names(gallery, photos(known, 2)) == known) > 0.8
    assert np.mean(names(nearest, photos(known, 2)) == known) < 0.7
    assert set(names(gallery, photos(strangers, 3))) == {None}


@pytest.mark.parametrize("count", [0, 1])
def test_a_gallery_of_no_one_or_one_photo(count):
    faces = unit_rows(np.random.default_rng(0).normal(size=(2, SIZE))).astype(np.float32)
    gallery = Gallery(faces[:count], np.full(count, 7), THRESHOLDS)
    assert names(gallery, faces) == [7 if count else None, None]


@pytest.mark.parametrize("count", [6, 30], ids=["fewer faces than numbers", "more"])
def test_directions_are_those_of_ridge_regression(count):
    from sklearn.linear_model import Ridge

    vectors, people = np.random.default_rng(0).normal(size=(count, 10)), np.arange(count) % 3
    expected = Ridge(fit_intercept=False).fit(vectors, np.eye(3)[people]).coef_
    np.testing.assert_allclose(_ridge_directions(vectors, people), unit_rows(expected), atol=1e-5)


def siblings():
    """A gallery of two, a face of each that is nearer the first, and a stranger."""
    axes = np.eye(128, dtype=np.float32)
    faces = unit_rows(
        np.array([[0.52, 0.5, 0.69, 0], [0.5, 0.1, 0, 0.86], [0, 0, 1, 1]]) @ axes[:4]
    )
    return Gallery(axes[:2], np.array([1, 2]), IDENTITIES), faces


def test_the_faces_of_a_photo_are_named_together():
    gallery, faces = siblings()
    assert names(gallery, faces) == [1, 1, None]
    assert [match.person for match in gallery.match_together(faces, np.ones(3))] == [2, 1, None]


def test_a_rejected_name_is_not_given_or_offered():
    gallery, faces = siblings()
    first, second = gallery.match_together(faces[:2], np.ones(2), rejected=[{1}, {1}])
    assert (first.person, second.person, second.maybe) == (2, None, None)


def test_a_collage_gives_one_name_twice():
    gallery, _ = siblings()
    faces = unit_rows(np.array([[0.85, 0.45, 0.3, 0], [0.8, 0.45, 0, 0.4]]) @ np.eye(4, 128))
    assert [match.person for match in gallery.match_together(faces, np.ones(2))] == [1, 1]


def test_a_near_miss_is_a_maybe():
    face = unit_rows(np.array([[0.32, 0, 0.95]]) @ np.eye(3, 128))
    (match,) = siblings()[0].match(face, np.ones(1))
    assert (match.person, match.maybe) == (None, 1)
    assert match.score < match.threshold
