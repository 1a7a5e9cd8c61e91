"""Compare the folders with the library, without opening a file."""

import glob
import json
import logging
import os
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mien.errors import MienError, NotFoundError
from mien.library.db.store import Store
from mien.library.records import Skipped
from mien.media.files.walk import Entry, walk
from mien.progress import Progress

logger = logging.getLogger(__name__)

# For `store.rows(f"... WHERE {UNDER}", *under(path))`: the path itself, or anything inside it.
UNDER = "(path = ? OR path > ? AND path < ?)"

_REPORT_EVERY = 1000


def under(path: Path) -> tuple[bytes, bytes, bytes]:
    separator = os.sep.encode()
    stem = os.fsencode(path).rstrip(separator)
    return os.fsencode(path), stem + separator, stem + bytes([separator[0] + 1])


def holds(store: Store, path: Path) -> bool:
    """Whether the library has this file, or any in this folder."""
    return bool(store.value(f"SELECT 1 FROM files WHERE {UNDER} LIMIT 1", *under(path)))


def as_indexed(store: Store, path: Path) -> Path | None:
    """How the library spells this file or folder, if it has it."""
    forms = (Path(unicodedata.normalize(form, str(path))) for form in ("NFC", "NFD"))
    return next((one for one in (path, path.resolve(), *forms) if holds(store, one)), None)


def as_remembered(store: Store, path: Path) -> Path:
    """A second way to a known folder, such as a link, must not double its files."""
    known = remembered_folders(store)
    if path in known or not path.is_dir():
        return path
    return next((other for other in known if other.is_dir() and other.samefile(path)), path)


def refuse_indexed(store: Store, out: Path) -> None:
    if out.is_file() and as_indexed(store, out):
        raise MienError(f"{out} is in the library, and mien never changes a photo or video.")


@dataclass
class Changes:
    entries: list[Entry] = field(default_factory=list)  # new, changed, or from another model
    skipped: list[Skipped] = field(default_factory=list)
    gone: list[str] = field(default_factory=list)  # since the last scan


def stamp_of(entry: Entry) -> str:
    """Changes when the files that belong with this one do."""
    return entry.sidecar_stamp + ("+" if entry.twin and entry.kind == "video" else "")


def remembered_folders(store: Store) -> dict[Path, list[str]]:
    rows = store.rows("SELECT path, excludes FROM folders")
    return {Path(os.fsdecode(path)): json.loads(excludes) for path, excludes in rows}


def remember_folder(store: Store, path: Path, excludes: Iterable[str]) -> None:
    store.run("REPLACE INTO folders VALUES (?, ?)", os.fsencode(path), json.dumps(list(excludes)))


def exclude_from_scans(store: Store, path: Path) -> None:
    """Have the remembered folders above `path` leave it out."""
    for folder, excludes in remembered_folders(store).items():
        if folder in path.parents:
            with store.writing():
                remember_folder(store, folder, dict.fromkeys([*excludes, glob.escape(str(path))]))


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
