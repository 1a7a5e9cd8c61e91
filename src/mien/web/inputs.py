"""What a route works with: this request's library, and its arguments, checked."""

from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from flask import g, request

from mien.errors import MienError
from mien.library.browse.calls import PAGE
from mien.library.browse.records import SeenFace, SeenPerson
from mien.library.db.naming import Name
from mien.library.library import Library
from mien.library.search.query import Query

Kind = TypeVar("Kind")

LARGEST_NUMBER = 2**53  # that JavaScript and SQLite both hold exactly
ID = f"int(max={LARGEST_NUMBER})"  # in a route's path
_MOST_SOUGHT = 100  # people in one picture


def library() -> Library:
    if "library" not in g:
        g.library = g.open_library()
    return g.library


def field(name: str, kind: type[Kind]) -> Kind:
    """A value in the request's JSON."""
    return _checked(name, _body().get(name), kind)


def optional(name: str, kind: type[Kind]) -> Kind | None:
    return _nullable(name, _body(), kind)


def integers(name: str, *, count: int | None = None) -> list[int]:
    values = [_checked(name, value, int) for value in field(name, list)]
    if count not in (None, len(values)):
        raise MienError(f"{name} must be {count} numbers.")
    return values


def person(name: str) -> int | str:
    """A number is an id. Text is a name, even if it is all digits."""
    return Name(field(name, str)) if isinstance(_body().get(name), str) else field(name, int)


def seen() -> tuple[list[SeenFace], list[SeenPerson]]:
    """What the page showed when the user asked for a change."""
    shown = optional("seen", dict) or {}

    def entries(key: str, **kinds: type) -> list[dict[str, Any]]:
        found = [_checked(key, one, dict) for one in _checked(key, shown.get(key, []), list)]
        return [{name: _nullable(name, one, kind) for name, kind in kinds.items()} for one in found]

    faces = entries("faces", id=int, person=int, name=str)
    people = entries("people", id=int, name=str, cover=int, faces=int)
    if not all(one["id"] for one in faces + people):
        raise MienError("Whatever was seen has an id.")
    return [SeenFace(**face) for face in faces], [SeenPerson(**one) for one in people]


def whole_path(typed: str) -> str:
    """A folder as it was typed. File managers put quotes around a path that they copy."""
    folder = typed.strip().strip("\"'")
    # The user cannot see which folder the server was started in.
    if "\0" in folder or not (folder.partition("/")[0] == "~" or Path(folder).is_absolute()):
        raise MienError(f"Give the folder's whole path, such as {Path.home() / 'Pictures'}")
    return folder


def numbers(text: str) -> list[int]:
    """Whole numbers in the address, written `1,2,3`."""
    parts = text.split(",")
    if not all(part.isdecimal() and len(part) < len(str(LARGEST_NUMBER)) for part in parts):
        raise MienError(f"Expected whole numbers; got {text[:50]!r}.")
    return [int(part) for part in parts]


def number(name: str, default: int) -> int:
    return numbers(request.args[name])[0] if name in request.args else default


def window() -> dict[str, int]:
    """Which part of a list is wanted."""
    return {"offset": number("offset", 0), "limit": number("limit", PAGE)}


def query() -> Query:
    """The search in the address. Each `of` is a group of ids, of whom one must be shown."""
    given = request.args
    groups = [tuple(numbers(group)) for group in given.getlist("of")]
    some, without = (
        tuple(one for group in given.getlist(key) for one in numbers(group))
        for key in ("any", "without")
    )
    if len(groups) > _MOST_SOUGHT:
        raise MienError(f"Choose at most {_MOST_SOUGHT} people.")
    groups += [some] if some else []
    rest = library().query(
        since=given.get("since"), until=given.get("until"), within=given.get("folder")
    )
    only, maybe = (bool(groups) and key in given for key in ("only", "maybe"))
    return replace(rest, groups=tuple(groups), without=without, only=only, maybe=maybe)


def _body() -> dict[str, Any]:
    return _checked("The request", request.get_json(silent=True), dict)


def _nullable(name: str, values: dict[str, Any], kind: type[Kind]) -> Kind | None:
    return None if values.get(name) is None else _checked(name, values[name], kind)


def _checked(name: str, value: Any, kind: type[Kind]) -> Kind:
    if type(value) is not kind or (isinstance(value, int) and abs(value) > LARGEST_NUMBER):
        raise MienError(f"{name} must be of the type {kind.__name__}.")
    return value
