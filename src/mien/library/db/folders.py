"""The folders and files that the library knows, by their paths."""

import hashlib
import json
import os
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from mien.errors import NotFoundError
from mien.library.db.store import Store
from mien.media.files.companions import fold
from mien.media.files.walk import Entry, identity_of

# For `store.rows(f"... WHERE {UNDER}", *under(path))`: the path itself, or anything inside it.
UNDER = "(path = ? OR path > ? AND path < ?)"
# The rows of `dropped` that hold. Taking back a drop also lifts those that followed from it.
DROPPED = "(SELECT * FROM dropped WHERE cause IN (SELECT path FROM dropped))"
VEIL = b"#"  # how the hash that stands for a path begins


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
    for one in path, path.resolve(), *forms:
        if holds(store, one):
            return one
    (one,) = as_remembered(store, [path])
    return one if holds(store, one) else None


def as_remembered(store: Store, paths: Sequence[Path]) -> list[Path]:
    """Spell paths by way of the remembered folders that they lie in.

    A second way to a file, through a link or in another letter case, must not double it.
    """
    known = {path: path for path in remembered_folders(store)}  # Windows' paths equal in any case
    folders = folders_by_identity(known)

    @cache
    def respelt(path: Path) -> Path | None:
        with suppress(OSError, KeyError):
            return folders[identity_of(path)]
        inside = None if path == path.parent else respelt(path.parent)
        return inside and inside / _name_on_disk(path)

    def real(path: Path) -> Path:
        return path.resolve() if path.is_dir() else path.parent.resolve() / path.name

    return [known.get(path) or respelt(real(path)) or respelt(path) or path for path in paths]


def folders_by_identity(paths: Iterable[Path]) -> dict[object, Path]:
    """Those of the paths that are folders and at hand. Of two ways to one, the first counts."""
    found: dict[object, Path] = {}
    for path in paths:
        with suppress(OSError):
            if path.is_dir():
                found.setdefault(identity_of(path), path)
    return found


def _name_on_disk(path: Path) -> str:
    """The last part of a path as its folder lists it, where the file system ignores case."""
    with suppress(OSError, StopIteration):
        if path.name != (other := path.name.swapcase()) and path.samefile(path.with_name(other)):
            return next(n for n in os.listdir(path.parent) if fold(n) == fold(path.name))  # noqa: PTH208
    return path.name


def stamp_of(entry: Entry) -> str:
    """Changes when the files that belong with this one do."""
    return entry.sidecar_stamp + ("+" if entry.twin else "")


def remembered_folders(store: Store) -> dict[Path, list[str]]:
    """The folders and files that were given to a scan and not dropped, with their excludes."""
    rows = store.rows(
        f"SELECT path, excludes FROM folders WHERE path NOT IN (SELECT path FROM {DROPPED})"
    )
    return {Path(os.fsdecode(path)): json.loads(excludes) for path, excludes in rows}


def remember_folder(store: Store, path: Path, excludes: Iterable[str]) -> None:
    """Have scans cover this folder, even if it was dropped."""
    store.run(
        "REPLACE INTO folders (path, excludes) VALUES (?, ?)",
        os.fsencode(path), json.dumps(list(excludes)),
    )  # fmt: skip
    for name in os.fsencode(path), veiled(path):
        store.run("DELETE FROM dropped WHERE ? IN (path, cause)", name)


def exclude_from_scans(
    store: Store, path: Path, cause: Path | None = None, sample: Sequence[Sequence[int]] = ()
) -> None:
    """Have scans leave a folder or file out, until one is given that very path.

    Parameters
    ----------
    cause : Path, optional
        The dropped path that this one follows from.
    sample : sequence
        Marks of some files in it, to know it by if it moves.
    """
    with store.writing():
        store.run(
            "REPLACE INTO dropped (path, cause, sample) VALUES (?, ?, ?)",
            os.fsencode(path), os.fsencode(cause or path), json.dumps(list(sample)),
        )  # fmt: skip


def dropped_paths(store: Store) -> list[Path]:
    """What scans leave out, but for the paths that were veiled."""
    paths = store.column(f"SELECT path FROM {DROPPED}")
    return [Path(os.fsdecode(path)) for path in paths if not path.startswith(VEIL)]


def veil_dropped(store: Store, path: Path) -> None:
    """Keep only a hash of a dropped path, which spells a forgotten name. It stays left out."""
    for column in "path", "cause":
        store.run(
            f"UPDATE OR REPLACE dropped SET {column} = ? WHERE {column} = ?",
            veiled(path), os.fsencode(path),
        )  # fmt: skip


def veiled(path: str | Path) -> bytes:
    return VEIL + hashlib.sha256(os.fsencode(path)).hexdigest().encode()


def path_of(store: Store, picture: int) -> Path:
    path = store.value("SELECT path FROM files WHERE picture = ? AND NOT missing", picture)
    if path is None:
        raise NotFoundError("That file is missing. Is its drive plugged in?")
    return Path(os.fsdecode(path))
