"""What a route works with: this request's library, and its arguments, checked."""

from typing import Any, TypeVar

from flask import g, request

from mien.errors import MienError
from mien.library.browse.calls import PAGE
from mien.library.library import Library

Kind = TypeVar("Kind")

LARGEST_NUMBER = 2**53  # that JavaScript and SQLite both hold exactly
ID = f"int(max={LARGEST_NUMBER})"  # in a route's path


def library() -> Library:
    if "library" not in g:
        g.library = g.open_library()
    return g.library


def field(name: str, kind: type[Kind]) -> Kind:
    """A value in the request's JSON."""
    return _checked(name, _body().get(name), kind)


def optional(name: str, kind: type[Kind]) -> Kind | None:
    return None if _body().get(name) is None else field(name, kind)


def integers(name: str) -> list[int]:
    return [_checked(name, value, int) for value in field(name, list)]


def person(name: str) -> int | str:
    """An id, or a name."""
    return field(name, str) if isinstance(_body().get(name), str) else field(name, int)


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


def _body() -> dict[str, Any]:
    return _checked("The request", request.get_json(silent=True), dict)


def _checked(name: str, value: Any, kind: type[Kind]) -> Kind:
    if type(value) is not kind or (isinstance(value, int) and abs(value) > LARGEST_NUMBER):
        raise MienError(f"{name} must be of the type {kind.__name__}.")
    return value
