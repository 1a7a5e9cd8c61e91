"""Put what a worker read into the library."""

import os
from dataclasses import replace
from pathlib import Path

from mien.library.db.faces import StoredFace, store_face
from mien.library.db.folders import stamp_of
from mien.library.db.places import Place, is_forgotten, pair_places, places_of
from mien.library.db.portraits import portrait_of
from mien.library.db.store import SPOKEN_OF, Store
from mien.library.metadata import importing
from mien.library.scan import edited_files
from mien.library.scan.reading import Picture, Reading
from mien.media.files.walk import Entry
from mien.media.photo.reader import open_photo
from mien.models.catalogue import ModelChoice
from mien.models.loading import load
from mien.models.pipeline.finder import find_faces


def picture_with_content(store: Store, entry: Entry, digest: bytes) -> tuple[int, str] | None:
    """The picture that a file with these very bytes showed, and the model that searched it."""
    rows = store.rows(
        """SELECT id, model FROM files JOIN pictures ON id = picture
        WHERE size = ? AND digest = ? LIMIT 1""",
        entry.size, digest,
    )  # fmt: skip
    return rows[0] if rows else None


def record_file(store: Store, entry: Entry, reading: Reading, identity: str) -> None:
    path = os.fsencode(entry.path)
    before = store.rows("SELECT picture FROM files WHERE path = ?", path)
    old = before[0][0] if before else None
    picture = None if reading.is_live_half else reading.known_picture
    if found := reading.picture:
        picture, _ = picture_with_content(store, entry, reading.digest) or (None, None)
        picture = picture or picture_with_hash(store, found)
        if picture is None and old is not None:
            picture = edited_files.follow_edit(store, old, path, found)
        picture = record_picture(store, found, identity, picture)
    store.run(
        """REPLACE INTO files (path, picture, digest, size, mtime_ns, sidecars, orientation, taken)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
        path, picture, reading.digest, entry.size, entry.mtime_ns, stamp_of(entry),
        reading.orientation, reading.taken,
    )  # fmt: skip
    if picture is None:
        return
    if not before:
        _mark_left_behind(store, picture, path)
    importing.import_tags(store, picture, path, reading.tags, is_known=bool(before))


def picture_with_hash(store: Store, found: Picture) -> int | None:
    return store.value("SELECT id FROM pictures WHERE hash = ?", found.hash)


def record_picture(store: Store, found: Picture, identity: str, picture: int | None) -> int:
    """Add a picture, or bring a known one's faces up to date with the model."""
    if picture is None:
        picture = store.value(
            "INSERT INTO pictures VALUES (NULL, ?, ?, ?, ?, ?, ?, '') RETURNING id",
            found.hash, found.kind, *found.size, found.duration, found.thumbnail,
        )  # fmt: skip
        known: dict[int, Place] = {}
    elif store.value("SELECT model FROM pictures WHERE id = ?", picture) == identity:
        return picture
    else:
        known = places_of(store, picture)
    faces = [face for face in found.faces if not is_forgotten(store, picture, Place.of(face))]
    pairs = pair_places([Place.of(face) for face in faces], known)
    for index, face in enumerate(faces):
        store_face(store, picture, face, pairs.get(index))
    for lost in known.keys() - pairs.values():
        store.run(f"DELETE FROM faces WHERE id = ? AND NOT {SPOKEN_OF}", lost)
        store.run("DELETE FROM embeddings WHERE face = ?", lost)
        store.run("UPDATE faces SET quality = 0, settled = 0 WHERE id = ?", lost)
    store.run(
        "UPDATE pictures SET model = ?, thumbnail = ? WHERE id = ?",
        identity,
        found.thumbnail,
        picture,
    )
    return picture


def _mark_left_behind(store: Store, picture: int, path: bytes) -> None:
    """A file may have come here from a folder that this scan does not look at."""
    others = "SELECT path FROM files WHERE picture = ? AND NOT missing AND path != ? LIMIT 16"
    for other in store.column(others, picture, path):
        if not Path(os.fsdecode(other)).exists():
            store.run("UPDATE files SET missing = 1 WHERE path = ?", other)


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
