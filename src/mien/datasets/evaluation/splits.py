"""Divide labelled images into those to train on and those to test: at random, or as given."""

import logging
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mien.datasets.evaluation.array_files import load_arrays
from mien.errors import MienError
from mien.numeric.arrays import Array
from mien.wording import counted

logger = logging.getLogger(__name__)

_USUAL_TRAIN = 5
_MOST_SPLITS = 1000
_TRAIN_NAMES = re.compile(r"train(?:_?(?:idx|index|indices))?(?:_p(\d+))?")


class Split(NamedTuple):
    """Masks over the images."""

    train: Array
    test: Array


def usual_train(labels: Array) -> int:
    """Half of what the usual person with several photos has, up to five."""
    counts = np.unique(labels, return_counts=True)[1]
    return min(int(np.median(counts[counts > 1])) // 2, _USUAL_TRAIN) if counts.max() > 1 else 1


def people_to_test(labels: Array, train: int) -> Array:
    """Which faces belong to someone with a photo left over after `train`."""
    _, person, counts = np.unique(labels, return_inverse=True, return_counts=True)
    enough = counts > train
    if enough.sum() < 2:
        raise MienError(
            f"Training on {train} needs 2 people with at least {train + 1} usable photos each; "
            f"{enough.sum()} of {len(counts)} have that many."
        )
    if not enough.all():
        left_out = counted(int((~enough).sum()), "person", "people")
        logger.warning("Left out %s with under %d photos.", left_out, train + 1)
    return enough[person]


def random_splits(labels: Array, sizes: list[int], count: int, seed: int) -> dict[int, list[Split]]:
    """For each size, so many photos a person. A larger training set holds the smaller ones."""
    random = np.random.default_rng(seed)
    shuffles = [_random_ranks(labels, random) for _ in range(count)]
    return {size: [Split(ranks < size, ranks >= size) for ranks in shuffles] for size in sizes}


def _random_ranks(labels: Array, random: np.random.Generator) -> Array:
    """Each face's place in a shuffle of its person's faces."""
    order = np.lexsort((random.random(len(labels)), labels))
    ranks = np.empty(len(labels), int)
    ranks[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return ranks


def with_strangers(splits: list[Split], labels: Array, share: float, seed: int) -> list[Split]:
    """In each split, move all photos of a `share` of the people to the test."""
    if not share:
        return splits
    random, people = np.random.default_rng(seed), np.unique(labels)
    count = max(1, round(share * len(people)))
    if len(people) - count < 2:
        raise MienError(f"With `strangers` at {share:g}, under 2 of {len(people)} people are left.")
    strangers = (np.isin(labels, random.permutation(people)[:count]) for _ in splits)
    return [
        Split(train & ~unknown, test | (train & unknown))
        for (train, test), unknown in zip(splits, strangers, strict=True)
    ]


def fixed_splits(given: Any, labels: Array, sizes: Sequence[int]) -> dict[int, list[Split]]:
    """Read a file, a splitter or indices. The keys are the median training photos a person."""
    groups: Sequence[Iterable[Any]]
    if isinstance(given, str | os.PathLike):
        groups = _groups_in_files(Path(given).expanduser(), sizes)
    elif sizes:
        raise MienError("Fixed splits say what is trained on; leave out `train`.")
    elif hasattr(given, "split"):
        groups = [given.split(np.zeros((len(labels), 1)), labels)]
    elif isinstance(given, Iterable):
        groups = [given]
    else:
        raise MienError(f"`splits` is a count, a file, a splitter or indices; got {given!r}.")
    found: dict[int, list[Split]] = {}
    for group in groups:
        splits: list[Split] = []
        for split in group:
            splits.append(_checked(split, len(splits), len(labels)))
            if len(splits) > _MOST_SPLITS:
                raise MienError(f"There are more than {_MOST_SPLITS:,} splits, which is the limit.")
        if not splits:
            raise MienError("`splits` holds no split.")
        counts = np.unique(labels[splits[0].train], return_counts=True)[1]
        found.setdefault(int(np.median(counts)), []).extend(splits)
    return found


def _checked(split: Any, number: int, count: int) -> Split:
    """Take training rows, or a pair of training and test rows; each as indices or as a mask."""
    if not hasattr(split, "__len__"):
        raise MienError(
            "Each split is a list of training rows, or a pair of training and test rows."
        )
    is_pair = len(split) == 2 and np.iterable(split[0])
    train = _mask(split[0] if is_pair else split, number, count)
    test = _mask(split[1], number, count) if is_pair else ~train
    if shared := int(np.count_nonzero(train & test)):
        raise MienError(f"Split {number} both trains and tests on {counted(shared, 'image')}.")
    if not (train.any() and test.any()):
        raise MienError(
            f"Split {number} leaves nothing to {'test' if train.any() else 'train'} on."
        )
    return Split(train, test)


def _mask(rows: Any, number: int, count: int) -> Array:
    rows = np.ravel(rows)
    if rows.dtype == bool and len(rows) == count:
        return rows
    if rows.dtype.kind not in "iuf" or not np.isin(rows, np.arange(count)).all():
        raise MienError(
            f"Split {number} must hold whole numbers from 0 to {count - 1} (from 1 to {count} in a "
            f".mat file), or {count} booleans."
        )
    return np.isin(np.arange(count), rows)


def _groups_in_files(path: Path, sizes: Sequence[int]) -> list[list[Any]]:
    """A file has a row a split; Deng Cai's folders have a file a split."""
    files = [path]
    if path.is_dir():
        files = [file for file in path.iterdir() if file.suffix.lower() in (".mat", ".npz")]
        files.sort(key=lambda file: (len(file.name), file.name))
    groups: dict[int | None, list[Any]] = {}
    for file in files:
        arrays = load_arrays(file, lambda name: name.startswith(("train", "test")))
        for name, train in arrays.items():
            if match := _TRAIN_NAMES.fullmatch(name):
                parts = [train, arrays.get(name.replace("train", "test", 1))]
                rows = [_split_rows(part, file) for part in parts if part is not None]
                if len(rows[0]) != len(rows[-1]):
                    raise MienError(f"{file} has unequal numbers of training and test sets.")
                size = int(match[1]) if match[1] else None
                groups.setdefault(size, []).extend(zip(*rows, strict=True) if rows[1:] else rows[0])
    if not groups:
        raise MienError(f"{path} holds no array named train, trainIdx or train_p<photos a person>.")
    if absent := set(sizes) - set(groups):
        offered = ", ".join(map(str, sorted(filter(None, groups)))) or "none: leave out `train`"
        raise MienError(f"{path} has no train_p{min(absent)}. Its sizes are {offered}.")
    return [group for size, group in groups.items() if size in sizes or not sizes]


def _split_rows(array: Array, file: Path) -> Array:
    rows = np.atleast_2d(np.squeeze(array))
    if file.suffix.lower() != ".mat" or rows.dtype.kind not in "iuf":
        return rows
    # MATLAB counts from 1, and its logical arrays are read as numbers.
    return rows.astype(bool) if np.isin(rows, (0, 1)).all() else rows.astype(float) - 1
