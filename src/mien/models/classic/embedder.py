"""Describe an aligned face by its textures, less what drawn faces show to be uninformative."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from mien.media.images import Image
from mien.methods.few_shot.pyramid_lbp import GRIDS, N_CODES, PyramidLBP
from mien.models.base import Detection, Vectors
from mien.models.classic.drawing import draw_faces
from mien.models.classic.head import SIDE, Aligner
from mien.numeric.arrays import unit_rows

# A face is added to its mirror image, so the left half of the cells says all.
_ROWS, _COLUMNS = 10, 5
_PATTERN_AXES, _WAVE_AXES = 24, 16  # numbers kept for each cell
DIMENSIONS = _ROWS * _COLUMNS * (_PATTERN_AXES + _WAVE_AXES)

_DRAWN_FACES = 1000
_FACES_AT_ONCE = 16
_BLUR = 0.8  # pixels; binary patterns would otherwise describe JPEG blocks and grain
_WAVELENGTHS, _ORIENTATIONS = (3.5, 6, 10), 8
_WAVE_WEIGHT = 0.9
_SHARPENING = 0.4  # the share of its surroundings that is taken from a cell
_FOCUS_ROW, _FOCUS_HEIGHT, _FOCUS_WIDTH = 4.2, 6.3, 4.9  # in cells; the rim is often background
_CELL_EVENNESS = 0.7  # 1 would give every cell the same say
_NUISANCE_FLOOR = 0.5  # the lower, the more that light, pose and expression are damped


class PatternEmbedder:
    """`PyramidLBP` and Gabor energies of a face turned to the front."""

    def __init__(self) -> None:
        self._align = Aligner()
        self._filters = _gabor_filters()

    def align(self, image: Image, detection: Detection) -> Image:
        return self._align(image, detection.landmarks)

    def embed(self, crops: Sequence[Image]) -> Vectors:
        if not len(crops):
            return np.empty((0, DIMENSIONS), np.float32)
        faces = np.array([cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY) for crop in crops], np.float32)
        (whiten_patterns, whiten_waves), (patterns, waves) = self._whiteners, self._cells(faces)
        return unit_rows(np.hstack([whiten_patterns(patterns), _WAVE_WEIGHT * whiten_waves(waves)]))

    @cached_property
    def _whiteners(self) -> tuple["_Whitener", "_Whitener"]:
        """Learnt at the first face, since that takes two seconds."""
        patterns, waves = self._cells(draw_faces(_DRAWN_FACES))
        return _Whitener(patterns, _PATTERN_AXES, floor=1), _Whitener(waves, _WAVE_AXES, floor=0.3)

    def _cells(self, faces: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        batches = np.split(faces, range(_FACES_AT_ONCE, len(faces), _FACES_AT_ONCE))
        patterns = np.concatenate([_pattern_cells(batch) for batch in batches])
        return patterns, np.array([_wave_cells(face, self._filters) for face in faces])


class _Whitener:
    """Learns the average of `(n_faces, rows, columns, channels)`, and its strongest variations."""

    def __init__(self, cells: NDArray[Any], n_axes: int, floor: float) -> None:
        rows, columns = np.mgrid[:_ROWS, :_COLUMNS].astype(np.float32)[..., None] + 0.5
        off_centre = np.hypot(
            (rows - _FOCUS_ROW) / _FOCUS_HEIGHT, (_COLUMNS - columns) / _FOCUS_WIDTH
        )
        self._focus = np.exp(-(off_centre**2) / 2)
        self._average = cells.mean(0)
        channels = self._centred(cells).reshape(-1, cells.shape[-1]).astype(np.float64)
        variances, axes = np.linalg.eigh(channels.T @ channels)
        # LAPACK may return either sign, and stored vectors must mean the same on every machine.
        axes *= np.sign(axes[abs(axes).argmax(0), np.arange(len(axes))])
        axes /= np.sqrt(variances / variances.mean() + floor)
        self._axes = axes[:, -n_axes:].astype(np.float32)
        changes = self._evened(cells)  # the strongest are those of light, pose and expression
        variances, mixes = np.linalg.eigh(changes @ changes.T)
        self._nuisance = unit_rows(mixes.T @ changes)
        self._damping = 1 - 1 / np.sqrt(1 + variances / (_NUISANCE_FLOOR * variances.mean()))

    def __call__(self, cells: NDArray[Any]) -> NDArray[Any]:
        rows = self._evened(cells)
        return unit_rows(rows - (rows @ self._nuisance.T * self._damping) @ self._nuisance)

    def _centred(self, cells: NDArray[Any]) -> NDArray[Any]:
        """Without the average face, and without what cells share, such as blur."""
        cells = cells - self._average
        cells -= cells.mean(axis=(1, 2), keepdims=True)
        return cells - _SHARPENING * ndimage.gaussian_filter(cells, 1, axes=(1, 2))

    def _evened(self, cells: NDArray[Any]) -> NDArray[Any]:
        cells = self._centred(cells) @ self._axes
        cells /= np.linalg.norm(cells, axis=-1, keepdims=True) ** _CELL_EVENNESS + 1e-9
        return (cells * self._focus).reshape(len(cells), -1)


def _pattern_cells(faces: NDArray[Any]) -> NDArray[Any]:
    smooth = np.array([cv2.GaussianBlur(face, (0, 0), _BLUR) for face in faces]).clip(3)
    describe, (grid,) = PyramidLBP(grid="fine").transform, GRIDS["fine"]
    counts = describe(smooth) ** 2 + describe(smooth[..., ::-1]) ** 2
    counts = counts.reshape(len(faces), -1, grid, grid, N_CODES).transpose(0, 1, 4, 2, 3)
    return _root_cells(_pooled(counts.reshape(len(faces), -1, grid, grid), 0.47))


def _wave_cells(face: NDArray[Any], filters: NDArray[Any]) -> NDArray[Any]:
    energy = abs(fft.ifft2(fft.fft2(np.log(face + 10)) * filters, overwrite_x=True))
    energy /= energy.mean(axis=(0, 1)) + 0.2 * energy.mean() + 1e-6
    pooled = _pooled(energy, 0.55)
    pooled /= pooled.mean(axis=(0, 1)) + 1e-6
    mirrored = pooled[:, -np.arange(_ORIENTATIONS), :, ::-1]
    return _root_cells((pooled + mirrored).reshape(-1, _ROWS, _ROWS))


def _pooled(maps: NDArray[Any], spread: float) -> NDArray[Any]:
    """Average square maps in overlapping Gaussian cells; `spread` is in cell widths."""
    side = maps.shape[-1]
    offsets = (np.arange(side) + 0.5) * _ROWS / side - (np.arange(_ROWS)[:, None] + 0.5)
    weights = np.exp(-np.minimum((offsets / spread) ** 2 / 2, 20)).astype(np.float32)
    weights /= weights.sum(1, keepdims=True)
    return weights @ maps @ weights.T


def _root_cells(maps: NDArray[Any]) -> NDArray[Any]:
    return np.moveaxis(np.sqrt(maps[..., :_COLUMNS]), -3, -1)


def _gabor_filters() -> NDArray[Any]:
    """Log-Gabor spectra, `(wavelengths, orientations, SIDE, SIDE)`."""
    frequency = fft.fftfreq(SIDE) + 1j * fft.fftfreq(SIDE)[:, None] + 1e-9
    octaves = np.log(abs(frequency) * np.reshape(_WAVELENGTHS, (-1, 1, 1, 1)))
    step = np.pi / _ORIENTATIONS
    turns = np.angle(frequency * np.exp(-1j * step * np.arange(_ORIENTATIONS))[:, None, None])
    distance = (octaves / 0.5) ** 2 + (turns / (0.7 * step)) ** 2
    return np.exp(-np.minimum(distance / 2, 20)).astype(np.float32)
