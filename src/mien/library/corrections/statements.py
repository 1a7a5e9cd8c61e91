"""Write statements: the small things that corrections are made of. Call them inside a step."""

from collections.abc import Iterable

from mien.library.db import naming
from mien.library.db.pictures.shots import with_versions
from mien.library.db.pictures.vectors import load_faces
from mien.library.db.precedence import identities, verdict
from mien.library.db.session import stored_thresholds
from mien.library.db.store import LIST, Store, listed
from mien.people.cores import core_of


def faces_of(store: Store, person: int) -> list[int]:
    return store.column("SELECT id FROM faces WHERE person = ? ORDER BY id", person)


def people_of(store: Store, faces: Iterable[int]) -> list[int]:
    """Whom these faces are shown as."""
    return store.column(
        f"SELECT DISTINCT person FROM faces WHERE person NOT NULL AND id IN {LIST}", listed(faces)
    )


def core(store: Store, person: int) -> list[int]:
    """The faces of a group that plainly show its main person."""
    table = load_faces(store, "person = ?", person)
    if not len(table):
        return []
    return table.ids[core_of(table.vectors, table.quality, stored_thresholds(store))].tolist()


def show_as(store: Store, faces: Iterable[int], person: int | None) -> None:
    store.run(
        f"UPDATE faces SET person = ? WHERE person IS NOT ? AND id IN {LIST}",
        person, person, listed(faces),
    )  # fmt: skip


def unsettle(store: Store, faces: Iterable[int]) -> None:
    """Have the next scan think about these faces again."""
    store.run(f"UPDATE faces SET settled = 0 WHERE id IN {LIST}", listed(faces))


def move(store: Store, faces: Iterable[int], to: int | None) -> None:
    """Show faces as someone else, or no one, and withdraw the statements that contradict that.

    What was said of the groups that they leave stays true of those groups.
    """
    ids = listed(with_versions(store, faces))
    leaving = store.column(f"SELECT id FROM faces WHERE person IS NOT ? AND id IN {LIST}", to, ids)
    groups = {person: identities(store, person) for person in people_of(store, leaving)}
    for table in "assignments", "anchors":
        store.run(f"DELETE FROM {table} WHERE face IN {LIST}", listed(leaving))
    if to is not None:
        store.run(f"DELETE FROM ignored WHERE face IN {LIST}", ids)
        own = listed(identities(store, to))
        store.run(f"DELETE FROM rejections WHERE person IN {LIST} AND face IN {LIST}", own, ids)
    show_as(store, leaving, to)
    for person, known_as in groups.items():
        is_left = naming.name_of(store, person) or _has_faces(store, person)
        successor = person if is_left else to
        for other in known_as:
            if successor not in (None, other) and not _is_anchored(store, other):
                transfer(store, other, successor)
        if _is_spoken_of(store, person):
            pin(store, person)


def assign(store: Store, faces: Iterable[int], person: int, *, picked: bool = True) -> None:
    """The user says that faces are this person: each one (`picked`), or along with their group."""
    faces = with_versions(store, faces)
    move(store, faces, person)
    store.run(
        f"""INSERT INTO assignments (face, person, origin, picked, time)
        SELECT value, ?, 'user', ?, ? FROM {LIST} WHERE true ON CONFLICT DO UPDATE SET
            since = iif(person = excluded.person, ifnull(since, time), NULL), time = excluded.time,
            person = excluded.person, origin = 'user', picked = max(picked, excluded.picked)""",
        person, picked, store.now, listed(faces),
    )  # fmt: skip
    if not naming.name_of(store, person):
        anchor(store, faces, person, stated=True)


def enrol(store: Store, faces: Iterable[int], person: int) -> list[int]:
    """Enrol faces as a person. Returns those for which the user has said otherwise."""
    faces = list(faces)
    pin(store, person)
    store.run(
        f"""INSERT INTO assignments (face, person, origin, picked, time)
        SELECT value, ?, 'enrolment', 1, ? FROM {LIST} WHERE true ON CONFLICT DO UPDATE SET
            person = excluded.person, time = excluded.time
            WHERE origin = 'enrolment' AND person != excluded.person""",
        person, store.now, listed(faces),
    )  # fmt: skip
    # Their whole groups are judged, since an enrolment may give an unnamed person their name.
    around = f"(SELECT id FROM faces WHERE id IN {LIST} OR person IN {LIST})"
    settled = verdict(store, around, listed(faces), listed(people_of(store, faces))).people
    overruled = [face for face in faces if settled.get(face) != person]
    store.run(
        f"DELETE FROM assignments WHERE origin = 'enrolment' AND face IN {LIST}", listed(overruled)
    )
    show_as(store, with_versions(store, set(faces) - set(overruled)), person)
    unsettle(store, faces)
    return overruled


def reject(store: Store, faces: Iterable[int], person: int) -> None:
    """The user says that faces are not this person. Those shown as them become no one's."""
    ids = listed(with_versions(store, faces))
    store.run(
        f"REPLACE INTO rejections (face, person, time) SELECT value, ?, ? FROM {LIST}",
        person, store.now, ids,
    )  # fmt: skip
    shown = store.column(f"SELECT id FROM faces WHERE person = ? AND id IN {LIST}", person, ids)
    move(store, shown, None)
    pin(store, person)
    unsettle(store, shown)


def anchor(store: Store, faces: Iterable[int], person: int, *, stated: bool) -> None:
    """Keep faces with a person: because the user put them there (`stated`), or as a sample."""
    store.run(
        f"""INSERT INTO anchors (face, person, stated, time) SELECT value, ?, ?, ? FROM {LIST}
        WHERE true ON CONFLICT DO UPDATE SET
            person = excluded.person, stated = 1, time = excluded.time
            WHERE excluded.stated AND NOT (stated AND person = excluded.person)""",
        person, stated, store.now, listed(faces),
    )  # fmt: skip


def pin(store: Store, person: int) -> None:
    """Make sure that some faces hold an id, so that what is said of it outlasts regrouping."""
    if not _is_anchored(store, person) and not store.value(
        """SELECT 1 FROM assignments WHERE person = ?1
        UNION ALL SELECT 1 FROM tagged JOIN faces ON id = face
            WHERE tagged.person = ?1 AND faces.person = ?1 LIMIT 1""",
        person,
    ):
        anchor(store, core(store, person), person, stated=False)


def keep_apart(store: Store, person: int, other: int) -> None:
    for one in person, other:
        pin(store, one)
    store.run(
        "REPLACE INTO apart (person, other, time) VALUES (?, ?, ?)",
        *sorted((person, other)), store.now,
    )  # fmt: skip


def give_name(store: Store, person: int, name: str, *, label: str | None = None) -> None:
    """The user names or renames someone.

    If the name used to mean someone else, their tags and enrolments under it stay theirs.
    """
    key = naming.name_key(name)
    former = store.value(
        """SELECT person FROM spellings WHERE key = ?1 AND person != ?2
        AND person NOT IN (SELECT person FROM people WHERE key = ?1)""",
        key, person,
    )  # fmt: skip
    if former:
        store.run(
            """INSERT OR IGNORE INTO assignments (face, person, origin, picked, time)
            SELECT id, person, 'user', 1, 0 FROM faces WHERE person = ?
            AND id IN (SELECT face FROM tags WHERE key = ? AND NOT guessed)""",
            former, key,
        )  # fmt: skip
        store.run("UPDATE assignments SET origin = 'user' WHERE person = ?", former)
    naming.release_spelling(store, person)
    naming.give_name(store, person, name, label=label)


def transfer(store: Store, source: int, target: int) -> None:
    """Make everything that was said of `source` hold for `target`, from now."""
    naming.release_spelling(store, source)
    store.run("DELETE FROM people WHERE person = ?", source)
    store.run("UPDATE spellings SET person = ? WHERE person = ?", target, source)
    store.run("UPDATE assignments SET since = NULL WHERE person = ? AND since NOT NULL", source)
    for table in "assignments", "anchors", "rejections", "apart":
        store.run(
            f"UPDATE OR REPLACE {table} SET person = ?, time = ? WHERE person = ?",
            target, store.now, source,
        )  # fmt: skip
    store.run("UPDATE OR REPLACE apart SET other = ? WHERE other = ?", target, source)
    store.run("UPDATE ignored SET former = ? WHERE former = ?", target, source)
    store.run("DELETE FROM apart WHERE person = other")
    store.run(
        """DELETE FROM rejections WHERE person = ?1
        AND (SELECT person FROM faces WHERE id = face) = ?1""",
        target,
    )


def _has_faces(store: Store, person: int) -> bool:
    return bool(store.value("SELECT 1 FROM faces WHERE person = ? LIMIT 1", person))


def _is_anchored(store: Store, person: int) -> bool:
    return bool(store.value("SELECT 1 FROM anchors WHERE person = ? LIMIT 1", person))


def _is_spoken_of(store: Store, person: int) -> bool:
    return bool(
        store.value(
            """SELECT 1 FROM people WHERE person = ?1
            UNION ALL SELECT 1 FROM rejections WHERE person = ?1
            UNION ALL SELECT 1 FROM apart WHERE ?1 IN (person, other) LIMIT 1""",
            person,
        )
    )
