"""People, a page at a time, and by a part of their name."""

from collections.abc import Iterable
from typing import Any

from mien.errors import NotFoundError
from mien.library.arguments import Who
from mien.library.browse.records import Page, PersonCard
from mien.library.db.naming import find_person, name_key, plain_key, written_id
from mien.library.db.store import LIST, Store, listed

_CARDS = "SELECT person, name, faces, files, cover FROM groups LEFT JOIN people USING (person)"


def people_page(
    store: Store, search: str, named: bool | None, offset: int, limit: int
) -> Page[PersonCard]:
    condition = {None: "1", True: "name NOT NULL", False: "name IS NULL"}[named]
    if search.strip():
        ranks = _ranks(store, search)
        rows = store.rows(f"{_CARDS} WHERE {condition} AND person IN {LIST}", listed(ranks))
        rows.sort(key=lambda row: (ranks[row[0]], -row[2]))
        return Page(len(rows), [_card(row) for row in rows[offset : offset + limit]])
    rows = store.rows(
        f"{_CARDS} WHERE {condition} ORDER BY name NOT NULL, faces DESC, person LIMIT ? OFFSET ?",
        limit, offset,
    )  # fmt: skip
    total = store.value(f"SELECT count(*) FROM ({_CARDS} WHERE {condition})")
    return Page(total, [_card(row) for row in rows])


def person_card(store: Store, who: Who) -> PersonCard:
    rows = store.rows(f"{_CARDS} WHERE person = ?", find_person(store, who))
    if not rows:
        raise NotFoundError("No face of that person is at hand.")
    return _card(rows[0])


def person_cards(store: Store, people: Iterable[int]) -> list[PersonCard]:
    """In the order given, without those who have no face at hand."""
    people = list(dict.fromkeys(people))
    rows = store.rows(f"{_CARDS} WHERE person IN {LIST}", listed(people))
    return sorted(map(_card, rows), key=lambda card: people.index(card.id))


def _card(row: Any) -> PersonCard:
    return PersonCard(*row[:-1], cover=row[-1])


def _ranks(store: Store, search: str) -> dict[int, int]:
    """Who matches every word: first a whole name, then an id or starts of words, then the rest."""
    key = name_key(search)
    words = plain_key(key).split()
    ranks = {}
    for person, name in store.rows("SELECT person, key FROM people"):
        plain = f" {plain_key(name)}"
        if all(word in plain for word in words):
            ranks[person] = 0 if name == key else 2 - all(f" {word}" in plain for word in words)
    if number := written_id(search):
        ranks.setdefault(number, 1)
    return ranks
