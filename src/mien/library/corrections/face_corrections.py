"""Corrections to single faces: assigning, rejecting and ignoring."""

import logging
from collections.abc import Iterable

import numpy as np

from mien.errors import MienError, NotFoundError
from mien.library.corrections import statements
from mien.library.db import naming
from mien.library.db.history import step
from mien.library.db.session import stored_thresholds
from mien.library.db.store import CONFIRMED, LIST, Store, listed
from mien.library.db.vectors import load_faces
from mien.library.grouping.regrouping import regroup_nearby
from mien.people.cores import side_of_moved

logger = logging.getLogger(__name__)


def assign(store: Store, given: Iterable[int | str], to: int | str) -> int:
    with store.writing():
        faces = statements.existing_faces(store, given)
        label = naming.label_of(store, number) if (number := naming.written_id(to)) else to
        with step(store, f"assign {_counted(faces)} to {label}"):
            return move_faces(store, faces, person_or_new(store, to), "assign")


def reject(store: Store, given: Iterable[int | str]) -> None:
    with store.writing():
        faces = statements.existing_faces(store, given)
        ids = listed(faces)
        if nobodys := store.column(
            f"SELECT id FROM faces WHERE person IS NULL AND id IN {LIST}", ids
        ):
            raise MienError(f"Face {nobodys[0]} belongs to no one, so there is nothing to reject.")
        with step(store, f"reject {_counted(faces)}"):
            people = _people_of(store, faces)
            store.run(
                f"REPLACE INTO rejections SELECT id, person FROM faces WHERE id IN {LIST}", ids
            )
            loose = [*faces, *(face for one in people for face in _drawn_in_by(store, one, faces))]
            _take_out(store, loose)
            for person in people:
                statements.anchor(store, person)
            regroup_nearby(store, loose)


def ignore(store: Store, given: Iterable[int | str]) -> None:
    with store.writing():
        faces = statements.existing_faces(store, given)
        with step(store, f"ignore {_counted(faces)}"):
            people = _people_of(store, faces)
            store.run(f"REPLACE INTO ignored SELECT value FROM {LIST}", listed(faces))
            _take_out(store, faces)
            for person in people:
                _anchor_if_spoken_of(store, person)


def person_or_new(store: Store, who: int | str) -> int:
    """Look a person up; a name that no one has yet makes a new one."""
    try:
        return naming.find_person(store, who)
    except NotFoundError:
        if not isinstance(who, str) or naming.written_id(who) is not None:
            raise
    name = naming.checked_name(who)
    if close := naming.suggestion(store, name):
        logger.warning("%s is a new person. %s `mien undo` takes this back.", name, close)
    person = naming.new_person(store)
    naming.give_name(store, person, name)
    return person


def move_faces(store: Store, faces: list[int], target: int, how: str) -> int:
    """Confirm faces as `target`. Their look-alikes in the groups that they leave follow."""
    statements.anchor(store, target)
    sources = [person for person in _people_of(store, faces) if person != target]
    plans = [(source, *_followers(store, source, faces)) for source in sources]
    statements.vouch(store, faces, target, how)
    for source, followers, is_mixed in plans:
        if not is_mixed and statements.are_apart(store, source, target):
            followers = []
        followers = _free_to_join(store, followers, target)
        store.run(f"DELETE FROM vouches WHERE face IN {LIST}", listed(followers))
        statements.vouch(store, followers, target, "hold")
        if not store.value("SELECT 1 FROM faces WHERE person = ? LIMIT 1", source):
            if not naming.name_of(store, source):
                statements.transfer(store, source, target)
        elif is_mixed:
            statements.vouch_core(store, source, "hold")
            statements.keep_apart(store, source, target)
        else:
            _anchor_if_spoken_of(store, source)
    statements.unsettle(store, faces)
    return target


def _followers(store: Store, source: int, moved: list[int]) -> tuple[list[int], bool]:
    """The rest of a group that goes with the moved faces, and whether the group was two people."""
    table = load_faces(store, "person = ?", source)
    is_moved = np.isin(table.ids, moved)
    side = side_of_moved(table.vectors, table.quality, is_moved, stored_thresholds(store))
    if side is not None:
        return table.ids[side & ~is_moved].tolist(), True
    # One person: a group without a name goes along whole, and one with a name stays who it is.
    return ([] if naming.name_of(store, source) else table.ids[~is_moved].tolist()), False


def _drawn_in_by(store: Store, person: int, faces: list[int]) -> list[int]:
    """The look-alikes that are with this person only because `faces` were confirmed as them."""
    confirmed = store.column(
        f"SELECT id FROM faces WHERE person = ? AND id IN {LIST} AND {CONFIRMED}",
        person, listed(faces),
    )  # fmt: skip
    followers, is_mixed = _followers(store, person, confirmed) if confirmed else ([], False)
    bound = store.column(
        f"SELECT face FROM owners WHERE how != 'hold' AND face IN {LIST}", listed(followers)
    )
    return followers if is_mixed and not bound else []


def _free_to_join(store: Store, faces: list[int], person: int) -> list[int]:
    return store.column(
        f"""SELECT id FROM faces WHERE id IN (SELECT value FROM json_each(?1))
        AND id NOT IN (SELECT face FROM rejections WHERE person = ?2)
        AND NOT {CONFIRMED}
        AND (start NOT NULL OR picture NOT IN (SELECT picture FROM faces WHERE person = ?2))""",
        listed(faces), person,
    )  # fmt: skip


def _people_of(store: Store, faces: list[int]) -> list[int]:
    people = store.column(
        f"SELECT DISTINCT person FROM faces WHERE person NOT NULL AND id IN {LIST}", listed(faces)
    )
    for person in people:
        statements.adopt(store, person)
    return people


def _take_out(store: Store, faces: list[int]) -> None:
    store.run(f"DELETE FROM vouches WHERE face IN {LIST}", listed(faces))
    statements.show_as(store, faces, None)


def _anchor_if_spoken_of(store: Store, person: int) -> None:
    if store.value(
        """SELECT 1 FROM names WHERE person = ?1
        UNION ALL SELECT 1 FROM rejections WHERE person = ?1
        UNION ALL SELECT 1 FROM apart WHERE ?1 IN (person, other) LIMIT 1""",
        person,
    ):
        statements.anchor(store, person)


def _counted(faces: list[int]) -> str:
    return f"face {faces[0]}" if len(faces) == 1 else f"{len(faces)} faces"
