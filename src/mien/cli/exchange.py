"""Commands that take things out of the library."""

from pathlib import Path
from typing import Annotated

import typer

from mien.cli.common import (
    AsJson,
    Force,
    counted,
    open_library,
    print_json,
    printable,
    progress_bars,
    say,
)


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


def drop(context: typer.Context, path: Path) -> None:
    """Take a folder out of the library; its files are not touched.

    Example: mien drop ~/Pictures/Work
    """
    with open_library(context) as library:
        say(f"Dropped {counted(library.drop(path), 'file')}.")


def backup(context: typer.Context, file: Path, force: Force = False) -> None:
    """Write a consistent copy of the library.

    Example: mien backup family-copy.mien
    """
    with open_library(context) as library:
        library.backup(file, force=force)
    say(f"Wrote {file}.")


COMMANDS = [export, drop, backup]
