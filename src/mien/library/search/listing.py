"""List people and faces."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mien.library.db import naming
from mien.library.db.folders import UNDER, under
from mien.library.db.store import CONFIRMED, Store
from mien.library.records import FaceRecord, Person
from mien.library.search.finding import indexed_folder
from mien.library.search.query import Query


def people(store: Store, named: bool, within: Sequence[Path]) -> list[Person]:
    """With `named`, all who have a name, also those with no face there."""
    if not (named or within):
        return naming.people(store)
    totals, values = "SELECT person, faces, files FROM groups", []
    if within:
        place = Query(within=tuple(within)).condition()
        values = list(place.values)
        totals = f"""SELECT person, count(DISTINCT id) AS faces, count(DISTINCT path) AS files
            FROM files CROSS JOIN faces USING (picture)
            WHERE {place.text} AND person NOT NULL GROUP BY person"""
    tables = f"people LEFT JOIN ({totals})" if named else f"({totals}) LEFT JOIN people"
    rows = store.rows(
        f"""SELECT person, name, ifnull(faces, 0), ifnull(files, 0), label
        FROM {tables} USING (person) ORDER BY 3 DESC, iif(faces, '', key), person""",
        *values,
    )
    return [Person(*row, label=label) for *row, label in rows]


def faces(store: Store, paths: Sequence[Path], who: int | None) -> list[FaceRecord]:
    condition, person = ("1", ()) if who is None else ("person = ?", (who,))
    if not paths:
        return face_records(store, condition, *person)
    records = []
    for path in dict.fromkeys(paths):
        place = indexed_folder(store, path)
        records += face_records(store, f"{condition} AND {UNDER}", *person, *under(place))
    return records


def face_records(store: Store, condition: str, *parameters: Any) -> list[FaceRecord]:
    """One record for each face and each file that shows it, under an SQL condition."""
    rows = store.rows(
        f"""SELECT id, path, x, y, w, h, person,
            (SELECT name FROM people WHERE person = faces.person), {CONFIRMED}, start, end
        FROM faces LEFT JOIN files ON files.picture = faces.picture AND NOT missing
        WHERE {condition} AND id NOT IN (SELECT face FROM ignored)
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
