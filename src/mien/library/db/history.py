"""The undo log: record the rows that each step changes, and play them backwards or forwards."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from mien.errors import MienError, StaleError
from mien.library.db.naming import tidy_name
from mien.library.db.registry import STATEMENT_TABLES, TABLES
from mien.library.db.store import LIST, PRESENT, SPOKEN_OF, Store, listed
from mien.library.records import Step

STEPS_KEPT = 1000

_SHOWN = "shown"  # the target of a change to faces.person
_FACE_TABLES = ("faces", "embeddings", "portraits")  # logged when undo removes a drawn face

Row = dict[str, Any]


@dataclass
class Recording:
    """A step under way. Its description may be rewritten once the outcome is known."""

    store: Store
    number: int
    description: str

    def share(self) -> None:
        """Repeat what was said so far in the other versions of its shots."""
        if self.store.value("SELECT 1 FROM versions LIMIT 1"):
            from mien.library.db.pictures.shots import share_statements

            share_statements(self.store, self.number)

    def moved(self) -> int:
        """How many of the faces at hand have changed person so far."""
        return self.store.value(
            f"""SELECT count(*) FROM (SELECT face, content, min(id) FROM changes
                WHERE step = ? AND target = '{_SHOWN}' GROUP BY face) CROSS JOIN faces ON id = face
            WHERE person IS NOT json_extract(content, '$.before') AND {PRESENT}""",
            self.number,
        )


@contextmanager
def step(store: Store, description: str = "") -> Iterator[Recording]:
    """One transaction that `replay` can take back. It ends any chance of a redo."""
    with store.writing():
        store.run("DELETE FROM steps WHERE undone")
        number = store.value(
            "INSERT INTO steps (description, time, grouping) VALUES ('', ?, ?) RETURNING id",
            store.now, _count(store, "grouping"),
        )  # fmt: skip
        triggers = dict(_triggers(store, number))
        for name, definition in triggers.items():
            store.run(f"CREATE TEMP TRIGGER {name} {definition}")
        yield (recording := Recording(store, number, description))
        recording.share()
        for name in triggers:
            store.run(f"DROP TRIGGER {name}")
        store.run(
            "UPDATE steps SET description = ?, faces = ? WHERE id = ?",
            tidy_name(recording.description), recording.moved(), number,
        )  # fmt: skip
        store.run(
            "DELETE FROM steps WHERE id <= (SELECT id FROM steps ORDER BY id DESC LIMIT ?, 1)",
            STEPS_KEPT,
        )
        note_correction(store)
        (taken,) = steps(store, 1)
    store.last_step = taken


def steps(store: Store, limit: int | None = None, *, undone: bool = False) -> list[Step]:
    """The steps that undo (or else redo) would take, in that order."""
    rows = store.rows(
        f"""SELECT id, description, faces, nullif(time, 0) FROM steps WHERE undone = ?
        ORDER BY id {"ASC" if undone else "DESC"} LIMIT ?""",
        undone, -1 if limit is None else limit,
    )  # fmt: skip
    return [Step(*row) for row in rows]


def next_step(store: Store, expected: int | None, *, redo: bool) -> Step:
    """The step that undo or redo would take, provided that it is the `expected` one."""
    verb = "redo" if redo else "undo"
    found = steps(store, 1, undone=redo)
    if expected is not None and [one.step for one in found] != [expected]:
        actual = f"That is step {found[0].step}: {found[0].description}" if found else "None is"
        raise StaleError(f"Step {expected} is not the next to {verb}. {actual}.")
    if not found:
        raise MienError(f"There is nothing to {verb}.")
    return found[0]


def needs_scan(store: Store, number: int) -> bool:
    """Whether the step changed which files are indexed, or with which model."""
    targets = [t.name for t in TABLES if t.undoable and (t.path or t.name == "settings")]
    return bool(
        store.value(
            f"SELECT 1 FROM changes WHERE step = ? AND target IN {LIST}", number, listed(targets)
        )
    )


def replay(store: Store, number: int, *, redo: bool) -> bool:
    """Undo or redo a step. Returns whether faces were left unsettled, for the caller to regroup.

    That is so if a scan has regrouped since, which outdates the groups that the step remembers.
    """
    grouping = _count(store, "grouping")
    is_outdated = store.value("SELECT grouping FROM steps WHERE id = ?", number) != grouping
    changes: dict[str, list[tuple[bool, Row]]] = defaultdict(list)
    for target, added, face, content in store.rows(
        f"""SELECT target, added, face, content FROM changes WHERE step = ?
        ORDER BY id {"ASC" if redo else "DESC"}""",
        number,
    ):
        changes[target].append((bool(added) == redo, _decoded(face, content)))
    for table in *_FACE_TABLES, *(table.name for table in TABLES if table.undoable):
        _write_rows(store, table, changes[table], unsettle=is_outdated)
    _show_as(store, [row for _, row in changes[_SHOWN]], redo, unsettle=is_outdated)
    store.run(
        f"DELETE FROM changes WHERE step = ? AND target IN {LIST}", number, listed(_FACE_TABLES)
    )
    _put_away(store, number, [row["face"] for is_kept, row in changes["drawn"] if not is_kept])
    store.run("UPDATE steps SET undone = ? WHERE id = ?", not redo, number)
    if is_outdated:  # the steps around this one remember other groups, too
        note_grouping(store)
    note_correction(store)
    return is_outdated


def copy_history(store: Store, sources: Mapping[int, int]) -> None:
    """Have undo and redo treat each face (a key) as they treat its source (the value)."""
    if sources:
        store.run(
            f"""INSERT INTO changes (step, target, added, face, content)
            SELECT step, target, added, CAST(key AS INTEGER), content
            FROM json_each(?) CROSS JOIN changes ON face = value WHERE target IN {LIST}
            ORDER BY changes.id""",
            json.dumps(sources), listed([*STATEMENT_TABLES, _SHOWN]),
        )  # fmt: skip


def exchanged_with(store: Store, people: list[int], faces: list[int]) -> list[int]:
    """Everyone who had one of these faces, or traded any with these people, as far as is logged."""
    return store.column(
        f"""SELECT DISTINCT side.value FROM changes, json_each(content) AS side
        WHERE target = '{_SHOWN}' AND side.value NOT NULL AND (face IN {LIST}
            OR EXISTS (SELECT 1 FROM json_each(content) WHERE value IN {LIST}))""",
        listed(faces), listed(people),
    )  # fmt: skip


def note_grouping(store: Store) -> None:
    """Say that groups changed outside any step."""
    store.set("grouping", _count(store, "grouping") + 1)


def note_correction(store: Store) -> None:
    store.set("revision", revision(store) + 1)


def revision(store: Store) -> int:
    """Rises whenever statements change."""
    return _count(store, "revision")


def _count(store: Store, key: str) -> int:
    return store.setting(key) or 0


def _write_rows(store: Store, table: str, changes: list[tuple[bool, Row]], unsettle: bool) -> None:
    """Leave each row as the last of its changes has it: present (True) or gone."""
    if not changes:
        return
    keys = store.column("SELECT name FROM pragma_table_info(?) WHERE pk", table)
    final = {tuple(row[key] for key in keys): row if kept else None for kept, row in changes}
    condition = " AND ".join(f"{key} = ?" for key in keys)
    store.run_many(f"DELETE FROM {table} WHERE {condition}", final)
    rows = [row for row in final.values() if row]
    if "face" in keys:
        faces = listed(row["face"] for _, row in changes)
        existing = set(store.column(f"SELECT id FROM faces WHERE id IN {LIST}", faces))
        rows = [row for row in rows if row["face"] in existing]
        if unsettle:
            store.run(f"UPDATE faces SET settled = 0 WHERE id IN {LIST}", faces)
    if rows:
        marks = ", ".join(f":{column}" for column in rows[0])
        store.run_many(f"INSERT INTO {table} ({', '.join(rows[0])}) VALUES ({marks})", rows)


def _show_as(store: Store, moves: list[Row], redo: bool, unsettle: bool) -> None:
    wanted, left = ("after", "before") if redo else ("before", "after")
    store.run_many(
        f"UPDATE faces SET person = ?2, settled = settled AND {not unsettle} WHERE id = ?1",
        {move["face"]: move[wanted] for move in moves}.items(),
    )
    if unsettle:  # faces that came since may have been drawn in by what is now taken back
        store.run_many(
            """UPDATE faces SET settled = 0
            WHERE id = (SELECT id FROM faces WHERE person = ? LIMIT 1)""",
            {(move[left],) for move in moves},
        )


def _put_away(store: Store, number: int, drawn: list[int]) -> None:
    """Move faces that the user no longer has drawn into the log, where redo finds them."""
    faces = f"(SELECT id FROM faces WHERE id IN {LIST} AND NOT {SPOKEN_OF})"
    for table in _FACE_TABLES if drawn else ():
        store.run(
            f"""{_logging(store, number, table, True, table)}
            FROM {table} WHERE {table}.rowid IN {faces}""",
            listed(drawn),
        )
    store.run(f"DELETE FROM faces WHERE id IN {faces}", listed(drawn))


def _triggers(store: Store, number: int) -> Iterator[tuple[str, str]]:
    for table in (table.name for table in TABLES if table.undoable):
        old = _logging(store, number, table, False, "old") + ";"
        new = _logging(store, number, table, True, "new") + ";"
        for event, row, body in (
            ("INSERT", "new", new),
            ("DELETE", "old", old),
            ("UPDATE", "new", old + new),
        ):
            # Of the settings, only the choice of model is the user's.
            when = f"WHEN {row}.key = 'model'" if table == "settings" else ""
            yield f"{event}_{table}", f"AFTER {event} ON main.{table} {when} BEGIN {body} END"
    move = "json_object('before', old.person, 'after', new.person)"
    yield (
        "update_shown",
        f"""AFTER UPDATE OF person ON main.faces BEGIN
        INSERT INTO changes (step, target, added, face, content)
        VALUES ({number}, '{_SHOWN}', 0, old.id, {move}); END""",
    )


def _logging(store: Store, number: int, table: str, added: bool, row: str) -> str:
    """The SQL that logs the whole of `row`, whatever columns its table has."""
    columns = store.columns(table)
    fields = ", ".join(
        f"""'{column}', CASE typeof({row}.{column}) WHEN 'blob'
        THEN json_array(hex({row}.{column})) ELSE {row}.{column} END"""
        for column in columns
        if column != "face"
    )
    face = f"{row}.face" if "face" in columns else "NULL"
    return f"""INSERT INTO changes (step, target, added, face, content)
        SELECT {number}, '{table}', {int(added)}, {face}, json_object({fields})"""


def _decoded(face: int | None, content: str) -> Row:
    row = {
        column: bytes.fromhex(value[0]) if isinstance(value, list) else value
        for column, value in json.loads(content).items()
    }
    return row if face is None else row | {"face": face}
