"""Align a patch with an image by pyramid Lucas-Kanade (DASLKP), to a fraction of a pixel."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from mien.methods.choices import check_choice
from mien.methods.tracking.lpa_ici import directional_estimates, fused_estimate

_BLUR = 1.5
_RIM = 2  # pixels
_SMALLEST_LEVEL = 8  # pixels
_CONVERGED = 0.02  # pixels
_FLAT = 1e-4  # of the largest value

# Each turns a float32 image into a stack of images that are aligned together.
SMOOTHINGS: dict[str, Callable[[NDArray[Any]], NDArray[Any]]] = {
    "blur": lambda image: cv2.GaussianBlur(image, (0, 0), _BLUR)[None],
    "fused": lambda image: fused_estimate(image)[None],
    "directional": lambda image: directional_estimates(image, 1)[0],
    "none": lambda image: image[None],
}
# What one unit of each parameter adds to the 2 x 3 warp.
_AFFINE = np.eye(6).reshape(6, 2, 3)
_MOTIONS = {
    "affine": _AFFINE,
    "similarity": np.array([_AFFINE[0] + _AFFINE[4], _AFFINE[3] - _AFFINE[1], *_AFFINE[[2, 5]]]),
}


@dataclass(frozen=True)
class _Form:
    smoothing: str
    motion: str
    levels: int
    steps: int
    normalises: bool  # and takes the mean of both gradients, which needs equal contrast


_FORMS = {
    "enhanced": _Form("blur", "similarity", levels=3, steps=10, normalises=True),
    "published": _Form("directional", "affine", levels=3, steps=20, normalises=False),
}


@dataclass(frozen=True, eq=False)
class Alignment:
    """`warp` (2 x 3) takes the template's (x, y, 1) to the image's (x, y).

    If the patch is `lost`, it is the starting warp and `correlation` is 0.
    """

    warp: NDArray[Any]
    correlation: float
    lost: bool = False


def align_patch(
    template: ArrayLike,
    image: ArrayLike,
    start: ArrayLike | None = None,
    *,
    form: str = "enhanced",
    smoothing: str | None = None,
    motion: str | None = None,
) -> Alignment:
    """Find the warp under which `image` looks most like `template`.

    Parameters
    ----------
    template, image : array-like of shape (height, width), or (height, width, 3) for RGB
    start : array-like of shape (2, 3) or (2,), optional
        A first guess within about a fifth of the template's size: a warp, or the (x, y) of the
        template's top left pixel. By default the centres coincide.
    form : {"enhanced", "published"}, default="enhanced"
        The enhanced form ignores changes of brightness and contrast.
    smoothing : {"blur", "fused", "directional", "none"}, optional
        "directional" (published) aligns four LPA-ICI images together, "fused" their weighted
        mean, and "blur" (enhanced) a Gaussian blur, which measures the same and is faster.
    motion : {"similarity", "affine"}, optional
        By default similarity in the enhanced form and affine in the published one.

    References
    ----------
    B. D. Lucas and T. Kanade, "An Iterative Image Registration Technique with an Application to
    Stereo Vision", IJCAI 1981. S. Benhimane and E. Malis, "Real-Time Image-Based Tracking of
    Planes Using Efficient Second-Order Minimization", IROS 2004.

    Examples
    --------
    >>> y, x = np.mgrid[:80, :80]
    >>> image = np.sin(x / 5) + np.cos(y / 7)
    >>> align_patch(image[20:60, 23:63], image).warp[:, 2].round().tolist()
    [23.0, 20.0]
    """
    settings = settings_of(form, smoothing, motion)
    patch, scene = (as_grey(pixels).astype(np.float32) for pixels in (template, image))
    first = _starting_warp(start, patch, scene)
    lost = Alignment(first, 0.0, lost=True)
    if min(*patch.shape, *scene.shape) < _SMALLEST_LEVEL or is_flat(patch):
        return lost
    count = min(settings.levels, 1 + int(np.log2(min(patch.shape) / _SMALLEST_LEVEL)))
    smooth = SMOOTHINGS[settings.smoothing]
    # Smoothing knows nothing beyond the template's edge; its rim would bias the scale.
    rim = min(_RIM, (min(patch.shape) - _SMALLEST_LEVEL) // 4)
    inner = smooth(patch)[:, rim : patch.shape[0] - rim, rim : patch.shape[1] - rim]
    patches, scenes = _pyramid(inner, count), _pyramid(smooth(scene), count)
    warp = _from_corner(first, rim)
    for level in reversed(range(count)):
        halving = np.array([1, 1, 2**level])  # only the translation depends on the level
        found = _descend(patches[level], scenes[level], warp / halving, settings)
        if found is None:
            return lost
        warp = found * halving
    seen = _warped(scenes[0], warp, inner.shape[1:])
    if is_flat(seen):
        return lost
    correlation = float(np.mean(_standardised(seen) * _standardised(inner)))
    return Alignment(_from_corner(warp, -rim), correlation)


def settings_of(form: str, smoothing: str | None = None, motion: str | None = None) -> _Form:
    check_choice("form", form, _FORMS)
    usual = _FORMS[form]
    settings = replace(usual, smoothing=smoothing or usual.smoothing, motion=motion or usual.motion)
    check_choice("smoothing", settings.smoothing, SMOOTHINGS)
    check_choice("motion", settings.motion, _MOTIONS)
    return settings


def as_grey(image: ArrayLike) -> NDArray[Any]:
    """A grey image as `uint8` or `float32`."""
    pixels = np.asarray(image)
    if pixels.size == 0 or pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,)):
        raise ValueError(
            f"An image has the shape (height, width) or (height, width, 3); got {pixels.shape}."
        )
    if pixels.dtype != np.uint8:
        pixels = pixels.astype(np.float32, copy=False)
        if not np.isfinite(pixels).all():
            raise ValueError("An image holds NaN or infinity.")
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if pixels.ndim == 3 else pixels


def is_flat(pixels: NDArray[Any]) -> bool:
    low, high = float(pixels.min()), float(pixels.max())
    return high - low <= _FLAT * max(abs(low), abs(high))


def _starting_warp(
    start: ArrayLike | None, patch: NDArray[Any], scene: NDArray[Any]
) -> NDArray[Any]:
    centred = np.subtract(scene.shape, patch.shape)[::-1] / 2
    guess = np.array(centred if start is None else start, float)
    if guess.shape not in ((2,), (2, 3)) or not np.isfinite(guess).all():
        raise ValueError(f"start is a finite (x, y) or a 2 x 3 warp; got {start!r}.")
    return np.column_stack([np.eye(2), guess]) if guess.ndim == 1 else guess


def _from_corner(warp: NDArray[Any], inset: int) -> NDArray[Any]:
    """The same warp for a template whose origin lies `inset` pixels further in."""
    return np.column_stack([warp[:, :2], warp @ (inset, inset, 1)])


def _pyramid(stack: NDArray[Any], count: int) -> list[NDArray[Any]]:
    levels = [stack]
    while len(levels) < count:
        levels.append(np.stack([cv2.pyrDown(image) for image in levels[-1]]))
    return levels


def _descend(
    patch: NDArray[Any], scene: NDArray[Any], warp: NDArray[Any], form: _Form
) -> NDArray[Any] | None:
    """Gauss-Newton steps on one level; None where nothing holds the patch in place."""
    moves, corners = _moves(patch.shape[1:], form.motion)
    if form.normalises:
        patch = _standardised(patch)
    for _ in range(form.steps):
        seen = _warped(scene, warp, patch.shape[1:])
        if is_flat(seen):
            return None
        if form.normalises:
            seen = _standardised(seen)
        across, down = _gradients((seen + patch) / 2 if form.normalises else seen)
        jacobian = (moves[:, 0] * across + moves[:, 1] * down).reshape(len(moves), -1)
        hessian, slope = jacobian @ jacobian.T, jacobian @ (patch - seen).ravel()
        solved, step = cv2.solve(hessian.astype(float), slope.astype(float)[:, None])
        if not solved:
            return None
        change = np.tensordot(step[:, 0], _MOTIONS[form.motion], 1)
        warp = warp + warp[:, :2] @ change
        if np.abs(change @ corners).max() < _CONVERGED:
            break
    return warp if np.isfinite(warp).all() else None


@lru_cache(maxsize=16)
def _moves(shape: tuple[int, int], motion: str) -> tuple[NDArray[Any], NDArray[Any]]:
    """How each parameter moves each pixel, (n_parameters, 2, 1, h, w); and the corners."""
    y, x = np.indices(shape)
    points = np.stack([x, y, np.ones(shape)])
    moves = np.tensordot(_MOTIONS[motion], points, 1)[:, :, None]
    return moves.astype(np.float32), points[:, [0, 0, -1, -1], [0, -1, 0, -1]]


def _warped(stack: NDArray[Any], warp: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.stack(
        [
            cv2.warpAffine(image, warp, shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)
            for image in stack
        ]
    )


def _gradients(stack: NDArray[Any]) -> list[NDArray[Any]]:
    return [
        np.stack([cv2.Sobel(image, -1, *axis, scale=1 / 8) for image in stack])
        for axis in ((1, 0), (0, 1))
    ]


def _standardised(pixels: NDArray[Any]) -> NDArray[Any]:
    centred = pixels - pixels.mean()
    return centred / (centred.std() or 1)
