"""Where a library stands: its totals, its last change, and any scan that runs."""

import json

from mien.errors import LibraryError
from mien.library.browse.records import Overview, Stage
from mien.library.db.folders import remembered_folders
from mien.library.db.history import revision, steps
from mien.library.db.session import Session


def overview(session: Session) -> Overview:
    store = session.store
    ((people, named_people, faces, named_faces),) = store.rows(
        """SELECT count(*), count(name), ifnull(sum(faces), 0),
            ifnull(sum(faces * (name NOT NULL)), 0)
        FROM groups LEFT JOIN people USING (person)"""
    )
    undo = next((step.description for step in steps(store, 1)), None)
    marks = revision(store), store.setting("grouping"), people, faces
    return Overview(
        list(remembered_folders(store)), people, named_people, faces, named_faces, undo,
        _running_scan(session), "-".join(map(str, marks)),
    )  # fmt: skip


def _running_scan(session: Session) -> Stage | None:
    noted = session.store.setting("progress")
    if not noted:
        return None
    try:
        with session.scanning(patience=0):
            return None  # the note was left by a scan that died
    except LibraryError:
        return Stage(*json.loads(noted))
