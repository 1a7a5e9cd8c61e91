"""Tell a cell's own travel from parallax, by its path over many frames.

Once the camera's flow is taken away, all that stands still moves in step: each cell traces the
camera's own path, scaled by its depth. The paths of the background therefore lie close to a line
in the space of paths, and what moves by itself lies off that line, even if it is slower.
"""

from typing import NamedTuple

import numpy as np

from mien.methods.motion.flow import Array
from mien.methods.motion.graph import Tracks

_SPANS = (0.6, 0.93)  # decays a frame: about 2 frames and about 14, to either side
_LEAST_SPREAD = 0.05  # pixels a frame
_REFITS = 3


class Strangeness(NamedTuple):
    """How unlike the background's paths each cell's is."""

    distance: Array  # Mahalanobis's, for each dimension
    off_the_line: Array  # in pixels a frame


def strangeness(tracks: Tracks, velocity: Array, weights: Array, prior: Array) -> Strangeness:
    """`weights` say how well a cell was measured, and `prior` how likely it is to be background."""
    means = []
    for decay in _SPANS:
        for total in tracks.future, tracks.past:
            support = total(weights, decay)
            means += [
                total(part * weights, decay) / support for part in (velocity.real, velocity.imag)
            ]
    paths = np.stack(means, axis=1).reshape(len(velocity), len(means), -1)
    prior = prior.reshape(len(paths), -1)
    # Student's t by reweighting, so that the objects themselves do not shape the covariance.
    lengths = np.einsum("tdn,tdn->tn", paths, paths)
    say = prior / (1 + lengths / (4 * np.median(lengths[:, ::5], axis=1, keepdims=True) + 1e-3))
    for _ in range(_REFITS):
        scatter = (paths * say[:, None]) @ paths.swapaxes(1, 2)
        spreads, axes = np.linalg.eigh(scatter / (say.sum(axis=1)[:, None, None] + 1e-9))
        squares = np.square(axes.swapaxes(1, 2) @ paths)
        distances = (1 / (abs(spreads)[:, None] + _LEAST_SPREAD**2) @ squares)[:, 0] / len(means)
        say = prior / (1 + distances / 2)
    off_the_line = squares[:, :-1].sum(axis=1) / (len(means) / 2)
    return Strangeness(
        *(np.sqrt(each).reshape(velocity.shape) for each in (distances, off_the_line))
    )
