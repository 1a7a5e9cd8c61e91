"""Format 1 to 2: people, dated statements, an undo log of whole rows, and dates."""

import json
import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from mien.library.db.migrations import create_tables
from mien.library.db.migrations.to_2_enrolments import note_enrolments
from mien.library.db.store import Store
from mien.media.metadata.dates import date_of

Row = dict[str, Any]

# The columns of the tables that format 1 logged, in the order in which it logged them.
_LOGGED = {
    "names": ("person", "name", "key"),
    "spellings": ("key", "person"),
    "vouches": ("face", "person", "how"),
    "rejections": ("face", "person"),
    "apart": ("person", "other"),
    "ignored": ("face",),
    "drawn": ("face",),
    "folders": ("path", "excludes"),
    "settings": ("key", "value"),
    "shown": ("face", "before", "after"),
}
_CONVERTED = ("changes",)  # it keeps its name, but not the meaning of its rows


def migrate(store: Store) -> None:
    set_aside = _rebuild_tables(store)
    named = set(store.column("SELECT person FROM old_names"))
    for table in "names", "vouches":
        for values in store.rows(f"SELECT {', '.join(_LOGGED[table])} FROM old_{table}"):
            for target, row in _converted(table, values, named):
                _insert(store, target, row)
    note_enrolments(store)
    _convert_undo_log(store, named)
    _date_files(store)
    store.run_script(Path(__file__).with_suffix(".sql"))
    for table in set_aside:
        store.run(f"DROP TABLE old_{table}")


def _rebuild_tables(store: Store) -> list[str]:
    """Give the library the new schema. Tables that differ are set aside as `old_NAME`.

    Their rows are copied over, in the columns that have kept their names.
    """
    with closing(Store(store.path, scratch=True)) as blank:
        create_tables(blank)
        wanted = _definitions(blank)
    found = _definitions(store)
    for kind, name in found:
        if kind != "table":
            store.run(f"DROP {kind} {name}")
    changed = [key[1] for key in found if key[0] == "table" and found[key] != wanted.get(key)]
    store.run("PRAGMA legacy_alter_table = ON")  # other tables go on citing the old name
    for table in changed:
        store.run(f"ALTER TABLE {table} RENAME TO old_{table}")
    store.run("PRAGMA legacy_alter_table = OFF")
    for (kind, name), sql in wanted.items():
        if kind == "table" and sql != found.get((kind, name)):
            store.run(sql)
            if name in changed and name not in _CONVERTED:
                _copy_rows(store, name)
    for (kind, _), sql in wanted.items():
        if kind != "table":
            store.run(sql)
    return changed


def _definitions(store: Store) -> dict[tuple[str, str], str]:
    rows = store.rows("SELECT type, name, sql FROM sqlite_master WHERE name NOT GLOB 'sqlite_*'")
    return {(kind, name): sql for kind, name, sql in rows}


def _copy_rows(store: Store, table: str) -> None:
    shared = ", ".join(set(store.columns(table)) & set(store.columns(f"old_{table}")))
    store.run(f"INSERT INTO {table} ({shared}) SELECT {shared} FROM old_{table}")
    # The ids of deleted rows must not be given again.
    if last := store.value("SELECT seq FROM sqlite_sequence WHERE name = ?", f"old_{table}"):
        store.run("DELETE FROM sqlite_sequence WHERE name = ?", table)
        store.run("INSERT INTO sqlite_sequence (name, seq) VALUES (?, ?)", table, last)


def _converted(table: str, values: tuple[Any, ...], named: set[int]) -> Iterator[tuple[str, Row]]:
    """The rows of format 2 that say what one row of format 1 said."""
    row = dict(zip(_LOGGED[table], values, strict=False))
    if table != "vouches":
        yield "people" if table == "names" else table, row
        return
    how = row.pop("how")
    row["time"] = 0
    if confirms := how not in ("merge", "hold"):
        origin = "enrolment" if how == "enroll" else "user"
        yield "assignments", row | {"origin": origin, "picked": int(how != "name")}
    if not confirms or row["person"] not in named:
        yield "anchors", row | {"stated": int(how != "hold")}


def _convert_undo_log(store: Store, named: set[int]) -> None:
    for batch in store.batches("SELECT step, target, added, a, b, c FROM old_changes ORDER BY id"):
        store.run_many(
            "INSERT INTO changes (step, target, added, face, content) VALUES (?, ?, ?, ?, ?)",
            [
                (step, target, added, row.pop("face", None), json.dumps(row, default=_hex))
                for step, table, added, *values in batch
                for target, row in _converted(table, tuple(values), named)
            ],
        )
    store.run(
        """UPDATE steps SET faces = (SELECT count(DISTINCT face) FROM changes
        WHERE step = steps.id AND target = 'shown')"""
    )


def _hex(value: bytes) -> list[str]:
    return [value.hex()]


def _date_files(store: Store) -> None:
    for batch in store.batches("SELECT path, taken, mtime_ns FROM old_files"):
        dates = [(date_of(os.fsdecode(path), own, None, time), path) for path, own, time in batch]
        store.run_many(
            "UPDATE files SET date = ?, date_source = ? WHERE path = ?",
            [(date.value, date.source, path) for date, path in dates],
        )


def _insert(store: Store, table: str, row: Row) -> None:
    marks = ", ".join("?" * len(row))
    store.run(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", *row.values())
