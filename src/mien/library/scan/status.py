"""Sum up a library."""

from mien.errors import DamagedLibraryError
from mien.library.db.folders import UNDER, dropped_paths, remembered_folders, under
from mien.library.db.store import PRESENT, Store
from mien.library.scan.inventory import EXCLUDED, is_away
from mien.library.scan.records import FolderStatus, Status
from mien.library.scan.skipping import all_skipped
from mien.models.catalogue import CLASSIC

# True for a row of `files`, called `gone`, whose shot no file at hand shows.
IS_LOST = """gone.picture NOT NULL AND NOT EXISTS (SELECT 1 FROM files
    WHERE NOT missing AND picture IN (SELECT gone.picture UNION ALL SELECT picture FROM versions
    WHERE shot = (SELECT shot FROM versions WHERE picture = gone.picture)))"""
_IS_MISSED = f"missing NOT IN (0, {EXCLUDED}) AND {IS_LOST}"


def totals(store: Store) -> tuple[int, int, int]:
    """The files, faces and people that are at hand."""
    return store.rows(
        f"""SELECT (SELECT count(*) FROM files WHERE picture NOT NULL AND NOT missing),
            (SELECT ifnull(sum(faces), 0) FROM groups) + (SELECT count(*) FROM faces
                WHERE person IS NULL AND id NOT IN (SELECT face FROM ignored) AND {PRESENT}),
            (SELECT count(*) FROM groups)"""
    )[0]


def status(store: Store, check: bool) -> Status:
    if check:
        _check(store)
    folders = []
    for path, excludes in remembered_folders(store).items():
        present = not is_away(store, path)
        files = store.value(
            f"""SELECT count(*) FROM files AS gone WHERE {UNDER} AND picture NOT NULL
            AND (NOT missing OR {not present} AND {_IS_MISSED})""",
            *under(path),
        )
        folders.append(FolderStatus(path, present, files, excludes))
    return Status(
        store.value("PRAGMA user_version"),
        store.setting("model") or (CLASSIC if store.setting("identity") else None),
        *totals(store),
        named=store.value("SELECT count(*) FROM groups JOIN people USING (person)"),
        missing=store.value(f"SELECT count(*) FROM files AS gone WHERE {_IS_MISSED}"),
        folders=folders,
        skipped=all_skipped(store),
        dropped=dropped_paths(store),
        last_scan=store.setting("scanned"),
    )


def _check(store: Store) -> None:
    fault = store.value("PRAGMA integrity_check(1)")
    if fault == "ok" and (table := store.value("PRAGMA foreign_key_check")):
        fault = f"rows of {table} refer to others that are not there"
    if fault != "ok":
        fault = " ".join(fault.split())
        raise DamagedLibraryError(f"{store.path} is damaged ({fault}). Restore a backup of it.")
