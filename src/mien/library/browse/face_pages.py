"""Faces, a page at a time: a person's, those that stand alone, and the ignored."""

import json
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from mien.errors import NotFoundError
from mien.library.arguments import Who
from mien.library.browse.records import FaceCard, IgnoredCard, Page, Year
from mien.library.db.naming import find_person
from mien.library.db.pictures.vectors import load_faces
from mien.library.db.session import stored_thresholds
from mien.library.db.store import CONFIRMED, LIST, PRESENT, Store, listed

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


def face_card(store: Store, face: int) -> FaceCard:
    if not (found := face_cards(store, [face])):
        raise NotFoundError(f"There is no face {face}.")
    return found[0]


def least_alike_first(store: Store, who: Who, offset: int, limit: int) -> Page[FaceCard]:
    """Unconfirmed faces before confirmed ones, and of each the least like the person first."""
    person = find_person(store, who)
    table = load_faces(store, f"person = ? AND {PRESENT}", person)
    confirmed = np.isin(
        table.ids, store.column(f"SELECT id FROM faces WHERE person = ? AND {CONFIRMED}", person)
    )
    weights = table.quality * confirmed
    vectors = stored_thresholds(store).fitted(table.vectors)
    likeness = vectors @ ((weights if weights.any() else table.quality) @ vectors)
    ranked = table.ids[np.lexsort((likeness, confirmed))]
    return Page(len(ranked), face_cards(store, ranked[offset : offset + limit].tolist()))


def clearest_first(
    store: Store, offset: int, limit: int, condition: str, *parameters: object
) -> Page[FaceCard]:
    """The faces at hand that meet an SQL condition."""
    faces = store.column(
        f"SELECT id FROM faces WHERE {condition} AND {PRESENT} ORDER BY quality DESC, id",
        *parameters,
    )
    return Page(len(faces), face_cards(store, faces[offset : offset + limit]))


def left_behind(
    store: Store, moved: Sequence[int], sources: Sequence[int], limit: int
) -> Page[FaceCard]:
    from mien.library.corrections.face_corrections import look_alikes

    targets = {face.person for face in face_cards(store, moved) if face.person}
    alike = [
        face
        for target in targets
        for source in set(sources) - targets
        for face in look_alikes(store, list(moved), source, target)
    ]
    return clearest_first(store, 0, limit, f"id IN {LIST}", listed(alike))


def ignored_groups(store: Store, offset: int, limit: int) -> Page[IgnoredCard]:
    """The ignored faces by the group that they were in, the latest first."""
    rows = store.rows(
        f"""SELECT id, json_group_array(id), max(quality) FROM ignored CROSS JOIN faces ON id = face
        WHERE {PRESENT} GROUP BY ifnull(former, -id) ORDER BY total(time) / count(*) DESC, id"""
    )
    shown = {face: json.loads(together) for face, together, _ in rows[offset : offset + limit]}
    cards = face_cards(store, list(shown))
    return Page(len(rows), [IgnoredCard(**vars(card), together=shown[card.id]) for card in cards])


def best_of_each_year(store: Store, person: int, most: int) -> list[Year]:
    """The oldest year first, and the faces with no real date last."""
    years: dict[int | None, dict[int, int]] = defaultdict(dict)
    for year, picture, face in store.rows(
        """SELECT min(iif(date_source = 'file', NULL, CAST(substr(date, 1, 4) AS INTEGER))) AS year,
            picture, id FROM faces JOIN files USING (picture) WHERE person = ? AND NOT missing
        GROUP BY id ORDER BY year NULLS LAST, quality DESC""",
        person,
    ):
        years[year].setdefault(picture, face)
    return [
        Year(year, len(faces), face_cards(store, list(faces.values())[:most]))
        for year, faces in years.items()
    ]
