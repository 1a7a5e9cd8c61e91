import numpy as np
import pytest

from mien.methods import decompose_flow

X, Y = np.meshgrid(np.arange(50) - 24.5, np.arange(37) - 18.0)


def errors(flow):
    parts = decompose_flow(flow)
    norm = np.linalg.norm
    return [norm(flow - part) / norm(flow) for part in (parts.curl_free, parts.divergence_free)]


def test_a_zoom_is_curl_free():
    zooming, rolling = errors(np.dstack([X, Y]))
    assert zooming < 0.02 and rolling > 0.5


def test_a_rotation_is_divergence_free():
    zooming, rolling = errors(np.dstack([-Y, X]))
    assert zooming > 0.5 and rolling < 0.02


def test_both_parts_hold_a_translation():
    assert max(errors(np.full((20, 31, 2), (3, -2)))) < 1e-9


def test_the_potential_of_a_gradient_is_recovered():
    potential = X * Y + X**2
    found = decompose_flow(np.dstack([Y + 2 * X, X])).potential
    np.testing.assert_allclose(found, potential - potential.mean(), atol=1e-6)


@pytest.mark.parametrize(
    "flow", [np.zeros((5, 5)), np.zeros((5, 5, 3)), np.zeros((1, 5, 2)), np.full((5, 5, 2), np.nan)]
)
def test_bad_flows_are_refused(flow):
    with pytest.raises(ValueError, match="flow"):
        decompose_flow(flow)
