"""Whom a name, an id, a record, a photo or a row of a class list means."""

import os
from numbers import Integral
from typing import TYPE_CHECKING, Any

from mien.errors import NotFoundError
from mien.library.db import naming
from mien.library.db.session import Session
from mien.library.db.store import Store
from mien.media.files.kinds import kind_of

if TYPE_CHECKING:
    from mien.datasets.class_list import Row


def people_meant(session: Session, who: Any) -> list[int]:
    """One id; or, for a photo, its main face's person and any unnamed groups that show them too.

    The list is empty if no one in the library looks like the photo.
    """
    if not is_photo(session.store, who):
        return [naming.find_person(session.store, who)]
    from mien.library.recognise.photo_search import people_like

    return list(dict.fromkeys(people_like(session, who)))


def person_meant(session: Session, who: Any) -> int:
    """The id of the one person meant. Raises `NotFoundError` if there is none."""
    if people := people_meant(session, who):
        return people[0]
    photo = os.fspath(who) if isinstance(who, str | os.PathLike) else "that photo"
    raise NotFoundError(f"No one in the library looks like the face in {photo}.")


def is_photo(store: Store, who: Any) -> bool:
    """A text is a photo if it is no one's name or id, and names a file that looks like one."""
    if isinstance(who, Integral | naming.Name) or hasattr(who, "id") or who is None:
        return False
    if not isinstance(who, str):
        return True
    if naming.people_named(store, who):
        return False
    is_file = os.path.isfile(os.path.expanduser(who))  # noqa: PTH111, PTH113 (Path raises on long names)
    if kind_of(who) and not is_file:
        raise NotFoundError(f"There is no file {who}, and no person of that name.")
    return is_file and naming.written_id(who) is None


def listed_person(store: Store, row: "Row") -> int | None:
    """The person whom a row of a class list means; None if no one, or several, could be meant."""
    from mien.datasets.class_list import label_key

    namesakes = store.rows(
        "SELECT person, label FROM people WHERE key = ?", naming.name_key(row.name)
    )
    if row.label:
        wanted = label_key(row.label)
        same = [one for one in namesakes if one[1] and label_key(one[1]) == wanted]
        namesakes = same or [one for one in namesakes if not one[1] and len(namesakes) == 1]
    return namesakes[0][0] if len(namesakes) == 1 else None
