"""Read labelled faces from the `.npz` and `.mat` files that researchers pass around."""

import math
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy import io, sparse

from mien.errors import MienError
from mien.numeric.arrays import Array

_IMAGE_NAMES = ("images", "fea", "faces", "x", "data", "arr_0")
_LABEL_NAMES = ("labels", "gnd", "y", "target", "targets", "label", "arr_1")


def read_arrays(path: Path, image_shape: tuple[int, int] | None) -> tuple[Array, Array]:
    """`uint8` images, `(n, height, width)` or `(n, height, width, 3)`, and their labels."""
    is_matlab = path.suffix.lower() == ".mat"
    arrays = load_arrays(path, lambda name: name in (*_IMAGE_NAMES, *_LABEL_NAMES))
    image_name, label_name = (
        next((name for name in names if name in arrays), None)
        for names in (_IMAGE_NAMES, _LABEL_NAMES)
    )
    if not (image_name and label_name):
        raise MienError(
            f"{path} needs images named {' or '.join(_IMAGE_NAMES)}, and labels named "
            f"{' or '.join(_LABEL_NAMES)}; it has {', '.join(arrays) or 'nothing'}."
        )
    images, labels = arrays[image_name], np.ravel(arrays[label_name])
    if labels.dtype == object:  # a MATLAB cell array
        labels = np.array(["".join(map(str, np.ravel(cell))) for cell in labels])
    images = images.toarray() if sparse.issparse(images) else images
    if images.ndim < 2 or len(labels) not in (len(images), images.shape[-1]):
        raise MienError(f"{path} has {len(labels)} labels, but images of the shape {images.shape}.")
    if len(images) != len(labels) or (
        is_matlab and images.ndim > 2 and images.shape[-1] == len(labels)
    ):
        images = np.moveaxis(images, -1, 0)
    return as_images(images, image_shape, by_column=is_matlab or image_name == "fea"), labels


def as_images(array: Array, shape: tuple[int, int] | None, *, by_column: bool = False) -> Array:
    """Take images or flat rows of any type; give `uint8`, with the colours last."""
    images = _unflattened(array, shape, by_column) if array.ndim == 2 else array
    return _as_bytes(_channels_last(images))


def load_arrays(path: Path, is_wanted: Callable[[str], bool]) -> dict[str, Any]:
    """The arrays of an `.npz` or `.mat` file, under their names in lower case."""
    is_matlab = path.suffix.lower() == ".mat"
    if not path.is_file():
        raise MienError(f"{path} is no file." if path.exists() else f"{path} does not exist.")
    try:
        with path.open("rb") as file:
            found = io.loadmat(file) if is_matlab else np.lib.npyio.NpzFile(file)
            # Other entries are only ever listed, and may be pickles, which are never loaded.
            return {
                name.lower(): found[name] if is_wanted(name.lower()) else np.empty(0)
                for name in found
                if not name.startswith("__")
            }
    except NotImplementedError:
        raise MienError(f"{path} is a MATLAB 7.3 file. Save it again with -v7.") from None
    except (
        OSError,
        ValueError,
        IndexError,
        zipfile.BadZipFile,
        zlib.error,
        io.matlab.MatReadError,
    ) as error:
        raise MienError(f"Cannot read {path}: {error}") from None


def _unflattened(rows: Array, shape: tuple[int, int] | None, by_column: bool) -> Array:
    height, width = shape or (math.isqrt(rows.shape[1]),) * 2
    if min(height, width) < 1 or height * width != rows.shape[1]:
        raise MienError(
            f"The images are rows of {rows.shape[1]} numbers, which is not {height} x {width}. "
            "Give their height and width as `image_shape`."
        )
    if by_column:
        return rows.reshape(-1, width, height).swapaxes(1, 2)
    return rows.reshape(-1, height, width)


def _channels_last(images: Array) -> Array:
    if images.ndim == 4 and images.shape[1] in (1, 3):
        images = np.moveaxis(images, 1, -1)
    if images.shape[3:] not in ((), (1,), (3,)) or not images.size:
        raise MienError(f"Images are grey or RGB, one after another; got the shape {images.shape}.")
    return images[..., 0] if images.shape[3:] == (1,) else images


def _as_bytes(images: Array) -> Array:
    if images.dtype.kind not in "buif" or not np.isfinite(images).all():
        raise MienError(f"Images hold finite numbers; these ({images.dtype}) do not.")
    if images.dtype != np.uint8:
        low, high = min(float(images.min()), 0), float(images.max())
        gain = 1 if low == 0 and 127 < high <= 255 else 255 / (high - low or 1)
        images = np.array(
            [np.rint((image.astype(float) - low) * gain).astype(np.uint8) for image in images]
        )
    return np.ascontiguousarray(images)
