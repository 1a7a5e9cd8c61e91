"""Commands that list what the library knows."""

from collections import Counter
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mien.cli.commands.export import Jpeg, MaxSize, Within, print_exported
from mien.cli.common import (
    AsJson,
    clock,
    open_library,
    print_json,
    print_table,
    printable,
    progress_bars,
    say,
)
from mien.wording import counted, listing

if TYPE_CHECKING:
    from mien.library.records import Person
    from mien.library.search.records import Findings, Found


def people(
    context: typer.Context,
    named: Annotated[
        bool, typer.Option("--named", help="Everyone with a name, also those with no face.")
    ] = False,
    within: Within = None,
    as_json: AsJson = False,
) -> None:
    """List people, the one with the most faces first.

    Example: mien people --named --in Pictures/Trip
    """
    with open_library(context) as library:
        everyone, path = library.people(named=named, within=within), library.path
    if as_json:
        print_json(everyone)
    elif everyone:
        columns = 4 + any(person.label for person in everyone)
        print_table(
            ("ID", "NAME", "FACES", "FILES", "LISTED AS")[:columns],
            ((p.id, p.name, p.faces, p.files, p.label)[:columns] for p in everyone),
        )
        if absent := _absent(everyone):
            say(f"In no photo{' there' * bool(within)}: {listing(absent)}.")
        else:
            say("`mien review` shows their faces; `mien find ID` lists a person's files.")
    elif named:
        say("No one has a name yet. Use `mien review`, `mien name` or `mien enroll`.")
    elif within:
        say("No one is in that folder.")
    else:
        say(f"There is no one in {path} yet. Begin with: mien scan ~/Pictures")


def _absent(everyone: list["Person"]) -> list[str]:
    """The names of those with no face. A namesake's comes with what tells them apart."""
    bearers = Counter(person.name for person in everyone)
    return [
        f"{p.name} ({p.label or f'#{p.id}'})" if bearers[p.name] > 1 else f"{p.name}"
        for p in everyone
        if not p.faces
    ]


def faces(
    context: typer.Context,
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="Files or folders; by default all."),
    ] = None,
    person: Annotated[
        str | None, typer.Option(metavar="PERSON", help="Only this person's, by name, id or photo.")
    ] = None,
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
    who: Annotated[
        list[str] | None,
        typer.Argument(metavar="[WHO]...", help="Names, ids or photos; all of them are shown."),
    ] = None,
    any: Annotated[
        list[str] | None,
        typer.Option("--any", metavar="WHO", help="Repeat it; at least one of these is shown."),
    ] = None,
    without: Annotated[
        list[str] | None, typer.Option(metavar="WHO", help="This person is not shown.")
    ] = None,
    only: Annotated[bool, typer.Option("--only", help="No one else is shown.")] = False,
    since: Annotated[
        str | None, typer.Option("--from", metavar="DATE", help="2019, 2019-06 or 2019-06-30.")
    ] = None,
    until: Annotated[
        str | None, typer.Option("--to", metavar="DATE", help="The last year, month or day.")
    ] = None,
    within: Within = None,
    maybe: Annotated[bool, typer.Option("--maybe", help="List the near misses instead.")] = False,
    copy: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Copy the results into this folder.")
    ] = None,
    zip: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Put the results into this zip file.")
    ] = None,
    jpeg: Jpeg = False,
    max_size: MaxSize = None,
    as_json: AsJson = False,
) -> None:
    """List the files that show some people, and copy or zip them.

    Example: mien find Ada Grace --without Tom --from 2019 --copy stick
    """
    with open_library(context) as library, progress_bars() as progress:
        found = library.find(
            who or (), any=any, without=without, only=only, since=since, until=until, within=within,
            maybe=maybe, copy=copy, zip=zip, jpeg=jpeg, max_size=max_size, progress=progress,
        )  # fmt: skip
    if as_json:
        print_json(found)
    elif found and not found.exported:
        print("\n".join(map(_line, found)))
    if not found:
        say("No file matches.")
    _say_what_is_unsure(found, listing(who) if who and not any else "them")
    if not found:
        raise typer.Exit(1)
    if found.exported:
        print_exported(found.exported)


def _line(found: "Found") -> str:
    if not found.spans:
        return printable(found.path)
    apart = [] if found.together else ["(never together)"]
    return "  ".join([printable(found.path), *starmap(clock, found.spans), *apart])


def _say_what_is_unsure(found: "Findings", sought: str) -> None:
    if found.maybe:
        say(f"{found.maybe:,} more may show {sought}; --maybe lists them.")
    if found.undated:
        say(
            f"{counted(found.undated, 'picture has', 'pictures have')} no real date, and went by "
            "the file's time. Search with no date to see all."
        )
    if found.away:
        say(f"{found.away:,} more in folders that are not there now. Is a drive unplugged?")


COMMANDS = [people, faces, find]
