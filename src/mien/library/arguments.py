"""The forms in which callers may give people, faces and files."""

from collections.abc import Iterable
from typing import Any

from mien.library.records import FaceRecord, Person

Who = int | str | Person  # a person's id, name or record
FaceId = int | str | FaceRecord
FaceIds = FaceId | Iterable[FaceId]


def flat(values: Iterable[Any]) -> list[Any]:
    """Arguments may come one by one or in collections; a text, image or file counts as one."""
    return [
        one
        for value in values
        for one in (
            value
            if isinstance(value, Iterable)
            and not isinstance(value, str | bytes | bytearray | memoryview)
            and not hasattr(value, "read")
            and getattr(value, "ndim", 1) == 1
            else [value]
        )
    ]
