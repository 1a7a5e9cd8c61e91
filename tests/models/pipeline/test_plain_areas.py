import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mien
from mien.models.pipeline.plain_areas import detailed_windows


def covered(image):
    mask = np.zeros(image.shape[:2], bool)
    for window in detailed_windows(image):
        mask[window] = True
    return mask


@given(st.lists(st.tuples(st.integers(0, 742), st.integers(0, 992)), max_size=5))
def test_every_speck_is_covered_with_a_margin(corners):
    image = np.full((750, 1000, 3), 90, np.uint8)
    for y, x in corners:
        image[y : y + 4, x : x + 4] = 110
    mask = covered(image)
    for y, x in corners:
        assert mask[max(y - 24, 0) : y + 28, max(x - 24, 0) : x + 28].all()


def test_a_sky_and_its_horizon_are_left_out():
    sky = np.linspace(80, 220, 750).astype(np.uint8)[:, None, None].repeat(1000, 1).repeat(3, 2)
    sky[500:] = 40
    assert not covered(sky).any()


def test_a_busy_image_is_searched_whole():
    noise = np.random.default_rng(0).integers(0, 256, (750, 1000, 3), np.uint8)
    assert detailed_windows(noise) == [(slice(0, 750), slice(0, 1000))]


@pytest.mark.parametrize("side", [150, 400])
def test_a_face_in_deep_shadow_is_still_found(collins, side):
    night = np.full((750, 1000, 3), 15, np.uint8)
    night[200 : 200 + side, 500 : 500 + side] = cv2.resize(collins, (side, side)) // 7
    assert len(mien.detect(night)) == 1
