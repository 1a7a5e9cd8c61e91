"""Work out what a scan changed: who is in the new pictures, and which faces lost a name."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mien.library.db.store import Store
from mien.library.records import Person
from mien.library.scan.records import Renamed

_NOTE_NAME = """WHEN old.person IN (SELECT person FROM people) BEGIN
    INSERT INTO former_names (face, picture, person, name)
    SELECT old.id, old.picture, person, name FROM people WHERE person = old.person
        AND old.id NOT IN (SELECT face FROM former_names); END"""
_EVENTS = {"name_changed": "UPDATE OF person", "named_face_deleted": "DELETE"}


@contextmanager
def noting_names(store: Store) -> Iterator[None]:
    """Note the names that this connection takes off faces; other programs' changes do not count."""
    store.run("CREATE TEMP TABLE former_names (face INTEGER PRIMARY KEY, picture, person, name)")
    try:
        for name, event in _EVENTS.items():
            store.run(f"CREATE TEMP TRIGGER {name} AFTER {event} ON main.faces {_NOTE_NAME}")
        yield
    finally:
        for name in _EVENTS:
            store.run(f"DROP TRIGGER IF EXISTS {name}")
        store.run("DROP TABLE former_names")


def renamed_faces(store: Store) -> list[Renamed]:
    """The faces at hand that have lost a name since `noting_names` began."""
    rows = store.rows(
        """SELECT face, path, former.name, people.name FROM (SELECT *, (SELECT path FROM files
                WHERE picture = former_names.picture AND NOT missing) AS path FROM former_names
            ) AS former LEFT JOIN faces ON id = face
        LEFT JOIN people ON people.person = faces.person
        WHERE faces.person IS NOT former.person AND path NOT NULL ORDER BY face"""
    )
    return [Renamed(face, Path(os.fsdecode(path)), was, now) for face, path, was, now in rows]


def last_picture(store: Store) -> int:
    return store.value("SELECT ifnull(max(id), 0) FROM pictures")


def people_since(store: Store, picture: int) -> tuple[list[Person], int]:
    """The named people in the pictures after this one, and the number of unnamed ones."""
    rows = store.rows(
        """SELECT faces.person, name, count(DISTINCT id), count(DISTINCT path)
        FROM files INDEXED BY files_by_picture CROSS JOIN faces USING (picture)
        LEFT JOIN people ON people.person = faces.person
        WHERE files.picture > ? AND NOT missing AND faces.person NOT NULL
        GROUP BY faces.person ORDER BY 4 DESC, 2""",
        picture,
    )
    named = [Person(*row) for row in rows if row[1]]
    return named, len(rows) - len(named)
