"""Faces as arrays, and vectors as the bytes that the library stores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mien.library.db.store import Store
from mien.models.base import Vectors
from mien.people.linkage import Rows

_STORED = np.dtype("<f2")  # moves a cosine by under 0.0005


def packed(vector: Vectors) -> bytes:
    return vector.astype(_STORED).tobytes()


def unpacked(blobs: Sequence[bytes]) -> Vectors:
    """One row a blob."""
    width = len(blobs[0]) // _STORED.itemsize if blobs else 0
    return np.frombuffer(b"".join(blobs), _STORED).reshape(len(blobs), width).astype(np.float32)


@dataclass(frozen=True)
class FaceTable:
    """Faces by rising id. One with no vector from the library's model has zeros and quality 0."""

    ids: Rows
    pictures: Rows
    people: Rows  # 0 for no one
    quality: Rows
    vectors: Vectors

    def __len__(self) -> int:
        return len(self.ids)

    def rows_of(self, ids: Sequence[int]) -> Rows:
        return np.searchsorted(self.ids, ids)


def load_faces(store: Store, condition: str, *parameters: Any) -> FaceTable:
    """The rows of `faces` that meet an SQL condition."""
    count = store.value(f"SELECT count(*) FROM faces WHERE {condition}", *parameters)
    numbers, quality = np.zeros((count, 3), np.int64), np.zeros(count, np.float32)
    vectors = None
    done = 0
    for batch in store.batches(
        f"""SELECT id, picture, ifnull(person, 0), quality,
            (SELECT vector FROM embeddings, pictures WHERE face = faces.id AND pictures.id = picture
                AND model = (SELECT value FROM settings WHERE key = 'identity'))
        FROM faces WHERE {condition} ORDER BY id LIMIT {count}""",
        *parameters,
    ):
        numbers[done : done + len(batch)] = [row[:3] for row in batch]
        if have := [index for index, row in enumerate(batch) if row[4]]:
            found = unpacked([batch[index][4] for index in have])
            if vectors is None:
                vectors = np.zeros((count, found.shape[1]), np.float32)
            vectors[np.add(have, done)] = found
            quality[np.add(have, done)] = [batch[index][3] for index in have]
        done += len(batch)
    if vectors is None:
        vectors = np.zeros((count, 1), np.float32)
    ids, pictures, people = np.ascontiguousarray(numbers[:done].T)
    return FaceTable(ids, pictures, people, quality[:done], vectors[:done])
