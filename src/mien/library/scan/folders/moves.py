"""Carry excludes and drops over to a folder that has moved, before any file in it is opened."""

import glob
import json
import os
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from mien.library.db import folders
from mien.library.db.store import Store
from mien.library.scan.folders.scope import Scope
from mien.media.files.excludes import is_plain_name
from mien.media.files.walk import Entry

_SAME_SIZED = 8  # files looked at for each new one


def follow_moves(store: Store, scope: Scope, new: Sequence[Entry]) -> bool:
    """Recognise folders by their files' names and sizes, and give them their old rules.

    Returns whether any rule was added.
    """
    with store.writing():
        before = folders.remembered_folders(store), set(folders.dropped_paths(store))
        for old, moved in list(_moved_roots(store, scope, new)):
            _carry_rules(store, scope, old, moved)
        _follow_dropped(store, scope, new)
        return before != (folders.remembered_folders(store), set(folders.dropped_paths(store)))


def _moved_roots(store: Store, scope: Scope, new: Sequence[Entry]) -> Iterator[tuple[Path, Path]]:
    """Roots with rules, each with a folder that is new and holds the same files."""
    ruled = {root for root, patterns in scope.roots.items() if patterns}
    ruled |= {one for path in folders.dropped_paths(store) for one in path.parents} & {*scope.roots}
    starts = [os.path.join(root, "") for root in ruled]  # noqa: PTH118
    votes: Counter[tuple[str, str]] = Counter()
    for entry in new if ruled else ():
        same_sized = "SELECT path FROM files WHERE size = ? LIMIT ?"
        for old in map(os.fsdecode, store.column(same_sized, entry.size, _SAME_SIZED)):
            for start in starts:
                if old.startswith(start) and entry.path.endswith(end := old[len(start) - 1 :]):
                    votes[start, entry.path[: -len(end)] + os.sep] += 1
    for (start, moved), count in votes.items():
        had = store.value(
            f"SELECT count(*) FROM files WHERE {folders.UNDER}", *folders.under(Path(start))
        )
        has = sum(entry.path.startswith(moved) for entry in new)
        if 2 * count >= min(had, has) and not folders.holds(store, Path(moved)):
            yield Path(start), Path(moved)


def _carry_rules(store: Store, scope: Scope, old: Path, moved: Path) -> None:
    for path, cause, sample in _dropped(store):
        if old in path.parents and (there := moved / path.relative_to(old)) not in scope.roots:
            folders.exclude_from_scans(store, there, cause, sample)
    for root, patterns in scope.roots.items():
        if not (patterns and root.is_relative_to(old)):
            continue
        there = moved / root.relative_to(old)
        patterns = [_moved_pattern(pattern, old, moved) for pattern in patterns]
        # Where only a part of the moved folder is being scanned, that part gets the rules.
        heirs = [there] if scope.root_of(there) else scope.roots_within([there])
        for heir in heirs:
            given = [p if heir == there else _absolute(p, there) for p in patterns]
            own = scope.roots.get(heir, [])
            folders.remember_folder(store, heir, dict.fromkeys([*own, *given]))


def _moved_pattern(pattern: str, old: Path, moved: Path) -> str:
    full = os.path.expanduser(pattern).replace(os.sep, "/")  # noqa: PTH111
    for spelling in glob.escape(old.as_posix()), old.as_posix():
        if full.startswith(spelling + "/"):
            return glob.escape(moved.as_posix()) + full[len(spelling) :]
    if pattern.startswith(f"{old.name}/") and old.name != moved.name:  # as the shell completes it
        return "./" + pattern.removeprefix(f"{old.name}/")
    return pattern


def _absolute(pattern: str, root: Path) -> str:
    if is_plain_name(pattern) or pattern.startswith("*") or Path(pattern).is_absolute():
        return pattern
    return f"{glob.escape(str(root))}/{pattern.removeprefix('./')}"


def _follow_dropped(store: Store, scope: Scope, new: Sequence[Entry]) -> None:
    """A dropped folder or file that is gone may have been moved or renamed by itself."""
    gone = [row for row in _dropped(store) if row[2] and not row[0].exists()]
    by_size = defaultdict(list)
    for entry in new if gone else ():
        by_size[entry.size].append(Path(entry.path))
    for _, cause, sample in gone:
        votes = Counter(
            found.parents[depth - 1] if depth else found
            for size, depth, checksum in sample
            for found in by_size.get(size, ())
            if depth < len(found.parts) and mark_of(found, size, depth)[2] == checksum
        )
        for there, count in votes.items():
            # Files that were copied out into a folder of others do not drag that folder along.
            is_whole = 2 * count >= len(sample) and not folders.holds(store, there)
            if is_whole and there not in scope.roots:
                folders.exclude_from_scans(store, there, cause, sample)


def mark_of(file: Path, size: int, depth: int) -> tuple[int, int, int]:
    """Tells a file `depth` levels inside a folder from others, and does not hold its name."""
    return size, depth, zlib.crc32(os.fsencode("/".join(file.parts[-max(depth, 1) :])))


def _dropped(store: Store) -> list[tuple[Path, Path, list[list[int]]]]:
    rows = store.rows(f"SELECT path, cause, sample FROM {folders.DROPPED}")
    rows = [row for row in rows if not row[0].startswith(folders.VEIL)]
    return [(Path(os.fsdecode(p)), Path(os.fsdecode(c)), json.loads(s)) for p, c, s in rows]
