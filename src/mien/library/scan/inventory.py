"""Compare the folders with the library, without opening a file."""

import os
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mien.errors import MienError, NotFoundError
from mien.library.db.folders import (
    UNDER,
    holds,
    remember_folder,
    remembered_folders,
    stamp_of,
    under,
)
from mien.library.db.store import Store
from mien.library.scan.folders.moves import follow_moves
from mien.library.scan.folders.scope import Listing, Scope, hides
from mien.library.scan.skipping import SkippedFiles
from mien.media.files.excludes import Excludes
from mien.media.files.walk import IN_CLOUD, Entry
from mien.progress import Progress

EXCLUDED = 2  # in `files.missing`, for a file that is there but no longer scanned
_REPORT_EVERY = 1000

# Each path to look at, and whether to go into its subfolders.
Starts = Mapping[Path, bool]
# A stored file: missing, size, time, stamp, and whether the library's model has wholly searched it
# (None for the half of a pair). Plain tuples, since a rescan makes one for every file.
_Known = tuple[int, int, int, str, int | None]


@dataclass
class Changes:
    entries: list[Entry] = field(default_factory=list)  # new, changed, or from another model
    raws: dict[str, str] = field(default_factory=dict)  # for a JPEG, the RAW file named like it
    gone: list[str] = field(default_factory=list)  # since the last scan, in folders that are there
    returned: int = 0
    listed_at: float = 0.0  # by the monotonic clock
    other_types: dict[str, int] = field(default_factory=dict)


def folders_to_scan(
    store: Store, paths: Sequence[Path], exclude: Sequence[str]
) -> dict[Path, list[str]]:
    """The given paths (all remembered ones, if none is given), each with its own excludes.

    New patterns add to a folder's old ones; an empty pattern clears them.
    """
    known = remembered_folders(store)
    if not (paths or store.value("SELECT 1 FROM folders")):
        raise MienError("This library is empty. Say what to scan, such as a folder of photos.")
    for path in paths:
        if not (path.exists() or path in known or holds(store, path)):
            raise NotFoundError(f"{path} does not exist.")
    given = dict.fromkeys(filter(None, exclude))
    return {
        path: list(given if "" in exclude else dict.fromkeys(known.get(path, ())) | given)
        for path in sorted(paths or known)
    }


def remember_folders(store: Store, folders: Mapping[Path, list[str]]) -> None:
    """A new pattern also takes out the folders inside that were once scanned by name."""
    known = remembered_folders(store)
    for path, patterns in folders.items():
        if known.get(path) == patterns:
            continue
        with store.writing():
            remember_folder(store, path, patterns)
            if added := [pattern for pattern in patterns if pattern not in known.get(path, ())]:
                excludes = Excludes(added, path)
                for inner in known:
                    if path in inner.parents and hides(excludes, path, inner):
                        store.run("DELETE FROM folders WHERE path = ?", os.fsencode(inner))


def take_inventory(
    store: Store,
    starts: Starts,
    identity: str,
    skipped: SkippedFiles,
    progress: Progress,
    busy: Collection[str] = (),
) -> Changes:
    """List what needs reading, and mark the files that have gone or come back.

    Files in `busy` are still being written, and are left as they were.
    """
    changes, known = Changes(), _known_files(store, starts, identity)
    listing = _list(scope := Scope(store), starts, progress)
    new = [entry for path, entry in listing.entries.items() if path not in known]
    if new and follow_moves(store, scope, new):
        scope = Scope(store)
        inner = scope.roots_within(start for start, deep in starts.items() if deep)
        listing = _list(scope, {**starts, **dict.fromkeys(inner, True)}, progress)
    entries, changes.other_types = listing.entries, listing.other_types()
    changes.raws = _pair_raw_files(entries, known)
    changes.gone = [p for p, row in known.items() if not (row[0] or p in entries or p in busy)]
    flips = []
    if unlisted := changes.gone:
        away = {start for start in starts if start in scope.roots and is_away(store, start)}
        near = [path for path in unlisted if away.isdisjoint(Path(path).parents)]
        excluded = set(filter(os.path.exists, near))
        changes.gone = [path for path in near if path not in excluded]
        flips = [(EXCLUDED if path in excluded else 1, path) for path in unlisted]
    missed, unreadable = len(flips), skipped.renew(starts, entries, listing.errors)
    for path, entry in entries.items():
        row = known.get(path)
        if row and row[1:4] == (entry.size, entry.mtime_ns, stamp_of(entry)) and row[4] != 0:
            if row[0]:
                flips.append((0, path))
        elif path in listing.in_cloud:
            skipped.add(path, IN_CLOUD)
        elif path not in busy and (path not in unreadable or (row and not row[0])):
            changes.entries.append(entry)
    if flips:
        changes.returned = len(flips) - missed
        with store.writing():
            store.run_many(
                "UPDATE files SET missing = ? WHERE path = ?",
                ((missing, os.fsencode(path)) for missing, path in flips),
            )
    changes.listed_at = time.monotonic()
    return changes


def is_away(store: Store, root: Path) -> bool:
    """Whether a remembered folder is not there, or is only the empty mount point of its drive."""
    try:
        with os.scandir(root) as inside:
            return next(inside, None) is None and holds(store, root)
    except NotADirectoryError:
        return not root.exists()
    except OSError:
        return True


def away_folders(store: Store, roots: Collection[Path]) -> list[Path]:
    """The outermost folders that are away, but for those whose files all turned up elsewhere."""
    lost = f"""SELECT 1 FROM files AS gone WHERE {UNDER} AND path != ? AND picture NOT NULL
        AND missing != {EXCLUDED}
        AND NOT EXISTS (SELECT 1 FROM files WHERE picture = gone.picture AND NOT missing
            AND NOT {UNDER}) LIMIT 1"""
    away = {
        root
        for root in roots
        if is_away(store, root) and store.value(lost, *under(root), os.fsencode(root), *under(root))
    }
    return sorted(root for root in away if not away.intersection(root.parents))


def _list(scope: Scope, starts: Starts, progress: Progress) -> Listing:
    listing = Listing()
    for start, deep in sorted(starts.items()):
        for entry in scope.walker(start, listing, deep=deep) if os.path.exists(start) else ():  # noqa: PTH110
            listing.entries[entry.path] = entry
            if len(listing.entries) % _REPORT_EVERY == 0:
                progress("Listing files", len(listing.entries), None)
    return listing


def _known_files(store: Store, starts: Starts, identity: str) -> dict[str, _Known]:
    known = {}
    for start, deep in starts.items():
        inside = under(start)
        directly = "" if deep else f"AND NOT instr(substr(path, {len(inside[1]) + 1}), ?)"
        for row in store.rows(
            f"""SELECT path, missing, size, mtime_ns, sidecars, model = ? AND NOT partial
            FROM files LEFT JOIN pictures ON id = picture WHERE {UNDER} {directly}""",
            identity, *inside, *[os.sep.encode()] * (not deep),
        ):  # fmt: skip
            known[os.fsdecode(row[0])] = row[1:]
    return known


def _pair_raw_files(entries: dict[str, Entry], known: dict[str, _Known]) -> dict[str, str]:
    """The JPEG stands for the pair, unless the RAW came first and may carry names."""

    def has_picture(path: str) -> bool:
        return path in known and known[path][4] is not None

    raws = {}
    for path, entry in [(path, entry) for path, entry in entries.items() if entry.twin]:
        if not (still := entries.get(entry.twin or "")):
            entries[path] = entry._replace(twin=None)
        elif entry.kind == "photo":
            raws[still.path] = path
            if has_picture(path) and not has_picture(still.path):
                entries[path] = entry._replace(twin=None)
                entries[still.path] = still._replace(twin=path)
    return raws
