"""The record of what exports wrote. mien changes or deletes only what is in it, and unchanged."""

import os
import shutil
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple, Self

from mien.errors import MienError, ReadOnlyLibraryError
from mien.library.db.folders import UNDER, exclude_from_scans, holds, remembered_folders, under
from mien.library.db.store import Store
from mien.library.records import Exported
from mien.media.files.kinds import kind_of

Kind = Literal["link", "copy", "zip", "member", "portrait", "table"]

_SAVE_EVERY = 2000  # entries; so many may go unrecorded if the process is killed


class Entry(NamedTuple):
    """A row of the table `deliveries`."""

    kind: Kind
    picture: int | None = None
    person: int | None = None
    form: str = ""
    stamp: bytes = b""


class Ledger:
    """One export into one folder: its entries, by path, and its result. Use it in a `with` block.

    A read-only library records nothing, so its exports count as the user's own files afterwards.
    """

    def __init__(self, store: Store, folder: Path, result: Exported, dry_run: bool = False) -> None:
        self.store, self.folder, self.result, self.dry_run = store, folder, result, dry_run
        self._real = folder.resolve()
        self._unsaved: dict[Path, Entry | None] = {}
        self._inside: dict[Path, dict[Path, Entry]] = {}
        start = len(under(self._real)[1])
        for path, *columns in store.rows(
            f"SELECT path, kind, picture, person, form, stamp FROM deliveries WHERE {UNDER}",
            *under(self._real),
        ):
            place = folder / os.fsdecode(path[start:])
            self.inside(place.parent)[place] = Entry(*columns)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._save()  # after a full disk or Ctrl-C too

    def inside(self, place: Path) -> dict[Path, Entry]:
        """The entries directly in a folder or zip."""
        return self._inside.setdefault(place, {})

    def places(self) -> list[Path]:
        """The folders and zips directly in this folder that have entries."""
        return [
            place for place, held in self._inside.items() if held and place.parent == self.folder
        ]

    def entry(self, path: Path) -> Entry | None:
        return self.inside(path.parent).get(path)

    def is_untouched(self, path: Path) -> bool:
        """Whether the file is there, and as mien wrote it."""
        entry = self.entry(path)
        return entry is not None and entry.stamp == stamp_of(path)

    def note(self, path: Path, entry: Entry) -> None:
        self.inside(path.parent)[path] = self._unsaved[path] = entry
        if len(self._unsaved) >= _SAVE_EVERY:
            self._save()

    def note_written(self, path: Path, entry: Entry) -> None:
        self.result.written.append(path)
        self.note(path, entry if entry.stamp else entry._replace(stamp=stamp_of(path) or b""))

    def strike(self, path: Path) -> None:
        self.inside(path.parent).pop(path, None)
        self._unsaved[path] = None

    def remove(self, path: Path) -> None:
        """Delete a file that `is_untouched`. Its entry stays until it is struck."""
        self.result.removed.append(path)
        if not self.dry_run:
            path.unlink()

    def make_folder(self) -> None:
        """Scans leave a new folder out, or they would take its files for more photos."""
        if self.folder.exists() and not self.folder.is_dir():
            raise MienError(f"{self.folder} is a file, where a folder is needed.")
        if self.dry_run:
            return
        there = self.folder.iterdir() if self.folder.exists() else ()
        is_new = not any(kind_of(path.name) or path.is_dir() for path in there)
        self.folder.mkdir(parents=True, exist_ok=True)
        if is_new and not (
            holds(self.store, self.folder) or self.folder in remembered_folders(self.store)
        ):
            with suppress(ReadOnlyLibraryError):
                exclude_from_scans(self.store, self.folder)

    def require_space(self, sizes: Iterable[int]) -> None:
        """Raise `MienError` unless files of these sizes fit."""
        existing = next(place for place in (self._real, *self._real.parents) if place.exists())
        needed, disk = sum(sizes), shutil.disk_usage(existing)
        if needed > disk.free and disk.total:  # some network drives report zeros
            raise MienError(
                f"{self.folder} has {_written(disk.free)} free, and the files need about "
                f"{_written(needed)}. Nothing was copied."
            )

    def _save(self) -> None:
        changes = {
            os.fsencode(self._real / path.relative_to(self.folder)): entry
            for path, entry in self._unsaved.items()
        }
        self._unsaved.clear()
        if self.dry_run or not changes:
            return
        with suppress(ReadOnlyLibraryError), self.store.writing():
            self.store.run_many("DELETE FROM deliveries WHERE path = ?", zip(changes))
            self.store.run_many(
                """INSERT INTO deliveries (path, kind, picture, person, form, stamp)
                VALUES (?, ?, ?, ?, ?, ?)""",
                [(path, *entry) for path, entry in changes.items() if entry],
            )


def stamp_of(path: Path) -> bytes | None:
    """A symbolic link's target, or a file's size and time; None if there is neither."""
    try:
        status = path.lstat()
    except OSError:
        return None
    if stat.S_ISLNK(status.st_mode):
        return b"> " + os.fsencode(path.readlink())
    return b"%d %d" % (status.st_size, status.st_mtime_ns)


def _written(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.1f} MB"
