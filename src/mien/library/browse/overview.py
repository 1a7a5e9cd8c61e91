"""Where a library stands: its totals, its last change, and any scan that runs."""

import json
import threading
from pathlib import Path

from mien.errors import LibraryError
from mien.library.browse.records import Overview, Stage
from mien.library.db.folders import UNDER, holds, remembered_folders, under
from mien.library.db.history import revision, steps
from mien.library.db.session import locked
from mien.library.db.store import Store

_probing = threading.Lock()  # or one tab would take the other's look at the lock for a scan


def overview(store: Store) -> Overview:
    scan = _running_scan(store)
    with store.reading():
        ((people, named_people, faces, named_faces),) = store.rows(
            """SELECT count(*), count(name), ifnull(sum(faces), 0),
                ifnull(sum(faces * (name NOT NULL)), 0)
            FROM groups LEFT JOIN people USING (person)"""
        )
        folders = list(remembered_folders(store))
        away = [folder for folder in folders if _is_away(store, folder)]
        # A running scan adds files all the time, which alone is no reason to show a view anew.
        files = None if scan else store.rows("SELECT count(*), max(picture) FROM files")
        noted = [store.setting(key) for key in ("grouping", "scanned")]
        marks = revision(store), noted, faces, len(folders), len(away), files
        return Overview(
            folders, away, people, named_people, faces, named_faces,
            *_next_step(store, undone=False), *_next_step(store, undone=True), scan, str(marks),
        )  # fmt: skip


def _is_away(store: Store, folder: Path) -> bool:
    at_hand = f"SELECT 1 FROM files WHERE {UNDER} AND NOT missing LIMIT 1"
    return not store.value(at_hand, *under(folder)) and holds(store, folder)


def _next_step(store: Store, *, undone: bool) -> tuple[str | None, int | None]:
    return next(((s.description, s.step) for s in steps(store, 1, undone=undone)), (None, None))


def _running_scan(store: Store) -> Stage | None:
    if not (noted := store.setting("progress")):
        return None
    try:
        with _probing, locked(store.path, patience=0), store.writing():
            store.set("progress", None)  # the note was left by a scan that died
    except LibraryError as error:
        if error.__cause__ is None:  # the lock is taken, and not merely out of reach
            return Stage(*json.loads(noted))
    return None
