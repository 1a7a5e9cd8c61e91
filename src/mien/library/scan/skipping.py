"""The files that scans could not read, which the library remembers."""

import os
from collections.abc import Mapping
from pathlib import Path

from mien.library.db.folders import UNDER, under
from mien.library.db.store import Store
from mien.library.records import Skipped
from mien.media.files.walk import Entry
from mien.version import __version__


class SkippedFiles:
    """Keeps the table `skipped` current, and lists this scan's share of it in `listed`."""

    def __init__(self, store: Store, listed: list[Skipped]) -> None:
        self._store, self.listed = store, listed
        self.tried_again: set[str] = set()  # files that failed before, for a passing cause or not
        self._reasons: dict[str, Skipped] = {}

    def renew(
        self, starts: Mapping[Path, bool], entries: Mapping[str, Entry], errors: Mapping[str, str]
    ) -> set[str]:
        """Replace the records of some folders. Returns the files that are as unreadable as ever."""
        store, outdated, unreadable = self._store, [], {}
        for start, deep in starts.items():
            for name, reason, stamp in store.rows(
                f"SELECT path, reason, stamp FROM skipped WHERE {UNDER}", *under(start)
            ):
                path = os.fsdecode(name)
                if stamp and path in entries and stamp == _stamp(entries[path]):
                    unreadable[path] = reason
                elif deep or Path(path).parent == start:
                    outdated.append((name,))
                    self.tried_again.add(path)
        for path, reason in unreadable.items():
            self.mention(Skipped(Path(path), reason))
        if outdated or errors:
            with store.writing():
                store.run_many("DELETE FROM skipped WHERE path = ?", outdated)
                for path, reason in errors.items():
                    self.add(path, reason)
        return set(unreadable)

    def add(self, path: str, reason: str, unreadable: Entry | None = None) -> None:
        """Record a file. One given as `unreadable` is not tried again until it or mien changes."""
        self.mention(Skipped(Path(path), reason))
        with self._store.writing():
            self._store.run(
                "REPLACE INTO skipped (path, reason, stamp) VALUES (?, ?, ?)",
                os.fsencode(path), reason.encode(errors="backslashreplace").decode(),
                unreadable and _stamp(unreadable),
            )  # fmt: skip

    def mention(self, skipped: Skipped) -> None:
        """List something in this scan's result, once."""
        if self._reasons.setdefault(f"{skipped.path}\0{skipped.reason}", skipped) is skipped:
            self.listed.append(skipped)


def all_skipped(store: Store) -> list[Skipped]:
    rows = store.rows("SELECT path, reason FROM skipped")
    return [Skipped(Path(os.fsdecode(path)), reason) for path, reason in rows]


def _stamp(entry: Entry) -> str:
    return f"{entry.size} {entry.mtime_ns} {__version__}"
