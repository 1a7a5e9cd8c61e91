"""Compare the folders with the library, without opening a file."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mien.errors import MienError, NotFoundError
from mien.library.db.folders import (
    UNDER,
    holds,
    remembered_folders,
    stamp_of,
    under,
)
from mien.library.db.store import Store
from mien.library.records import Skipped
from mien.media.files.walk import Entry, walk
from mien.progress import Progress

logger = logging.getLogger(__name__)


_REPORT_EVERY = 1000


@dataclass
class Changes:
    entries: list[Entry] = field(default_factory=list)  # new, changed, or from another model
    skipped: list[Skipped] = field(default_factory=list)
    gone: list[str] = field(default_factory=list)  # since the last scan


def folders_to_scan(
    store: Store, paths: Sequence[Path], exclude: Sequence[str]
) -> dict[Path, list[str]]:
    """The given paths and the remembered ones inside them (all, if none is given), with excludes.

    New patterns add to a folder's old ones; an empty pattern clears them.
    """
    known = remembered_folders(store)
    if not paths and not known:
        raise MienError("This library is empty. Say what to scan, as in: mien scan ~/Pictures")
    given = set(paths or known)
    folders = {path: known[path] for path in known if given.intersection(path.parents)}
    for path in sorted(given):
        if not (path.exists() or path in known or holds(store, path)):
            raise NotFoundError(f"{path} does not exist.")
        inherited = [pattern for parent in path.parents for pattern in known.get(parent, [])]
        own = known.get(path, [pattern for pattern in inherited if "/" not in pattern])
        folders[path] = [] if "" in exclude else list(dict.fromkeys([*own, *exclude]))
    return folders


def take_inventory(
    store: Store, folders: dict[Path, list[str]], identity: str, progress: Progress
) -> Changes:
    """List what needs reading, and mark the files that have gone or come back."""
    changes = Changes()
    entries: dict[str, Entry] = {}
    unreadable: dict[str, str] = {}
    for folder, excludes in sorted(folders.items()):
        if not folder.exists():
            _mention_absence(store, folder)
            continue
        for entry in walk(folder, excludes, unreadable.__setitem__):
            entries[entry.path] = entry
            if len(entries) % _REPORT_EVERY == 0:
                progress("Listing files", len(entries), None)
    changes.skipped += [Skipped(Path(path), reason) for path, reason in unreadable.items()]
    known = {
        os.fsdecode(row[0]): row[1:]
        for folder in folders
        for row in store.rows(
            f"""SELECT path, missing, size, mtime_ns, sidecars, ifnull(model = ?, 1)
            FROM files LEFT JOIN pictures ON id = picture WHERE {UNDER}""",
            identity, *under(folder),
        )
    }  # fmt: skip
    _count_raw_pairs_once(entries, known)
    changes.gone = [path for path, row in known.items() if not row[0] and path not in entries]
    flips = [(1, path) for path in changes.gone]
    for path, entry in entries.items():
        row = known.get(path)
        if row is None or row[1:] != (entry.size, entry.mtime_ns, stamp_of(entry), 1):
            changes.entries.append(entry)
        elif row[0]:
            flips.append((0, path))
    if flips:
        with store.writing():
            store.run_many(
                "UPDATE files SET missing = ? WHERE path = ?",
                ((missing, os.fsencode(path)) for missing, path in flips),
            )
    return changes


def _count_raw_pairs_once(entries: dict[str, Entry], known: dict[str, tuple[int, ...]]) -> None:
    """The JPEG stands for the pair, unless the RAW came first and may carry names."""
    for raw in [entry for entry in entries.values() if entry.twin and entry.kind == "photo"]:
        if raw.twin in entries:
            del entries[raw.twin if raw.path in known and raw.twin not in known else raw.path]


def mention_losses(store: Store, gone: Sequence[str]) -> None:
    """Say how many of these files have not turned up elsewhere."""
    lost = """SELECT 1 FROM files AS gone WHERE path = ?
        AND NOT EXISTS (SELECT 1 FROM files WHERE picture = gone.picture AND NOT missing)"""
    if count := sum(bool(store.value(lost, os.fsencode(path))) for path in gone):
        logger.info("Files that are gone: %d. Their names are kept in case they return.", count)


def _mention_absence(store: Store, folder: Path) -> None:
    if store.value(
        f"""SELECT 1 FROM files AS gone WHERE {UNDER} AND NOT EXISTS (SELECT 1 FROM files
            WHERE picture = gone.picture AND NOT missing AND path != gone.path) LIMIT 1""",
        *under(folder),
    ):
        logger.warning("%s is not there. Its names are kept for when it comes back.", folder)
