"""Work out where the faces that format 1 enrolled came from, which it did not record."""

import json
import os
from pathlib import Path

from mien.library.db.naming import name_key
from mien.library.db.store import Store


def note_enrolments(store: Store) -> None:
    """A photo was enrolled from a scanned folder's subfolder of that name, or was scanned alone."""
    roots = {Path(os.fsdecode(path)) for path in store.column("SELECT path FROM folders")}
    rows: list[tuple[int, bytes, bytes, str]] = []
    for face, picture, key, spellings in store.rows(
        """SELECT face, picture, key,
            (SELECT json_group_array(key) FROM spellings WHERE person = people.person)
        FROM assignments JOIN people USING (person) JOIN faces ON id = face
        WHERE origin = 'enrolment'"""
    ):
        found = []
        for raw in store.column("SELECT path FROM files WHERE picture = ?", picture):
            path = Path(os.fsdecode(raw))
            found += [(face, raw, raw, key)] if path in roots else []
            for folder in path.parents:
                if folder.parent in roots and name_key(folder.name) in json.loads(spellings):
                    found.append((face, raw, os.fsencode(folder.parent), name_key(folder.name)))
        rows += found or [(face, b"", b"", key)]
    store.run_many("REPLACE INTO enrolments (face, path, source, key) VALUES (?, ?, ?, ?)", rows)
