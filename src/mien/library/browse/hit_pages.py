"""The pictures that show some people together, a page at a time."""

import os
from collections.abc import Sequence
from pathlib import Path

from mien.library.browse.face_pages import face_cards
from mien.library.browse.records import Hit, Page
from mien.library.db.store import LIST, TIME, Store, listed

_SHOWING = f"SELECT picture FROM faces WHERE person IN {LIST}"


def hits_page(store: Store, groups: Sequence[Sequence[int]], offset: int, limit: int) -> Page[Hit]:
    """Pictures that show someone of every group, the newest first. Copies count once."""
    if not groups:
        return Page(0, [])
    rows = store.rows(
        f"""SELECT picture, path, min({TIME}) AS time, count(*) OVER () FROM files
        WHERE NOT missing AND picture IN ({" INTERSECT ".join([_SHOWING] * len(groups))})
        GROUP BY picture ORDER BY time DESC, picture LIMIT ? OFFSET ?""",
        *map(listed, groups), limit, offset,
    )  # fmt: skip
    faces = face_cards(store, [_telling_face(store, row[0], groups) for row in rows])
    hits = [
        Hit(Path(os.fsdecode(path)), time[:10], _size(store, picture), face)
        for (picture, path, time, _), face in zip(rows, faces, strict=True)
    ]
    return Page(rows[0][3] if rows else 0, hits)


def _telling_face(store: Store, picture: int, groups: Sequence[Sequence[int]]) -> int:
    """A face of the first group; in a video, the earliest with most of the others in sight."""
    return store.value(
        """SELECT id FROM faces AS own
        WHERE picture = ?1 AND +person IN (SELECT value FROM json_each(?2))
        ORDER BY (SELECT count(DISTINCT person) FROM faces
            WHERE picture = ?1 AND person IN (SELECT value FROM json_each(?3))
                AND start < own.end AND own.start < end) DESC, start LIMIT 1""",
        picture, listed(groups[0]), listed(person for group in groups[1:] for person in group),
    )  # fmt: skip


def _size(store: Store, picture: int) -> tuple[int, int]:
    return store.rows("SELECT width, height FROM pictures WHERE id = ?", picture)[0]
