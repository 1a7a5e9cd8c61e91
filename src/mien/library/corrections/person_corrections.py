"""Corrections to whole people: naming, joining, and keeping apart."""

from collections.abc import Iterable, Sequence

from mien.errors import MienError
from mien.library.corrections import statements
from mien.library.db import naming
from mien.library.db.history import step
from mien.library.db.store import LIST, Store, listed
from mien.library.grouping.regrouping import regroup_nearby


def name(store: Store, who: int | str, text: str) -> int:
    """Returns the person's id, which is the other's if the name was in use."""
    text = naming.checked_name(text)
    with store.writing():
        person = naming.find_person(store, who)
        with step(store, f"name {naming.label_of(store, person)} {text}"):
            statements.adopt(store, person)
            statements.vouch_core(store, person, "name")
            namesake = naming.person_named(store, text)
            if namesake not in (None, person):
                return _join(store, person, namesake, hold_all=False)
            statements.give_up_name(store, person)
            naming.give_name(store, person, text)
            return person


def merge(store: Store, whom: Sequence[int | str]) -> int:
    """Returns the id that is kept: the named person's, else the first."""
    with store.writing():
        people = list(dict.fromkeys(naming.find_person(store, who) for who in whom))
        if len(people) < 2:
            raise MienError("Merging takes two or more different people.")
        names = {person: text for person in people if (text := naming.name_of(store, person))}
        if len(names) > 1:
            first, second, *_ = names.values()
            raise MienError(
                f"{first} and {second} have different names, so they are not merged. "
                f'If they are one person, give them one name: mien name "{second}" "{first}"'
            )
        target = next(iter(names or people))
        with step(store, "merge " + ", ".join(naming.label_of(store, p) for p in people)):
            for person in people:
                if person != target:
                    _join(store, person, target, hold_all=True)
        return target


def distinguish(store: Store, who: int | str, other: int | str) -> None:
    with store.writing():
        people = [naming.find_person(store, one) for one in (who, other)]
        if people[0] == people[1]:
            raise MienError("These are one person already. Split them, or reject some faces.")
        with step(store, "keep apart " + " and ".join(naming.label_of(store, p) for p in people)):
            statements.keep_apart(store, *people)


def separate(store: Store, person: int, parts: Sequence[Iterable[int]]) -> list[int]:
    """Move each part's faces from `person` to a new person, for good. Call it inside a step."""
    statements.adopt(store, person)
    people = [person]
    for part in parts:
        faces = list(part)
        people.append(naming.new_person(store))
        store.run(f"DELETE FROM vouches WHERE face IN {LIST}", listed(faces))
        statements.vouch(store, faces, people[-1], "merge")
    _hold_all(store, person)
    for index, one in enumerate(people):
        for other in people[:index]:
            statements.keep_apart(store, one, other)
    return people


def _join(store: Store, source: int, target: int, *, hold_all: bool) -> int:
    for person in source, target:
        statements.adopt(store, person)
    refused = [_release_rejected(store, *pair) for pair in ((source, target), (target, source))]
    for person in source, target:
        if hold_all:
            _hold_all(store, person)
        statements.anchor(store, person)
    statements.transfer(store, source, target)
    store.run("UPDATE faces SET person = ? WHERE person = ?", target, source)
    if outcasts := refused[0] + refused[1]:
        regroup_nearby(store, outcasts)
    return target


def _release_rejected(store: Store, person: int, other: int) -> list[int]:
    """Take out the faces that were said not to be `other`, unless they are all that is meant."""
    faces = store.column(
        """SELECT id FROM faces JOIN rejections ON face = id
        WHERE faces.person = ? AND rejections.person = ?""",
        person, other,
    )  # fmt: skip
    if len(faces) == store.value("SELECT count(*) FROM faces WHERE person = ?", person):
        store.run(
            f"DELETE FROM rejections WHERE person = ? AND face IN {LIST}", other, listed(faces)
        )
        return []
    chosen = store.column(
        f"SELECT face FROM owners WHERE how IN ('assign', 'enroll', 'import') AND face IN {LIST}",
        listed(faces),
    )
    faces = sorted(set(faces) - set(chosen))
    store.run(f"DELETE FROM vouches WHERE face IN {LIST}", listed(faces))
    statements.show_as(store, faces, None)
    return faces


def _hold_all(store: Store, person: int) -> None:
    store.run(
        """REPLACE INTO vouches SELECT id, person, 'merge' FROM faces WHERE person = ?1
        AND id NOT IN (SELECT face FROM owners WHERE person = ?1 AND how != 'hold')""",
        person,
    )
