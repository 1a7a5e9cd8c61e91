"""Time whole commands, start-up included, and calls."""

import subprocess
import sys
import timeit
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

# A child's peak memory starts at its parent's, so a small process in between does the measuring.
_METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.run(sys.argv[1:]).returncode
seconds, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
print(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, file=sys.stderr)
sys.exit(status)
"""


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # of the largest process, on Linux
    output: str


def timed(command: Sequence[object]) -> Run:
    done = subprocess.run(
        [sys.executable, "-c", _METER, *map(str, command)], capture_output=True, text=True
    )
    if done.returncode:
        raise SystemExit(f"{command} failed:\n{done.stderr}")
    return Run(*map(float, done.stderr.split()[-3:]), done.stdout)


def mien(*arguments: object, library: Path | None = None) -> Run:
    return timed(
        [sys.executable, "-m", "mien", *(["--library", library] if library else []), *arguments]
    )


def thrice(call: Callable[[], object]) -> list[float]:
    """The seconds that each of three calls takes, in this process."""
    return timeit.repeat(call, setup="gc.enable()", repeat=3, number=1)
