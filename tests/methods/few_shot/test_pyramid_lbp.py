import numpy as np
import pytest

from mien.methods import PyramidLBP
from mien.methods.few_shot.pyramid_lbp import (
    cell_histograms,
    derivatives,
    pattern_codes,
    repair_dead_pixels,
)

IMAGES = np.random.default_rng(0).integers(1, 256, (3, 33, 27), np.uint8)


@pytest.mark.parametrize(
    ("settings", "length"),
    [
        ({"form": "published"}, 14_208),
        ({"form": "published", "levels": 1}, 10_880),
        ({}, 10_240),
        ({"grid": "fine"}, 32_768),
    ],
)
def test_lengths_and_that_a_batch_equals_single_calls(settings, length):
    describe = PyramidLBP(**settings).transform
    assert describe(IMAGES).shape == (3, length)
    np.testing.assert_allclose(describe(IMAGES)[1:2], describe(IMAGES[1:2]), atol=1e-7)


def test_codes_of_small_cases():
    assert (pattern_codes(np.full((5, 5), 0.1, np.float32)) == 31).all()
    # Right beats left (1), up-right beats down-left (2), and the centre beats the mean (16).
    assert pattern_codes(np.array([[0, 0, 5], [0, 9, 5], [1, 1, 1]]))[1, 1] == 19


def test_every_pixel_is_counted_once():
    counts = cell_histograms(pattern_codes(IMAGES.astype(float)), 8)
    assert counts.sum(axis=(1, 2, 3)).tolist() == [33 * 27] * 3


def test_the_published_form_ignores_gain_and_offset():
    describe = PyramidLBP(form="published").transform
    np.testing.assert_array_equal(describe(2 * IMAGES.astype(int) + 10), describe(IMAGES))


def test_a_horizontal_ramp_has_no_vertical_slope():
    slopes = derivatives(np.tile(np.arange(9.0), (1, 9, 1)))[0, :, 2:-2, 2:-2]
    assert (slopes[0] == 2).all() and (slopes[2] == 0).all()


def test_dead_pixels_are_repaired_but_shadows_are_not():
    images = np.stack([np.full((5, 5), 90.0), np.full((5, 5), 10.0)])
    images[:, 2, 2:4] = 0
    assert repair_dead_pixels(images)[:, 2, 2].tolist() == [90, 0]
