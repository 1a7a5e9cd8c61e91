"""Find the stored faces that are nearly identical to a new one."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mien.library.db.pictures.vectors import unpacked
from mien.library.db.store import Store

_BITS = 128
_MOST_BITS_APART = 43  # a cosine of 0.7 gives 32 on average, and strangers 60
_NEAREST = 16


class FaceIndex:
    """Keeps 24 bytes for each face: its id, and which side of 128 planes its embedding is on.

    Parameters
    ----------
    store : Store
    condition : str
        SQL on a row of `faces`, to index only some.
    """

    def __init__(self, store: Store, condition: str = "1") -> None:
        self._store, self._condition = store, condition
        self._columns = np.zeros((3, 0), np.uint64)  # the id, and the two halves of the code
        self._count = 0

    def update(self) -> None:
        """Take in the faces that were stored since the last call."""
        last = int(self._columns[0, self._count - 1]) if self._count else 0
        for batch in self._store.batches(
            f"""SELECT face, vector FROM embeddings CROSS JOIN faces ON faces.id = face
            CROSS JOIN pictures ON pictures.id = picture WHERE face > ? AND {self._condition}
                AND model = (SELECT value FROM settings WHERE key = 'identity') ORDER BY face""",
            last,
        ):
            ids, blobs = zip(*batch, strict=True)
            end = self._count + len(ids)
            if end > self._columns.shape[1]:
                self._columns = np.pad(self._columns, ((0, 0), (0, end)))
            self._columns[0, self._count : end] = ids
            self._columns[1:, self._count : end] = _codes(unpacked(blobs)).T
            self._count = end

    def near(self, vectors: NDArray[Any]) -> list[int]:
        """The ids of a few faces for each of these embeddings, among which any copy of it is."""
        ids, first, second = self._columns[:, : self._count]
        found: set[int] = set()
        for code in _codes(vectors):
            apart = np.bitwise_count(first ^ code[0]) + np.bitwise_count(second ^ code[1])
            close = np.flatnonzero(apart <= _MOST_BITS_APART)
            found.update(ids[close[np.argsort(apart[close], kind="stable")[:_NEAREST]]].tolist())
        return sorted(found)


def _codes(vectors: NDArray[Any]) -> NDArray[Any]:
    return np.packbits(vectors @ _planes(vectors.shape[1]) > 0, axis=1).view(np.uint64)


@cache
def _planes(dimensions: int) -> NDArray[Any]:
    random = np.random.default_rng(0).standard_normal((max(dimensions, _BITS), _BITS))
    return np.linalg.qr(random)[0][:dimensions].astype(np.float32)
