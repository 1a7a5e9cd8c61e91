"""Record what each correction changes, so that it can be taken back exactly."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from mien.errors import MienError
from mien.library.store import Store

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
            "INSERT INTO steps VALUES (NULL, ?, ?) RETURNING id", description, _grouping(store)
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
    for target, added, *values in changes:
        _reverse(store, target, added, values, stale)
    store.run("DELETE FROM steps WHERE id = ?", number)
    needs_scan = any(target in ("folders", "settings") for target, *_ in changes)
    return Undone(description, stale, needs_scan)


def note_grouping(store: Store) -> None:
    """Say that groups changed outside any step."""
    store.set("grouping", _grouping(store) + 1)


def _grouping(store: Store) -> int:
    return store.setting("grouping") or 0


def _reverse(store: Store, target: str, added: bool, values: list[object], stale: bool) -> None:
    if target == _SHOWN_AS:
        face, person, shown_as = values
        store.run("UPDATE faces SET person = ?, settled = settled AND ? WHERE id = ?",
                  person, not stale, face)  # fmt: skip
        if stale:  # faces that came since may have been drawn in by what is now taken back
            store.run("UPDATE faces SET settled = 0 WHERE id = "
                      "(SELECT id FROM faces WHERE person = ? LIMIT 1)", shown_as)  # fmt: skip
        return
    keys, others = _TABLES[target]
    if keys[0] == "face":
        if not store.value("SELECT 1 FROM faces WHERE id = ?", values[0]):
            return
        store.run("UPDATE faces SET settled = settled AND ? WHERE id = ?", not stale, values[0])
    if added and target == "drawn":  # the face itself was the user's doing
        for table in "drawn", "vouches", "rejections", "ignored":
            store.run(f"DELETE FROM {table} WHERE face = ?", values[0])
        store.run("DELETE FROM faces WHERE id = ? AND id NOT IN (SELECT face FROM tags)", values[0])
    elif added:
        condition = " AND ".join(f"{key} = ?" for key in keys)
        store.run(f"DELETE FROM {target} WHERE {condition}", *values[: len(keys)])
    else:
        count = len(keys + others)
        store.run(f"REPLACE INTO {target} VALUES ({', '.join('?' * count)})", *values[:count])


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
