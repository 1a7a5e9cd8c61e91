"""All faces as a CSV table."""

import csv
from pathlib import Path

from mien.errors import MienError
from mien.library.db.store import Store
from mien.library.records import Exported
from mien.library.search.listing import face_records
from mien.media.files.atomic import replacing

_CSV_COLUMNS = ("path", "name", "person", "face", "confirmed", "x", "y", "w", "h", "start", "end")

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def export_csv(store: Store, path: Path, dry_run: bool) -> Exported:
    if path.exists() and not _is_own_table(path):
        raise MienError(f"{path} exists and is not a table from mien. Choose another name.")
    if not path.parent.is_dir():
        raise MienError(f"Cannot write {path}: there is no folder {path.parent}.")
    if not dry_run:
        # Excel reads UTF-8 only after a byte order mark.
        with (
            replacing(path) as temporary,
            temporary.open(
                "w", encoding="utf-8-sig", errors="backslashreplace", newline=""
            ) as stream,
        ):
            table = csv.writer(stream)
            table.writerow(_CSV_COLUMNS)
            table.writerows(
                (_inert(f.path), _inert(f.name), f.person, f.id, f.confirmed, *f.box,
                 f.start, f.end)
                for f in face_records(store, "1")
            )  # fmt: skip
    return Exported([path], [])


def _is_own_table(path: Path) -> bool:
    with path.open(encoding="utf-8-sig", errors="replace") as stream:
        return stream.readline(1000) in ("", ",".join(_CSV_COLUMNS) + "\n")


def _inert(text: object) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    cell = "" if text is None else str(text)
    return f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell
