import itertools

import numpy as np
import pytest
from PIL import Image, ImageOps

from mien.media import orientation as turns

PIXELS = np.arange(5 * 7 * 3, dtype=np.uint8).reshape(5, 7, 3)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_pixels_turn_as_pillow_turns_them_and_back(orientation):
    image = Image.fromarray(PIXELS)
    image.getexif()[274] = orientation
    upright = turns.upright_pixels(PIXELS, orientation)
    assert np.array_equal(upright, ImageOps.exif_transpose(image))
    assert np.array_equal(turns.stored_pixels(upright, orientation), PIXELS)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_box_follows_its_pixels_and_comes_back(orientation):
    x, y, w, h = box = turns.upright_box((1, 2, 4, 1), (7, 5), orientation)
    inside = turns.upright_pixels(PIXELS, orientation)[y : y + h, x : x + w]
    assert sorted(inside.ravel()) == sorted(PIXELS[2:3, 1:5].ravel())
    upright_size = turns.turned_size((7, 5), orientation)
    assert turns.stored_box(box, upright_size, orientation) == (1, 2, 4, 1)


def test_composing_equals_turning_twice():
    for first, second in itertools.product(range(1, 9), repeat=2):
        twice = turns.upright_pixels(turns.upright_pixels(PIXELS, first), second)
        assert np.array_equal(turns.upright_pixels(PIXELS, turns.compose(first, second)), twice)
