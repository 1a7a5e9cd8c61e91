"""The library's SQLite file: opening it, transactions, and its faults in plain words."""

import json
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral
from pathlib import Path
from typing import Any

from mien.errors import LibraryError

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"mien")
_PATIENCE = 10  # seconds to wait for another writer

# In queries, `IN {LIST}` takes any number of values as the one parameter `listed(values)`.
LIST = "(SELECT value FROM json_each(?))"
# True for a row of `faces` whose picture is at hand.
PRESENT = """(EXISTS (SELECT 1 FROM files WHERE picture = faces.picture AND NOT missing)
    OR (SELECT kind FROM pictures WHERE id = faces.picture) = 'array')"""
# The tables that say something of a face, with their other columns.
SAID_OF_FACES = {
    "vouches": ["person", "how"],
    "rejections": ["person"],
    "ignored": [],
    "drawn": [],
    "tags": ["name", "key", "guessed"],
}
SPOKEN_FACES = " UNION ALL ".join(f"SELECT face FROM {table}" for table in SAID_OF_FACES)
# True for a row of `faces` that is among those.
SPOKEN_OF = f"({' OR '.join(f'id IN (SELECT face FROM {table})' for table in SAID_OF_FACES)})"
# True for a row of `faces` that the user has vouched for.
CONFIRMED = """(
    EXISTS (SELECT 1 FROM vouches WHERE face = faces.id AND how NOT IN ('merge', 'hold'))
    OR EXISTS (SELECT 1 FROM imports WHERE face = faces.id))"""
# When a row of `files` was taken, or else last changed.
TIME = "ifnull(taken, strftime('%Y-%m-%dT%H:%M:%S', mtime_ns / 1e9, 'unixepoch', 'localtime'))"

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
    "SQLITE_BUSY": "Another mien is writing to {path}. Try again when it has finished.",
    "SQLITE_NOTADB": "{path} is not a mien library. It was left as it is.",
    "SQLITE_CORRUPT": "{path} is damaged. Go back to a copy from `mien backup`.",
    "SQLITE_CANTOPEN": "Cannot open {path}: check its permissions, and those of its folder.",
}
_RECOUNT = f"""
    INSERT INTO groups
    SELECT person, count(*), 0, id FROM (SELECT person, id, quality FROM faces
        WHERE person IN recount AND {PRESENT}) GROUP BY person HAVING max(quality) NOT NULL"""
_RECOUNT_FILES = """
    UPDATE groups SET files = (SELECT count(*) FROM files WHERE NOT missing
        AND picture IN (SELECT picture FROM faces WHERE person = groups.person))
    WHERE person IN recount"""


def listed(values: Iterable[Any]) -> str:
    return json.dumps([value if isinstance(value, str) else int(value) for value in values])


class Store:
    """One connection. Write only inside `writing()`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._writer = threading.RLock()  # or a second thread would join the first's transaction
        _create_private(path)
        with self._explaining():
            self._connection = sqlite3.connect(
                path, timeout=_PATIENCE, isolation_level=None, check_same_thread=False
            )
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    def rows(self, sql: str, *parameters: Any) -> list[Any]:
        # SQLite would take a NumPy integer for bytes.
        plain = [int(value) if isinstance(value, Integral) else value for value in parameters]
        with self._explaining():
            return self._connection.execute(sql, plain).fetchall()

    def batches(self, sql: str, *parameters: Any) -> Iterator[list[Any]]:
        """The rows of a large result, some thousands at a time."""
        with self._explaining():
            cursor = self._connection.execute(sql, parameters)
            while batch := cursor.fetchmany(10_000):
                yield batch

    def column(self, sql: str, *parameters: Any) -> list[Any]:
        return [row[0] for row in self.rows(sql, *parameters)]

    def value(self, sql: str, *parameters: Any) -> Any:
        """The first column of the first row, or None."""
        return next(iter(self.column(sql, *parameters)), None)

    def run(self, sql: str, *parameters: Any) -> None:
        self.rows(sql, *parameters)

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        with self._explaining():
            self._connection.executemany(sql, rows)

    def setting(self, key: str) -> Any:
        return self.value("SELECT value FROM settings WHERE key = ?", key)

    def set(self, key: str, value: Any) -> None:
        self.run("REPLACE INTO settings VALUES (?, ?)", key, value)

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
            try:
                yield
                self.recount()
                self.run("COMMIT")
            except BaseException:
                self._connection.rollback()
                raise

    def recount(self) -> None:
        """Bring the table `groups` up to date."""
        if self.value("SELECT 1 FROM recount LIMIT 1"):
            self.run("DELETE FROM groups WHERE person IN recount")
            for statement in _RECOUNT, _RECOUNT_FILES, "DELETE FROM recount":
                self.run(statement)

    def copy_to(self, path: Path) -> None:
        with self._explaining(path):
            copy = sqlite3.connect(path)
            try:
                self._connection.backup(copy)
            finally:
                copy.close()

    def _prepare(self) -> None:
        for pragma in _PRAGMAS:
            self.run(f"PRAGMA {pragma}")
        if self._is_blank():
            with self.writing():
                if self._is_blank():  # another process may have been quicker
                    self._create_tables()
        if self.value("PRAGMA application_id") != _APPLICATION_ID:
            raise LibraryError(_FAULTS["SQLITE_NOTADB"].format(path=self.path))
        if (found := self.value("PRAGMA user_version")) > FORMAT:
            raise LibraryError(
                f"{self.path} was written by a newer release (format {found}; this one reads "
                f"{FORMAT}). Upgrade mien to open it."
            )

    def _is_blank(self) -> bool:
        return not self.value("SELECT count(*) FROM sqlite_master")

    def _create_tables(self) -> None:
        statement = ""
        for line in Path(__file__).with_name("schema.sql").read_text("utf-8").splitlines(True):
            statement += line
            if sqlite3.complete_statement(statement):  # executescript would commit
                self.run(statement)
                statement = ""
        self.run(f"PRAGMA application_id = {_APPLICATION_ID}")
        self.run(f"PRAGMA user_version = {FORMAT}")

    @contextmanager
    def _explaining(self, path: Path | None = None) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            kind = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
            if kind not in _FAULTS:
                raise
            raise LibraryError(_FAULTS[kind].format(path=path or self.path)) from error


def _create_private(path: Path) -> None:
    """Make a new library readable by its owner alone, from its first byte."""
    if path.is_dir():
        raise LibraryError(f"{path} is a folder; a library is one file, such as family.mien.")
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        elif path.stat().st_size == 0:
            path.chmod(0o600)
        elif path.stat().st_size == 1:  # SQLite takes one byte for an empty file, and overwrites it
            raise LibraryError(_FAULTS["SQLITE_NOTADB"].format(path=path))
    except OSError as error:
        raise LibraryError(f"Cannot create {path}: {error.strerror}.") from error
