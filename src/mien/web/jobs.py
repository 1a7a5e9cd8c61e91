"""Scans, exports and forgetting, which outlast a request. One runs at a time."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace

from mien.errors import MienError
from mien.library.browse.records import Stage
from mien.library.library import Library
from mien.library.records import Skipped
from mien.progress import Progress
from mien.web.wording import for_the_page

logger = logging.getLogger(__name__)

Work = Callable[[Library, Progress], object]

_MOST_SKIPS_TOLD = 200


def skips(skipped: list[Skipped]) -> dict[str, object]:
    """How many files were left out, and the first of them."""
    return {"skips": len(skipped), "skipped": skipped[:_MOST_SKIPS_TOLD]}


@dataclass(frozen=True)
class Job:
    """It runs while it has a `stage`. One that was stopped has neither result nor error."""

    number: int
    kind: str
    stage: Stage | None
    stoppable: bool
    result: object = None
    error: str | None = None


class _Stopped(BaseException):
    """Unwinds the work as Ctrl-C does."""


class Jobs:
    def __init__(self, open_library: Callable[[], Library]) -> None:
        self.latest: Job | None = None
        self._open_library = open_library
        self._starting = threading.Lock()
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None

    def start(self, kind: str, work: Work, *, stoppable: bool = True) -> None:
        with self._starting:
            if self.latest and self.latest.stage:
                raise MienError(f"Wait for the {self.latest.kind} to finish.")
            number = self.latest.number + 1 if self.latest else 1
            self.latest = Job(number, kind, Stage("Starting", 0, None), stoppable)
            self._stopping.clear()
            self._thread = threading.Thread(target=self._run, args=[self.latest, work], daemon=True)
            self._thread.start()

    def stop(self) -> None:
        self._stopping.set()

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def _run(self, job: Job, work: Work) -> None:
        def progress(stage: str, done: float, total: float | None) -> None:
            if job.stoppable and self._stopping.is_set():
                raise _Stopped
            self.latest = replace(job, stage=Stage(stage, done, total))

        ended = replace(job, stage=None)
        try:
            with self._open_library() as library:
                ended = replace(ended, result=work(library, progress))
        except _Stopped:
            pass
        except (MienError, OSError) as error:
            ended = replace(ended, error=for_the_page(error))
        except Exception as error:
            logger.exception("The %s failed.", job.kind)
            ended = replace(ended, error=f"The {job.kind} failed: {error!r}")
        self.latest = ended
