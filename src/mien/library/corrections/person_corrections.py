"""Corrections to whole people: naming, joining, keeping apart and ignoring."""

from collections.abc import Sequence

from mien.errors import MienError
from mien.library.arguments import Who
from mien.library.corrections import statements
from mien.library.db import naming
from mien.library.db.history import step
from mien.library.db.pictures.shots import with_versions
from mien.library.db.precedence import identities, rejected_from
from mien.library.db.store import CONFIRMED, LIST, Store, listed
from mien.library.grouping.clusters import measure_clusters
from mien.library.grouping.regrouping import regroup_nearby
from mien.wording import counted, listing


def name(store: Store, who: Who, given: str | None, *, another: bool) -> int:
    """Returns the person's id, which is the other's if the name was in use."""
    text = naming.checked_name(given)
    with step(store) as recording:
        person = naming.find_person(store, who)
        before, size = naming.label_of(store, person), _size(store, person)
        is_renamed = naming.name_of(store, person)
        is_joined = not another and person not in naming.people_named(store, text)
        if is_joined and (namesake := naming.person_named(store, text)):
            _confirm_core(store, person)
            _join(store, person, namesake, as_shown=False)
            joined = counted(recording.moved(), "face")
            recording.description = (
                f"merge {before} ({joined}) with {naming.label_of(store, namesake)}"
            )
            return namesake
        statements.give_name(store, person, text)
        _confirm_core(store, person)
        recording.description = (
            f"rename {before} to {text}" if is_renamed else f"name {text} ({before}, {size})"
        )
        return person


def clear_name(store: Store, who: Who) -> int:
    with step(store) as recording:
        person = naming.find_person(store, who)
        if not (text := naming.name_of(store, person)):
            raise MienError(f"Person {person} has no name to take off.")
        _take_name_off(store, person)
        recording.description = f"take the name {text} off person {person} ({_size(store, person)})"
        return person


def merge(store: Store, whom: Sequence[Who]) -> int:
    """Returns the id that is kept: the named person's, else the first."""
    with step(store) as recording:
        people = _distinct(store, whom)
        if len(people) < 2:
            raise MienError("Merging takes two or more different people.")
        names = {person: text for person in people if (text := naming.name_of(store, person))}
        if len(set(map(naming.name_key, names.values()))) > 1:
            raise MienError(
                f"{listing(list(names.values()))} have different names, so they are not merged. "
                "If they are one person, give them one name."
            )
        target = next(iter(names or people))
        sources = [person for person in people if person != target]
        labels = listing([naming.label_of(store, person) for person in sources])
        for person in sources:
            _join(store, person, target, as_shown=True)
        moved = counted(recording.moved(), "face")
        recording.description = f"merge {labels} ({moved}) with {naming.label_of(store, target)}"
        return target


def keep_apart(store: Store, who: Who, other: Who) -> None:
    with step(store) as recording:
        people = [naming.find_person(store, one) for one in (who, other)]
        if people[0] == people[1]:
            raise MienError("These are one person already. Split them, or reject some faces.")
        statements.keep_apart(store, *people)
        labels = listing([naming.label_of(store, person) for person in people])
        recording.description = f"keep {labels} apart"


def keep_together(store: Store, who: Who) -> None:
    with step(store) as recording:
        person = naming.find_person(store, who)
        _unite(store, person)
        statements.anchor(store, statements.faces_of(store, person), person, stated=True)
        store.run("UPDATE people SET unmixed = 1 WHERE person = ?", person)
        recording.description = f"keep {naming.label_of(store, person)} as one person"


def ignore_people(store: Store, whom: Sequence[Who]) -> None:
    """Their statements stay, out of force, so that they can come back whole."""
    with step(store) as recording:
        people = _distinct(store, whom)
        labels = listing([naming.label_of(store, person) for person in people])
        for person in people:
            if not (faces := statements.faces_of(store, person)):
                raise MienError(f"No face is shown as {naming.label_of(store, person)}.")
            _unite(store, person)
            store.run(
                f"REPLACE INTO ignored (face, former, time) SELECT value, ?, ? FROM {LIST}",
                person, store.now, listed(faces),
            )  # fmt: skip
            statements.show_as(store, faces, None)
        measure_clusters(store, people)
        recording.description = f"ignore {labels} ({counted(recording.moved(), 'face')})"


def bring_people_back(store: Store, whom: Sequence[Who]) -> None:
    with step(store) as recording:
        people = _distinct(store, whom, or_ignored=True)
        labels = listing([naming.label_of(store, person) for person in people])
        for person in people:
            if not (faces := store.column("SELECT face FROM ignored WHERE former = ?", person)):
                raise MienError(f"No face of {naming.label_of(store, person)} is ignored.")
            bring_back(store, faces)
        moved = counted(recording.moved(), "face")
        recording.description = f"bring back {labels} ({moved}), with no name"


def bring_back(store: Store, faces: list[int]) -> None:
    """Stop ignoring faces. Those that were in one group return as one group, with no name."""
    faces = with_versions(store, faces)
    ids = listed(faces)
    for former in store.column(f"SELECT DISTINCT former FROM ignored WHERE face IN {LIST}", ids):
        group = store.column(
            f"DELETE FROM ignored WHERE former IS ? AND face IN {LIST} RETURNING face", former, ids
        )
        is_named = former and naming.name_of(store, former)
        if is_named and not statements.faces_of(store, former):  # they were ignored whole
            statements.show_as(store, group, former)
            _take_name_off(store, former)
        elif is_named:
            statements.move(store, group, naming.new_person(store))
        else:
            statements.show_as(store, group, former)
    statements.unsettle(store, faces)


def _take_name_off(store: Store, person: int) -> None:
    """The faces stay together. Tags with the name go on meaning this person, now unnamed."""
    _unite(store, person)
    confirmed = store.column(f"SELECT id FROM faces WHERE person = ? AND {CONFIRMED}", person)
    statements.anchor(store, confirmed, person, stated=True)
    naming.release_spelling(store, person)
    store.run("DELETE FROM people WHERE person = ?", person)
    store.run("DELETE FROM assignments WHERE person = ?", person)
    statements.pin(store, person)


def _confirm_core(store: Store, person: int) -> None:
    """Faces that a tag or an enrolment confirms are left to follow that."""
    faces = store.column(
        f"""SELECT id FROM faces WHERE id IN {LIST} AND NOT {CONFIRMED}
        UNION SELECT id FROM faces JOIN assignments ON face = id
            WHERE faces.person = ?2 AND assignments.person != ?2 AND origin = 'user'""",
        listed(statements.core(store, person)), person,
    )  # fmt: skip
    statements.assign(store, faces, person, picked=False)


def _unite(store: Store, person: int) -> None:
    """The user says that a group is one person, and so are the unnamed people inside it."""
    for other in identities(store, person)[1:]:
        statements.transfer(store, other, person)


def _join(store: Store, source: int, target: int, *, as_shown: bool) -> None:
    """With `as_shown`, every face of the two stays with them for good, and not only their cores."""
    refused = [*_rejected_in(store, source, target), *_rejected_in(store, target, source)]
    statements.move(store, refused, None)
    for person in source, target:
        _unite(store, person)
        statements.pin(store, person)
    statements.show_as(store, statements.faces_of(store, source), target)
    statements.transfer(store, source, target)
    store.run("UPDATE people SET unmixed = 0 WHERE person = ? AND unmixed", target)
    if as_shown:
        guesses = store.column(f"SELECT id FROM faces WHERE person = ? AND NOT {CONFIRMED}", target)
        is_named = naming.name_of(store, target)
        statements.anchor(
            store, guesses if is_named else statements.faces_of(store, target), target, stated=True
        )
    if refused:
        regroup_nearby(store, refused)


def _rejected_in(store: Store, person: int, other: int) -> list[int]:
    """A group's faces that were said not to be `other`, and so stay out when the two are joined.

    The join overrules that for faces that were singled out, or that are the whole group.
    """
    faces = set(statements.faces_of(store, person))
    rejected = faces & rejected_from(store, other)
    if rejected == faces:
        return []
    return store.column(
        f"""SELECT id FROM faces WHERE id IN {LIST}
        AND (NOT {CONFIRMED} OR id IN (SELECT face FROM assignments WHERE NOT picked))""",
        listed(rejected),
    )


def _distinct(store: Store, whom: Sequence[Who], *, or_ignored: bool = False) -> list[int]:
    if not whom:
        raise MienError("Give at least one person.")
    return list(dict.fromkeys(naming.find_person(store, w, or_ignored=or_ignored) for w in whom))


def _size(store: Store, person: int) -> str:
    return counted(store.value("SELECT faces FROM groups WHERE person = ?", person) or 0, "face")
