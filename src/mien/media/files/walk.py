"""List the photos and videos under a folder, with their sidecars, without opening any.

A rescan spends nearly all its time here, hence plain strings and one `stat` a file.
"""

# ruff: noqa: PTH100, PTH112, PTH113, PTH114, PTH116, PTH118, PTH208

import logging
import os
import re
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
from mien.media.files.kinds import KINDS, UNSUPPORTED_SUFFIXES, Kind, suffix_of

log = logging.getLogger(__name__)

OnError: TypeAlias = Callable[[str, str], None]

_SETTLED_NS = 3 * 10**9  # longer than the coarsest file system's clock tick
_MOST_NS = 9 * 10**18  # SQLite's integers end in the years 1677 and 2262
_SMALLEST_MOD = 2**15  # bytes; Go, Fortran and Linux also write small files named .mod
# Opening such a file would download it.
_WINDOWS_PLACEHOLDER = 0x1000 | 0x40000 | 0x400000  # OFFLINE, RECALL_ON_OPEN and _ON_DATA_ACCESS
_MACOS_PLACEHOLDER = 0x40000000  # SF_DATALESS
_ICLOUD_STUB = re.compile(r"\.(.+)\.icloud")  # stood in for the file before macOS 14
IN_CLOUD = "it is only in the cloud; download it to have it scanned"


class Entry(NamedTuple):
    """One photo or video."""

    path: str  # absolute; links are not resolved
    size: int
    mtime_ns: int
    kind: Kind
    sidecars: tuple[str, ...]
    sidecar_stamp: str  # changes when a sidecar does; empty if there is none
    twin: str | None  # the JPEG or HEIC that is named like this RAW file or video


def _warn(path: str, reason: str) -> None:
    log.warning("Skipped %s: %s", path, reason)


def walk(root: Path, exclude: Sequence[str] = (), on_error: OnError = _warn) -> Iterator[Entry]:
    """Yield each folder's files by name, then its subfolders'; `root` may be one file.

    Linked folders come last, so that a folder is visited once and by its real path if it has one
    under `root`. What cannot be listed goes to `on_error(path, reason)`.
    """
    root = Path(os.path.abspath(root))
    excludes = Excludes(exclude, root if os.path.isdir(root) else root.parent) if exclude else None
    return iter(Walker(root, excludes.match if excludes else None, on_error))


def identity_of(folder: str | Path) -> object:
    """Equal for all the ways to one folder. Raises `OSError`."""
    status = os.stat(folder)
    return status.st_dev, status.st_ino or os.path.realpath(folder)


def storable_time(time_ns: int) -> int:
    """A file time that fits 64 bits. One that is out of range still changes with the file."""
    if abs(time_ns) < _MOST_NS:
        return time_ns
    return (_MOST_NS + time_ns % 10**15) * (1 if time_ns > 0 else -1)


class Walker:
    """One `walk`. A subclass may override the public methods.

    Parameters
    ----------
    root : Path
        An absolute path.
    leaves_out : callable or None
        Called with the name and path of each file and folder.
    on_error : callable
        Called with a path and the reason why it was passed over.
    """

    def __init__(
        self, root: Path, leaves_out: Callable[[str, str], bool] | None, on_error: OnError
    ) -> None:
        self._root = str(root)
        self._leaves_out = leaves_out
        self._on_error = on_error
        self._visited: set[object] = set()
        self._folders: list[str] = []
        self._links: deque[str] = deque()
        self._stamps: dict[str, str] = {}  # of the sidecars in the present folder

    def __iter__(self) -> Iterator[Entry]:
        return self._tree() if os.path.isdir(self._root) else self._one_file()

    def enters(self, folder: str, identity: object) -> bool:
        """Whether to list a folder that has not been visited yet."""
        return True

    def follows(self, link: str) -> bool:
        """Whether to follow a link to a folder. One to above the root would pull in all around."""
        return not Path(self._root).resolve().is_relative_to(os.path.realpath(link))

    def keeps_placeholder(self, entry: Entry) -> bool:
        """Whether to yield a file whose content is only in the cloud."""
        return False

    def found_unsupported(self, path: str) -> None:
        """Called for each picture or video of a type that mien cannot read."""

    def _tree(self) -> Iterator[Entry]:
        self._folders.append(self._root)
        while self._folders or self._links:
            path = self._folders.pop() if self._folders else self._links.popleft()
            names = self._list(path)
            prefix, folder = os.path.join(path, ""), Folder(names)
            self._stamps.clear()
            for name in names:
                if not name.startswith(CLUTTER_FILE_PREFIXES):
                    if entry := self._entry(prefix, name, folder):
                        yield entry
                elif (stub := _ICLOUD_STUB.fullmatch(name)) and suffix_of(stub[1]) in KINDS:
                    self._on_error(prefix + stub[1], IN_CLOUD)

    def _one_file(self) -> Iterator[Entry]:
        parent, name = os.path.split(self._root)
        prefix = os.path.join(parent, "")
        if self._leaves_out and self._leaves_out(name, prefix + name):
            return
        if entry := self._entry(prefix, name, _neighbours(parent)):
            yield entry
        elif suffix_of(name) not in KINDS and self._stat(prefix + name):
            self._on_error(prefix + name, "its extension is not that of a photo or video")

    def _list(self, path: str) -> list[str]:
        """The names of a new folder's files, sorted. Its subfolders are queued."""
        try:
            identity = identity_of(path)
            if identity in self._visited or not self.enters(path, identity):
                return []
            self._visited.add(identity)
            with os.scandir(path) as listing:
                items = sorted(listing, key=attrgetter("name"))
        except OSError as error:
            self._on_error(path, _reason(error, path))
            return []
        names, subfolders = [], []
        for item in items:
            if self._leaves_out and self._leaves_out(item.name, item.path):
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
        if self.follows(link.path):
            self._links.append(link.path)
        return False

    def _entry(self, prefix: str, name: str, folder: Folder) -> Entry | None:
        suffix = suffix_of(name)
        if not (kind := KINDS.get(suffix)):
            if suffix in UNSUPPORTED_SUFFIXES:
                self.found_unsupported(prefix + name)
            return None
        path = prefix + name
        status = self._stat(path)
        if not (status and stat.S_ISREG(status.st_mode)):
            return None
        if suffix == ".mod" and _is_source_code(path, status):
            return None
        sidecars: tuple[str, ...] = ()
        stamp = ""
        for sidecar_name in folder.sidecars(name, suffix):
            sidecar = prefix + sidecar_name
            if own_stamp := self._stamp(sidecar):
                sidecars += (sidecar,)
                stamp += own_stamp
                if suffix_of(sidecar_name) == ".ini":
                    stamp += self._contacts_stamp(prefix)
        twin = folder.twin(name, suffix)
        twin = twin and prefix + twin
        changed = storable_time(status.st_mtime_ns)
        entry = Entry(path, status.st_size, changed, kind, sidecars, stamp, twin)
        if _is_placeholder(status) and not self.keeps_placeholder(entry):
            self._on_error(path, IN_CLOUD)
            return None
        return entry

    def _contacts_stamp(self, folder: str) -> str:
        """Picasa's names may be in a `contacts.xml` further up, which users copy in later."""
        if folder not in self._stamps:
            lists = (str(above / "contacts.xml") for above in Path(folder, "-").parents)
            self._stamps[folder] = "".join(map(self._stamp, filter(os.path.isfile, lists)))
        return self._stamps[folder]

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


def _is_placeholder(status: os.stat_result) -> bool:
    return bool(
        getattr(status, "st_file_attributes", 0) & _WINDOWS_PLACEHOLDER
        or getattr(status, "st_flags", 0) & _MACOS_PLACEHOLDER
    )


def _is_source_code(path: str, status: os.stat_result) -> bool:
    """Camcorders write the extension in capitals, and no clip of theirs is small."""
    return path.endswith(".mod") and status.st_size < _SMALLEST_MOD


def _reason(error: OSError, path: str) -> str:
    if os.path.islink(path) and not isinstance(error, PermissionError):
        return "broken link"
    return (os.strerror(error.errno) if error.errno else str(error)).lower()  # as on every system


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
