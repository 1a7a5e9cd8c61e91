"""An open library together with the model that the user asked for."""

import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, Any

from mien.errors import LibraryError, MienError, NotFoundError
from mien.library.db.store import Store
from mien.progress import Progress, silent

if TYPE_CHECKING:  # these load NumPy, which listing people does not need
    from mien.models.catalogue import ModelChoice
    from mien.models.thresholds import Thresholds

StrPath = str | os.PathLike[str]


def absolute(path: StrPath) -> Path:
    """Links are not resolved: the user's name for a drive outlasts its mount point."""
    return Path(os.path.abspath(Path(path).expanduser()))  # noqa: PTH100


def expanded(given: Iterable[Any]) -> Iterator[Any]:
    """Absolute paths of files, in place of paths and folders; images pass as they are."""
    for source in given:
        if not isinstance(source, str | os.PathLike):
            yield source
        elif (path := absolute(source)).is_dir():
            from mien.media.files.pairs import is_half_of
            from mien.media.files.walk import walk

            for entry in walk(path):
                if not (
                    entry.twin and entry.kind == "photo" and is_half_of(entry.path, entry.twin)
                ):
                    yield Path(entry.path)
        elif path.exists():
            yield path
        else:
            raise NotFoundError(f"{path} does not exist.")


def stored_thresholds(store: Store) -> "Thresholds":
    from mien.models.thresholds import BUILT_IN, Thresholds

    built_in = BUILT_IN.get(store.setting("identity"))
    return built_in or Thresholds.from_json(store.setting("thresholds"))


def store_thresholds(store: Store, thresholds: "Thresholds") -> None:
    store.set("thresholds", thresholds.to_json())


def switch_model(store: Store, choice: "ModelChoice") -> None:
    """Make `choice` the library's model. The next scan recomputes every vector.

    A model that only stands in for a missing one is not remembered, so that a later scan upgrades.
    """
    with store.writing():
        if choice.notice is None and store.setting("model") != choice.name:
            store.set("model", choice.name)
            store.run("DELETE FROM steps WHERE undone")  # they may hold the old model's vectors


def remembered_model(store: Store) -> str | None:
    """The library's own model. An adapted one lies beside the library, and may move with it."""
    name = store.setting("model")
    if name and name.endswith(".onnx") and not Path(name).exists():
        beside = store.path.with_name(PureWindowsPath(name).name)  # knows both separators
        return str(beside) if beside.exists() else name
    return name


@dataclass
class Session:
    store: Store
    model: StrPath | None = None
    models: StrPath | None = None
    notice: str | None = None  # why the last scan had to make do with `classic`
    cache: dict[str, Any] = field(default_factory=dict)

    def choice(self) -> "ModelChoice":
        """The model that made the library's vectors, with the library's thresholds."""
        from mien.models.catalogue import CLASSIC, choose_model

        identity = self.store.setting("identity")
        remembered = remembered_model(self.store) or (CLASSIC if identity else None)
        choice = choose_model(self.model, self.models, remembered=remembered)
        if identity is None:
            return choice
        if choice.identity != identity:
            raise MienError(
                f"This library's faces were not measured with {choice.name}. "
                "Scan with that model first; that keeps every name."
            )
        if choice.thresholds and not choice.thresholds.provisional:
            return choice
        return replace(choice, thresholds=stored_thresholds(self.store))

    def choice_for_scan(self, progress: Progress = silent) -> "ModelChoice":
        """The best model to be had. Its `notice` says if that is only `classic`."""
        from mien.models.catalogue import choose_model

        self.cache.clear()
        remembered = remembered_model(self.store)
        return choose_model(
            self.model, self.models, remembered=remembered, or_classic=True, progress=progress
        )

    def scanning(self, patience: float = 1) -> AbstractContextManager[None]:
        return scan_lock(self.store, patience)


@contextmanager
def scan_lock(store: Store, patience: float = 1) -> Iterator[None]:
    """Keep other scans out, after waiting `patience` seconds for them (for ever, if negative).

    The holder outwaits any reader or backup. The system lifts the lock if this process dies.
    """
    if store.patient:  # an outer block has the lock
        yield
        return
    with locked(store.path, patience):
        store.patient = True
        try:
            yield
        finally:
            store.patient = False


@contextmanager
def locked(library: Path, patience: float = 1) -> Iterator[None]:
    import filelock

    path = library.resolve()
    lock = filelock.FileLock(f"{path}-lock", timeout=patience, mode=0o600)
    try:
        lock.acquire()
    except filelock.Timeout:
        message = f"Another mien is scanning into {path}. Try again when it has finished."
        raise LibraryError(message) from None
    except OSError as error:
        message = (
            f"Cannot write to {path}: it or its folder is read-only or full ({error.strerror})."
        )
        raise LibraryError(message) from error
    try:
        yield
    finally:
        lock.release()


class Calls:
    """The base of the classes that give `Library` the methods of one feature."""

    _store: Store
    _session: Session
