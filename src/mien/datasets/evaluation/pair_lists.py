"""Read a list of pairs of photos in the format of Labeled Faces in the Wild."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mien.datasets.labelled_folder import photos_by_person
from mien.errors import MienError
from mien.numeric.arrays import Array

_USUAL_FOLDS = 10
_MOST_BYTES = 50_000_000
_NUMBER = re.compile(r"([0-9]+)$")


@dataclass(frozen=True)
class PairList:
    photos: list[Path]
    labels: Array  # of the photos
    rows: Array  # (n_pairs, 2), into the photos
    folds: Array  # of the pairs, from 0

    @property
    def same(self) -> Array:
        return self.labels[self.rows[:, 0]] == self.labels[self.rows[:, 1]]


def read_pairs(path: Path, folder: Path) -> PairList:
    """Lines are `name 1 2` or `name 1 other 2`, for the photos whose names end in those numbers.

    A first line `folds pairs` cuts the list into so many equal runs. Without it, the pairs of each
    kind are dealt into ten folds.
    """
    lines = _cells(path)
    header = lines.pop(0)[1] if lines and _is_header(lines[0][1]) else []
    numbered = {
        (name, int(found[1])): photo
        for name, photos in photos_by_person(folder).items()
        for photo in photos
        if (found := _NUMBER.search(photo.stem))
    }
    rows: dict[tuple[str, int], int] = {}
    pairs = []
    for number, cells in lines:
        cells = [*cells[:2], cells[0], cells[2]] if len(cells) == 3 else cells
        if len(cells) != 4 or not (cells[1].isdecimal() and cells[3].isdecimal()):
            raise MienError(f"Line {number} of {path} is neither `name 1 2` nor `name 1 other 2`.")
        keys = (cells[0], int(cells[1])), (cells[2], int(cells[3]))
        for name, shot in set(keys) - numbered.keys():
            raise MienError(f"Line {number} of {path}: {folder / name} has no photo {shot}.")
        pairs.append([rows.setdefault(key, len(rows)) for key in keys])
    labels, pair_rows = np.array([name for name, _ in rows]), np.array(pairs, int).reshape(-1, 2)
    same = labels[pair_rows[:, 0]] == labels[pair_rows[:, 1]]
    if min(same.sum(), (~same).sum()) < 2:
        raise MienError(f"{path} needs at least 2 pairs of one person, and 2 pairs of two people.")
    return PairList([numbered[key] for key in rows], labels, pair_rows, _folds(path, header, same))


def _cells(path: Path) -> list[tuple[int, list[str]]]:
    """Cells are parted by tabs or commas, so that names may hold spaces, or else by spaces."""
    if not path.is_file() or path.stat().st_size > _MOST_BYTES:
        raise MienError(f"{path} is no list of pairs: a text file of at most 50 MB.")
    content = path.read_bytes()
    encoding = "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    lines = []
    for number, line in enumerate(content.decode(encoding, "replace").splitlines(), 1):
        separator = next((mark for mark in "\t," if mark in line.strip()), None)
        if cells := [cell.strip(' "') for cell in line.split(separator) if cell.strip()]:
            lines.append((number, cells))
    return lines


def _is_header(cells: list[str]) -> bool:
    """Counts, or the names of columns."""
    numbers = [cell.isdecimal() for cell in cells]
    return (all(numbers) and len(cells) <= 2) or not any(numbers)


def _folds(path: Path, header: list[str], same: Array) -> Array:
    if len(header) == 2 and header[0].isdecimal() and int(header[0]) > 1:
        folds, each = int(header[0]), 2 * int(header[1])
        if folds * each != len(same):
            raise MienError(
                f"The first line of {path} promises {folds} folds of {each} pairs, "
                f"but it has {len(same):,} pairs."
            )
        return np.arange(len(same)) // each
    count = min(_USUAL_FOLDS, same.sum(), (~same).sum())
    return (np.where(same, same.cumsum(), (~same).cumsum()) - 1) % count
