"""Know a picture again by its thumbnail and boxes alone.

That is all the library has of a forgotten or dropped face, or of a box drawn round a missed one.
"""

from collections.abc import Iterator

import numpy as np

from mien.library.db.pictures.faces import StoredFace
from mien.library.db.store import SPOKEN_FACES, Store
from mien.library.scan.readings import THUMBNAIL_SIDE, Picture
from mien.library.scan.shots import edits
from mien.library.scan.shots.thumbnails import (
    TURNS,
    Moves,
    Preview,
    moves_between,
    square,
    turned_likeness,
    unit_rows,
)

_TRIED = 2  # pictures for each way of guessing
_ALIKE = 0.6  # the correlation that a moderate crop leaves
_MOST_FACES = 20
_AT_ONCE = 4096


class BarePictures:
    """Thumbnails with the boxes on them.

    Parameters
    ----------
    store : Store
    measured : bool
        Also take the pictures whose faces have embeddings, if anything was said of them.
    """

    def __init__(self, store: Store, measured: bool = False) -> None:
        unmeasured = """NOT EXISTS (SELECT 1 FROM embeddings WHERE face = faces.id)
            OR model IS NOT (SELECT value FROM settings WHERE key = 'identity')"""
        rows = store.rows(
            f"""SELECT thumbnail, id, width, height, x, y, w, h FROM forgotten
                CROSS JOIN pictures USING (hash) WHERE thumbnail NOT NULL
            UNION ALL SELECT thumbnail, picture, width, height, x, y, w, h FROM faces
                CROSS JOIN pictures ON pictures.id = picture WHERE faces.id IN ({SPOKEN_FACES})
                AND thumbnail NOT NULL AND ({measured} OR {unmeasured})"""
        )
        grey = np.frombuffer(b"".join(row[0] for row in rows), np.uint8)
        self._thumbnails = grey.reshape(-1, THUMBNAIL_SIDE, THUMBNAIL_SIDE)
        numbers = np.array([row[1:] for row in rows], np.int64).reshape(-1, 7)
        self._pictures, self._sizes, self._boxes = numbers[:, 0], numbers[:, 1:3], numbers[:, 3:]
        self._unit = unit_rows(self._thumbnails)

    def __len__(self) -> int:
        return len(self._pictures)

    def guesses(self, new: Picture, preview: Preview) -> Iterator[tuple[int, Moves]]:
        """A few pictures that `new` may be an edit of, each with the moves to try."""
        yield from self._by_boxes(new, preview)
        fits = turned_likeness(self._unit, square(new.thumbnail or b""))
        for row in self._best(fits.max(1), np.arange(len(self))):
            turn = TURNS[fits[row].argmax()]
            yield int(self._pictures[row]), edits.crops(self._sizes[row], new.size, turn[None])

    def _by_boxes(self, new: Picture, preview: Preview) -> Iterator[tuple[int, Moves]]:
        """Lay each stored box on each new face."""
        rows, moves = [], []
        sides = self._boxes[:, 2:]
        for face, zoom in _faces_with_zooms(new):
            scales = zoom * np.sqrt(face.box[2] * face.box[3] / sides.prod(1))
            marks = np.frombuffer(face.landmarks, "<f4").reshape(-1, 2)
            down = marks[3:].mean(0) - marks[:2].mean(0)
            # Where the chin would have pointed before each turn: a tall box was upright.
            sideways, downwards = (down @ TURNS).T
            is_tall = sides[:, 1:] >= sides[:, :1]
            row, turn = np.nonzero(
                np.where(is_tall, downwards > abs(sideways), abs(sideways) > abs(downwards))
            )
            tried = moves_between(
                scales[row, None, None] * TURNS[turn],
                self._boxes[row, :2] + sides[row] / 2,
                np.add(face.box[:2], np.divide(face.box[2:], 2)),
            )
            fitting = edits.nested(self._sizes[row], new.size, tried, edits.ROUGH_SLACK)
            rows.append(row[fitting])
            moves.append(tried[fitting])
        if not sum(map(len, rows)):
            return
        row, tried = np.concatenate(rows), np.concatenate(moves)
        parts = [slice(start, start + _AT_ONCE) for start in range(0, len(row), _AT_ONCE)]
        fits = np.concatenate(
            [
                preview.likeness(self._thumbnails[row[p]], self._sizes[row[p]], tried[p])
                for p in parts
            ]
        )
        for index in self._best(fits, row):
            yield int(self._pictures[row[index]]), tried[index][None]

    def _best(self, fits: np.ndarray, rows: np.ndarray) -> list[int]:
        """The indices of the best fits, one for each picture."""
        good = np.flatnonzero(fits >= _ALIKE)
        ranked = good[np.argsort(-fits[good], kind="stable")]
        _, firsts = np.unique(self._pictures[rows[ranked]], return_index=True)
        return ranked[np.sort(firsts)[:_TRIED]].tolist()


def _faces_with_zooms(new: Picture) -> Iterator[tuple[StoredFace, float]]:
    """A face that fills a crop may be larger than its box, which ends at the picture's edge."""
    for face in new.faces[:_MOST_FACES]:
        is_cut = max(np.divide(face.box[2:], new.size)) > 0.9
        yield from ((face, zoom) for zoom in ((1, 1.15, 1.3) if is_cut else (1,)))
