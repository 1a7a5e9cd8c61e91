"""`mien enroll`."""

from pathlib import Path
from typing import Annotated

import typer

from mien.cli.commands.scan import Jobs, print_report
from mien.cli.common import AsJson, open_library, progress_bars, say
from mien.wording import counted


def enroll(
    context: typer.Context,
    source: Annotated[
        Path,
        typer.Argument(
            metavar="FOLDER|LIST.csv",
            help="A folder for each person, photos named after people, or a class list.",
        ),
    ],
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Learn names from sorted photos, or from a class list.

    Example: mien enroll known
    """
    opening = open_library(context, missing="create" if source.expanduser().exists() else "empty")
    with opening as library, progress_bars() as progress:
        report = library.enroll(source, jobs=jobs, progress=progress)
    for warning in report.warnings:
        say(f"Check {warning.path}: {warning.reason}")
    advice = f"Enrolled {counted(report.enrolled, 'person', 'people')}."
    if report.enrolled:
        advice += " Next: `mien scan FOLDER` or `mien identify FILE` finds them in other photos."
    print_report(report, advice, library.notice, as_json)


COMMANDS = [enroll]
