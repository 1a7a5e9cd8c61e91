"""One picture: its file, its faces, and where they go in a video."""

import os
from contextlib import suppress
from pathlib import Path

import numpy as np

from mien.errors import NotFoundError
from mien.library.browse.face_pages import face_cards
from mien.library.browse.records import PictureCard
from mien.library.db.store import Store


def picture_card(store: Store, picture: int) -> PictureCard:
    rows = store.rows("SELECT kind, width, height, duration FROM pictures WHERE id = ?", picture)
    if not rows:
        raise NotFoundError(f"There is no picture {picture}.")
    ((kind, width, height, duration),) = rows
    faces = store.column(
        """SELECT id FROM faces WHERE picture = ? AND id NOT IN (SELECT face FROM ignored)
        ORDER BY start, x""",
        picture,
    )
    path, date, changed = _best_copy(store, picture)
    return PictureCard(
        picture, path, kind, width, height, duration, date, face_cards(store, faces), changed
    )


def file_of(card: PictureCard) -> Path:
    if card.path is None:
        raise NotFoundError("That file is missing. Is its drive plugged in?")
    return card.path


def scanned_file(card: PictureCard, kind: str) -> Path:
    """Stored boxes fit no other file, and a video's bytes are sent as they are."""
    if card.kind != kind:
        raise NotFoundError(f"Picture {card.id} is no {kind}.")
    path = file_of(card)
    if card.changed or not path.is_file():
        raise NotFoundError(f"{path} has changed or gone since the last scan.")
    return path


def track_boxes(store: Store, picture: int) -> dict[int, list[list[float]]]:
    rows = store.rows(
        "SELECT face, boxes FROM track_paths JOIN faces ON id = face WHERE picture = ?", picture
    )
    return {
        face: np.frombuffer(boxes, "<f4").reshape(-1, 5).astype(float).round(2).tolist()
        for face, boxes in rows
    }


def _best_copy(store: Store, picture: int) -> tuple[Path | None, str | None, bool]:
    """A file that is as it was scanned; else one that was changed; else one that has gone."""
    best: tuple[Path | None, str | None, bool] = None, None, False
    for name, date, size, mtime in store.rows(
        """SELECT path, iif(date_source = 'file', NULL, date), size, mtime_ns FROM files
        WHERE picture = ? AND NOT missing ORDER BY path""",
        picture,
    ):
        path = Path(os.fsdecode(name))
        if best[0] is None:
            best = path, date, False
        with suppress(OSError):
            found = path.stat()
            if (found.st_size, found.st_mtime_ns) == (size, mtime):
                return path, date, False
            best = path, date, True
    return best
