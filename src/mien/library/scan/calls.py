"""The methods of `Library` that read folders."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from mien.library.arguments import flat
from mien.library.db.session import Calls, StrPath, absolute
from mien.library.records import (
    ScanReport,
)
from mien.progress import Progress, silent

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from mien.parallel.workers import Workers


def choose_workers(
    jobs: int | None, scheduler: str | None = None, executor: "Executor | None" = None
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
        executor: "Executor | None" = None,
        progress: Progress = silent,
    ) -> ScanReport:
        """Index new and changed files, then group. With no path, the folders scanned before."""
        from mien.library.scan.scanning import scan

        folders = [absolute(path) for path in flat(paths)]
        return scan(
            self._session,
            folders,
            flat([exclude]),
            choose_workers(jobs, scheduler, executor),
            progress,
        )

    def drop(self, path: StrPath) -> int:
        """Take a folder or file out of the library. Returns the number of files."""
        from mien.library.scan.dropping import drop

        return drop(self._session, absolute(path))
