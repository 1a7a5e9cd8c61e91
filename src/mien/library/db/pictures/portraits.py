"""The small picture of a face: stored, or else cut from its file."""

from mien.errors import NotFoundError
from mien.library.db.folders import path_of
from mien.library.db.store import Store
from mien.media.photo.reader import open_photo
from mien.models.pipeline.finder import View
from mien.models.pipeline.portrait import portrait


def portrait_of(store: Store, face: int) -> bytes:
    if stored := store.value("SELECT jpeg FROM portraits WHERE face = ?", face):
        return stored
    rows = store.rows("SELECT picture, x, y, w, h FROM faces WHERE id = ?", face)
    if not rows:
        raise NotFoundError(f"There is no face {face}.")
    view = View.of(open_photo(path_of(store, rows[0][0])))
    return portrait(view.pixels, view.box_within(rows[0][1:]))
