"""The command that hides faces."""

from pathlib import Path
from typing import Annotated

import typer

from mien.cli.common import AsJson, Force, open_library, print_json, print_table, progress_bars, say
from mien.media.files.kinds import kind_of
from mien.render.blur.records import Style
from mien.wording import counted


def blur(
    context: typer.Context,
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Photos, videos or folders.")
    ],
    out: Annotated[
        Path,
        typer.Option("--out", "-o", metavar="OUT", help="The copy, or a folder for several."),
    ],
    keep: Annotated[
        list[str] | None,
        typer.Option("--except", metavar="WHO", help="Leave this person visible. May be repeated."),
    ] = None,
    except_list: Annotated[
        Path | None,
        typer.Option(metavar="LIST.csv", help="Leave visible those whose consent column says yes."),
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="WHO", help="Hide just this person, and anyone who might be them."),
    ] = None,
    style: Annotated[Style, typer.Option(help="How faces are hidden.")] = "blur",
    sheet: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Put every face left visible on one .html or .jpg page."),
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Hide the faces in copies of photos and videos; needs no library.

    Example: mien blur Event -o Public --except Ada --sheet check.html
    """
    by_name = except_list or not all(kind_of(who) for who in (keep or []) + (only or []))
    library = open_library(context, "error" if by_name else "empty")
    with library, progress_bars() as progress:
        rows = library.blur(
            files, out, keep=keep, except_list=except_list, only=only, style=style,
            sheet=sheet, force=force, progress=progress,
        )  # fmt: skip
    copies = [row for row in rows if row.out]
    if as_json:
        print_json(rows)
    elif copies:
        print_table(
            ("HIDDEN", "SHOWN", "COPY"), ((row.hidden, row.shown, row.out) for row in copies)
        )
    for row in rows:
        if row.problem:
            say(f"{'Incomplete' if row.out else 'No'} copy of {row.path}: {row.problem}")
    if not copies:
        say("Wrote no copy." if rows else "Found no photo or video.")
        raise typer.Exit(2)
    say(f"Wrote {counted(len(copies), 'copy', 'copies')}. Look through them before you publish.")


COMMANDS = [blur]
