"""Rows of an array: in batches, and at unit length."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def batches(rows: Array, size: int = 128) -> list[Array]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def in_batches(convert: Callable[[Array], Array], rows: Array, size: int = 128) -> Array:
    """Convert a few rows at a time, so that memory holds little besides the result."""
    first = convert(rows[:size])
    result = np.empty((len(rows), *first.shape[1:]), first.dtype)
    result[:size] = first
    for start in range(size, len(rows), size):
        result[start : start + size] = convert(rows[start : start + size])
    return result


def unit_rows(rows: Array) -> Array:
    """Scale along the last axis to length 1; zeros stay zeros."""
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-12)


def class_sums(rows: Array, labels: Array) -> Array:
    """A row for each class; `labels` number them from 0."""
    sums = np.zeros((labels.max(initial=-1) + 1, *rows.shape[1:]), rows.dtype)
    for order in batches(np.argsort(labels, kind="stable"), 1024):  # no copy of all rows is made
        present, starts = np.unique(labels[order], return_index=True)
        sums[present] += np.add.reduceat(rows[order], starts)
    return sums


def class_means(rows: Array, labels: Array) -> Array:
    """A row for each class; `labels` number them from 0. An empty class has zeros."""
    return class_sums(rows, labels) / np.bincount(labels).clip(1).astype(rows.dtype)[:, None]
