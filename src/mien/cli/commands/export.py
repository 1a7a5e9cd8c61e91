"""`mien export`, and what it shares with `mien find --copy`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mien.cli.common import AsJson, open_library, print_json, printable, progress_bars, say
from mien.wording import counted

if TYPE_CHECKING:
    from mien.library.records import Exported

Within = Annotated[
    list[Path] | None, typer.Option("--in", metavar="FOLDER", help="Only files in this folder.")
]
Jpeg = Annotated[
    bool, typer.Option("--jpeg", help="Make copies that open anywhere, with no location.")
]
MaxSize = Annotated[
    int | None, typer.Option(min=1, metavar="PX", help="As --jpeg, with no side longer than this.")
]


def export(
    context: typer.Context,
    xmp: Annotated[bool, typer.Option("--xmp", help="Write a sidecar beside each photo.")] = False,
    confirmed: Annotated[
        bool, typer.Option("--confirmed", help="With --xmp: no guesses; take back those written.")
    ] = False,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a table of faces.")
    ] = None,
    folders: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Make a folder of links for each name.")
    ] = None,
    copy: Annotated[bool, typer.Option("--copy", help="With --folders: real copies.")] = False,
    zip: Annotated[bool, typer.Option("--zip", help="With --folders: one zip a name.")] = False,
    portraits: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write one good portrait for each name.")
    ] = None,
    within: Within = None,
    jpeg: Jpeg = False,
    max_size: MaxSize = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only list what would be written and deleted.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write out the names, or each person's photos.

    Example: mien export --folders by-person --copy
    """
    with open_library(context) as library, progress_bars() as progress:
        result = library.export(
            xmp=xmp, confirmed=confirmed, csv=csv, folders=folders, copy=copy, zip=zip,
            portraits=portraits, within=within, jpeg=jpeg, max_size=max_size, dry_run=dry_run,
            progress=progress,
        )  # fmt: skip
    if as_json:
        print_json(result)
    elif dry_run:
        for line in *result.written, *(f"delete {path}" for path in result.removed):
            print(printable(line))
    print_exported(result, dry_run)


def print_exported(result: "Exported", dry_run: bool = False) -> None:
    """Ends the command with status 2 if something could not be exported."""
    for spared in result.spared:
        say(f"Left {spared.path}: {spared.reason}")
    for skipped in result.skipped:
        say(f"Skipped {skipped.path}: {skipped.reason}")
    wrote, deleted = ("Would write", "delete") if dry_run else ("Wrote", "deleted")
    summary = f"{wrote} {counted(len(result.written), 'file')}"
    written = set(result.written)
    from_zips = Counter(path.parent for path in result.removed if path.parent in written)
    for archive, count in from_zips.items():
        took = "Would take" if dry_run else "Took"
        say(f"{took} {counted(count, 'earlier file')} out of {archive}.")
    if files := len(result.removed) - from_zips.total():
        summary += f" and {deleted} {files:,}"
    if result.unchanged:
        summary += f"; {counted(len(result.unchanged), 'was', 'were')} there already"
    say(f"{summary}.")
    if result.left_out:
        say(f"Left out {counted(len(set(result.left_out)), 'enrolment portrait')}.")
    if result.skipped:
        raise typer.Exit(2)


COMMANDS = [export]
