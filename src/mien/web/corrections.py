"""Routes that change the library. Each is one call of it, made only if the page is up to date."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from flask import Blueprint, g

from mien.errors import MienError, StaleError
from mien.library.library import Library
from mien.web.inputs import field, integers, library, optional, person, seen
from mien.web.job_routes import start_scan
from mien.web.tickets import Claim

routes = Blueprint("corrections", __name__)

Change = Callable[[Library], object]


def change(route: str, *, undone: bool = False) -> Callable[[Change], Change]:
    """Serve a change at `route`. The answer is a receipt: its step, in words, and its result."""

    def register(make: Change) -> Change:
        def attempt(claim: Claim) -> object:
            with library().as_shown(*seen()):
                result = make(library())
                claim()
            step = library().last_step
            assert step
            if make in (undo, redo) and library().needs_scan(step.step):
                with suppress(MienError):  # a job is running; the change is made all the same
                    start_scan([])
            words = step.description if undone else step.outcome
            return {"step": step.step, "description": words, "undone": undone, "result": result}

        def view() -> Any:
            return g.tickets.redeem(field("ticket", str), attempt)

        routes.add_url_rule(route, make.__name__, view, methods=["POST"])
        return make

    return register


@routes.post("/settle")
def settle() -> Any:
    return g.tickets.settle(field("ticket", str))


@change("/name")
def name(library: Library) -> object:
    another = bool(optional("another", bool))
    return library.name(field("person", int), field("name", str), another=another)


@change("/unname")
def unname(library: Library) -> object:
    return library.name(field("person", int), clear=True)


@change("/merge")
def merge(library: Library) -> object:
    return library.merge(integers("people"))


@change("/apart")
def apart(library: Library) -> None:
    library.apart(*integers("people", count=2))


@change("/whole")
def keep_together(library: Library) -> None:
    library.keep_together(field("person", int))


@change("/split")
def split(library: Library) -> object:
    return library.split(field("person", int), optional("into", int))


@change("/assign")
def assign(library: Library) -> object:
    return library.assign(integers("faces"), person("to"), only=True)


@change("/reject")
def reject(library: Library) -> None:
    library.reject(integers("faces"))


@change("/ignore")
def ignore(library: Library) -> None:
    library.ignore(integers("faces"))


@change("/ignore-people")
def ignore_people(library: Library) -> None:
    library.ignore(person=integers("people"))


@change("/unignore")
def unignore(library: Library) -> None:
    library.ignore(integers("faces"), clear=True)


@change("/cover")
def choose_cover(library: Library) -> None:
    library.choose_cover(field("face", int))


@change("/mark")
def mark(library: Library) -> object:
    x, y, width, height = integers("box", count=4)
    file = library.photo_file(field("picture", int))
    return library.mark(file, (x, y, width, height), person("to"), only=True)


@change("/drop")
def drop(library: Library) -> object:
    return library.drop(field("folder", str))


@change("/undo", undone=True)
def undo(library: Library) -> None:
    library.undo(_expected(library, undone=False), scan=False)


@change("/redo")
def redo(library: Library) -> None:
    library.redo(_expected(library, undone=True), scan=False)


def _expected(library: Library, *, undone: bool) -> int:
    """The step that the page offered. It is never left to the library to choose."""
    verb, step = "redo" if undone else "undo", optional("step", int)
    if step is None:
        raise MienError(f"There is nothing to {verb}.")
    if [one.step for one in library.history(1, undone=undone)] != [step]:
        raise StaleError(f"That is no longer the next change to {verb}. History lists them all.")
    return step
