"""Keep the names on a file that was turned, resized or saved again in place."""

from collections.abc import Callable

import numpy as np

from mien.library.db.places import Place, forgotten_places, pair_places, places_of
from mien.library.db.store import Store
from mien.library.db.vectors import load_faces, unpacked
from mien.library.metadata.importing import is_copied
from mien.library.scan.reading import THUMBNAIL_SIDE, Picture
from mien.library.scan.same_shot import copy_statements
from mien.media.images import Box
from mien.media.orientation import STEPS, turned_size, upright_box, upright_pixels
from mien.models.base import GOOD_QUALITY

_SAME_THUMBNAIL, _SAME_BLANKED = 0.97, 0.8  # correlations
_SAME_SHOT = 0.85  # cosine between two embeddings of one face in one shot


def follow_edit(store: Store, old: int, path: bytes, found: Picture) -> int | None:
    """If `found` is the picture `old` after an edit, return a picture that has the old faces."""
    move = _box_mover(store, old, found)
    if move is None:
        return None
    places = {
        face: place._replace(box=move(place.box)) for face, place in places_of(store, old).items()
    }
    if not _faces_agree(store, old, places, found):
        return None
    forgotten = [
        (found.hash, *move(box), start, end) for box, start, end in forgotten_places(store, old)
    ]
    store.run_many("INSERT INTO forgotten VALUES (?, ?, ?, ?, ?, ?, ?)", forgotten)
    if is_copied(store, old, path):
        old, places = _cloned(store, old, places, found)
    else:  # those records would lead a copy of the old bytes to the edited picture
        store.run("DELETE FROM files WHERE picture = ?", old)
    store.run(
        "UPDATE pictures SET hash = ?, width = ?, height = ?, model = '' WHERE id = ?",
        found.hash, *found.size, old,
    )  # fmt: skip
    store.run_many(
        "UPDATE faces SET (x, y, w, h) = (?, ?, ?, ?) WHERE id = ?",
        [(*place.box, face) for face, place in places.items()],
    )
    return old


def blanked(thumbnail: bytes) -> bytes:
    """One bit a pixel: only a hash of the picture's layout, which still shows how it was turned."""
    pixels = np.frombuffer(thumbnail, np.uint8)
    return thumbnail if pixels.max() <= 1 else (pixels > np.median(pixels)).tobytes()


def _box_mover(store: Store, old: int, found: Picture) -> Callable[[Box], Box] | None:
    """How boxes get from the old picture to the new, if the two look the same."""
    ((width, height, duration, thumbnail),) = store.rows(
        "SELECT width, height, duration, thumbnail FROM pictures WHERE id = ?", old
    )
    if thumbnail and found.thumbnail:
        is_blanked = thumbnail == blanked(thumbnail)
        least = _SAME_BLANKED if is_blanked else _SAME_THUMBNAIL
        before, after = (
            np.frombuffer(t, np.uint8).reshape(THUMBNAIL_SIDE, -1)
            for t in (thumbnail, blanked(found.thumbnail) if is_blanked else found.thumbnail)
        )
        fits = {turn: _correlation(upright_pixels(before, turn), after) for turn in STEPS}
        turn = max(fits, key=lambda turn: fits[turn])
        if fits[turn] < least:
            return None
    elif duration and found.duration and abs(duration - found.duration) < 0.1:
        turn = 1
    else:
        return None
    scale_x, scale_y = np.divide(found.size, turned_size((width, height), turn))
    if abs(scale_x / scale_y - 1) > 0.02:
        return None

    def move(box: Box) -> Box:
        x, y, w, h = (round(side * scale_x) for side in upright_box(box, (width, height), turn))
        return x, y, w, h

    return move


def _correlation(a: np.ndarray, b: np.ndarray) -> float:
    a, b = a - a.mean(), b - b.mean()
    return float((a * b).sum() / max(np.linalg.norm(a) * np.linalg.norm(b), 1e-6))


def _faces_agree(store: Store, old: int, places: dict[int, Place], found: Picture) -> bool:
    """Two shots from one tripod look alike too, but their faces differ."""
    table = load_faces(store, "picture = ?", old)
    if found.thumbnail is None and not (table.quality >= GOOD_QUALITY).any():
        return False  # a video's length alone proves nothing
    pairs = pair_places([Place.of(face) for face in found.faces], places)
    vectors = {face: unpacked([found.faces[index].vector])[0] for index, face in pairs.items()}
    return all(
        face in vectors and vectors[face] @ vector >= _SAME_SHOT
        for face, quality, vector in zip(
            table.ids.tolist(), table.quality, table.vectors, strict=True
        )
        if quality >= GOOD_QUALITY
    )


def _cloned(
    store: Store, old: int, places: dict[int, Place], found: Picture
) -> tuple[int, dict[int, Place]]:
    """Other files still show the old picture, so the edit gets a copy of what was said."""
    new = store.value(
        """INSERT INTO pictures SELECT NULL, ?, kind, width, height, duration, thumbnail, model
        FROM pictures WHERE id = ? RETURNING id""",
        found.hash, old,
    )  # fmt: skip
    sources = {}
    for face in places:
        copy = store.value(
            """INSERT INTO faces SELECT NULL, ?, x, y, w, h, start, end, moment, 0, person, 0
            FROM faces WHERE id = ? RETURNING id""",
            new, face,
        )  # fmt: skip
        sources[copy] = face
    copy_statements(store, sources)
    store.run("INSERT INTO captions SELECT ?, key, name FROM captions WHERE picture = ?", new, old)
    return new, {copy: places[face] for copy, face in sources.items()}
