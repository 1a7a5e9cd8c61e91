"""List the photos and videos under a folder, with their sidecars, without opening any.

A rescan spends nearly all its time here, hence plain strings and one `stat` a file.
"""

# ruff: noqa: PTH100, PTH112, PTH113, PTH114, PTH116, PTH118, PTH208

import logging
import os
import stat
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple, TypeAlias

from mien.media.files.companions import Folder
from mien.media.files.excludes import CLUTTER_FILE_PREFIXES, Excludes, is_clutter_folder
from mien.media.files.kinds import KINDS, Kind, suffix_of

log = logging.getLogger(__name__)

OnError: TypeAlias = Callable[[str, str], None]

_SETTLED_NS = 3 * 10**9  # longer than the coarsest file system's clock tick


class Entry(NamedTuple):
    """One photo or video."""

    path: str  # absolute; links are not resolved
    size: int
    mtime_ns: int
    kind: Kind
    sidecars: tuple[str, ...]
    sidecar_stamp: str  # changes when a sidecar does; empty if there is none
    twin: str | None  # the JPEG or HEIC with the same stem as this RAW file or video


def _warn(path: str, reason: str) -> None:
    log.warning("Skipped %s: %s", path, reason)


def walk(root: Path, exclude: Sequence[str] = (), on_error: OnError = _warn) -> Iterator[Entry]:
    """Yield each folder's files by name, then its subfolders'; `root` may be one file.

    Linked folders come last, so that a folder is visited once and by its real path if it has one
    under `root`. What cannot be listed goes to `on_error(path, reason)`.
    """
    root = Path(os.path.abspath(root))
    if os.path.isdir(root):
        return _Walker(root, exclude, on_error).tree()
    return _Walker(root.parent, exclude, on_error).one_file(root.name)


class _Walker:
    def __init__(self, root: Path, exclude: Sequence[str], on_error: OnError) -> None:
        self._root = str(root)
        self._excludes = Excludes(exclude, root) if exclude else None
        self._on_error = on_error
        self._visited: set[object] = set()
        self._folders: list[str] = []
        self._links: deque[str] = deque()
        self._stamps: dict[str, str] = {}  # of the sidecars in the present folder

    def tree(self) -> Iterator[Entry]:
        self._folders.append(self._root)
        while self._folders or self._links:
            path = self._folders.pop() if self._folders else self._links.popleft()
            names = self._list(path)
            prefix, folder = os.path.join(path, ""), Folder(names)
            self._stamps.clear()
            for name in names:
                wanted = not name.startswith(CLUTTER_FILE_PREFIXES)
                if wanted and (entry := self._entry(prefix, name, folder)):
                    yield entry

    def one_file(self, name: str) -> Iterator[Entry]:
        prefix = os.path.join(self._root, "")
        if self._excludes and self._excludes.match(name, prefix + name):
            return
        if entry := self._entry(prefix, name, _neighbours(self._root)):
            yield entry
        elif suffix_of(name) not in KINDS and self._stat(prefix + name):
            self._on_error(prefix + name, "its extension is not that of a photo or video")

    def _list(self, path: str) -> list[str]:
        """The names of a new folder's files, sorted. Its subfolders are queued."""
        try:
            status = os.stat(path)
            identity = (status.st_dev, status.st_ino or os.path.realpath(path))
            if identity in self._visited:
                return []
            self._visited.add(identity)
            with os.scandir(path) as listing:
                items = sorted(listing, key=attrgetter("name"))
        except OSError as error:
            self._on_error(path, _reason(error, path))
            return []
        names, subfolders = [], []
        for item in items:
            if self._excludes and self._excludes.match(item.name, item.path):
                continue
            if item.is_symlink():
                if self._is_link_to_file(item):
                    names.append(item.name)
            elif not item.is_dir():
                names.append(item.name)
            elif not is_clutter_folder(item.name, item.path):
                subfolders.append(item.path)
        self._folders.extend(reversed(subfolders))
        return names

    def _is_link_to_file(self, link: os.DirEntry[str]) -> bool:
        """Also queues a linked folder and reports a broken link."""
        if is_clutter_folder(link.name, link.path):
            return os.path.isfile(link.path)
        if not (status := self._stat(link.path)):
            return False
        if not stat.S_ISDIR(status.st_mode):
            return True
        # A link to a folder above the root is a loop too, and would pull in everything around it.
        if not Path(self._root).resolve().is_relative_to(os.path.realpath(link.path)):
            self._links.append(link.path)
        return False

    def _entry(self, prefix: str, name: str, folder: Folder) -> Entry | None:
        suffix = suffix_of(name)
        if not (kind := KINDS.get(suffix)):
            return None
        path = prefix + name
        status = self._stat(path)
        if not (status and stat.S_ISREG(status.st_mode)):
            return None
        sidecars: tuple[str, ...] = ()
        stamp = ""
        for sidecar_name in folder.sidecars(name, suffix):
            sidecar = prefix + sidecar_name
            if own_stamp := self._stamp(sidecar):
                sidecars += (sidecar,)
                stamp += own_stamp
        twin = folder.twin(name, suffix)
        twin = twin and prefix + twin
        return Entry(path, status.st_size, status.st_mtime_ns, kind, sidecars, stamp, twin)

    def _stamp(self, path: str) -> str:
        if (stamp := self._stamps.get(path)) is None:
            status = self._stat(path)
            stamp = ""
            if status and stat.S_ISREG(status.st_mode):
                stamp = f"{status.st_size:x}.{status.st_mtime_ns:x};"
            self._stamps[path] = stamp
        return stamp

    def _stat(self, path: str) -> os.stat_result | None:
        try:
            return os.stat(path)
        except OSError as error:
            self._on_error(path, _reason(error, path))
            return None


def _reason(error: OSError, path: str) -> str:
    if os.path.islink(path) and not isinstance(error, PermissionError):
        return "broken link"
    return (error.strerror or str(error)).lower()


def _neighbours(path: str) -> Folder:
    """Index a folder, only once when the shell hands over thousands of its files one by one."""
    try:
        changed = os.stat(path).st_mtime_ns
        is_settled = time.time_ns() - changed > _SETTLED_NS
        return (_index if is_settled else _index.__wrapped__)(path, changed)
    except OSError:  # the file may be readable in a folder that cannot be listed
        return Folder([])


@lru_cache(maxsize=1)
def _index(path: str, changed: int) -> Folder:
    return Folder(sorted(os.listdir(path)))
