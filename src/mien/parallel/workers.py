"""Run tasks on every core, through any `concurrent.futures.Executor`."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from functools import cache, partial
from typing import Any, Self, TypeVar

from mien.errors import MienError
from mien.models.catalogue import ModelChoice
from mien.parallel.failures import Failed, attempt
from mien.progress import Progress, silent

Task = TypeVar("Task")
Result = TypeVar("Result")

_IN_FLIGHT_A_WORKER = 4


class Workers:
    """An executor that starts on first use and again after a crash. Use it in a `with` block.

    Parameters
    ----------
    start : callable
        Makes a new executor.
    count : int
        How many tasks run at once.
    crashes : tuple of exception types
        What the executor raises when a worker has died.
    """

    is_optional = False  # the caller did not ask for these workers, so a small job may do without

    def __init__(
        self,
        start: Callable[[], Executor],
        count: int,
        crashes: tuple[type[Exception], ...] = (BrokenExecutor,),
    ) -> None:
        self._count = count
        self._start = start
        self._crashes = crashes
        self._executor: Executor | None = None
        self._choice: ModelChoice | None = None

    @property
    def count(self) -> int:
        """How many tasks run at once."""
        return self._count

    @classmethod
    def local(cls, jobs: int | None = None) -> "Workers":
        """Single-threaded processes, one a core unless `jobs` says otherwise."""
        if jobs is not None and jobs < 1:
            raise MienError(f"The number of jobs is at least 1; got {jobs}.")
        return _Local(jobs)

    @classmethod
    def borrowed(cls, executor: Executor, jobs: int | None = None) -> "Workers":
        """The caller's executor, which stays theirs to shut down."""

        class Loan(Executor):
            def submit(self, function: Any, /, *arguments: Any, **named: Any) -> Future[Any]:
                return executor.submit(function, *arguments, **named)

        return cls(Loan, jobs or os.cpu_count() or 1, crashes=())

    @classmethod
    def inline(cls) -> "Workers":
        """No workers at all: each task runs in the calling thread, when its result is asked for."""
        return _Inline(Executor, 1)

    def provide(self, choice: ModelChoice) -> None:
        """Say which model the tasks load, so that no file is blamed if it cannot be loaded."""
        self._choice = choice

    def warm_up(self, module: str, tasks: int | None = None) -> None:
        """Have the workers start, load the model and import `module`, while the caller goes on.

        If there will be only so many `tasks`, no more local workers than that are started.
        """
        for _ in range(self.count):
            self._submit(partial(_preload, self._choice), module)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def map(
        self, function: Callable[[Task], Result], tasks: Iterable[Task]
    ) -> Iterator[tuple[Task, Result | Failed]]:
        """Run a function on each task, with a bounded number in flight.

        Parameters
        ----------
        function : callable
            Takes one task. It, the tasks and the results must be picklable.
        tasks : iterable

        Yields
        ------
        task, result
            In the order of the tasks. The result is a `Failed` if the function raised (see
            `attempt`) or killed its worker.

        Raises
        ------
        MienError
            If the workers cannot start, or cannot load the model given to `provide`.
        """
        guarded = partial(_run, function, self._choice)
        waiting = iter(tasks)
        in_flight: deque[tuple[Task, Future[Any]]] = deque()
        while True:
            for task in waiting:
                in_flight.append((task, self._submit(guarded, task)))
                if len(in_flight) >= self.count * _IN_FLIGHT_A_WORKER:
                    break
            if not in_flight:
                return
            try:
                result = in_flight[0][1].result()
            except self._crashes:
                self._restart(guarded)
                while in_flight:  # any of them may be the culprit, so each runs again alone
                    task, _ = in_flight.popleft()
                    yield task, self._run_alone(guarded, task)
            else:
                yield in_flight.popleft()[0], result

    def _run_alone(self, function: Callable[[Task], Any], task: Task) -> Any:
        try:
            return self._submit(function, task).result()
        except self._crashes:
            self._stop()
            return Failed("reading it crashed the worker")

    def _restart(self, function: Callable[..., Any]) -> None:
        """Start anew, and make sure that a worker survives as long as it touches no file."""
        self._stop()
        try:
            self._submit(partial(_prepare, self._choice), function).result()
        except self._crashes as error:
            raise MienError(
                f"The workers die before they read a file: {_cause_of_death(error)}"
            ) from error

    def _submit(self, function: Callable[[Any], Any], task: Any) -> Future[Any]:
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


class _Local(Workers):
    def __init__(self, jobs: int | None) -> None:
        super().__init__(self._start_pool, jobs or 0)
        self.is_optional = jobs is None

    @property
    def count(self) -> int:
        import loky  # slow to import, and not needed where there turns out to be no work

        self._count = self._count or loky.cpu_count()
        return self._count

    def warm_up(self, module: str, tasks: int | None = None) -> None:
        if tasks and self._executor is None:
            self._count = min(self.count, tasks)
        super().warm_up(module)

    def _start_pool(self) -> Executor:
        from mien.parallel.local_workers import LocalPool

        return LocalPool(self.count)


class _Inline(Workers):
    def warm_up(self, module: str, tasks: int | None = None) -> None:
        _preload(self._choice, module)

    def map(
        self, function: Callable[[Task], Result], tasks: Iterable[Task]
    ) -> Iterator[tuple[Task, Result | Failed]]:
        return ((task, _run(function, self._choice, task)) for task in tasks)


def on_all_cores(
    function: Callable[[Task], Result],
    tasks: Sequence[Task],
    stage: str = "",
    progress: Progress = silent,
    *,
    choice: ModelChoice | None = None,
    few: int = 1,
) -> Iterator[tuple[Task, Result | Failed]]:
    """`Workers.map` on a local pool of its own, with progress.

    Parameters
    ----------
    function, tasks
        As for `Workers.map`.
    stage : str
        What `progress` calls this work.
    progress : callable
    choice : ModelChoice, optional
        The model that `function` loads.
    few : int
        Up to so many tasks run in this process, since starting a pool would take longer.

    Yields
    ------
    task, result or Failed
    """
    with Workers.inline() if len(tasks) <= few else Workers.local() as workers:
        if choice:
            workers.provide(choice)
        for done, outcome in enumerate(workers.map(function, tasks), 1):
            progress(stage, done, len(tasks))
            yield outcome


def _run(function: Callable[[Task], Result], choice: ModelChoice | None, task: Task) -> Any:
    result = attempt(function, task)
    if isinstance(result, Failed) and not result.lasting:
        _prepare(choice)  # raises if the model was at fault, and not the file
    return result


def _prepare(choice: ModelChoice | None, function: object = None) -> None:
    """Passing `function` to a worker makes it import that function's modules."""
    if choice is not None:
        _try_model(choice)


@cache
def _try_model(choice: ModelChoice) -> None:
    """Run both networks on a blank image, since each is only loaded when first used."""
    import numpy as np

    from mien.models.base import Detection
    from mien.models.loading import load

    blank = np.zeros((64, 64, 3), np.uint8)
    marks = np.array([(22, 26), (42, 26), (32, 37), (24, 47), (40, 47)], np.float32)
    try:
        model = load(choice)
        model.detector.detect(blank, 32)
        model.embedder.embed([model.embedder.align(blank, Detection((8, 8, 48, 48), marks, 1))])
    except MienError:
        raise
    except Exception as error:
        raise MienError(f"Cannot load the model {choice.name}: {error}") from error


def _preload(choice: ModelChoice | None, module: str) -> None:
    if choice is not None:
        from mien.models.loading import load

        load(choice).start_loading()
    __import__(module)


def _cause_of_death(error: BaseException) -> str:
    if "SIGILL" in str(error):
        return "this processor lacks an instruction that one of mien's libraries needs."
    if "SIGKILL" in str(error):
        return "the system killed them, probably for lack of memory. Try fewer jobs."
    if codes := re.search(r"exit codes of the workers are \{(.*?)\}", str(error)):
        return f"they ended with {codes[1]}. Installing mien again may help."
    return str(error.__cause__ or error).strip(' \n"').splitlines()[-1]
