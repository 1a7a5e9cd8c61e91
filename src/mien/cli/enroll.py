"""`mien enroll`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mien.cli.common import (
    AsJson,
    open_library,
    progress_bars,
)
from mien.cli.scan import Jobs, print_report

if TYPE_CHECKING:
    pass


def enroll(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(help="Holds one folder of photos for each person.")],
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Learn names from one folder for each person.

    Example: mien enroll known
    """
    with open_library(context, "create") as library, progress_bars() as progress:
        report = library.enroll(folder, jobs=jobs, progress=progress)
    print_report(
        report, "Next: `mien identify FILE` names the faces in new files.", library.notice, as_json
    )


COMMANDS = [enroll]
