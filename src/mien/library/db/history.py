"""Record what each correction changes, so that it can be taken back exactly."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

from mien.errors import MienError
from mien.library.db.naming import tidy_name
from mien.library.db.store import LIST, SPOKEN_OF, Store, listed

STEPS_KEPT = 1000

# Each recorded table, with its key columns and its other columns.
_TABLES = {
    "names": (["person"], ["name", "key"]),
    "spellings": (["key"], ["person"]),
    "vouches": (["face"], ["person", "how"]),
    "rejections": (["face", "person"], []),
    "apart": (["person", "other"], []),
    "ignored": (["face"], []),
    "drawn": (["face"], []),
    "folders": (["path"], ["excludes"]),
    "settings": (["key"], ["value"]),
}
_SHOWN_AS = "shown"  # the target of a change to faces.person


@dataclass(frozen=True)
class Undone:
    description: str
    regrouped_since: bool  # so the groups as they were then are out of date
    needs_scan: bool


@contextmanager
def step(store: Store, description: str) -> Iterator[None]:
    """One transaction that `undo_step` can reverse."""
    with store.writing():
        number = store.value(
            "INSERT INTO steps VALUES (NULL, ?, ?) RETURNING id",
            tidy_name(description),
            _grouping(store),
        )
        triggers = dict(_triggers(number))
        for name, definition in triggers.items():
            store.run(f"CREATE TEMP TRIGGER {name} {definition}")
        yield
        for name in triggers:
            store.run(f"DROP TRIGGER {name}")
        store.run("DELETE FROM steps WHERE id <= ?", number - STEPS_KEPT)


def last_step(store: Store) -> str | None:
    return store.value("SELECT description FROM steps ORDER BY id DESC LIMIT 1")


def undo_step(store: Store) -> Undone:
    last = store.rows("SELECT id, description, grouping FROM steps ORDER BY id DESC LIMIT 1")
    if not last:
        raise MienError("There is nothing to undo.")
    ((number, description, grouping),) = last
    changes = store.rows(
        "SELECT target, added, a, b, c FROM changes WHERE step = ? ORDER BY id DESC", number
    )
    stale = grouping != _grouping(store)
    for (target, added), run in groupby(changes, key=itemgetter(0, 1)):
        rows = [change[2:] for change in run]
        if target == _SHOWN_AS:
            _show_as_before(store, rows, stale)
        else:
            _reverse(store, target, added, rows, stale)
    store.run("DELETE FROM steps WHERE id = ?", number)
    needs_scan = any(target in ("folders", "settings") for target, *_ in changes)
    return Undone(description, stale, needs_scan)


def note_grouping(store: Store) -> None:
    """Say that groups changed outside any step."""
    store.set("grouping", _grouping(store) + 1)


def _grouping(store: Store) -> int:
    return store.setting("grouping") or 0


def _show_as_before(store: Store, rows: list[Any], stale: bool) -> None:
    store.run_many(
        f"UPDATE faces SET person = ?2, settled = settled AND {not stale} WHERE id = ?1",
        (row[:2] for row in rows),
    )
    if stale:  # faces that came since may have been drawn in by what is now taken back
        store.run_many(
            """UPDATE faces SET settled = 0
            WHERE id = (SELECT id FROM faces WHERE person = ? LIMIT 1)""",
            {row[2:] for row in rows},
        )


def _reverse(store: Store, target: str, added: bool, rows: list[Any], stale: bool) -> None:
    keys, others = _TABLES[target]
    if keys[0] == "face":
        faces = listed(row[0] for row in rows)
        still_there = set(store.column(f"SELECT id FROM faces WHERE id IN {LIST}", faces))
        rows = [row for row in rows if row[0] in still_there]
        if stale:
            store.run(f"UPDATE faces SET settled = 0 WHERE id IN {LIST}", faces)
    if not added:
        count = len(keys + others)
        marks = ", ".join("?" * count)
        store.run_many(f"REPLACE INTO {target} VALUES ({marks})", (row[:count] for row in rows))
        return
    condition = " AND ".join(f"{key} = ?" for key in keys)
    store.run_many(f"DELETE FROM {target} WHERE {condition}", (row[: len(keys)] for row in rows))
    if target == "drawn":  # the face itself was the user's doing
        store.run(f"DELETE FROM faces WHERE id IN {LIST} AND NOT {SPOKEN_OF}", faces)


def _triggers(number: int) -> Iterator[tuple[str, str]]:
    def record(target: str, added: bool, columns: list[str]) -> str:
        values = ", ".join([*columns, "NULL", "NULL"][:3])
        return f"INSERT INTO changes VALUES (NULL, {number}, '{target}', {int(added)}, {values});"

    for table, (keys, others) in _TABLES.items():
        old = record(table, False, [f"old.{column}" for column in keys + others])
        new = record(table, True, [f"new.{column}" for column in keys + others])
        for event, row, body in (
            ("INSERT", "new", new),
            ("DELETE", "old", old),
            ("UPDATE", "new", old + new),
        ):
            # Of the settings, only the choice of model is the user's.
            when = f"WHEN {row}.key = 'model'" if table == "settings" else ""
            yield f"{event}_{table}", f"AFTER {event} ON main.{table} {when} BEGIN {body} END"
    shown = record(_SHOWN_AS, False, ["old.id", "old.person", "new.person"])
    yield "update_shown", f"AFTER UPDATE OF person ON main.faces BEGIN {shown} END"
