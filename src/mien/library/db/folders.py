"""The folders and files that the library knows, by their paths."""

import glob
import json
import os
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from mien.errors import MienError, NotFoundError
from mien.library.db.store import Store
from mien.media.files.walk import Entry

# For `store.rows(f"... WHERE {UNDER}", *under(path))`: the path itself, or anything inside it.
UNDER = "(path = ? OR path > ? AND path < ?)"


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


def path_of(store: Store, picture: int) -> Path:
    path = store.value("SELECT path FROM files WHERE picture = ? AND NOT missing", picture)
    if path is None:
        raise NotFoundError("That file is missing. Is its drive plugged in?")
    return Path(os.fsdecode(path))
