"""What the commands share: global options, JSON and table output, messages and progress."""

import json
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mien.progress import Progress
from mien.serialising import jsonable

if TYPE_CHECKING:
    from mien.library.db.opening import Missing
    from mien.library.library import Library

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]
PersonArgument = Annotated[str, typer.Argument(metavar="PERSON", help="A name or an id.")]
Force = Annotated[bool, typer.Option("--force", help="Replace the output if it exists.")]

_SECONDS_BETWEEN_LINES = 10
# File and person names may hold escape sequences, which a terminal would obey.
_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(0x20), *range(0x7F, 0xA0))}
_CONTROLS_BUT_NEWLINE = {code: text for code, text in _CONTROLS.items() if code != ord("\n")}


@dataclass
class Settings:
    """The options that every command takes; `context.obj` holds them."""

    library: Path | None = None
    models: Path | None = None
    model: str | None = None


def open_library(context: typer.Context, missing: "Missing" = "error") -> "Library":
    """Only commands that add something create a library, so that a mistyped path is an error."""
    from mien.library.library import Library

    settings: Settings = context.obj
    return Library(settings.library, model=settings.model, models=settings.models, missing=missing)


def print_json(value: Any) -> None:
    print(json.dumps(value, default=jsonable))


def printable(value: object) -> str:
    text = "" if value is None else str(value)
    return text if text.isprintable() else text.translate(_CONTROLS)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    columns = [_padded(list(map(printable, cells))) for cells in zip(headings, *rows, strict=True)]
    print("\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True)))


def _padded(cells: list[str]) -> list[str]:
    from rich.cells import cell_len

    lengths = [len(cell) if cell.isascii() else cell_len(cell) for cell in cells]
    width = max(lengths)
    return [cell + " " * (width - length) for cell, length in zip(cells, lengths, strict=True)]


def clock(start: float | None, end: float | None) -> str:
    """A span of a video as `1:02.5-1:10.0`; nothing for a photo."""

    def written(seconds: float) -> str:
        minutes, tenths = divmod(round(seconds * 10), 600)
        hours = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
        return f"{hours}:{tenths / 10:04.1f}"

    return "" if start is None or end is None else f"{written(start)}-{written(end)}"


def say(message: str) -> None:
    print(message.translate(_CONTROLS_BUT_NEWLINE), file=sys.stderr, flush=True)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Draw one bar for each stage on a terminal; elsewhere, write a line now and then."""
    if not sys.stderr.isatty():
        yield _occasional_lines()
        return
    from rich.console import Console
    from rich.progress import Progress as Bars
    from rich.progress import TaskID

    stages: dict[str, TaskID] = {}
    with Bars(console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:

        def report(stage: str, done: float, total: float | None) -> None:
            if stage not in stages:
                stages[stage] = bars.add_task(stage, total=total)
            bars.update(stages[stage], completed=done, total=total)

        yield report


def _occasional_lines() -> Progress:
    last = time.monotonic()

    def report(stage: str, done: float, total: float | None) -> None:
        nonlocal last
        if time.monotonic() - last > _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            say(f"{stage}: {done / total:.0%}" if total else f"{stage}...")

    return report
