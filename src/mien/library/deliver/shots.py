"""What a query's files come to when each shot is delivered once."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import starmap
from pathlib import Path
from typing import NamedTuple

from mien.errors import UnreadableFileError
from mien.library.db.store import LIST, Store, listed
from mien.library.search.query import DATED, Query

# An enrolment photo that has been moved is known by its own name and its folder's.
_ENROLLED = """SELECT picture, enrolments.path,
    EXISTS (SELECT 1 FROM files WHERE path = enrolments.path AND NOT missing)
    FROM enrolments JOIN faces ON id = face WHERE enrolments.path != x''"""


class Source(NamedTuple):
    """A file as the last scan saw it."""

    path: Path
    size: int
    mtime_ns: int

    def is_there(self) -> bool:
        try:
            status = self.path.stat()
        except OSError:
            return False
        return (status.st_size, status.st_mtime_ns) == (self.size, self.mtime_ns)


@dataclass(frozen=True)
class Shot:
    """The version of a shot that is delivered, with its files, the likeliest original first."""

    id: int
    picture: int
    is_video: bool
    size: tuple[int, int]
    date: str
    is_dated: bool  # by more than its file time
    sources: list[Source]

    @property
    def path(self) -> Path:
        return self.sources[0].path

    def source(self) -> Source:
        """A file that is still what was scanned; a changed one might show other people."""
        for source in self.sources:
            if source.is_there():
                return source
        if not any(os.path.isdir(source.path.parent) for source in self.sources):  # noqa: PTH112
            raise UnreadableFileError("its folder is not there now. Is a drive unplugged?")
        raise UnreadableFileError("changed or gone since the last scan")


class _Row(NamedTuple):
    path: bytes
    length: int
    mtime_ns: int
    dated: str
    is_delivered: bool
    picture: int
    kind: str
    width: int
    height: int


class Enrolled:
    """Tells the files that are enrolment portraits."""

    def __init__(self, store: Store) -> None:
        rows = store.rows(_ENROLLED)
        self._paths = {path for _, path, _ in rows}
        self._moved = {(picture, _tail(path)) for picture, path, is_there in rows if not is_there}

    def has(self, picture: int, path: bytes) -> bool:
        return path in self._paths or (bool(self._moved) and (picture, _tail(path)) in self._moved)


def shots_of(
    store: Store, query: Query, enrolled: Enrolled | None = None
) -> tuple[list[Shot], list[Path]]:
    """The shots that match, oldest first; and the `enrolled` files, which are left out of them.

    Of a shot's versions that match, the one with the most pixels is taken, and then the latest.
    """
    condition = query.condition()
    rows, left_out = [], []
    for values in store.rows(
        f"""SELECT path, size, mtime_ns, {DATED}, path IN (SELECT path FROM deliveries),
            picture, kind, width, height
        FROM files CROSS JOIN pictures ON pictures.id = picture WHERE {condition.text}""",
        *condition.values,
    ):
        row = _Row(*values)
        if enrolled and enrolled.has(row.picture, row.path):
            left_out.append(Path(os.fsdecode(row.path)))
        else:
            rows.append(row)
    ids, versions = shot_ids(store, (row.picture for row in rows)), defaultdict(list)
    for row in rows:
        versions[ids.get(row.picture, row.picture)].append(row)
    shots = sorted(starmap(_shot, versions.items()), key=lambda shot: (shot.date, shot.picture))
    return shots, sorted(left_out)


def shot_ids(store: Store, pictures: Iterable[int | None]) -> dict[int | None, int]:
    """For each picture that the library still has, the first of the versions that show the same.

    A collage, or one child cut from a class photo, is a version too, but is delivered for itself.
    """
    wanted = listed(filter(None, pictures))
    ids = {one: one for one in store.column(f"SELECT id FROM pictures WHERE id IN {LIST}", wanted)}
    firsts: dict[int, list[int]] = defaultdict(list)
    for shot, picture in store.rows(
        f"""SELECT shot, picture FROM versions
        WHERE shot IN (SELECT shot FROM versions WHERE picture IN {LIST}) ORDER BY picture""",
        wanted,
    ):
        from mien.library.db.pictures.shots import show_the_same  # it loads NumPy

        alike = (first for first in firsts[shot] if show_the_same(store, first, picture))
        ids[picture] = next(alike, picture)
        firsts[shot] += [picture] * (ids[picture] == picture)
    return ids


def has_original(store: Store, picture: int | None, besides: Path) -> bool:
    """Whether the picture would still exist without the file `besides`."""
    rows = store.rows("SELECT path, size, mtime_ns FROM files WHERE picture = ?", picture)
    sources = [Source(Path(os.fsdecode(path)), *facts) for path, *facts in rows]
    real = besides.resolve()
    others = [source for source in sources if source.path.resolve() != real]
    return len(others) == len(sources) and any(source.is_there() for source in others)


def _shot(number: int, rows: list[_Row]) -> Shot:
    best = max(rows, key=lambda r: (not r.is_delivered, r.width * r.height, r.mtime_ns, r.picture))
    dates = [row.dated.split(" ") for row in rows]
    date, origin = min(dates, key=lambda dated: (dated[1] == "file", -len(dated[0]), dated[0]))
    # Programs make a copy's name longer: "IMG_1 copy.jpg", "IMG_1 (2).jpg".
    files = sorted(
        (row for row in rows if row.picture == best.picture),
        key=lambda row: (row.is_delivered, len(os.path.basename(row.path)), row.path),  # noqa: PTH119
    )
    sources = [Source(Path(os.fsdecode(row.path)), row.length, row.mtime_ns) for row in files]
    size = best.width, best.height
    return Shot(number, best.picture, best.kind == "video", size, date, origin != "file", sources)


def _tail(path: bytes) -> tuple[bytes, ...]:
    return tuple(path.split(os.sep.encode())[-2:])
