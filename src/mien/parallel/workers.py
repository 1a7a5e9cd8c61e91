"""Run tasks on every core, through any `concurrent.futures.Executor`."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from dataclasses import dataclass
from importlib import import_module
from typing import Any, TypeVar

from mien.errors import MienError
from mien.models.catalogue import ModelChoice

Task = TypeVar("Task")
Result = TypeVar("Result")

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"
)
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from malloc.h
# loky takes 300 MB of growth for a leak, which the models and one large photo can exceed.
_ALLOW_GROWTH = {"LOKY_MAX_MEMORY_LEAK_SIZE": "4e9"}
_IN_FLIGHT_A_WORKER = 4


@dataclass(frozen=True)
class Crashed:
    """Stands for the result of a task that killed its worker."""

    reason: str = "reading it crashed the worker"


class Workers:
    """An executor that starts on first use and again after a crash. Use it in a `with` block."""

    def __init__(
        self,
        start: Callable[[], Executor],
        count: int,
        crashes: tuple[type[Exception], ...] = (BrokenExecutor,),
    ) -> None:
        self.count = count
        self._start = start
        self._crashes = crashes
        self._executor: Executor | None = None

    @classmethod
    def local(cls, jobs: int | None = None) -> "Workers":
        """Single-threaded processes, one a core unless `jobs` says otherwise."""
        import loky

        if jobs is not None and jobs < 1:
            raise MienError(f"The number of jobs is at least 1; got {jobs}.")
        count = jobs or loky.cpu_count()

        class Pool(loky.ProcessPoolExecutor):
            def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
                super().shutdown(wait, kill_workers=cancel_futures)

        settings = _ONE_THREAD | _ALLOW_GROWTH
        return cls(lambda: Pool(count, initializer=_start_worker, env=settings), count)

    @classmethod
    def borrowed(cls, executor: Executor, jobs: int | None = None) -> "Workers":
        """The caller's executor, which stays theirs to shut down."""

        class Loan(Executor):
            def submit(self, function: Any, /, *arguments: Any, **named: Any) -> Future[Any]:
                return executor.submit(function, *arguments, **named)

        return cls(Loan, jobs or os.cpu_count() or 1, crashes=())

    def provide(self, choice: ModelChoice) -> None:
        """Get a model's files to the workers; local ones share the cache already."""

    def warm_up(self, module: str) -> None:
        """Have the workers start, and import `module`, while the caller does the same."""
        for _ in range(self.count):
            self._submit(_preload, module)

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def map(
        self, function: Callable[[Task], Result], tasks: Iterable[Task]
    ) -> Iterator[tuple[Task, Result | Crashed]]:
        """Yield each task with its result, in order, with a bounded number in flight."""
        waiting = iter(tasks)
        in_flight: deque[tuple[Task, Future[Result]]] = deque()
        while True:
            for task in waiting:
                in_flight.append((task, self._submit(function, task)))
                if len(in_flight) >= self.count * _IN_FLIGHT_A_WORKER:
                    break
            if not in_flight:
                return
            try:
                result = in_flight[0][1].result()
            except self._crashes:
                # Any task in flight may be the culprit, so each runs again alone.
                self._stop()
                while in_flight:
                    task, _ = in_flight.popleft()
                    yield task, self.run_alone(function, task)
            else:
                yield in_flight.popleft()[0], result

    def run_alone(self, function: Callable[[Task], Result], task: Task) -> Result | Crashed:
        try:
            return self._submit(function, task).result()
        except self._crashes:
            self._stop()
            return Crashed()

    def _submit(self, function: Callable[[Task], Result], task: Task) -> Future[Result]:
        self._executor = self._executor or self._start()
        try:
            return self._executor.submit(function, task)
        except self._crashes as error:
            failed: Future[Any] = Future()
            failed.set_exception(error)
            return failed

    def _stop(self) -> None:
        if self._executor is not None:
            self._executor.shutdown(cancel_futures=True)
            self._executor = None


def _preload(module: str) -> None:
    import_module(module)


def keep_buffers() -> None:
    """glibc gives a photo's buffers back after each use, which adds a quarter to the decoding."""
    import ctypes

    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "mallopt"):
        libc.mallopt(_M_MMAP_THRESHOLD, 2**25)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**26)


def _start_worker() -> None:
    keep_buffers()
    _follow_parent()


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it even when it is killed outright."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            threading.Event().wait(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
