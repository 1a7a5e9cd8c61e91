"""List people and faces."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mien.errors import NotFoundError
from mien.library.db.naming import find_person, name_of
from mien.library.db.store import CONFIRMED, Store
from mien.library.records import FaceRecord, Person
from mien.library.scan.inventory import UNDER, as_indexed, under


def people(store: Store) -> list[Person]:
    rows = store.rows(
        """SELECT person, name, faces, files FROM groups LEFT JOIN names USING (person)
        ORDER BY faces DESC, person"""
    )
    return [Person(*row) for row in rows]


def describe(store: Store, who: int | str) -> str:
    person = find_person(store, who)
    count = store.value("SELECT faces FROM groups WHERE person = ?", person) or 0
    return (
        f"{name_of(store, person) or 'unnamed'} (id {person}, {count:,} face{'s' * (count != 1)})"
    )


def faces(store: Store, paths: Sequence[Path], who: int | str | None) -> list[FaceRecord]:
    condition, person = ("1", ()) if who is None else ("person = ?", (find_person(store, who),))
    if not paths:
        return face_records(store, condition, *person)
    records = []
    for path in dict.fromkeys(paths):
        if not (place := as_indexed(store, path)):
            raise NotFoundError(f"{path} is not in the library. Add it with `mien scan`.")
        records += face_records(store, f"{condition} AND {UNDER}", *person, *under(place))
    return records


def face_records(store: Store, condition: str, *parameters: Any) -> list[FaceRecord]:
    """One record for each face and each file that shows it, under an SQL condition."""
    rows = store.rows(
        f"""SELECT id, path, x, y, w, h, person,
            (SELECT name FROM names WHERE person = faces.person), {CONFIRMED}, start, end
        FROM faces LEFT JOIN files ON files.picture = faces.picture AND NOT missing
        WHERE {condition} AND id NOT IN ignored
            AND (path NOT NULL OR (SELECT kind FROM pictures WHERE id = faces.picture) = 'array')
        ORDER BY path, start, id""",
        *parameters,
    )
    return [
        FaceRecord(
            face, path and Path(os.fsdecode(path)), (x, y, w, h), person, name, bool(sure), *times
        )
        for face, path, x, y, w, h, person, name, sure, *times in rows
    ]
