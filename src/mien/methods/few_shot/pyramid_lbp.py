"""A face descriptor with no trained weights: binary patterns of directional derivatives."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin

from mien.methods.choices import check_choice
from mien.methods.face_arrays import FORMS, Form, check_images, grey_levels
from mien.numeric.arrays import Array, in_batches, unit_rows

GRIDS = {"robust": (8, 4), "mid": (8,), "fine": (16,)}  # cells a side, at each pyramid level
N_CODES = 32

_DIRECTIONS = ((0, 1), (-1, 1), (-1, 0), (-1, -1))  # 0, 45, 90 and 135 degrees, as (down, right)
_RING = (*_DIRECTIONS, *((-down, -right) for down, right in _DIRECTIONS))
_PUBLISHED_DEPTHS = (4, 3, 2)  # nested grids at each pyramid level
_DARKEST_SURROUND = 20  # a black pixel among darker ones than this is shadow, not damage
_PIXELS_AT_ONCE = 2**15  # keeps the temporary arrays in the processor's cache


class PyramidLBP(TransformerMixin, BaseEstimator):
    """Describe aligned grey faces by histograms of binary patterns in a derivative pyramid.

    Each pyramid level gives first derivatives in four directions. Each pixel of a derivative gets
    one of 32 modified local binary patterns, and these are counted in the cells of a grid.

    Parameters
    ----------
    form : {"enhanced", "published"}, default="enhanced"
        The enhanced form repairs dead pixels, works on the logarithm of the image, and returns
        root counts on one grid a level, of length 1. The published form returns weighted counts
        on nested grids.
    grid : {"robust", "mid", "fine"}, default="robust"
        Enhanced form only: 8 x 8 cells and 4 x 4 at half size (10,240 values); 8 x 8 alone; or
        16 x 16, which needs alignment to the pixel.
    levels : {1, 2, 3}, default=3
        Published form only: the height of the pyramid.
    image_shape : (int, int), default=None
        The height and width, if images come as flat rows. One of the two may be -1.

    Attributes
    ----------
    image_shape_ : (int, int)

    See Also
    --------
    PyramidLBPClassifier : Names faces from this descriptor.

    References
    ----------
    .. [1] "Exploring Directional and Local Features for Face Recognition", chapter 3 of a thesis
       on robust face recognition.

    Examples
    --------
    >>> PyramidLBP().fit_transform(np.zeros((2, 32, 32))).shape
    (2, 10240)
    """

    def __init__(
        self,
        *,
        form: Form = "enhanced",
        grid: str = "robust",
        levels: int = 3,
        image_shape: tuple[int, int] | None = None,
    ) -> None:
        self.form = form
        self.grid = grid
        self.levels = levels
        self.image_shape = image_shape

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Note the size of the images; there is nothing to learn.

        Parameters
        ----------
        X : array of shape (n_faces, height, width), or flat rows with `image_shape`
        y : ignored

        Returns
        -------
        self
        """
        self._check_settings()
        check_images(self, X, reset=True)
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Describe each face.

        Parameters
        ----------
        X : array of shape (n_faces, height, width), or flat rows with `image_shape`

        Returns
        -------
        float32 array of shape (n_faces, n_features)

        Raises
        ------
        ValueError
            If the images differ in size or are in colour.
        """
        self._check_settings()
        images = check_images(self, X, reset=False)
        describe = self._enhanced if self.form == "enhanced" else self._published
        step = max(1, _PIXELS_AT_ONCE // images[0].size)
        return in_batches(lambda batch: describe(grey_levels(batch)), images, step)

    def _check_settings(self) -> None:
        check_choice("form", self.form, FORMS)
        check_choice("grid", self.grid, tuple(GRIDS))
        check_choice("levels", self.levels, (1, 2, 3))

    def _enhanced(self, images: Array) -> Array:
        images = np.log1p(repair_dead_pixels(images))
        levels = []
        for cells in GRIDS[self.grid]:
            counts = cell_histograms(pattern_codes(derivatives(images)), cells)
            levels.append(unit_rows(np.sqrt(counts).reshape(len(images), -1)))
            images = halve(images)
        return unit_rows(np.hstack(levels))

    def _published(self, images: Array) -> Array:
        parts = []
        for depth in _PUBLISHED_DEPTHS[: self.levels]:
            codes = pattern_codes(derivatives(images))
            for r in range(depth):
                weight = 2.0 ** (max(r, 1) - depth)
                parts.append(weight * cell_histograms(codes, 2**r).reshape(len(images), -1))
            images = halve(images)
        return np.hstack(parts)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def repair_dead_pixels(images: Array) -> Array:
    """Replace black pixels in bright surroundings by the mean of their living neighbours."""
    if images.all():
        return images
    living = sum(_shifted((images > 0).astype(np.float32), _RING))
    surround = sum(_shifted(images, _RING)) / np.maximum(living, 1)
    return np.where((images == 0) & (surround > _DARKEST_SURROUND), surround, images)


def halve(images: Array) -> Array:
    """The next pyramid level: filter with [1 2 1] / 4 on both axes, and keep every other pixel."""
    for axis_steps in (((-1, 0), (1, 0)), ((0, -1), (0, 1))):
        images = (sum(_shifted(images, axis_steps)) + 2 * images) / 4
    return images[..., ::2, ::2]


def derivatives(images: Array) -> Array:
    """The least-squares slope of three pixels in a row, as `(n_faces, 4, height, width)`."""
    ahead = _shifted(images, tuple((2 * down, 2 * right) for down, right in _DIRECTIONS))
    return np.stack(ahead, axis=1) - images[:, None]


def pattern_codes(maps: Array) -> Array:
    """Four bits compare opposite neighbours; the fifth, the centre with the neighbours' mean."""
    ring = _shifted(maps, _RING)
    # Summed in pairs, so that eight equal values give exactly eight times the value.
    pairs = [ring[j] + ring[j + 4] for j in range(4)]
    codes = (8 * maps >= (pairs[0] + pairs[1]) + (pairs[2] + pairs[3])).view(np.uint8) * 16
    for j in range(4):
        codes += (ring[j] >= ring[j + 4]).view(np.uint8) * 2**j
    return codes


def cell_histograms(codes: Array, cells: int) -> Array:
    """Count the codes of `(..., height, width)` maps into `(..., cells, cells, 32)`."""
    *stack, height, width = codes.shape
    n_maps, per_map = codes.size // (height * width), cells * cells * N_CODES
    rows, cols = (np.arange(side) * cells // side for side in (height, width))
    bins = codes.reshape(n_maps, height, width) + (rows[:, None] * cells + cols) * N_CODES
    bins += np.arange(n_maps)[:, None, None] * per_map
    counts = np.bincount(bins.ravel(), minlength=n_maps * per_map)
    return counts.astype(np.float32).reshape(*stack, cells, cells, N_CODES)


def _shifted(maps: Array, steps: tuple[tuple[int, int], ...]) -> list[Array]:
    """For each step, the maps as seen from that far away; the edge pixels repeat."""
    reach = max(abs(distance) for step in steps for distance in step)
    padded = np.pad(maps, [(0, 0)] * (maps.ndim - 2) + [(reach, reach)] * 2, mode="edge")
    height, width = maps.shape[-2:]
    return [
        padded[..., reach + down : reach + down + height, reach + right : reach + right + width]
        for down, right in steps
    ]
