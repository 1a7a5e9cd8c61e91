"""`Library`: one method for each command. The work is imported late, so that starting is quick."""

import logging
import os
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Self

import platformdirs

from mien.errors import MienError
from mien.library.arguments import Who
from mien.library.browse.calls import Browsing
from mien.library.corrections.calls import Correcting
from mien.library.curate.auditing_calls import Auditing
from mien.library.curate.calls import Adapting
from mien.library.db import history
from mien.library.db.opening import Missing, open_store
from mien.library.db.session import Session, StrPath, absolute
from mien.library.deliver.calls import Delivering
from mien.library.grouping.calls import Asking
from mien.library.recognise.calls import Identifying
from mien.library.recognise.enrolling_calls import Enrolling
from mien.library.recognise.who import is_photo, person_meant
from mien.library.records import Forgotten, Step
from mien.library.scan.calls import Scanning
from mien.library.search.calls import Searching
from mien.media.files.kinds import kind_of
from mien.progress import Progress, silent

logger = logging.getLogger(__name__)


class Library(
    Scanning,
    Enrolling,
    Searching,
    Asking,
    Correcting,
    Identifying,
    Delivering,
    Auditing,
    Adapting,
    Browsing,
):
    """The faces of a collection, and all that was said about them, in one SQLite file.

    Use an instance from one thread at a time, and close it, or use it in a `with` block. A file
    of an older format is migrated, after a copy of it has been put beside it.

    Parameters
    ----------
    path : path, optional
        By default `MIEN_LIBRARY`, else `library.mien` in your data folder.
    model : str or path, optional
        `sface`, `classic` or an ONNX file. By default `MIEN_MODEL`, else the library's own.
    models : path, optional
        A folder to take the model files from, offline. By default `MIEN_MODELS`.
    missing : {"create", "error", "empty"}
        What to do if there is no such file: create it, raise, or act as an empty library that
        cannot be changed.

    Raises
    ------
    LibraryError
        If the file is no library, is damaged, is of a newer format, or cannot be created.

    Examples
    --------
    >>> with Library("new.mien") as new:
    ...     new.scan("Pictures").faces
    3
    """

    def __init__(
        self,
        path: StrPath | None = None,
        *,
        model: StrPath | None = None,
        models: StrPath | None = None,
        missing: Missing = "create",
    ) -> None:
        self.path = library_path(path)
        self._store = open_store(self.path, missing)
        self._session = Session(self._store, model, models)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the file. Every change was saved when it was made."""
        self._store.close()

    @property
    def last_step(self) -> Step | None:
        """The `Step` that this instance last took, undid or redid, whatever others did since."""
        return self._store.last_step

    def history(self, limit: int | None = None, *, undone: bool = False) -> list[Step]:
        """List the changes that `undo` can take back, the latest first.

        Parameters
        ----------
        limit : int, optional
            At most this many. The library keeps 1,000.
        undone : bool
            List those that `redo` can repeat instead, the next first.

        Returns
        -------
        list of Step
        """
        return history.steps(self._store, limit, undone=undone)

    def undo(
        self, step: int | None = None, *, scan: bool = True, progress: Progress = silent
    ) -> str:
        """Take back the latest correction, `enroll`, `drop` or `adapt`.

        Parameters
        ----------
        step : int, optional
            The number of the step that you mean, from `history` or `last_step`.
        scan : bool
            Scan afterwards if folders come back or the model changes. If not, do that yourself.
        progress : callable, optional
            Told of that scan.

        Returns
        -------
        str
            What was taken back.

        Raises
        ------
        StaleError
            If `step` is not the latest.
        MienError
            If there is nothing to undo. After any error, nothing was taken back.

        Examples
        --------
        >>> library.ignore(person=1)
        >>> library.undo(library.last_step.step)
        'ignore person 1 (3 faces)'
        """
        return self._replay(step, scan, progress, redo=False)

    def redo(
        self, step: int | None = None, *, scan: bool = True, progress: Progress = silent
    ) -> str:
        """Repeat what `undo` last took back, unless something else was changed since.

        Parameters
        ----------
        step : int, optional
            The number of the step that you mean.
        scan : bool
            As for `undo`.
        progress : callable, optional

        Returns
        -------
        str
            What was done again.

        Raises
        ------
        StaleError
            If `step` is not the next.
        MienError
            If there is nothing to redo.
        """
        return self._replay(step, scan, progress, redo=True)

    def forget(self, person: Who, *, progress: Progress = silent) -> Forgotten:
        """Erase a person's faces and name, the undo history and the safety copies, for good.

        Parameters
        ----------
        person : int, str or Person
        progress : callable, optional

        Returns
        -------
        Forgotten
            How many faces were erased, and the files that still hold the name.

        Raises
        ------
        NotFoundError
            If there is no such person.
        LibraryError
            If a scan is running.
        """
        from mien.library.curate.forgetting import forget

        return forget(self._session, self._person(person), progress)

    def backup(self, file: StrPath, *, force: bool = False) -> None:
        """Write a consistent, checked copy of the library, also while a scan runs.

        Parameters
        ----------
        file : path
        force : bool
            Replace the file if it exists.

        Raises
        ------
        MienError
            If the file exists, the library is damaged, or an empty one would replace a backup.
        """
        from mien.library.db.backups import backup

        backup(self._store, absolute(file), force)

    def restore(self, file: StrPath) -> Path | None:
        """Put a backup in this library's place. See `mien.restore`, which needs no open library.

        Parameters
        ----------
        file : path

        Returns
        -------
        Path
            Where the library as it was is kept.
        """
        self.close()
        try:
            return restore(file, self.path)
        finally:
            self._store = open_store(self.path)
            self._session = Session(self._store, self._session.model, self._session.models)

    def _person(self, who: Any) -> Any:
        # A new name stays a name, even if some file in the working folder is called that.
        is_name = isinstance(who, str) and not kind_of(who)
        return (
            who if is_name or not is_photo(self._store, who) else person_meant(self._session, who)
        )

    def _replay(self, expected: int | None, scan: bool, progress: Progress, *, redo: bool) -> str:
        store = self._store
        step = history.next_step(store, expected, redo=redo)
        needs_scan = history.needs_scan(store, step.step)
        # The lock comes first: if another scan is running, nothing may have been taken back.
        with self._session.scanning() if needs_scan else nullcontext():
            with store.writing():
                history.next_step(store, step.step, redo=redo)  # no one came between
                if history.replay(store, step.step, redo=redo) and not needs_scan:
                    from mien.library.grouping.regrouping import regroup_nearby

                    regroup_nearby(store)
            if scan and needs_scan and store.value("SELECT 1 FROM folders"):
                try:
                    self.scan(progress=progress)
                except MienError as error:  # raising it would invite a second undo
                    logger.warning("That is done, but the library needs another scan. %s", error)
        store.last_step = step
        return step.description


def restore(file: StrPath, library: StrPath | None = None) -> Path | None:
    """Put a backup in a library's place, also if that is damaged or gone.

    Parameters
    ----------
    file : path
        The backup. It is checked first, and not changed.
    library : path, optional
        By default the one that `Library` opens.

    Returns
    -------
    Path or None
        Where the library as it was is kept, if there was one.

    Raises
    ------
    LibraryError
        If the backup is damaged or no library, or a scan is running. Nothing is changed then.
    """
    from mien.library.db import backups

    return backups.restore(library_path(library), absolute(file))


def library_path(given: StrPath | None) -> Path:
    path = given or os.environ.get("MIEN_LIBRARY")
    return absolute(path or Path(platformdirs.user_data_dir("mien"), "library.mien"))
