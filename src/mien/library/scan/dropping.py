"""Take folders out of the library, copy it, and take back a change."""

from pathlib import Path

from mien.errors import NotFoundError
from mien.library.db import history
from mien.library.db.folders import UNDER, as_indexed, exclude_from_scans, under
from mien.library.db.session import Session
from mien.library.db.store import LIST, SPOKEN_OF, listed


def drop(session: Session, path: Path) -> int:
    """Erase what was computed from the files under `path`, and return how many there were.

    What was said of their faces stays, as bare boxes, so that scanning them again brings it back.
    """
    store = session.store
    path = as_indexed(store, path) or path
    with session.scanning(), history.step(store, f"drop {path}"):
        files = store.rows(
            f"DELETE FROM files WHERE {UNDER} RETURNING picture, missing", *under(path)
        )
        pictures = [picture for picture, _ in files]
        folders = store.column(f"DELETE FROM folders WHERE {UNDER} RETURNING path", *under(path))
        if not pictures and not folders:
            raise NotFoundError(f"{path} is not in the library.")
        exclude_from_scans(store, path)
        unseen = (
            f"SELECT value FROM {LIST} WHERE NOT EXISTS (SELECT 1 FROM files WHERE picture = value)"
        )
        ids = listed(store.column(unseen, listed(filter(None, pictures))))
        faces = f"SELECT id FROM faces WHERE picture IN {LIST}"
        store.run(
            f"""UPDATE faces SET settled = 0 WHERE id IN (SELECT min(id) FROM faces
            WHERE picture NOT IN {LIST}
                AND person IN (SELECT person FROM faces WHERE picture IN {LIST})
            GROUP BY person)""",
            ids, ids,
        )  # fmt: skip
        for table in "embeddings", "portraits", "looks":
            store.run(f"DELETE FROM {table} WHERE face IN ({faces})", ids)
        store.run(f"DELETE FROM faces WHERE picture IN {LIST} AND NOT {SPOKEN_OF}", ids)
        store.run(f"UPDATE pictures SET model = '', thumbnail = NULL WHERE id IN {LIST}", ids)
        store.run(
            f"DELETE FROM pictures WHERE id IN {LIST} AND id NOT IN (SELECT picture FROM faces)",
            ids,
        )
    return sum(not missing for _, missing in files)
