"""The camera's share of a flow: a quadratic field, fitted so that moving things do not count."""

from dataclasses import dataclass

import cv2
import numpy as np

from mien.methods.motion.flow import Array, closeness_to_border, pixel_grid

_SAMPLES = np.s_[4::8, 4::8]
_LEAST_CONTRAST = 0.007  # of the brightness, a pixel; the best quarter of samples is always used
_DARK = 10.0  # grey levels
_TRIALS = 100
_JUDGES = 500  # about so many samples choose among the trials
_REFITS = 8
_LEAST_TRIAL_SPREAD = 0.5  # pixels
_LEAST_SPREAD = 0.25
_RIDGE = 1e-6
_AFFINE = 3  # the first terms


@dataclass(frozen=True, eq=False)
class CameraFit:
    coefficients: Array  # of `_terms`
    weights: Array  # how much each sample counted


def fit_camera(places: Array, moves: Array, trust: Array, shape: tuple[int, ...]) -> CameraFit:
    """Fit samples of a flow. Those near the border count more: subjects keep to the middle."""
    terms = _terms(_centred(places, shape))
    prior = trust * (0.2 + 2 * closeness_to_border(places, shape) ** 3)
    pairs = np.column_stack([moves.real, moves.imag]).astype(np.float64)
    fitted = terms[:, :_AFFINE] @ _best_affine(terms[:, :_AFFINE], pairs, prior)
    ridge = _RIDGE * np.eye(terms.shape[1])
    for _ in range(_REFITS):
        squares = np.square(pairs - fitted) @ np.ones(2)
        spread = max(_LEAST_SPREAD**2, 4 * _middle(squares))
        weights = prior / np.square(1 + squares / spread)
        weighted = terms.T * weights
        coefficients = np.linalg.solve(weighted @ terms + ridge, weighted @ pairs)
        fitted = terms @ coefficients
    return CameraFit(coefficients @ (1, 1j), weights)


def camera_flow(flow: Array, trust: Array, contrast: Array, grey: Array) -> Array:
    """The flow that every pixel would have if nothing but the camera moved."""
    detail, light = (cv2.blur(field, (8, 8))[_SAMPLES].ravel() for field in (contrast, grey))
    texture = detail / (light + _DARK)
    # Flow on a clear sky is made up, and would outvote the landscape; a dim hall is of use.
    usable = texture >= min(_LEAST_CONTRAST, _middle(texture[texture >= _middle(texture)]))
    grid = pixel_grid(*flow.shape)
    places, moves, trusts = (field[_SAMPLES].ravel()[usable] for field in (grid, flow, trust))
    fit = fit_camera(places, moves, trusts + 0.1, flow.shape)
    one, of_x, of_y, of_xx, of_xy, of_yy = fit.coefficients.astype(np.complex64)
    x, y = _centred(grid[:1], flow.shape).real, _centred(grid[:, :1], flow.shape).imag
    by_power_of_y = np.vstack([one + x * (of_x + x * of_xx), of_y + x * of_xy, of_yy + 0 * x])
    return (y ** np.arange(3, dtype=np.float32)).astype(np.complex64) @ by_power_of_y


def _centred(places: Array, shape: tuple[int, ...]) -> Array:
    return (2 * places - complex(shape[1], shape[0])) / max(shape)


def _terms(centred: Array) -> Array:
    x, y = centred.real, centred.imag
    return np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], axis=1, dtype=np.float64)


def _best_affine(terms: Array, moves: Array, prior: Array) -> Array:
    """Of the maps through random triples of samples, the one that most others agree with."""
    triples = np.random.default_rng(0).integers(len(moves), size=(_TRIALS, _AFFINE))
    chosen = terms[triples]
    turned = chosen.swapaxes(1, 2)
    normal = turned @ chosen + _RIDGE * np.eye(_AFFINE)
    maps = np.linalg.solve(normal, turned @ moves[triples])
    judges = np.s_[:: max(1, len(moves) // _JUDGES)]
    errors = maps.T.swapaxes(1, 2).astype(np.float32) @ terms[judges].T.astype(np.float32)
    errors -= moves[judges].T[:, None].astype(np.float32)
    squares = np.square(errors, out=errors).sum(axis=0)
    spread = max(_LEAST_TRIAL_SPREAD**2, 4 * _middle(squares).min())
    return maps[(np.minimum(squares, spread) @ prior[judges].astype(np.float32)).argmin()]


def _middle(values: Array) -> Array:
    """The median along the last axis, without averaging an even pair."""
    half = values.shape[-1] // 2
    return np.partition(values, half)[..., half]
