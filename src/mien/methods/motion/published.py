"""Motion segmentation as published: potentials, a quad-tree of outliers, and polynomials."""

import cv2
import numpy as np
from numpy.polynomial.legendre import legvander

from mien.methods.motion.flow import (
    Array,
    as_complex,
    as_pairs,
    closeness_to_border,
    optical_flow,
    pixel_grid,
)
from mien.methods.motion.helmholtz import FlowDecomposition, decompose_flow
from mien.numeric.quadtree import Partition, QuadTree

_EXPLAINED = 0.5  # a part explains the flow when its relative error is below this
_DEPTH = 6
_MOST_ROUNDS = 10
_SETTLED = 0.05  # share of the tree's nodes
_MOST_OUTLIERS = 0.95
_DEGREE = 5
_STRIDE = 4
_REFINEMENTS = 10


def variational_flow(grey: Array, other: Array) -> Array:
    """The usual flow, refined under Brox's energy, by which the source measures its own."""
    refinement = cv2.VariationalRefinement.create()
    refinement.setFixedPointIterations(_REFINEMENTS)
    return as_complex(refinement.calc(grey, other, as_pairs(optical_flow(grey, other))))


def published_camera_flow(flow: Array) -> Array:
    """The flow of smooth potentials, fitted where the decomposition leaves little over."""
    parts = decompose_flow(as_pairs(flow))
    errors = [
        np.linalg.norm(flow - as_complex(part)) for part in (parts.curl_free, parts.divergence_free)
    ]
    zooms, rolls = (error < _EXPLAINED * np.linalg.norm(flow) for error in errors)
    share = 0.5 if zooms == rolls else float(zooms)
    inliers = ~_outliers(abs(flow - _mixed(parts, share)))
    smooth = (_polynomial(part, inliers) for part in (parts.potential, parts.stream_function))
    return _mixed(FlowDecomposition(*smooth), share)


def object_speeds(flow: Array, camera: Array) -> Array:
    """Faded towards the border, where a fitted polynomial goes wild."""
    outwards = closeness_to_border(pixel_grid(*flow.shape), flow.shape)
    return abs(flow - camera) * (1 - outwards**4)


def otsu_mask(speeds: Array) -> Array:
    """1 for the faster of two classes of pixels, 0 for the slower."""
    levels = cv2.convertScaleAbs(speeds, alpha=255 / max(float(speeds.max()), 1e-3))
    return cv2.threshold(levels, 0, 1, cv2.THRESH_OTSU)[1].astype(np.float32)


def _mixed(parts: FlowDecomposition, share: float) -> Array:
    return as_complex(share * parts.curl_free + (1 - share) * parts.divergence_free)


def _outliers(object_map: Array) -> Array:
    """The deepest leaves, once the tree's thresholds are the means over its own leaves."""
    tree = QuadTree(object_map, _DEPTH)
    partition = _split(tree, object_map.mean(), object_map.var())
    for _ in range(_MOST_ROUNDS):
        before = partition
        mean, variance = (before.at_leaves(grids).mean() for grids in (tree.means, tree.variances))
        partition = _split(tree, mean, variance)
        changed = [(a != b).ravel() for a, b in zip(before.is_leaf, partition.is_leaf, strict=True)]
        if np.concatenate(changed).mean() < _SETTLED:
            break
    deepest = partition.depth_map() == tree.max_depth
    return deepest & (deepest.mean() <= _MOST_OUTLIERS)


def _split(tree: QuadTree, least_mean: float, least_variance: float) -> Partition:
    return tree.partition(
        lambda mean, variance: (variance >= least_variance) | (mean >= least_mean), min_depth=1
    )


def _polynomial(values: Array, inliers: Array) -> Array:
    down, across = (legvander(np.linspace(-1, 1, side), _DEGREE) for side in values.shape)
    rows, columns = (_STRIDE * index for index in np.nonzero(inliers[::_STRIDE, ::_STRIDE]))
    degrees = np.arange(_DEGREE + 1)
    i, j = np.nonzero(np.add.outer(degrees, degrees) <= _DEGREE)
    terms = down[rows][:, i] * across[columns][:, j]
    coefficients = np.linalg.lstsq(terms.T @ terms, terms.T @ values[rows, columns])[0]
    return (down[:, i] * coefficients) @ across[:, j].T
