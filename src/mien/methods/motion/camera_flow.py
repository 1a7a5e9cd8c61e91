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
    fitted = (terms[:, :_AFFINE] * _best_affine(terms[:, :_AFFINE], moves, prior)).sum(axis=1)
    for _ in range(_REFITS):
        errors = abs(moves - fitted)
        spread = max(_LEAST_SPREAD, 2 * _middle(errors))
        weights = prior / (1 + (errors / spread) ** 2) ** 2
        weighted = terms.T * weights
        normal = weighted @ terms + _RIDGE * np.eye(terms.shape[1])
        coefficients = np.linalg.solve(normal, (weighted * moves).sum(axis=1))
        fitted = (terms * coefficients).sum(axis=1)
    return CameraFit(coefficients, weights)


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
    return (one + x * (of_x + x * of_xx)) + y * (of_y + y * of_yy) + y * (x * of_xy)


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
    maps = np.linalg.solve(normal, turned @ moves[triples, None])[..., 0]
    judges = np.s_[:: max(1, len(moves) // _JUDGES)]
    errors = np.hypot(
        maps.real @ terms[judges].T - moves[judges].real,
        maps.imag @ terms[judges].T - moves[judges].imag,
        dtype=np.float32,
    )
    spread = max(_LEAST_TRIAL_SPREAD, 2 * _middle(errors).min())
    return maps[(np.minimum(errors, spread) ** 2 * prior[judges]).sum(axis=1).argmin()]


def _middle(values: Array) -> Array:
    """The median along the last axis, without averaging an even pair."""
    half = values.shape[-1] // 2
    return np.partition(values, half)[..., half]
