"""Commands that say who is who, and take that back."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from mien.cli.common import (
    AsJson,
    PersonArgument,
    open_library,
    print_json,
    print_table,
    progress_bars,
    say,
)
from mien.errors import MienError
from mien.wording import counted

if TYPE_CHECKING:
    from mien.library.library import Library
    from mien.library.records import Step

Faces = Annotated[list[str], typer.Argument(metavar="FACE...", help="Ids from `mien faces`.")]
StepNumber = Annotated[
    int | None, typer.Argument(metavar="[STEP]", help="Refuse unless it is this step.")
]


@contextmanager
def _correcting(context: typer.Context, as_json: bool, lead: str = "") -> Iterator["Library"]:
    """Open the library for one step, and then say what that really did."""
    with open_library(context) as library:
        yield library
    step = library.last_step
    assert step
    if as_json:
        print_json(_record(step))
    say(f"{lead}{step.description}." if lead else step.outcome)


def _record(step: "Step") -> dict[str, object]:
    return {"step": step.step, "description": step.description, "faces": step.faces}


def name(
    context: typer.Context,
    person: PersonArgument,
    text: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="A name in use joins the two.")
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Take the name off.")] = False,
    another: Annotated[
        bool, typer.Option("--another", help="A second person of this name; join no one.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Name or rename a person.

    Example: mien name 3 "Ada Lovelace"
    """
    if text is None and not clear:
        raise MienError("Give a name, or --clear to take one off.")
    with _correcting(context, as_json) as library:
        now = library.describe(library.name(person, text, clear=clear, another=another))
    say(f"Now {now}.")


def merge(
    context: typer.Context,
    people: Annotated[list[str], typer.Argument(metavar="PERSON...", help="Names or ids.")],
    as_json: AsJson = False,
) -> None:
    """Join groups that are one person.

    Example: mien merge Ada 17 42
    """
    with _correcting(context, as_json) as library:
        now = library.describe(library.merge(people))
    say(f"Now {now}.")


def apart(
    context: typer.Context, person: PersonArgument, other: PersonArgument, as_json: AsJson = False
) -> None:
    """Say that two people are not one.

    Example: mien apart Ada 17
    """
    with _correcting(context, as_json) as library:
        library.apart(person, other)


def questions(
    context: typer.Context,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="At most this many.")] = 50,
    as_json: AsJson = False,
) -> None:
    """List who may be one person, the most useful question first.

    Example: mien questions --limit 10
    """
    with open_library(context) as library:
        asked = library.questions(limit)
        if as_json:
            print_json(asked)
        elif asked:
            print_table(
                ("Is", "the same as", "Likely", "Settles"),
                (
                    (*map(library.describe, (q.person, q.other)), f"{q.likelihood:.0%}", q.settles)
                    for q in asked
                ),
            )
    say("Answer with `mien merge` or `mien apart`." if asked else "There are no questions.")


def split(
    context: typer.Context,
    person: PersonArgument,
    into: Annotated[
        int | None, typer.Option(metavar="N", help="How many people it holds. Default: a guess.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Separate a group that mixes people.

    Example: mien split 12 --into 2
    """
    with open_library(context) as library:
        parts = library.split(person, into)
    if as_json:
        print_json(parts)
    else:
        print_table(
            ("Id", "Name", "Faces", "Files"), ((p.id, p.name, p.faces, p.files) for p in parts)
        )


def assign(
    context: typer.Context,
    faces: Faces,
    to: Annotated[str, typer.Option(metavar="PERSON", help="A name, new or in use, or an id.")],
    only: Annotated[
        bool, typer.Option("--only", help="These faces, and not the rest of their group.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Say that faces are this person; their look-alikes follow.

    Example: mien assign 12 13 --to Grace
    """
    with _correcting(context, as_json) as library:
        now = library.describe(library.assign(faces, to, only=only))
    say(f"Now {now}.")


def reject(
    context: typer.Context,
    faces: Faces,
    shown_as: Annotated[
        str | None,
        typer.Option("--from", metavar="PERSON", help="Refuse unless shown as this person."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Say that faces are not the person they are shown as.

    Example: mien reject 12 --from Ada
    """
    with _correcting(context, as_json) as library:
        library.reject(faces, shown_as=shown_as)


def ignore(
    context: typer.Context,
    faces: Annotated[
        list[str] | None, typer.Argument(metavar="[FACE]...", help="Ids from `mien faces`.")
    ] = None,
    person: Annotated[
        str | None, typer.Option("--person", metavar="PERSON", help="All faces of this person.")
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Bring them back, with no name.")] = False,
    as_json: AsJson = False,
) -> None:
    """Hide faces, or a whole person, that are of no interest.

    Example: mien ignore --person 55
    """
    with _correcting(context, as_json) as library:
        library.ignore(faces or (), person=person, clear=clear)


def undo(
    context: typer.Context,
    step: StepNumber = None,
    as_list: Annotated[
        bool, typer.Option("--list", help="Only list the steps, the latest first.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Take back the last change; repeat to go further back.

    Example: mien undo
    """
    if not as_list:
        with _correcting(context, as_json, "Took back: ") as library, progress_bars() as progress:
            library.undo(step, progress=progress)
        return
    with open_library(context) as library:
        steps = library.history()
    if as_json:
        print_json(list(map(_record, steps)))
    else:
        print_table(("Step", "When", "What"), ((s.step, _when(s), s.description) for s in steps))


def _when(step: "Step") -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(step.time)) if step.time else ""


def redo(context: typer.Context, step: StepNumber = None, as_json: AsJson = False) -> None:
    """Repeat what undo last took back.

    Example: mien redo
    """
    with _correcting(context, as_json, "Did again: ") as library, progress_bars() as progress:
        library.redo(step, progress=progress)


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
            erased = f"{library.describe(person)}, the undo history and any safety copies"
            say(f"Erase {erased}, for good? [y/N]")
            if sys.stdin.readline().strip().lower() not in ("y", "yes"):
                raise MienError("Nothing was erased. Answer y, or pass --yes.")
        with progress_bars() as progress:
            forgotten = library.forget(person, progress=progress)
    say(f"Erased {counted(forgotten.faces, 'face')}. Backups and exports are as they were.")
    for path in forgotten.copies:
        say(f"Deleted the safety copy {path}.")
    if forgotten.sidecars:
        say("These files still hold the name:")
    for path in forgotten.sidecars:
        say(f"  {path}")


COMMANDS = [name, merge, apart, questions, split, assign, reject, ignore, undo, redo, forget]
