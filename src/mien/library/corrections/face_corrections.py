"""Corrections to single faces: assigning, rejecting and ignoring."""

import logging
from collections.abc import Iterable

import numpy as np

from mien.errors import MienError, NotFoundError, StaleError
from mien.library.arguments import Who
from mien.library.corrections import statements
from mien.library.corrections.person_corrections import bring_back
from mien.library.db import naming
from mien.library.db.history import Recording, step
from mien.library.db.pictures.shots import with_versions
from mien.library.db.pictures.vectors import load_faces
from mien.library.db.precedence import are_apart, rejected_from
from mien.library.db.session import stored_thresholds
from mien.library.db.store import CONFIRMED, LIST, PRESENT, Store, listed
from mien.library.grouping.clusters import measure_clusters
from mien.library.grouping.regrouping import regroup_nearby
from mien.people.cores import side_of_moved
from mien.wording import counted, listing

logger = logging.getLogger(__name__)


def assign(store: Store, given: Iterable[object], to: Who, *, only: bool) -> int:
    with step(store) as recording:
        faces = naming.find_faces(store, given)
        target = person_or_new(store, to)
        staying = [*{*statements.faces_of(store, target)} & {*faces}]
        verb = "confirm {} as" if len(staying) == len(faces) else "assign {} to"
        move_faces(recording, faces, target, verb.format(_counted(faces)), only=only)
        store.run(f"UPDATE assignments SET checked = 1 WHERE face IN {LIST}", listed(staying))
        return target


def reject(store: Store, given: Iterable[object], shown_as: Who | None) -> None:
    with step(store) as recording:
        faces = naming.find_faces(store, given)
        shown = dict(store.rows(f"SELECT id, person FROM faces WHERE id IN {LIST}", listed(faces)))
        if shown_as is not None:
            _check_shown_as(store, shown, naming.find_person(store, shown_as))
        if nobodys := [face for face, person in shown.items() if person is None]:
            raise MienError(f"Face {nobodys[0]} belongs to no one, so there is nothing to reject.")
        whose, meant = _whose(store, faces), with_versions(store, faces)
        loose = list(meant)
        for person in set(shown.values()):
            own = with_versions(store, [face for face in faces if shown[face] == person])
            followers = _drawn_in_by(store, person, own)
            statements.move(store, followers, None)
            statements.reject(store, own, person)
            loose += followers
        along = _at_hand(store, set(loose) - set(meant))
        regroup_nearby(store, loose)
        recording.description = f"reject {_counted(faces)} from {whose}" + (
            f", with {counted(along, 'face')} that had followed" if along else ""
        )


def ignore(store: Store, given: Iterable[object]) -> None:
    with step(store) as recording:
        faces = naming.find_faces(store, given)
        recording.description = f"ignore {_counted(faces)} of {_whose(store, faces)}"
        store.run(
            f"""INSERT OR IGNORE INTO ignored (face, former, time)
            SELECT id, person, ? FROM faces WHERE id IN {LIST}""",
            store.now, listed(with_versions(store, faces)),
        )  # fmt: skip
        left = statements.people_of(store, faces)
        statements.move(store, faces, None)
        measure_clusters(store, left)


def bring_faces_back(store: Store, given: Iterable[object]) -> None:
    with step(store) as recording:
        faces = naming.find_faces(store, given)
        if shown := store.column(
            f"SELECT value FROM {LIST} WHERE value NOT IN (SELECT face FROM ignored)", listed(faces)
        ):
            raise MienError(f"Face {shown[0]} is not ignored.")
        bring_back(store, faces)
        recording.description = f"bring back {_counted(faces)}, with no name"


def choose_cover(store: Store, given: object) -> None:
    with step(store) as recording:
        (face,) = naming.find_faces(store, [given])
        if not statements.people_of(store, [face]):
            raise MienError(f"Face {face} belongs to no one, so it cannot be a cover.")
        store.run("REPLACE INTO covers (face, time) VALUES (?, ?)", face, store.now)
        recording.description = f"choose face {face} as the cover of {_whose(store, [face])}"


def person_or_new(store: Store, who: Who) -> int:
    """Look a person up; a name that no one has yet makes a new one."""
    try:
        return naming.find_person(store, who)
    except NotFoundError:
        if not isinstance(who, str) or naming.written_id(who) is not None:
            raise
    name = naming.checked_name(who)
    if close := naming.suggestion(store, name):
        logger.warning("%s is a new person. %s Undo takes this back.", name, close)
    person = naming.new_person(store)
    statements.give_name(store, person, name)
    return person


def move_faces(
    recording: Recording, faces: list[int], target: int, action: str, *, only: bool
) -> None:
    """Confirm faces as `target`, and describe the step, beginning with `action`.

    Unless `only`, their look-alikes in the groups that they leave follow.
    """
    store = recording.store
    faces = with_versions(store, faces)
    statements.pin(store, target)
    sources = [person for person in statements.people_of(store, faces) if person != target]
    plans = {
        source: _look_alikes(store, source, [*{*faces} & {*statements.faces_of(store, source)}])
        for source in sources
    }
    for source, (alike, is_mixed) in plans.items():
        if only or (not is_mixed and are_apart(store, source, target)):
            alike.clear()
    followers = _free_to_join(
        store, [f for alike, _ in plans.values() for f in alike], target, faces
    )
    statements.move(store, [*faces, *followers], target)
    statements.assign(store, faces, target)
    statements.anchor(store, followers, target, stated=False)
    for source, (_, is_mixed) in plans.items():
        # Without this, the next scan would have the rest of an unnamed group follow after all.
        is_stated = is_mixed or (only and not naming.name_of(store, source))
        if is_stated and (rest := statements.faces_of(store, source)):
            statements.anchor(store, rest if only else statements.core(store, source), source,
                              stated=False)  # fmt: skip
            statements.keep_apart(store, source, target)
    statements.unsettle(store, faces)
    along = _at_hand(store, followers)
    recording.description = f"{action} {naming.label_of(store, target)}" + (
        f", with {counted(along, 'more face')} of the same group "
        f"({counted(recording.moved(), 'face')} moved)" if along else ""
    )  # fmt: skip


def look_alikes(store: Store, faces: list[int], source: int, target: int) -> list[int]:
    """The faces of `source` that seem to belong with `faces`, which went from there to `target`."""
    return _free_to_join(store, _look_alikes(store, source, faces)[0], target, faces)


def _look_alikes(store: Store, source: int, moved: list[int]) -> tuple[list[int], bool]:
    """The rest of a group that goes with the moved faces, and whether the group was two people."""
    table = load_faces(store, f"person = ? OR id IN {LIST}", source, listed(moved))
    is_moved = np.isin(table.ids, moved)
    side = side_of_moved(table.vectors, table.quality, is_moved, stored_thresholds(store))
    if side is not None:
        return table.ids[side & ~is_moved].tolist(), True
    # One person. They go along whole, unless other faces bear a name for them.
    rest = table.ids[~is_moved].tolist()
    return ([] if naming.name_of(store, source) and _any_stated(store, rest) else rest), False


def _drawn_in_by(store: Store, person: int, faces: list[int]) -> list[int]:
    """The look-alikes that are with this person only because `faces` were confirmed as them."""
    confirmed = store.column(
        f"SELECT id FROM faces WHERE id IN {LIST} AND {CONFIRMED}", listed(faces)
    )
    followers = _look_alikes(store, person, confirmed)[0] if confirmed else []
    return [] if _any_stated(store, followers) else followers


def _any_stated(store: Store, faces: list[int]) -> bool:
    """Whether any of these faces is with its person by more than a guess."""
    return bool(
        store.value(
            f"""SELECT 1 FROM faces WHERE id IN {LIST}
            AND ({CONFIRMED} OR id IN (SELECT face FROM anchors WHERE stated))""",
            listed(faces),
        )
    )


def _free_to_join(store: Store, faces: list[int], person: int, joining: list[int]) -> list[int]:
    """Those that are not confirmed, rejected from the person, or in a photo with them."""
    return store.column(
        f"""SELECT id FROM faces WHERE id IN {LIST} AND NOT {CONFIRMED} AND (start NOT NULL
            OR picture NOT IN (SELECT picture FROM faces WHERE person = ? OR id IN {LIST}))""",
        listed(set(faces) - rejected_from(store, person)), person, listed(joining),
    )  # fmt: skip


def _check_shown_as(store: Store, shown: dict[int, int | None], person: int) -> None:
    for face, actual in shown.items():
        if actual != person:
            raise StaleError(
                f"Face {face} is now shown as {naming.label_of(store, actual)}, and not as "
                f"{naming.label_of(store, person)}, so nothing was changed."
            )


def _at_hand(store: Store, faces: Iterable[int]) -> int:
    return store.value(
        f"SELECT count(*) FROM faces WHERE id IN {LIST} AND {PRESENT}", listed(faces)
    )


def _whose(store: Store, faces: list[int]) -> str:
    people = statements.people_of(store, faces)
    return listing([naming.label_of(store, person) for person in people]) or "no one"


def _counted(faces: list[int]) -> str:
    return f"face {faces[0]}" if len(faces) == 1 else counted(len(faces), "face")
