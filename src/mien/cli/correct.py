"""Commands that say who is who, and take that back."""

import sys
from typing import Annotated

import typer

from mien.cli.common import PersonArgument, counted, open_library, progress_bars, say
from mien.errors import MienError

Faces = Annotated[list[str], typer.Argument(metavar="FACE...", help="Ids from `mien faces`.")]


def name(
    context: typer.Context,
    person: PersonArgument,
    text: Annotated[str, typer.Argument(metavar="NAME", help="A name in use joins the two.")],
) -> None:
    """Name a person.

    Example: mien name 3 "Ada Lovelace"
    """
    with open_library(context) as library:
        say(f"Now {library.describe(library.name(person, text))}.")


def merge(
    context: typer.Context,
    people: Annotated[list[str], typer.Argument(metavar="PERSON...", help="Names or ids.")],
) -> None:
    """Join groups that are one person.

    Example: mien merge Ada 17 42
    """
    with open_library(context) as library:
        say(f"Merged into {library.describe(library.merge(people))}.")


def assign(
    context: typer.Context,
    faces: Faces,
    to: Annotated[str, typer.Option(metavar="PERSON", help="A name, new or in use, or an id.")],
) -> None:
    """Say that faces are this person; their look-alikes follow.

    Example: mien assign 12 13 --to Grace
    """
    with open_library(context) as library:
        say(f"Assigned to {library.describe(library.assign(faces, to))}.")


def reject(context: typer.Context, faces: Faces) -> None:
    """Say that faces are not the person they are shown as.

    Example: mien reject 12
    """
    with open_library(context) as library:
        library.reject(faces)
    say(f"Rejected {counted(len(set(faces)), 'face')}.")


def ignore(context: typer.Context, faces: Faces) -> None:
    """Say that faces are of no interest.

    Example: mien ignore 12
    """
    with open_library(context) as library:
        library.ignore(faces)
    say(f"Ignoring {counted(len(set(faces)), 'face')}.")


def undo(context: typer.Context) -> None:
    """Take back the last change; repeat to go further back.

    Example: mien undo
    """
    with open_library(context) as library, progress_bars() as progress:
        say(f"Took back: {library.undo(progress=progress)}")


def forget(
    context: typer.Context,
    person: PersonArgument,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Erase a person's faces and name for good.

    Example: mien forget Ada
    """
    with open_library(context) as library:
        if not yes:
            say(f"Erase {library.describe(person)} and the undo history, for good? [y/N]")
            if sys.stdin.readline().strip().lower() not in ("y", "yes"):
                raise MienError("Nothing was erased. Answer y, or pass --yes.")
        forgotten = library.forget(person)
    say(f"Erased {counted(forgotten.faces, 'face')}. Backups and exports are as they were.")
    if forgotten.sidecars:
        say("These files still hold the name:")
    for path in forgotten.sidecars:
        say(f"  {path}")


COMMANDS = [name, merge, assign, reject, ignore, undo, forget]
