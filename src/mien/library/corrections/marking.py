"""Tag a face by a box that the user drew."""

import os
from pathlib import Path

from mien.errors import MienError, NotFoundError
from mien.library.arguments import Who
from mien.library.corrections.face_corrections import move_faces, person_or_new
from mien.library.db.folders import as_indexed
from mien.library.db.history import step
from mien.library.db.pictures.faces import StoredFace, add_box, store_face
from mien.library.db.pictures.places import Place, pair_places, places_of
from mien.library.db.session import Session
from mien.library.db.store import CONFIRMED, Store
from mien.media.images import Box, iou
from mien.media.photo.reader import open_photo
from mien.models.loading import load
from mien.models.pipeline.finder import View, find_face_in
from mien.models.pipeline.portrait import portrait

_SMALLEST_BOX = 4
_SAME_BOX = 0.5  # overlap (IoU) from which two boxes mark one face
_OFF_CENTRE = 0.25  # of a box's side: how far from its middle the face that it means may be


def mark_face(session: Session, path: Path, box: Box, who: Who, *, only: bool) -> int:
    """Confirm the face in a box that the user drew, adding it if the scan missed it."""
    store = session.store
    picture, box = _within_photo(store, as_indexed(store, path) or path, box)
    known = places_of(store, picture)
    face = _face_meant(store, box, known)
    found = None if face else _face_in(session, path, box)
    if found and any(iou(found.box, place.box) >= _SAME_BOX for place in known.values()):
        found = None  # the detector saw only a neighbour
    with step(store) as recording:
        if face is None:
            face = store_face(store, picture, found) if found else add_box(store, picture, box)
            store.run("INSERT INTO drawn (face, time) VALUES (?, ?)", face, store.now)
        target = person_or_new(store, who)
        move_faces(recording, [face], target, f"mark face {face} as", only=only)
    return face


def _within_photo(store: Store, path: Path, box: Box) -> tuple[int, Box]:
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
    return picture, box


def _face_meant(store: Store, box: Box, known: dict[int, Place]) -> int | None:
    """The known face at the middle of the box. A confirmed one must also fit the box closely."""
    fitting = {
        face: place
        for face, place in known.items()
        if iou(box, place.box) >= _SAME_BOX
        or (
            _is_centred(place.box, box)
            and not store.value(f"SELECT 1 FROM faces WHERE id = ? AND {CONFIRMED}", face)
        )
    }
    return pair_places([Place(box)], fitting).get(0)


def _is_centred(inner: Box, outer: Box) -> bool:
    return all(
        abs(inner[axis] + inner[axis + 2] / 2 - outer[axis] - outer[axis + 2] / 2)
        <= _OFF_CENTRE * outer[axis + 2]
        for axis in (0, 1)
    )


def _face_in(session: Session, path: Path, box: Box) -> StoredFace | None:
    view = View.of(open_photo(path))
    face = find_face_in(load(session.choice()), view, box)
    return StoredFace.of(face, portrait(view.pixels, view.within(face))) if face else None
