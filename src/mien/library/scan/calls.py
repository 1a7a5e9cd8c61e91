"""The methods of `Library` that read folders."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from functools import partial
from typing import TYPE_CHECKING

from mien.library.arguments import flat
from mien.library.db.session import Calls, StrPath, absolute
from mien.library.scan.records import ScanReport, Status
from mien.progress import Progress, silent

if TYPE_CHECKING:
    from mien.parallel.workers import Workers


def choose_workers(
    jobs: int | None, scheduler: str | None = None, executor: Executor | None = None
) -> "Workers":
    from mien.parallel.workers import Workers

    if scheduler:
        from mien.parallel.dask_workers import ClusterWorkers

        return ClusterWorkers(scheduler)
    return Workers.borrowed(executor, jobs) if executor else Workers.local(jobs)


class Scanning(Calls):
    @property
    def notice(self) -> str | None:
        """Why the last scan had to make do with the `classic` model, if it had to."""
        return self._session.notice

    def scan(
        self,
        *paths: StrPath | Iterable[StrPath],
        exclude: str | Iterable[str] = (),
        jobs: int | None = None,
        scheduler: str | None = None,
        executor: Executor | None = None,
        progress: Progress = silent,
        watch: bool = False,
        on_scan: Callable[[ScanReport], None] | None = None,
        stop: threading.Event | None = None,
    ) -> ScanReport:
        """Index new and changed files, then group their faces by person.

        A scan that is interrupted keeps what it has read, and the next one goes on from there.

        Parameters
        ----------
        *paths : path or iterable of paths
            Folders or files, which the library remembers. By default, all remembered ones.
        exclude : str or iterable of str
            Glob patterns to leave out of these folders, from now on. An empty one clears them.
        jobs : int, optional
            The number of workers; by default one a core.
        scheduler : str, optional
            The address of a Dask cluster to run on.
        executor : concurrent.futures.Executor, optional
            Your own pool to run on. It is left open.
        progress : callable
            Called with a stage's name, the work done, and the whole or None.
        watch : bool
            Keep running, and take in files as they arrive.
        on_scan : callable, optional
            Called with the report of the first scan, and under `watch` with that of each later
            one that changed something.
        stop : threading.Event, optional
            Ends `watch` when it is set.

        Returns
        -------
        ScanReport
            Under `watch`, that of the last scan.

        Raises
        ------
        NotFoundError
            If a path does not exist and is not remembered.
        LibraryError
            If another scan is running.
        MienError
            If there is nothing to scan, or the workers cannot start.

        Examples
        --------
        >>> report = library.scan("Pictures")
        >>> report.files, report.read
        (3, 0)
        """
        folders, patterns = [absolute(path) for path in flat(paths)], flat([exclude])
        workers = partial(choose_workers, jobs, scheduler, executor)
        tell = on_scan or (lambda _: None)
        if watch:
            from mien.library.scan.watching import Watch

            watching = Watch(self._session, workers, progress, tell)
            return watching.run(folders, patterns, stop or threading.Event())
        from mien.library.scan.scanning import scan

        tell(report := scan(self._session, folders, patterns, workers(), progress))
        return report

    def drop(self, path: StrPath) -> int:
        """Take a folder or file out of the library, and keep it out of later scans.

        The files are not touched. Their embeddings and portraits are erased. What was said of their
        faces stays, and holds again after `undo` or a scan of that very path.

        Parameters
        ----------
        path : path

        Returns
        -------
        int
            The number of files.

        Raises
        ------
        NotFoundError
            If the library has nothing there.

        Examples
        --------
        >>> library.drop("Pictures")
        3
        """
        from mien.library.scan.folders.dropping import drop

        return drop(self._session, absolute(path))

    def status(self, *, check: bool = False) -> Status:
        """Give the totals, the model, the folders and the files that could not be read.

        Parameters
        ----------
        check : bool
            Also test the whole library file for damage.

        Returns
        -------
        Status

        Raises
        ------
        DamagedLibraryError
            If `check` finds a fault.

        Examples
        --------
        >>> [(folder.path.name, folder.present) for folder in library.status().folders]
        [('Pictures', True)]
        """
        from mien.library.scan.status import status

        return status(self._store, check)
