"""Commands that read folders into the library."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mien.cli.common import (
    AsJson,
    open_library,
    print_json,
    progress_bars,
    say,
)
from mien.wording import counted

if TYPE_CHECKING:
    from mien.library.records import ScanReport

Jobs = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Workers; by default one a core.")
]


def scan(
    context: typer.Context,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="By default, those scanned before."),
    ] = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="GLOB", help="Leave these out, from now on; '' clears."),
    ] = None,
    jobs: Jobs = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Index photos and videos, and group them by person.

    Example: mien scan ~/Pictures --exclude Screenshots
    """
    with (
        open_library(context, "create" if paths else "error") as library,
        progress_bars() as progress,
    ):
        report = library.scan(
            paths or (), exclude=exclude or (), jobs=jobs, scheduler=scheduler, progress=progress
        )
    advice = "Next: `mien review` names people in your browser; `mien people` lists them."
    print_report(
        report,
        advice if report.faces else "Next: scan a folder that has faces.",
        library.notice,
        as_json,
    )


def print_report(report: "ScanReport", advice: str, notice: str | None, as_json: bool) -> None:
    if as_json:
        print_json(report)
    else:
        for skipped in report.skipped:
            say(f"Skipped {skipped.path}: {skipped.reason}")
    say(
        f"Read {counted(report.read, 'file')}, skipped {len(report.skipped):,}. The library has "
        f"{counted(report.faces, 'face')} of {counted(report.people, 'person', 'people')} "
        f"in {counted(report.files, 'file')}."
    )
    say(advice)
    if notice:
        say(notice)


def drop(context: typer.Context, path: Path) -> None:
    """Take a folder out of the library; its files are not touched.

    Example: mien drop ~/Pictures/Work
    """
    with open_library(context) as library:
        say(f"Dropped {counted(library.drop(path), 'file')}.")


COMMANDS = [scan, drop]
