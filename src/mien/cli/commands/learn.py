"""`mien audit` and `mien adapt`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mien.cli.common import AsJson, Force, open_library, print_json, print_table, progress_bars, say

if TYPE_CHECKING:
    from mien.datasets.audit_records import AuditReport

_FOLDER_HELP = "A folder that holds one folder of photos for each person. Default: the library."


def audit(
    context: typer.Context,
    folder: Annotated[Path | None, typer.Argument(help=_FOLDER_HELP)] = None,
    people: Annotated[
        bool, typer.Option("--people", help="List findings about whole people instead.")
    ] = False,
    clean: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write links to the photos that pass.")
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a report that shows the faces.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """List the photos whose name is likely wrong, worst first.

    Example: mien audit known/ --html report.html
    """
    with (
        open_library(context, "empty" if folder else "error") as library,
        progress_bars() as progress,
    ):
        report = library.audit(folder, clean=clean, html=html, force=force, progress=progress)
    (_print_people if people else _print_photos)(report, as_json)


def _print_photos(report: "AuditReport", as_json: bool) -> None:
    if as_json:
        keys = "path", "label", "suggested", "score"
        print_json([{key: getattr(photo, key) for key in keys} for photo in report.photos])
    elif report.photos:
        rows = [(p.face, f"{p.score:.2f}", p.label, p.suggested, p.path) for p in report.photos]
        first = 0 if report.photos[0].face else 1  # only a library's faces have ids
        print_table(("Face", "Score", "Label", "Likely", "Path")[first:], (r[first:] for r in rows))
    if count := sum(finding.kind != "too_small" for finding in report.people):
        say(f"Findings about whole people: {count}. See them with --people.")


def _print_people(report: "AuditReport", as_json: bool) -> None:
    if as_json:
        print_json(report.people)
    elif report.people:
        print_table(
            ("Kind", "Finding"), ((finding.kind, finding.message) for finding in report.people)
        )
    else:
        say("No findings about whole people.")


def adapt(
    context: typer.Context,
    folder: Annotated[Path | None, typer.Argument(help=_FOLDER_HELP)] = None,
    general: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            help="Ordinary photos, one folder for each person. Default: the library's good faces.",
        ),
    ] = None,
    steps: Annotated[
        int | None, typer.Option(metavar="N", help="Steps of training; 0 needs no PyTorch.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Learn from the names, and keep the result only if it is better.

    Example: mien adapt doorbell/ --general portraits/
    """
    with (
        open_library(context, "create" if folder else "error") as library,
        progress_bars() as progress,
    ):
        result = library.adapt(folder, general=general, steps=steps, progress=progress)
    if as_json:
        print_json({"before": result.before, "after": result.after, "kept": result.kept})
    else:
        print(f"Held-out pairs matched: {result.before:.1%} before, {result.after:.1%} after.")
    if result.kept:
        say(f"The library now uses {result.model}. `mien undo` goes back.")
    else:
        say("The new model is not clearly better, so nothing was changed.")


COMMANDS = [audit, adapt]
