"""Stacks of face images: the checks and conversions that the face estimators share."""

from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import validate_data

from mien.numeric.arrays import Array

Form: TypeAlias = Literal["enhanced", "published"]
FORMS = ("enhanced", "published")

# Brightest values taken to mean 0 to 1, 8 bits, 12 bits and 16 bits, with room for the overshoot
# of filters and noise; and what each is divided by to give 0 to 255.
_RANGES = ((2, 1 / 255), (512, 1), (4095, 16), (65535, 257))


def check_images(estimator: Any, X: ArrayLike, *, reset: bool) -> Array:
    """Return `X` as `(n_faces, height, width)`; with `reset`, record its size on the estimator."""
    rows, shape = _as_rows(X)
    fitted = None if reset else getattr(estimator, "image_shape_", None)
    if shape and fitted and shape != fitted:
        raise ValueError(f"The images have the size {shape}, but those given to fit had {fitted}.")
    rows = validate_data(estimator, rows, reset=reset)
    shape = shape or fitted or _declared_shape(estimator.image_shape, rows.shape)
    if reset:
        estimator.image_shape_ = shape
    return rows.reshape(len(rows), *shape)


def grey_levels(images: Array) -> Array:
    """Convert to float32 on the scale 0 to 255, judging each image by itself.

    An image with negative values is first raised until its darkest pixel is 0.
    """
    if images.dtype == np.uint8:
        return images.astype(np.float32)
    levels = images.astype(np.float64)
    levels -= np.minimum(levels.min(axis=(1, 2), keepdims=True), 0)
    top = levels.max(axis=(1, 2), keepdims=True)
    step = np.select([top <= limit for limit, _ in _RANGES], [s for _, s in _RANGES], top / 255)
    levels /= step
    # 8-bit pixels that were stored as fractions become whole again, so that their ties stay ties.
    whole = np.rint(levels)
    return np.where(abs(levels - whole) < 1e-4, whole, levels).astype(np.float32)


def _as_rows(X: Any) -> tuple[Any, tuple[int, int] | None]:
    """Flatten a stack of images, and leave all else to scikit-learn's checks."""
    if isinstance(X, list | tuple):
        sizes = sorted({np.shape(image) for image in X})
        if len(sizes) > 1:
            raise ValueError(f"All images need one size; got {sizes[0]} and {sizes[-1]}.")
        X = np.asarray(X)
    if getattr(X, "ndim", 2) <= 2:
        return X, None
    if X.ndim > 3:
        raise ValueError(
            f"X holds grey images, (n_faces, height, width); got the shape {X.shape}. "
            "Convert colour to grey first."
        )
    count, height, width = X.shape
    return np.asarray(X).reshape(count, height * width), (height, width)


def _declared_shape(image_shape: Any, given: tuple[int, int]) -> tuple[int, int]:
    try:
        height, width = np.empty(given[1], bool).reshape(image_shape or ()).shape
    except (TypeError, ValueError):
        raise ValueError(
            "X is (n_faces, height, width), or flat rows with an image_shape=(height, width) "
            f"that fits them; got the shape {given} and image_shape={image_shape!r}."
        ) from None
    return height, width
