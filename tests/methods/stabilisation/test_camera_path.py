import itertools

import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mien.methods.stabilisation.camera_path import MOST_CROP, _excess, steady_path
from mien.methods.stabilisation.camera_step import STILL, Step, camera_step
from tests.support.motion import HEIGHT, WIDTH, film

SIZE = (640, 360)


def random_steps(seed, count, size):
    noise = np.random.default_rng(seed).normal(size=(count, 4)) @ [[1, 0], [1j, 0], [0, 1], [0, 1j]]
    return [Step(np.exp(size * turn / 1000), size * shift) for turn, shift in noise]


def test_a_steady_pan_and_zoom_are_left_alone():
    path = steady_path([Step(1.001, 7 - 2j)] * 50, SIZE, 30)
    assert path.kept == 1
    np.testing.assert_allclose([path.turns - 1, path.shifts], 0, atol=1e-6)


@given(st.integers(0, 99), st.integers(0, 60), st.floats(0, 150), st.sampled_from([1, 30, 9e4]))
def test_no_border_ever_shows(seed, count, size, rate):
    path = steady_path(random_steps(seed, count, size), SIZE, rate)
    corners = np.array([1, -1]) * np.array([[319.5 + 179.5j], [319.5 - 179.5j]])
    seen = np.multiply.outer(corners.ravel(), path.turns) + path.shifts
    assert abs(seen.real).max() < 319.501 and abs(seen.imag).max() < 179.501
    assert len(path.turns) == count + 1 and MOST_CROP <= path.kept <= 1


def test_smoothing_solves_its_least_squares_problem():
    random = np.random.default_rng(0)
    path, weights = random.normal(size=(12, 2)) @ (1, 1j), random.uniform(1, 9, 12)
    bend = np.diff(np.eye(12), 2, axis=0)
    smooth = np.linalg.solve(np.diag(weights) + 16 * bend.T @ bend, weights * path)
    np.testing.assert_allclose(_excess(np.diff(path), weights, 4 * np.pi), path - smooth)


def test_a_long_walk_forwards_is_steadied_to_its_end():
    count = 5000
    tremor = np.random.default_rng(0).normal(0, 3, count + 1)
    steps = [Step(1.01, after - 1.01 * now) for now, after in itertools.pairwise(tremor)]
    left = (steady_path(steps, SIZE, 30).shifts - tremor)[-500:]
    assert np.diff(left, 2).std() < 0.05 * np.diff(tremor, 2).std()


def test_a_step_follows_the_background_and_not_a_large_subject():
    frames, _ = film([(0, 0), (5, -3)], [(130, [(90, 25), (96, 25)])])
    step = camera_step(*(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in frames))
    assert abs(step.turn - 1) < 1e-3 and abs(step.shift - (-5 + 3j)) < 0.1


def test_a_blank_view_is_taken_to_be_still():
    blank = np.full((HEIGHT, WIDTH), 90, np.uint8)
    assert camera_step(blank, blank) == STILL
