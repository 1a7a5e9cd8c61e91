"""Add faces to a picture, and remove them."""

from dataclasses import dataclass

from mien.library.db.pictures.vectors import packed
from mien.library.db.store import SPOKEN_OF, Store
from mien.library.records import PixelBox
from mien.media.images import Box, whole_pixels
from mien.models.base import Face


@dataclass(frozen=True)
class StoredFace:
    box: PixelBox
    quality: float
    vector: bytes
    landmarks: bytes
    score: float
    portrait: bytes
    start: float | None = None
    end: float | None = None
    moment: float | None = None

    @classmethod
    def of(cls, face: Face, jpeg: bytes, *times: float) -> "StoredFace":
        landmarks = face.landmarks.astype("<f4").tobytes()
        return cls(whole_pixels(face.box), face.quality, packed(face.embedding), landmarks,
                   face.score, jpeg, *times)  # fmt: skip


def store_face(store: Store, picture: int, face: StoredFace, known: int | None = None) -> int:
    """Add a face, or put new measurements on a `known` one, which keeps all that was said of it."""
    number = store.value(
        """INSERT INTO faces (id, picture, x, y, w, h, start, end, moment, quality)
        VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10) ON CONFLICT DO UPDATE
        SET (x, y, w, h, start, end, moment, quality, settled)
            = (?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, 0) RETURNING id""",
        known, picture, *face.box, face.start, face.end, face.moment, face.quality,
    )  # fmt: skip
    store.run(
        "REPLACE INTO embeddings (face, vector, landmarks, score) VALUES (?, ?, ?, ?)",
        number,
        face.vector,
        face.landmarks,
        face.score,
    )
    store.run("REPLACE INTO portraits (face, jpeg) VALUES (?, ?)", number, face.portrait)
    return number


def add_box(store: Store, picture: int, box: Box) -> int:
    """A face that someone marked and no detector found. It has no vector, and teaches nothing."""
    return store.value(
        "INSERT INTO faces (picture, x, y, w, h) VALUES (?, ?, ?, ?, ?) RETURNING id",
        picture,
        *whole_pixels(box),
    )


def delete_idle_boxes(store: Store, picture: int) -> None:
    """Remove the undetected boxes that nothing speaks of any more."""
    store.run(
        f"""DELETE FROM faces WHERE picture = ? AND NOT {SPOKEN_OF}
        AND id NOT IN (SELECT face FROM embeddings)""",
        picture,
    )
