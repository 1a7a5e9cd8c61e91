"""What names and dates say about whether two files hold one shot, or two of a burst."""

import os
import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from mien.library.db.store import Store
from mien.media.files.companions import fold

_LONGEST_BURST = 120  # seconds; a greater difference is more likely a corrected date
_ADDITION = re.compile(r"[-_ .~(].*[^\W\d_].*", re.DOTALL)  # as in `a-edited` or `a copy 2`
_SEPARATOR = re.compile(r"[-_ .~(]")
_DIGITS = re.compile(r"\d+")
_NEIGHBOURS = 8


class FileClues(NamedTuple):
    """What is known of the file that a new picture came from."""

    path: Path | None = None
    taken: str | None = None
    replaces: int | None = None  # the picture that was at this path
    gone: frozenset[int] = frozenset()  # pictures whose files have just disappeared

    @classmethod
    def of(cls, store: Store, picture: int) -> "FileClues":
        """The clues of a stored picture's file."""
        return cls(*next(iter(_files_of(store, picture)), (None, None)))

    def suggest_edit(self, store: Store, picture: int, is_same_size: bool) -> bool:
        """Whether the files give a reason to expect an edit of this stored picture."""
        if picture == self.replaces or picture in self.gone:
            return True
        return any(
            (self.path and _is_named_after(self.path, path))
            or (taken and taken == self.taken and not is_same_size)
            for path, taken in _files_of(store, picture)
        )

    def suggest_burst(self, store: Store, picture: int, is_same_size: bool) -> bool:
        """Whether a camera dated the two moments apart, or numbered both in one second."""
        for path, taken in _files_of(store, picture):
            with suppress(ValueError):
                gap = datetime.fromisoformat(taken or "") - datetime.fromisoformat(self.taken or "")
                if 0 < abs(gap.total_seconds()) <= _LONGEST_BURST:
                    return True
                if not gap and is_same_size and self.path and _is_numbered_with(self.path, path):
                    return True
        return False

    def namesakes(self, store: Store) -> list[int]:
        """The pictures in the same folder whose file is named after this one, or it after them."""
        if self.path is None:
            return []
        stem = self.path.stem
        starts = [stem, *(stem[: cut.start()] + "." for cut in _SEPARATOR.finditer(stem, 1))]
        found = []
        for start in starts[:_NEIGHBOURS]:
            prefix = os.fsencode(os.path.join(self.path.parent, start))  # noqa: PTH118
            found += store.rows(
                "SELECT path, picture FROM files WHERE path > ? AND path < ? LIMIT ?",
                prefix, prefix + b"\xff", _NEIGHBOURS,
            )  # fmt: skip
        return [
            picture
            for path, picture in found
            if picture and _is_named_after(self.path, Path(os.fsdecode(path)))
        ]


def _files_of(store: Store, picture: int) -> list[tuple[Path, str | None]]:
    rows = store.rows("SELECT path, taken FROM files WHERE picture = ? LIMIT 8", picture)
    return [(Path(os.fsdecode(path)), taken) for path, taken in rows]


def _is_named_after(one: Path, other: Path) -> bool:
    short, long = sorted((fold(one.stem), fold(other.stem)), key=len)
    if short == long:  # in two folders, only the counters of two cameras may have met
        return one != other and one.parent == other.parent
    return long.startswith(short) and bool(_ADDITION.fullmatch(long, len(short)))


def _is_numbered_with(one: Path, other: Path) -> bool:
    """Such as IMG_0001 and IMG_0002, or 120000 and 120000_1."""
    plain = [_SEPARATOR.sub("", _DIGITS.sub("", fold(path.name))).replace(")", "")
             for path in (one, other)]  # fmt: skip
    return one.name != other.name and plain[0] == plain[1]
