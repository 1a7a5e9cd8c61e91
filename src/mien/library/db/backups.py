"""Copy the library, and put a copy back in its place."""

from contextlib import closing, suppress
from pathlib import Path

from mien.errors import DamagedLibraryError, LibraryError, NotFoundError
from mien.library.db.guard import refuse_indexed
from mien.library.db.opening import create_private, format_of, safety_copy
from mien.library.db.session import locked
from mien.library.db.store import APPLICATION_ID, Store, fault
from mien.media.files.atomic import replacing
from mien.media.files.outputs import check_output

_APPLICATION_ID_AT = slice(68, 72)  # in an SQLite file's header


def backup(store: Store, path: Path, force: bool) -> None:
    """The copy is checked before it takes the place of another."""
    check_output(store.path, path, force)
    refuse_indexed(store, path)
    if path.exists() and _is_empty(store) and not _is_empty_file(path):
        raise LibraryError(f"The library {store.path} is empty, so it does not replace {path}.")
    _copy_checked(store, path)


def restore(library: Path, file: Path) -> Path | None:
    """Give `library` the content of a backup. Returns where its old content is kept, if any."""
    if not file.is_file():
        raise NotFoundError(f"There is no backup {file}.")
    if library.exists() and not _may_be_library(library):
        raise fault("SQLITE_NOTADB", library)
    if library.exists() and library.samefile(file):
        raise LibraryError(f"{file} is the library itself, and no backup of it.")
    library.parent.mkdir(parents=True, exist_ok=True)
    with closing(Store(file)) as source, locked(library):
        format_of(source)
        _check(source, file)
        kept = _unused(safety_copy(library, "restore")) if library.exists() else None
        if kept:
            _set_aside(library, kept)
        if not library.exists():  # SQLite would play a leftover journal into the new file
            Path(f"{library.resolve()}-journal").unlink(missing_ok=True)
            create_private(library.resolve())
        # Through SQLite, so that programs that have the library open see one state or the other.
        with closing(Store(library)) as target:
            source.copy_to(target)
    return kept


def _set_aside(library: Path, kept: Path) -> None:
    """Copy a sound library; move a damaged one out of the way."""
    try:
        with closing(Store(library)) as store:
            _copy_checked(store, kept)
    except DamagedLibraryError:
        library.resolve().replace(kept)


def _copy_checked(store: Store, path: Path) -> None:
    with replacing(path, private=True) as temporary:
        with closing(Store(temporary)) as copy:
            copy.path = path  # for messages
            try:
                store.copy_to(copy)
                _check(copy, store.path)
            except DamagedLibraryError:
                raise fault("SQLITE_CORRUPT", store.path) from None
        Path(f"{path.resolve()}-journal").unlink(missing_ok=True)


def _check(store: Store, origin: Path) -> None:
    if store.value("PRAGMA quick_check(1)") != "ok":
        raise fault("SQLITE_CORRUPT", origin)


def _is_empty(store: Store) -> bool:
    return not store.value("SELECT 1 FROM pictures LIMIT 1")


def _is_empty_file(path: Path) -> bool:
    """Whether a file holds no library that would be missed."""
    with suppress(LibraryError), closing(Store(path)) as store:
        format_of(store)
        return _is_empty(store)
    return not _has_signature(path)


def _may_be_library(path: Path) -> bool:
    """Damage may have taken the signature, so the usual suffix counts too."""
    return path.is_file() and (path.suffix == ".mien" or _has_signature(path))


def _has_signature(path: Path) -> bool:
    with path.open("rb") as file:
        return int.from_bytes(file.read(100)[_APPLICATION_ID_AT]) == APPLICATION_ID


def _unused(path: Path) -> Path:
    """A second restore must not replace what the first one set aside."""
    number = 1
    while (numbered := path.with_name(f"{path.name}-{number}")).exists():
        number += 1
    return numbered
