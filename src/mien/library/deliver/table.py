"""All faces as a CSV table."""

import codecs
import csv
import hashlib
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO

from mien.errors import MienError
from mien.library.db.store import Store
from mien.library.deliver.ledger import Entry, Ledger
from mien.library.records import Exported
from mien.library.search.listing import face_records
from mien.media.files.atomic import replacing

_COLUMNS = ("path", "name", "person", "face", "confirmed", "x", "y", "w", "h", "start", "end")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_STREAMS = {"/dev/stdout": 1, "/dev/fd/1": 1, "/dev/stderr": 2, "/dev/fd/2": 2}


def export_csv(store: Store, path: Path, result: Exported, dry_run: bool) -> None:
    """Write to a file, or through a pipe. A table that anyone has changed is never replaced."""
    if path.is_dir():
        raise MienError(f"Cannot write {path}: it is a folder.")
    if str(path) in _STREAMS or (path.exists() and not path.is_file()):
        if not dry_run:
            # By its number, since opening it again would empty a file that the shell appends to.
            number = _STREAMS.get(str(path))
            with open(number or path, "wb", closefd=not number) as stream:
                _write(stream, _rows(store), "utf-8")
        result.written.append(path)
        return
    if not path.parent.is_dir():
        raise MienError(f"Cannot write {path}: there is no folder {path.parent}.")
    if path.exists() and path.stat().st_size:
        _check_replaceable(store, path)
    with Ledger(store, path.parent, result, dry_run) as ledger:
        if not dry_run:
            with replacing(path) as temporary, temporary.open("wb") as stream:
                _write(stream, _rows(store), "utf-8-sig")  # Excel needs the mark to read UTF-8
        ledger.note_written(path, Entry("table", stamp=b"" if dry_run else _digest(path)))


def _rows(store: Store) -> Iterator[list[str]]:
    for f in face_records(store, "1"):
        cells = (f.person, f.id, f.confirmed, *f.box, f.start, f.end)
        yield [_inert(f.path), _inert(f.name), *("" if c is None else str(c) for c in cells)]


def _write(stream: IO[bytes], rows: Iterable[Sequence[str]], encoding: str) -> None:
    text = io.TextIOWrapper(stream, encoding, "backslashreplace", newline="")
    table = csv.writer(text)
    table.writerow(_COLUMNS)
    table.writerows(rows)
    text.detach()


def _check_replaceable(store: Store, path: Path) -> None:
    with path.open("rb") as file:
        header = file.readline(1000).removeprefix(codecs.BOM_UTF8)
    if not header.replace(b";", b",").replace(b'"', b"").startswith(b"path,name,"):
        raise MienError(f"{path} exists and is not a table from mien. Choose another name.")
    written = "SELECT 1 FROM deliveries WHERE kind = 'table' AND stamp = ?"
    if store.value(written, _digest(path)):
        return
    is_recorded = Ledger(store, path.parent, Exported()).entry(path) is not None
    if is_recorded or not _says_nothing_new(store, path):
        raise MienError(
            f"{path} is not as mien wrote it, and may hold your own notes. "
            "Choose another name, or delete it."
        )


def _says_nothing_new(store: Store, path: Path) -> bool:
    """For a table with no record: is it written as mien writes, with nothing that would be lost?

    Since it was written, faces may have been named, confirmed or regrouped, or their files lost.
    """
    data, again = path.read_bytes(), io.BytesIO()
    try:
        _, *rows = csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""))
    except (UnicodeError, csv.Error):
        return False
    _write(again, rows, "utf-8-sig")
    if again.getvalue() != data or any(len(row) != len(_COLUMNS) for row in rows):
        return False
    now = {row[3]: row for row in _rows(store)}
    known = {_inert(name) for name in store.column("SELECT name FROM people")}

    def is_no_news(row: list[str]) -> bool:
        _, name, person, face, confirmed, *numbers = row
        if not re.fullmatch(r"[-+.e\d]*", "".join([person, face, *numbers])):
            return False
        if face not in now:
            return confirmed in ("True", "False") and (not name or name in known)
        is_same = (name, confirmed) == (now[face][1], now[face][4])
        return is_same or (confirmed == "False" and name in ("", now[face][1]))

    return all(map(is_no_news, rows))


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _inert(text: object) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    cell = "" if text is None else str(text)
    return f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell
