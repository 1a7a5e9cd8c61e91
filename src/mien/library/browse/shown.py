"""Refuse a change if what the user saw when they asked for it is no longer so."""

from collections.abc import Iterable

from mien.errors import StaleError
from mien.library.browse.records import FaceCard, PersonCard, SeenFace, SeenPerson
from mien.library.db.naming import label_of, name_key, name_of
from mien.library.db.store import LIST, Store, listed


def check_shown(
    store: Store, faces: Iterable[SeenFace | FaceCard], people: Iterable[SeenPerson | PersonCard]
) -> None:
    faces = list(faces)
    actual = dict(
        store.rows(f"SELECT id, person FROM faces WHERE id IN {LIST}", listed(f.id for f in faces))
    )
    for face in faces:
        if face.id not in actual:
            raise _stale(f"Face {face.id} is no longer in the library")
        if actual[face.id] != face.person:
            raise _stale(f"Face {face.id} is now shown as {label_of(store, actual[face.id])}")
    for person, name in {(face.person, face.name) for face in faces if face.person}:
        _check_name(store, person, name)
    for seen in people:
        label = seen.name or f"Person {seen.id}"
        size = store.value("SELECT faces FROM groups WHERE person = ?", seen.id)
        owner = store.value("SELECT person FROM faces WHERE id = ?", seen.cover)
        if owner != seen.id:
            raise _stale(f"The face that was shown for {label} is now {label_of(store, owner)}")
        _check_name(store, seen.id, seen.name)
        if seen.faces not in (None, size):
            raise _stale(f"{label} now has other faces")


def _check_name(store: Store, person: int, seen: str | None) -> None:
    name = name_of(store, person)
    if name_key(name or "") != name_key(seen or ""):
        now = f"is now named {name}" if name else "has no name now"
        raise _stale(f"{seen or f'Person {person}'} {now}")


def _stale(what: str) -> StaleError:
    return StaleError(f"{what}, so nothing was changed.")
