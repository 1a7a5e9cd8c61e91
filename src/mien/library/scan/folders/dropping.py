"""Take folders out of the library."""

import os
from pathlib import Path

from mien.errors import NotFoundError
from mien.library.db import folders, history
from mien.library.db.folders import UNDER, under
from mien.library.db.session import Session
from mien.library.db.store import LIST, SPOKEN_OF, Store, listed
from mien.library.scan.folders.moves import mark_of

_SAMPLE = 12  # files


def drop(session: Session, path: Path) -> int:
    """Erase what was computed from the files under `path`, and return how many there were.

    What was said of their faces stays, as bare boxes, so that scanning them again brings it back.
    """
    store = session.store
    path = folders.as_indexed(store, path) or folders.as_remembered(store, [path])[0]
    with session.scanning(), history.step(store, f"drop {path}"):
        roots = [root for root in folders.remembered_folders(store) if root.is_relative_to(path)]
        if not (roots or folders.holds(store, path)):
            raise NotFoundError(f"{path} is not in the library.")
        for root in roots:
            folders.exclude_from_scans(store, root, cause=path)
        folders.exclude_from_scans(
            store, path, sample=_sample(store, path) if path.exists() else ()
        )
        return erase_dropped(store)


def erase_dropped(store: Store) -> int:
    """Remove the files that lie in dropped folders, and return how many of them were at hand."""
    count, roots = 0, folders.remembered_folders(store)
    for path in folders.dropped_paths(store):
        spared = [root for root in roots if path in root.parents]
        for table in "skipped", "files":
            paths = store.column(f"SELECT path FROM {table} WHERE {UNDER}", *under(path))
            if spared:
                paths = [p for p in paths if not _is_in(Path(os.fsdecode(p)), spared)]
            if paths:
                with store.writing():
                    count += _erase(store, table, paths)
    return count


def _is_in(path: Path, roots: list[Path]) -> bool:
    return any(map(path.is_relative_to, roots))


def _sample(store: Store, path: Path) -> list[tuple[int, int, int]]:
    """Copies of files that stay are left out, or those would be taken for the dropped ones."""
    rows = store.rows(
        f"""SELECT path, size FROM files AS own WHERE {UNDER} AND NOT missing AND NOT EXISTS (
            SELECT 1 FROM files WHERE picture = own.picture AND NOT missing AND NOT {UNDER})
        ORDER BY digest DESC LIMIT {_SAMPLE}""",
        *under(path) * 2,
    )
    files = [(Path(os.fsdecode(file)), size) for file, size in rows]
    return [mark_of(file, size, len(file.parts) - len(path.parts)) for file, size in files]


def _erase(store: Store, table: str, paths: list[bytes]) -> int:
    if table == "skipped":
        store.run_many("DELETE FROM skipped WHERE path = ?", zip(paths))
        return 0
    query = "DELETE FROM files WHERE path = ? RETURNING picture, missing"
    files = [row for path in paths for row in store.rows(query, path) if row[0]]
    # Versions that a file held before it was edited go with it.
    unseen = store.column(
        """SELECT value FROM (SELECT value FROM json_each(?1) UNION SELECT picture FROM versions
            WHERE shot IN (SELECT shot FROM versions JOIN json_each(?1) ON picture = value))
        WHERE NOT EXISTS (SELECT 1 FROM files WHERE picture = value)""",
        listed(picture for picture, _ in files),
    )
    ids, faces = listed(unseen), f"SELECT id FROM faces WHERE picture IN {LIST}"
    store.run(
        f"""UPDATE faces SET settled = 0 WHERE id IN (SELECT min(id) FROM faces
        WHERE picture NOT IN {LIST} AND person IN (SELECT person FROM faces WHERE picture IN {LIST})
        GROUP BY person)""",
        ids, ids,
    )  # fmt: skip
    for measures in "embeddings", "portraits", "clusters", "track_paths":
        store.run(f"DELETE FROM {measures} WHERE face IN ({faces})", ids)
    store.run(f"DELETE FROM faces WHERE picture IN {LIST} AND NOT {SPOKEN_OF}", ids)
    store.run(f"UPDATE pictures SET model = '' WHERE id IN {LIST}", ids)
    store.run(
        f"""DELETE FROM pictures WHERE id IN {LIST} AND id NOT IN (SELECT picture FROM faces)
        AND hash NOT IN (SELECT hash FROM forgotten)""",
        ids,
    )
    return sum(not missing for _, missing in files)
