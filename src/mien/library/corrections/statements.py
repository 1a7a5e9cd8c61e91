"""The small things that corrections are made of. Call these inside a `history.step`."""

from collections.abc import Iterable

from mien.errors import MienError, NotFoundError
from mien.library.db.naming import name_of, retire_name, written_id
from mien.library.db.session import stored_thresholds
from mien.library.db.store import LIST, Store, listed
from mien.library.db.vectors import load_faces
from mien.people.cores import core_of


def existing_faces(store: Store, faces: Iterable[int | str]) -> list[int]:
    given = {written_id(face) or 0: face for face in faces}
    if not given:
        raise MienError("Give at least one face id; `mien faces` lists them.")
    found = set(store.column(f"SELECT id FROM faces WHERE id IN {LIST}", listed(given)))
    if unknown := [str(face) for number, face in given.items() if number not in found]:
        raise NotFoundError(f"There is no face {', '.join(unknown)}; `mien faces` lists them.")
    return list(given)


def show_as(store: Store, faces: Iterable[int], person: int | None) -> None:
    store.run(
        f"UPDATE faces SET person = ? WHERE person IS NOT ? AND id IN {LIST}",
        person, person, listed(faces),
    )  # fmt: skip


def vouch(store: Store, faces: Iterable[int], person: int, how: str) -> None:
    """Bind faces to a person. This overrules whatever was said of them before."""
    faces = list(faces)
    ids = listed(faces)
    store.run(f"DELETE FROM ignored WHERE face IN {LIST}", ids)
    store.run(f"DELETE FROM rejections WHERE person = ? AND face IN {LIST}", person, ids)
    store.run(f"REPLACE INTO vouches SELECT value, ?, ? FROM {LIST}", person, how, ids)
    show_as(store, faces, person)


def vouch_core(store: Store, person: int, how: str) -> None:
    """Bind the plainest faces of a group, leaving those that are confirmed as they are."""
    table = load_faces(store, "person = ?", person)
    if len(table):
        core = table.ids[core_of(table.vectors, table.quality, stored_thresholds(store))]
        weaker = "('hold')" if how == "hold" else "('hold', 'merge')"
        bound = store.column(
            f"SELECT face FROM owners WHERE how NOT IN {weaker} AND face IN {LIST}", listed(core)
        )
        vouch(store, set(core.tolist()) - set(bound), person, how)


def anchor(store: Store, person: int) -> None:
    """Tie an id to faces, so that what is said about it outlasts regrouping."""
    adopt(store, person)
    if not store.value("SELECT 1 FROM owners WHERE person = ? LIMIT 1", person):
        vouch_core(store, person, "hold")


def adopt(store: Store, person: int) -> None:
    """Take over the statements about unnamed people whom grouping has made part of this one."""
    for other in store.column(
        """SELECT DISTINCT vouches.person FROM faces JOIN vouches ON face = id
        WHERE faces.person = ?1 AND vouches.person != ?1
            AND vouches.person NOT IN (SELECT person FROM names)
            AND NOT EXISTS (SELECT 1 FROM imports WHERE face = id)""",
        person,
    ):
        transfer(store, other, person)


def give_up_name(store: Store, person: int) -> None:
    """Make imported and enrolled faces the user's own word, as the name that they hang on goes."""
    store.run(
        "REPLACE INTO vouches SELECT face, person, 'import' FROM imports WHERE person = ?", person
    )
    retire_name(store, person)
    store.run("UPDATE vouches SET how = 'assign' WHERE person = ? AND how = 'enroll'", person)


def transfer(store: Store, source: int, target: int) -> None:
    """Make everything that was said of `source` hold for `target`."""
    give_up_name(store, source)
    for table in "spellings", "vouches", "rejections", "apart":
        store.run(f"UPDATE OR REPLACE {table} SET person = ? WHERE person = ?", target, source)
    store.run("UPDATE OR REPLACE apart SET other = ? WHERE other = ?", target, source)
    store.run("DELETE FROM apart WHERE person = other")
    store.run(
        """DELETE FROM rejections WHERE person = ?1
        AND face IN (SELECT face FROM vouches WHERE person = ?1)""",
        target,
    )


def keep_apart(store: Store, person: int, other: int) -> None:
    for one in person, other:
        anchor(store, one)
    if not (name_of(store, person) and name_of(store, other)):
        store.run("REPLACE INTO apart VALUES (?, ?)", *sorted((person, other)))


def are_apart(store: Store, person: int, other: int) -> bool:
    return bool(
        store.value(
            "SELECT 1 FROM apart WHERE (person, other) IN (VALUES (?1, ?2), (?2, ?1))",
            person,
            other,
        )
    )


def unsettle(store: Store, faces: Iterable[int]) -> None:
    """Have the next scan think about these faces again."""
    store.run(f"UPDATE faces SET settled = 0 WHERE id IN {LIST}", listed(faces))
