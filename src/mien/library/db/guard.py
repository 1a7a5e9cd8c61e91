"""Keep outputs from replacing the library, or a file that it has indexed."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from mien.errors import MienError
from mien.library.db.folders import as_indexed, remembered_folders
from mien.library.db.store import Store


def refuse_indexed(store: Store, out: Path) -> None:
    """Raise `MienError` if writing `out` would change the library or one of its files."""
    if _is_same(out, store.path):
        raise MienError(f"{out} is the library, which no output replaces. Choose another name.")
    if is_indexed(store, out):
        raise MienError(f"{out} is in the library, and mien never changes a photo or video.")


def is_indexed(store: Store, path: Path) -> bool:
    """Whether a file is an indexed one, under this name or another: either may be a link."""
    if not path.is_file():
        return False
    return bool(as_indexed(store, path)) or any(
        _is_same(path, other) for other in _candidates(store, path)
    )


def _candidates(store: Store, path: Path) -> Iterator[Path]:
    for other in store.column("SELECT path FROM files WHERE size = ?", path.stat().st_size):
        yield Path(os.fsdecode(other))
    real = path.resolve()  # its size may have changed since the scan
    for folder in remembered_folders(store):
        if real.is_relative_to(base := folder.resolve()):
            yield from filter(None, [as_indexed(store, folder / real.relative_to(base))])


def _is_same(path: Path, other: Path) -> bool:
    with suppress(OSError):
        return path.samefile(other)
    return False
