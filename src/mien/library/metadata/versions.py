"""A face and a picture in the other versions of their shot."""

from collections.abc import Iterable
from typing import Any

from mien.library.db.store import Store


def with_versions(store: Store, faces: Iterable[int]) -> list[int]:
    return list(faces)


def other_versions(store: Store, picture: int) -> list[Any]:
    return []
