"""An open library together with the model that the user asked for."""

import json
import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from mien.errors import LibraryError, MienError, ModelUnavailableError, NotFoundError
from mien.library.db.store import Store
from mien.media.files.walk import walk
from mien.models.catalogue import CLASSIC, SFACE, ModelChoice, choose_model, requested_model
from mien.models.thresholds import SFACE_THRESHOLDS, Thresholds

logger = logging.getLogger(__name__)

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
            yield from (Path(e.path) for e in walk(path) if e.kind == "video" or not e.twin)
        elif path.exists():
            yield path
        else:
            raise NotFoundError(f"{path} does not exist.")


def stored_thresholds(store: Store) -> Thresholds:
    text = store.setting("thresholds")
    return Thresholds(**json.loads(text)) if text else SFACE_THRESHOLDS


def store_thresholds(store: Store, thresholds: Thresholds) -> None:
    store.set("thresholds", json.dumps(asdict(thresholds)))


def switch_model(store: Store, choice: ModelChoice) -> None:
    """Make `choice` the library's model. The next scan recomputes every vector."""
    with store.writing():
        if store.setting("model") != choice.name:
            store.set("model", choice.name)


@dataclass
class Session:
    store: Store
    model: StrPath | None = None
    models: StrPath | None = None
    notice: str | None = None  # why the last scan had to make do with `classic`
    cache: dict[str, Any] = field(default_factory=dict)

    def choice(self) -> ModelChoice:
        """The model that made the library's vectors, with the library's thresholds."""
        identity = self.store.setting("identity")
        name = requested_model(self.model) or self.store.setting("model")
        if self.cache.get("choice", (None,))[0] != name or name is None:
            self.cache["choice"] = name, choose_model(name, self.models)
        choice: ModelChoice = self.cache["choice"][1]
        if identity is None:
            return choice
        if choice.identity != identity:
            raise MienError(
                f"This library's faces were not measured with {choice.name}. "
                "Run `mien scan` with that model first; it keeps every name."
            )
        return replace(choice, thresholds=stored_thresholds(self.store))

    def choice_for_scan(self) -> tuple[ModelChoice, str | None]:
        """The best model to be had, and a notice if that is only `classic`."""
        self.cache.clear()
        requested, own = requested_model(self.model), self.store.setting("model")
        if requested or own not in (None, CLASSIC):
            return choose_model(requested or own, self.models), None
        try:
            return choose_model(SFACE, self.models), None
        except ModelUnavailableError as error:
            notice = (
                "Using the classic model, which misses most matches in snapshots. "
                f"{error} The next scan then upgrades the library and keeps every name."
            )
            return choose_model(CLASSIC), notice

    @contextmanager
    def scanning(self, patience: float = 1) -> Iterator[None]:
        """Keep other scans out. The system lifts the lock if this process dies."""
        import filelock

        path = self.store.path.resolve()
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
