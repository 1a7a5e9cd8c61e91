"""The quad-tree partition of a map, shared by the face classifiers and motion segmentation."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

# Given the means and the variances of all blocks of one depth, says which of them to split.
SplitRule: TypeAlias = Callable[[NDArray[Any], NDArray[Any]], NDArray[Any]]


class Block(NamedTuple):
    """A rectangle of pixels."""

    row: int
    col: int
    height: int
    width: int

    @property
    def window(self) -> tuple[slice, slice]:
        return slice(self.row, self.row + self.height), slice(self.col, self.col + self.width)


@dataclass(frozen=True, eq=False)
class Partition:
    """Leaves that tile a map of `shape`.

    `is_leaf[d]` is a boolean grid over the `2**d x 2**d` blocks of depth `d`.
    """

    shape: tuple[int, int]
    is_leaf: tuple[NDArray[Any], ...]

    @property
    def leaves(self) -> tuple[Block, ...]:
        """The leaves in Z order."""
        return tuple(self._leaves_under(0, 0, 0))

    def at_leaves(self, grids: list[NDArray[Any]]) -> NDArray[Any]:
        """Pick the leaves' entries, shallowest first, from `QuadTree.means` or `.variances`."""
        return np.concatenate([grid[leaf] for grid, leaf in zip(grids, self.is_leaf, strict=True)])

    def depth_map(self) -> NDArray[Any]:
        """For each pixel, the depth of the leaf that holds it."""
        depths = np.zeros((1, 1), np.uint8)
        for depth, leaf in enumerate(self.is_leaf[1:], start=1):
            depths = np.where(leaf, np.uint8(depth), _to_children(depths))
        return _to_pixels(depths, self.shape)

    def _leaves_under(self, depth: int, i: int, j: int) -> Iterator[Block]:
        if self.is_leaf[depth][i, j]:
            top, bottom = (k * self.shape[0] >> depth for k in (i, i + 1))
            left, right = (k * self.shape[1] >> depth for k in (j, j + 1))
            yield Block(top, left, bottom - top, right - left)
            return
        for down, across in np.ndindex(2, 2):
            yield from self._leaves_under(depth + 1, 2 * i + down, 2 * j + across)


class QuadTree:
    """The mean and variance of every block of a map, from which partitions are cut cheaply.

    Parameters
    ----------
    values : array of shape (height, width)
        Any size: an odd side splits into parts that differ by one pixel.
    max_depth : int
        The root has depth 0. Lowered if blocks would be thinner than a pixel.

    Attributes
    ----------
    means, variances : list of arrays of shape (2**depth, 2**depth)

    Examples
    --------
    >>> values = np.zeros((8, 8)); values[0, 0] = 1
    >>> len(QuadTree(values, 2).partition(lambda mean, variance: variance > 0).leaves)
    7
    """

    def __init__(self, values: ArrayLike, max_depth: int) -> None:
        pixels = np.asarray(values, np.float64)
        if pixels.ndim != 2 or pixels.size == 0:
            raise ValueError(
                f"A quad-tree needs a map of shape (height, width); got {pixels.shape}."
            )
        self.shape: tuple[int, int] = pixels.shape
        self.max_depth = min(max_depth, min(self.shape).bit_length() - 1)
        # Offsets from one pixel are exactly zero on a constant map, and keep the squares small.
        offsets = pixels - pixels[0, 0]
        sums = np.stack([np.ones_like(offsets), offsets, offsets**2])
        self.means: list[NDArray[Any]] = []
        self.variances: list[NDArray[Any]] = []
        rows, cols = (_edges(side, 2**self.max_depth)[:-1] for side in self.shape)
        for _ in range(self.max_depth + 1):
            sums = np.add.reduceat(np.add.reduceat(sums, cols, axis=2), rows, axis=1)
            mean, mean_square = sums[1:] / sums[0]
            variance = mean_square - mean**2
            self.means.insert(0, mean + pixels[0, 0])
            self.variances.insert(0, np.where(variance > 1e-12 * mean_square, variance, 0))
            rows = cols = np.arange(0, len(mean), 2)

    def partition(
        self, split: SplitRule, *, min_depth: int = 0, lookahead: bool = False
    ) -> Partition:
        """Split from the root down wherever `split` says so.

        Blocks above `min_depth` always split. With `lookahead`, so does a block with a child
        that passes.
        """
        passes = [split(*block) for block in zip(self.means, self.variances, strict=True)]
        reached = np.ones((1, 1), bool)
        is_leaf = []
        for depth in range(self.max_depth):
            splits = passes[depth] | (depth < min_depth)
            if lookahead and depth + 1 < self.max_depth:
                splits |= passes[depth + 1].reshape(2**depth, 2, 2**depth, 2).any(axis=(1, 3))
            is_leaf.append(reached & ~splits)
            reached = _to_children(reached & splits)
        return Partition(self.shape, (*is_leaf, reached))


def _edges(side: int, parts: int) -> NDArray[Any]:
    return np.arange(parts + 1) * side // parts


def _to_children(grid: NDArray[Any]) -> NDArray[Any]:
    return grid.repeat(2, axis=0).repeat(2, axis=1)


def _to_pixels(grid: NDArray[Any], shape: tuple[int, int]) -> NDArray[Any]:
    heights, widths = (np.diff(_edges(side, len(grid))) for side in shape)
    return grid.repeat(heights, axis=0).repeat(widths, axis=1)
