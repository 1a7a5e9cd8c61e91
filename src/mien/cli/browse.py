"""Commands that list what the library knows."""

from itertools import starmap
from pathlib import Path
from typing import Annotated

import typer

from mien.cli.common import AsJson, clock, open_library, print_json, print_table, printable, say


def people(context: typer.Context, as_json: AsJson = False) -> None:
    """List people, the one with the most faces first.

    Example: mien people
    """
    with open_library(context) as library:
        everyone, path = library.people(), library.path
    if as_json:
        print_json(everyone)
    elif everyone:
        print_table(
            ("ID", "NAME", "FACES", "FILES"), ((p.id, p.name, p.faces, p.files) for p in everyone)
        )
        say("`mien review` shows their faces; `mien find ID` lists a person's files.")
    else:
        say(f"There is no one in {path} yet. Begin with: mien scan ~/Pictures")


def faces(
    context: typer.Context,
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="Files or folders; by default all."),
    ] = None,
    person: Annotated[str | None, typer.Option(help="Only this person's, by name or id.")] = None,
    as_json: AsJson = False,
) -> None:
    """List faces, with the ids that assign, reject and ignore take.

    Example: mien faces --person Ada
    """
    with open_library(context) as library:
        records = library.faces(files or (), person=person)
    if as_json:
        print_json(records)
    elif records:
        print_table(
            ("FACE", "PERSON", "NAME", "CONFIRMED", "BOX", "TIME", "FILE"),
            (
                (f.id, f.person, f.name, "yes" * f.confirmed, ",".join(map(str, f.box)),
                 clock(f.start, f.end), f.path)
                for f in records
            ),
        )  # fmt: skip
    else:
        say("No faces.")


def find(
    context: typer.Context,
    who: Annotated[list[str], typer.Argument(metavar="WHO...", help="Names, ids or photos.")],
    since: Annotated[
        str | None, typer.Option("--from", metavar="DATE", help="2019, 2019-06 or 2019-06-30.")
    ] = None,
    until: Annotated[
        str | None, typer.Option("--to", metavar="DATE", help="The last year, month or day.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the files that show all of these people.

    Example: mien find Ada Grace --from 2019
    """
    with open_library(context) as library:
        found = library.find(*who, since=since, until=until)
    if as_json:
        print_json(found)
    elif found:
        print("\n".join("  ".join([printable(f.path), *starmap(clock, f.spans)]) for f in found))
    if not found:
        say("No file matches.")
        raise typer.Exit(1)


COMMANDS = [people, faces, find]
