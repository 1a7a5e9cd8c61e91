"""The 32 x 32 views of a face that the quad-tree classifiers learn from.

Maps have the shape `(n_faces, n_copies, n_channels, side, side)`; the first copy is the plain one.
"""

import cv2
import numpy as np

from mien.methods.face_arrays import grey_levels
from mien.numeric.arrays import Array, in_batches

SIDE = 32

_N_ORIENTATIONS = 8
_SHIFTS = ((0, 0), (-1, 0), (1, 0), (0, -1), (0, 1))
_IDENTITY = np.eye(SIDE, dtype=np.float32)


def small_faces(images: Array) -> Array:
    """Images of any size and type as float32 `(n_faces, 32, 32)`, from 0 to 255."""

    def shrink(batch: Array) -> Array:
        size = SIDE, SIDE
        return np.array(
            [cv2.resize(i, size, interpolation=cv2.INTER_AREA) for i in grey_levels(batch)]
        )

    return in_batches(shrink, images, 16)


def pixel_faces(faces: Array, equalize: bool) -> Array:
    """From 0 to 1, with each image's histogram made flat if `equalize`."""
    if equalize:
        faces = np.array(
            [cv2.equalizeHist(f) for f in np.rint(faces).clip(0, 255).astype(np.uint8)]
        )
    return faces.astype(np.float32) / 255


def shape_maps(faces: Array, *, augment: bool) -> Array:
    """Edge strength in 8 signed orientations at 16 x 16, which bears changes of pose.

    `augment` gives 10 copies: the face and its mirror image, each also moved a pixel four ways.
    """

    def describe(batch: Array) -> Array:
        if not augment:
            return halved(_orientation_maps(batch))[:, None]
        both = _orientation_maps(batch), _orientation_maps(batch[..., ::-1])
        return np.stack([halved(maps, *shift) for maps in both for shift in _SHIFTS], axis=1)

    return in_batches(describe, faces, 16)


def detail_maps(faces: Array) -> Array:
    """Gradients over their local strength at 32 x 32, which bear changes of light."""
    root = np.sqrt(faces)
    slopes = [np.diff(root, axis=axis, append=root.take([-1], axis)) for axis in (2, 1)]
    scale = _local_strength(np.hypot(*slopes), sigma=1.5, floor=0.05)
    return (np.stack(slopes, axis=1) / scale[:, None])[:, None]


def halved(maps: Array, down: int = 0, right: int = 0) -> Array:
    """The means of 2 x 2 pixels, after a shift in which the edges repeat."""
    side = maps.shape[-1]
    picks = (_IDENTITY[(np.arange(side) - by).clip(0, side - 1), :side] for by in (down, right))
    rows, columns = ((pick[::2] + pick[1::2]) / 2 for pick in picks)
    return _separable(maps, rows, columns)


def _orientation_maps(faces: Array) -> Array:
    root = np.pad(np.sqrt(faces), ((0, 0), (0, 1), (0, 1)), mode="edge")
    falling, rising = root[:, 1:, 1:] - root[:, :-1, :-1], root[:, :-1, 1:] - root[:, 1:, :-1]
    across, down = falling + rising, falling - rising
    strength = np.hypot(across, down)
    strength /= _local_strength(strength, sigma=2, floor=0.1)
    place = np.arctan2(down, across)[:, None] * np.float32(_N_ORIENTATIONS / (2 * np.pi))
    centres = np.arange(_N_ORIENTATIONS, dtype=np.float32)[:, None, None]
    apart = abs(place - centres)
    shares = np.maximum(1 - np.minimum(apart, abs(_N_ORIENTATIONS - apart)), 0)
    return np.sqrt(_blurred(shares * strength[:, None], 1))


def _local_strength(strength: Array, sigma: float, floor: float) -> Array:
    return _blurred(strength, sigma) + floor * strength.mean(axis=(1, 2), keepdims=True) + 1e-6


def _blurred(maps: Array, sigma: float) -> Array:
    """OpenCV's Gaussian blur, as matrix products over the whole stack."""
    blur = cv2.GaussianBlur(_IDENTITY, (1, 0), sigma)
    return _separable(maps, blur, blur)


def _separable(maps: Array, rows: Array, columns: Array) -> Array:
    # Map by map: in one tall product, rounding would depend on a face's place in the batch.
    return rows @ (maps @ np.ascontiguousarray(columns.T))
