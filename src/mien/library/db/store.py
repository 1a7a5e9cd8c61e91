"""The library's SQLite file: opening it, transactions, and its faults in plain words."""

import json
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral
from pathlib import Path
from typing import Any

from mien.errors import DamagedLibraryError, LibraryError, ReadOnlyLibraryError
from mien.library.db.registry import STATEMENT_TABLES
from mien.library.records import Step

APPLICATION_ID = int.from_bytes(b"mien")
_OLDEST_SQLITE = 3, 35  # for RETURNING
_PATIENCE = 30  # seconds to wait for another program's lock
_NAP = 0.2  # seconds that SQLite waits by itself, deaf to Ctrl-C

# In queries, `IN {LIST}` takes any number of values as the one parameter `listed(values)`.
LIST = "(SELECT value FROM json_each(?))"
# True for a row of `faces` whose picture is at hand.
PRESENT = """(EXISTS (SELECT 1 FROM files WHERE picture = faces.picture AND NOT missing)
    OR (SELECT kind FROM pictures WHERE id = faces.picture) = 'array')"""
# True for a row of `faces` that is shown as a named person.
NAMED = "faces.person IN (SELECT person FROM people)"
# The ids of the faces that a statement or a tag is about.
SPOKEN_FACES = " UNION ALL ".join(f"SELECT face FROM {table}" for table in STATEMENT_TABLES)
# True for a row of `faces` that is among those.
SPOKEN_OF = f"({' OR '.join(f'id IN (SELECT face FROM {table})' for table in STATEMENT_TABLES)})"
# True for a row of `faces` whose person is more than mien's guess.
CONFIRMED = """(EXISTS (SELECT 1 FROM assignments WHERE face = faces.id
        AND +assignments.person = faces.person)
    OR EXISTS (SELECT 1 FROM tagged WHERE face = faces.id AND +tagged.person = faces.person))"""

_PRAGMAS = (
    "foreign_keys = ON",
    "recursive_triggers = ON",  # so that history sees the rows that REPLACE deletes
    "secure_delete = ON",  # keeps erased faces out of the file's free pages
    "cache_spill = OFF",  # lets readers go on until the moment of a commit
    "cache_size = -32000",
    "temp_store = MEMORY",
)
_FAULTS = {
    "SQLITE_FULL": "The disk that holds {path} is full. Free some space; nothing saved is lost.",
    "SQLITE_IOERR": "Cannot write {path}: its disk is full or failing. Nothing saved is lost.",
    "SQLITE_READONLY": "{path} or its folder is read-only, so nothing was changed.",
    "SQLITE_BUSY": "Another mien, or another program, is using {path}. Try again later.",
    "SQLITE_NOTADB": "{path} is not a mien library. It was left as it is.",
    "SQLITE_CORRUPT": "{path} is damaged. Restore a backup of it.",
    "SQLITE_CANTOPEN": "Cannot open {path}: check its permissions, and those of its folder.",
}
_ERRORS = {
    "SQLITE_READONLY": ReadOnlyLibraryError,
    "SQLITE_NOTADB": DamagedLibraryError,
    "SQLITE_CORRUPT": DamagedLibraryError,
}
_RECOUNT = (
    "DELETE FROM groups WHERE person IN recount",
    f"""INSERT INTO groups (person, faces, files, cover)
    SELECT person, count(*), 0, id FROM (SELECT person, id, quality FROM faces
        WHERE person IN recount AND {PRESENT}) GROUP BY person HAVING max(quality) NOT NULL""",
    """UPDATE groups SET files = (SELECT count(*) FROM files WHERE NOT missing
        AND picture IN (SELECT picture FROM faces WHERE person = groups.person))
    WHERE person IN recount""",
    f"""UPDATE groups SET cover = chosen.face FROM (
        SELECT person, face, max(time) FROM covers CROSS JOIN faces ON id = face
        WHERE {PRESENT} GROUP BY person) AS chosen WHERE groups.person = chosen.person""",
    "DELETE FROM recount",
)


def listed(values: Iterable[Any]) -> str:
    return json.dumps([value if isinstance(value, str) else int(value) for value in values])


class Store:
    """One connection to a library as it is; `opening.open_store` also creates and migrates.

    Write only inside `writing()`. With `scratch`, a temporary database stands in for the file.
    """

    def __init__(self, path: Path, *, scratch: bool = False) -> None:
        if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            raise LibraryError(
                f"mien needs SQLite 3.35 or later, and this Python has {sqlite3.sqlite_version}. "
                "Use a newer Python, such as one from python.org, conda or uv."
            )
        self.path = path
        self.now = 0.0  # when the current transaction began, which dates its statements
        self.last_step: Step | None = None  # taken, undone or redone through this connection
        self.patient = False  # wait for other programs however long they take
        self._writer = threading.RLock()  # or a second thread would join the first's transaction
        with self._explaining():
            self._connection = sqlite3.connect(
                "" if scratch else path, timeout=_NAP, isolation_level=None, check_same_thread=False
            )
        try:
            for pragma in _PRAGMAS:
                self.run(f"PRAGMA {pragma}")
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    def rows(self, sql: str, *parameters: Any) -> list[Any]:
        with self._explaining():
            return self._execute(sql, parameters).fetchall()

    def batches(self, sql: str, *parameters: Any) -> Iterator[list[Any]]:
        """The rows of a large result, some thousands at a time."""
        with self._explaining():
            cursor = self._execute(sql, parameters)
            while batch := cursor.fetchmany(10_000):
                yield batch

    def column(self, sql: str, *parameters: Any) -> list[Any]:
        return [row[0] for row in self.rows(sql, *parameters)]

    def value(self, sql: str, *parameters: Any) -> Any:
        """The first column of the first row, or None."""
        return next(iter(self.column(sql, *parameters)), None)

    def run(self, sql: str, *parameters: Any) -> None:
        self.rows(sql, *parameters)

    def run_many(self, sql: str, rows: Iterable[Sequence[Any] | dict[str, Any]]) -> None:
        with self._explaining():
            self._connection.executemany(sql, rows)

    def run_script(self, path: Path) -> None:
        """Run a file of SQL inside the current transaction, which `executescript` would commit."""
        statement = ""
        for line in path.read_text("utf-8").splitlines(True):
            statement += line
            if sqlite3.complete_statement(statement):
                self.run(statement)
                statement = ""

    def columns(self, table: str) -> list[str]:
        return self.column("SELECT name FROM pragma_table_info(?)", table)

    def setting(self, key: str) -> Any:
        return self.value("SELECT value FROM settings WHERE key = ?", key)

    def set(self, key: str, value: Any) -> None:
        self.run("REPLACE INTO settings (key, value) VALUES (?, ?)", key, value)

    def version(self) -> tuple[int, int]:
        """Differs after any change, by this connection or another."""
        return self.value("PRAGMA data_version"), self._connection.total_changes

    @contextmanager
    def writing(self) -> Iterator[None]:
        """All or nothing. An inner block belongs to the outer one."""
        with self._writer:
            if self._connection.in_transaction:
                yield
                return
            self.run("BEGIN IMMEDIATE")
            self.now = time.time()
            try:
                yield
                self.recount()
                self.run("COMMIT")
            except BaseException:
                self._connection.rollback()
                raise

    @contextmanager
    def reading(self) -> Iterator[None]:
        """See the library as of one moment. Writers wait, so keep it short."""
        with self._writer:
            if self._connection.in_transaction:
                yield
                return
            self.run("BEGIN")
            try:
                yield
            finally:
                self._connection.commit()  # keeps temporary tables

    def recount(self) -> None:
        """Bring the table `groups` up to date."""
        if self.value("SELECT 1 FROM recount LIMIT 1"):
            for statement in _RECOUNT:
                self.run(statement)

    @contextmanager
    def spilling(self) -> Iterator[None]:
        """Keep a change of any size out of memory. Readers wait for longer meanwhile."""
        self.run("PRAGMA cache_spill = ON")
        self.run("PRAGMA temp_store = FILE")
        try:
            yield
        finally:
            self.run("PRAGMA cache_spill = OFF")
            self.run("PRAGMA temp_store = MEMORY")

    def copy_to(self, other: "Store") -> None:
        """Replace all that `other` holds, in one transaction of its own."""
        deadline = time.monotonic() + _PATIENCE

        def give_up(status: int, *_: int) -> None:
            if status == sqlite3.SQLITE_BUSY and time.monotonic() > deadline:
                raise fault("SQLITE_BUSY", other.path)

        with other._explaining(), other.spilling():
            self._connection.backup(other._connection, progress=give_up)

    def _execute(self, sql: str, parameters: Sequence[Any]) -> sqlite3.Cursor:
        # SQLite would take a NumPy integer for bytes.
        plain = [int(value) if isinstance(value, Integral) else value for value in parameters]
        deadline = time.monotonic() + _PATIENCE
        while True:
            try:
                return self._connection.execute(sql, plain)
            except sqlite3.OperationalError as error:
                is_late = not self.patient and time.monotonic() > deadline
                if _kind(error) != "SQLITE_BUSY" or is_late:
                    raise

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if _kind(error) not in _FAULTS:
                raise
            raise fault(_kind(error), self.path) from error


def fault(kind: str, path: Path) -> LibraryError:
    """The error for one of SQLite's result codes."""
    error = _ERRORS.get(kind, LibraryError)
    return error(_FAULTS[kind].format(path=path))


def _kind(error: sqlite3.DatabaseError) -> str:
    return "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
