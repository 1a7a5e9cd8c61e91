"""Commands that take things out of the library."""

from pathlib import Path
from typing import Annotated

import typer

from mien.cli.common import (
    AsJson,
    open_library,
    print_json,
    printable,
    progress_bars,
    say,
)
from mien.wording import counted


def export(
    context: typer.Context,
    xmp: Annotated[bool, typer.Option("--xmp", help="Write a sidecar beside each photo.")] = False,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a table of faces.")
    ] = None,
    folders: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Make a folder of links for each name.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only list what would be written.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Take the names to digiKam, immich, PhotoPrism or a spreadsheet.

    Example: mien export --xmp
    """
    with open_library(context) as library, progress_bars() as progress:
        result = library.export(
            xmp=xmp, csv=csv, folders=folders, dry_run=dry_run, progress=progress
        )
    if as_json:
        print_json(result)
    elif dry_run:
        for path in result.written:
            print(printable(path))
    for skipped in result.skipped:
        say(f"Skipped {skipped.path}: {skipped.reason}")
    say(f"{'Would write' if dry_run else 'Wrote'} {counted(len(result.written), 'file')}.")
    if result.skipped:
        raise typer.Exit(2)


COMMANDS = [export]
