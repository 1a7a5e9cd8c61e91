"""Open a library file: check it, and create or migrate it if need be."""

import logging
from contextlib import closing, suppress
from pathlib import Path
from typing import Literal

from mien.errors import LibraryError, ReadOnlyLibraryError
from mien.library.db.migrations import FORMAT, create_tables, migrate
from mien.library.db.store import APPLICATION_ID, Store, fault
from mien.media.files.atomic import replacing

logger = logging.getLogger(__name__)

Missing = Literal["create", "error", "empty"]


def open_store(path: Path, missing: Missing = "create") -> Store:
    """A store of the current format. `missing` says what to do if there is no such file."""
    if path.is_dir():
        raise LibraryError(f"{path} is a folder; a library is one file, such as family.mien.")
    is_new = not path.exists() or path.stat().st_size == 0
    if is_new and missing == "error":
        raise LibraryError(f"There is no library at {path}. Scanning or enrolling creates one.")
    if is_new and missing == "empty":
        return _stand_in(path, None)
    if is_new:
        create_private(path)
    elif path.stat().st_size == 1:  # SQLite takes one byte for an empty file, and overwrites it
        raise fault("SQLITE_NOTADB", path)
    store = Store(path)
    try:
        if _is_blank(store):
            create_tables(store)
        if format_of(store) < FORMAT:
            migrate(store, _keep_old_format)
    except ReadOnlyLibraryError:
        with closing(store):
            return _stand_in(path, store)
    except BaseException:
        store.close()
        raise
    return store


def format_of(store: Store) -> int:
    """The format of a library that this release can open; anything else is an error."""
    if store.value("PRAGMA application_id") != APPLICATION_ID:
        raise fault("SQLITE_NOTADB", store.path)
    if (found := store.value("PRAGMA user_version")) > FORMAT:
        raise LibraryError(
            f"{store.path} was written by a newer release (format {found}; this one reads "
            f"{FORMAT}). Upgrade mien to open it."
        )
    return found


def create_private(path: Path) -> None:
    """Make an empty file that its owner alone can read, from its first byte."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
        with suppress(PermissionError):  # it may have been there, empty; some disks have no modes
            path.chmod(0o600)
    except OSError as error:
        raise LibraryError(f"Cannot create {path}: {error.strerror}.") from error


def safety_copy(library: Path, occasion: str) -> Path:
    """Where a library is kept before it is rewritten. `forget` erases all such copies."""
    library = library.resolve()
    return library.with_name(f"{library.name}-before-{occasion}")


def safety_copies(library: Path) -> list[Path]:
    stem = safety_copy(library, "")
    return [path for path in stem.parent.iterdir() if path.name.startswith(stem.name)]


def _keep_old_format(store: Store) -> None:
    path = safety_copy(store.path, f"format-{FORMAT}")
    logger.info("Bringing the library to format %d. A copy of the old file: %s", FORMAT, path)
    try:
        with (
            replacing(path, private=True) as temporary,
            closing(Store(store.path)) as source,  # `store` cannot be copied from while it writes
            closing(Store(temporary)) as copy,
        ):
            source.copy_to(copy)
    except OSError as error:
        raise fault("SQLITE_READONLY", store.path) from error


def _stand_in(path: Path, original: Store | None) -> Store:
    """A temporary library that can only be read, for a file that is absent or cannot migrate."""
    store = Store(path, scratch=True)
    if original is None or _is_blank(original):
        create_tables(store)
    else:
        original.copy_to(store)
        migrate(store, lambda _: None)
    store.run("PRAGMA query_only = ON")
    return store


def _is_blank(store: Store) -> bool:
    return not store.value("SELECT count(*) FROM sqlite_master")
