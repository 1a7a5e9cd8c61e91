"""Names out: write each photo's and video's people to its XMP sidecar."""

import os
import secrets
import time
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import Any

from mien.errors import UnreadableFileError
from mien.library.db.folders import remembered_folders, stamp_of
from mien.library.db.store import Store
from mien.library.metadata import mentions, outside_corrections
from mien.library.metadata.comparing import compare
from mien.library.metadata.listed_names import listed_names
from mien.library.metadata.mentions import Record
from mien.library.metadata.merging import Merge
from mien.library.metadata.outside_corrections import Correction
from mien.library.records import Exported, Skipped
from mien.media.files.walk import Entry, walk
from mien.media.metadata.reader import read_tags
from mien.media.metadata.sidecar import write_sidecars
from mien.media.photo.reader import open_photo
from mien.progress import Progress
from mien.wording import counted

_APPLE_LIBRARIES = (".photoslibrary", ".photolibrary", ".migratedphotolibrary", ".aplibrary")
_SAVE_EVERY = 1.0  # seconds
_UNREAD = "?"  # a stamp that no sidecar has, so the next scan reads the file again


def export_xmp(
    store: Store, dry_run: bool, progress: Progress, *, confirmed: bool = False
) -> Exported:
    """Bring the sidecars up to date; with `confirmed`, they get no guesses and lose mien's."""
    run = _Export(store, confirmed=confirmed, dry_run=dry_run)
    entries, files = _entries(store), _files_to_export(store)
    in_apple_library: Counter[Path] = Counter()
    try:
        for done, (raw_path, picture, size, mtime_ns, stamp, has_names) in enumerate(files):
            progress("Writing sidecars", done, len(files))
            path = Path(os.fsdecode(raw_path))
            entry = entries.get(str(path))
            if package := _apple_library(path.parent):
                in_apple_library[package] += has_names
            elif entry and (entry.size, entry.mtime_ns) == (size, mtime_ns):
                run.write(entry, picture, is_in_step=stamp == stamp_of(entry))
            elif has_names:
                run.skip(path, "changed or gone since the last scan")
    finally:  # after Ctrl-C too
        run.finish()
        _apple_library.cache_clear()
    for package, count in (+in_apple_library).items():
        reason = f"Apple Photos manages it, so {counted(count, 'file')} in it got no sidecar"
        run.result.spared.append(Skipped(package, reason))
    return run.result


class _Export:
    def __init__(self, store: Store, *, confirmed: bool, dry_run: bool) -> None:
        self.result = Exported()
        self._store, self._confirmed, self._dry_run = store, confirmed, dry_run
        self._keeps_record = not dry_run and os.access(store.path, os.W_OK)
        self._unsaved: list[tuple[str, Record, bool, list[Correction]]] = []
        self._saved_at = time.monotonic()
        self._is_read: dict[str, bool] = {}  # whether the library knows all that the sidecars say

    def skip(self, path: Path, reason: str) -> None:
        self.result.skipped.append(Skipped(path, reason))

    def write(self, entry: Entry, picture: int, *, is_in_step: bool) -> None:
        store, path, mark = self._store, Path(entry.path), secrets.token_hex(8)
        try:
            photo = open_photo(path) if entry.kind == "photo" else None
            tags = read_tags(entry.path, entry.sidecars, photo)
            comparison = compare(store, picture, entry.path, tags)
            merge = Merge(comparison, tags, confirmed=self._confirmed)
            written = write_sidecars(path, photo, tags, merge.edit(mark), dry_run=self._dry_run)
        except (UnreadableFileError, OSError) as error:
            self.skip(path, getattr(error, "strerror", None) or str(error))
            return
        self.result.written.extend(written)
        for reason in dict.fromkeys(merge.reasons):
            self.result.spared.append(Skipped(path, reason))
        if not self._keeps_record:
            return
        if written:
            new = [str(one) for one in written if not any(map(one.samefile, entry.sidecars))]
            tags = read_tags(entry.path, [*new, *entry.sidecars], photo)
        export = next((listing.export for listing in tags.listings if listing.export), "")
        record = Record(picture, export, merge.mentions(listed_names(store, picture, tags)))
        if record != comparison.record:
            self._unsaved.append((entry.path, record, bool(written), merge.outside))
        has_news = bool(comparison.added or comparison.removed)
        if is_in_step and (written or has_news):
            self._is_read[entry.path] = not has_news
        if time.monotonic() - self._saved_at > _SAVE_EVERY:
            self._save()

    def finish(self) -> None:
        """Save the records, and spare the next scan from reading what mien has just written."""
        self._save()
        if self._is_read:
            entries = _entries(self._store)
            stamps = [
                (stamp_of(entries[path]) if is_read else _UNREAD, os.fsencode(path))
                for path, is_read in self._is_read.items()
                if path in entries
            ]
            with self._store.writing():
                self._store.run_many("UPDATE files SET sidecars = ? WHERE path = ?", stamps)

    def _save(self) -> None:
        unsaved, self._unsaved = self._unsaved, []
        if unsaved:
            with self._store.writing():
                for path, record, is_written, corrections in unsaved:
                    for correction in corrections:
                        outside_corrections.note(self._store, correction)
                    mentions.save(self._store, path, record, is_written=is_written)
        self._saved_at = time.monotonic()


def _entries(store: Store) -> dict[str, Entry]:
    return {
        entry.path: entry
        for folder, excludes in remembered_folders(store).items()
        for entry in walk(folder, excludes, lambda *_: None)
    }


def _files_to_export(store: Store) -> list[Any]:
    """Those with a name, and those whose metadata may hold one that was taken back."""
    named = "SELECT picture FROM faces WHERE person IN (SELECT person FROM people)"
    return store.rows(
        f"""SELECT path, picture, size, mtime_ns, sidecars, picture IN ({named})
        FROM files WHERE NOT missing AND picture IN (
            {named}
            UNION SELECT picture FROM faces WHERE id IN (SELECT face FROM tags)
            UNION SELECT picture FROM metadata_records
            UNION SELECT picture FROM echoes
            UNION SELECT id FROM forgotten JOIN pictures USING (hash))
        ORDER BY path"""
    )


@lru_cache(maxsize=1)
def _apple_library(folder: Path) -> Path | None:
    real = Path(os.path.realpath(folder))
    return next((p for p in (real, *real.parents) if p.suffix.lower() in _APPLE_LIBRARIES), None)
