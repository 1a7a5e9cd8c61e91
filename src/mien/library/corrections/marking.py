"""Work that needs the pixels of one indexed picture: portraits, and faces marked by hand."""

import os
from dataclasses import replace
from pathlib import Path

from mien.errors import MienError, NotFoundError
from mien.library.corrections.face_corrections import move_faces, person_or_new
from mien.library.db.history import step
from mien.library.db.places import Place, pair_places, places_of
from mien.library.db.session import Session
from mien.library.db.store import Store
from mien.library.metadata import importing
from mien.library.scan.reading import StoredFace
from mien.library.scan.recording import store_face
from mien.media.images import Box
from mien.media.photo.reader import open_photo
from mien.models.catalogue import ModelChoice
from mien.models.loading import load
from mien.models.pipeline.finder import View, find_face_in, find_faces
from mien.models.pipeline.portrait import portrait

_SMALLEST_BOX = 4


def path_of(store: Store, picture: int) -> Path:
    path = store.value("SELECT path FROM files WHERE picture = ? AND NOT missing", picture)
    if path is None:
        raise NotFoundError("That file is missing. Is its drive plugged in?")
    return Path(os.fsdecode(path))


def portrait_of(store: Store, face: int) -> bytes:
    if stored := store.value("SELECT jpeg FROM portraits WHERE face = ?", face):
        return stored
    rows = store.rows("SELECT picture, x, y, w, h FROM faces WHERE id = ?", face)
    if not rows:
        raise NotFoundError(f"There is no face {face}.")
    view = View.of(open_photo(path_of(store, rows[0][0])))
    return portrait(view.pixels, view.box_within(rows[0][1:]))


def mark_face(session: Session, path: Path, box: Box, who: int | str) -> int:
    """Confirm the face in a box that the user drew, adding it if the scan missed it."""
    store = session.store
    rows = store.rows(
        """SELECT id, width, height FROM files JOIN pictures ON id = picture
        WHERE path = ? AND kind = 'photo'""",
        os.fsencode(path),
    )
    if not rows:
        raise NotFoundError(f"{path} is not a photo in the library.")
    picture, width, height = rows[0]
    left, top = max(box[0], 0), max(box[1], 0)
    box = left, top, min(box[0] + box[2], width) - left, min(box[1] + box[3], height) - top
    if not (box[2] >= _SMALLEST_BOX and box[3] >= _SMALLEST_BOX):
        raise MienError(f"A box covers at least {_SMALLEST_BOX} pixels each way of the photo.")
    face = pair_places([Place(box)], places_of(store, picture)).get(0)
    found = None if face else _face_in(session, path, box)
    with step(store, "mark a face"):
        if face is None:
            face = (
                store_face(store, picture, found)
                if found
                else importing.add_box(store, picture, box)
            )
            store.run("INSERT INTO drawn VALUES (?)", face)
        move_faces(store, [face], person_or_new(store, who), "assign")
    return face


def remeasure_arrays(store: Store, choice: ModelChoice) -> None:
    """Faces enrolled from arrays have no file, so a new model measures their portraits."""
    with store.writing():
        stale = "SELECT id FROM pictures WHERE kind = 'array' AND model != ?"
        for face, picture, *box in store.rows(
            f"SELECT id, picture, x, y, w, h FROM faces WHERE picture IN ({stale})", choice.identity
        ):
            jpeg = portrait_of(store, face)
            store.run("DELETE FROM embeddings WHERE face = ?", face)
            for found in find_faces(load(choice), open_photo(jpeg))[:1]:
                store_face(
                    store, picture, replace(StoredFace.of(found, jpeg), box=tuple(box)), face
                )
        store.run(
            f"UPDATE pictures SET model = ? WHERE id IN ({stale})", choice.identity, choice.identity
        )


def _face_in(session: Session, path: Path, box: Box) -> StoredFace | None:
    view = View.of(open_photo(path))
    face = find_face_in(load(session.choice()), view, box)
    return StoredFace.of(face, portrait(view.pixels, view.within(face))) if face else None
