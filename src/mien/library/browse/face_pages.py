"""Faces, a page at a time: a person's, those that stand alone, and those in one picture."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mien.errors import NotFoundError
from mien.library.browse.records import FaceCard, Page, PictureCard
from mien.library.db.naming import find_person
from mien.library.db.store import CONFIRMED, LIST, PRESENT, Store, listed
from mien.library.db.vectors import load_faces

SINGLE = """(person IS NULL AND id NOT IN (SELECT face FROM ignored) OR person IN (
    SELECT person FROM groups WHERE faces = 1 AND person NOT IN (SELECT person FROM people)))"""
IGNORED = "id IN (SELECT face FROM ignored)"


def face_cards(store: Store, faces: Sequence[int]) -> list[FaceCard]:
    """In the order given."""
    rows = store.rows(
        f"""SELECT id, picture, x, y, w, h, person,
            (SELECT name FROM people WHERE person = faces.person), {CONFIRMED}, start, end, moment
        FROM faces WHERE id IN {LIST}""",
        listed(faces),
    )
    cards = {
        face: FaceCard(face, picture, (x, y, w, h), person, name, bool(sure), *times)
        for face, picture, x, y, w, h, person, name, sure, *times in rows
    }
    return [cards[face] for face in faces if face in cards]


def doubtful_first(store: Store, who: int | str, offset: int, limit: int) -> Page[FaceCard]:
    """Unconfirmed faces before confirmed ones, and of each the least like the person first."""
    person = find_person(store, who)
    table = load_faces(store, f"person = ? AND {PRESENT}", person)
    confirmed = np.isin(
        table.ids, store.column(f"SELECT id FROM faces WHERE person = ? AND {CONFIRMED}", person)
    )
    weights = table.quality * confirmed
    likeness = table.vectors @ ((weights if weights.any() else table.quality) @ table.vectors)
    ranked = table.ids[np.lexsort((likeness, confirmed))]
    return Page(len(ranked), face_cards(store, ranked[offset : offset + limit].tolist()))


def clearest_first(
    store: Store, offset: int, limit: int, condition: str, *parameters: int
) -> Page[FaceCard]:
    """The faces at hand that meet an SQL condition."""
    faces = store.column(
        f"SELECT id FROM faces WHERE {condition} AND {PRESENT} ORDER BY quality DESC, id",
        *parameters,
    )
    return Page(len(faces), face_cards(store, faces[offset : offset + limit]))


def picture_card(store: Store, picture: int) -> PictureCard:
    rows = store.rows(
        """SELECT path, kind, width, height, duration, taken
        FROM pictures LEFT JOIN files ON picture = id AND NOT missing WHERE id = ? LIMIT 1""",
        picture,
    )
    if not rows:
        raise NotFoundError(f"There is no picture {picture}.")
    ((path, kind, width, height, duration, taken),) = rows
    faces = store.column(
        """SELECT id FROM faces WHERE picture = ? AND id NOT IN (SELECT face FROM ignored)
        ORDER BY start, x""",
        picture,
    )
    path = path and Path(os.fsdecode(path))
    return PictureCard(
        picture, path, kind, width, height, duration, taken, face_cards(store, faces)
    )
