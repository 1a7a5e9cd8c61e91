"""Work out who each face is: all of them, or only those near a change."""

import numpy as np

from mien.library.db import naming
from mien.library.db.session import stored_thresholds
from mien.library.db.store import LIST, Store, listed
from mien.library.db.vectors import (
    FaceTable,
    load_faces,
    load_looks,
    packed,
    store_crowd,
    stored_crowd,
)
from mien.library.grouping import constraints
from mien.numeric.neighbours import nearest
from mien.people.crowd import Crowd
from mien.people.grouping import Faces, Grouping, group_faces, least_doubt
from mien.people.numbering import number_people

_ALWAYS_WHOLE = 10_000  # faces; a full grouping of these takes about a second
_GROWTH_FOR_WHOLE = 1.2
_LOOKS_IN_REACH = 3


def regroup(store: Store) -> None:
    """Settle the unsettled faces; everything is regrouped if the library is small or has grown."""
    total, last = store.value("SELECT count(*) FROM faces"), store.setting("grouped") or 0
    unsettled = store.value("SELECT count(*) FROM faces WHERE NOT settled")
    is_local = _ALWAYS_WHOLE < total <= last * _GROWTH_FOR_WHOLE and unsettled < total / 5
    if is_local and stored_crowd(store):
        regroup_nearby(store)
        return
    with store.writing():
        _name_tagged_people(store)
        _set_scope(store, "1")
        store_crowd(store, _group_scope(store, None))
        store.set("grouped", total)


def regroup_nearby(store: Store, faces: list[int] | None = None) -> None:
    """Regroup some faces (by default the unsettled ones) with the people they could belong to."""
    with store.writing():
        _name_tagged_people(store)
        if faces is None:
            faces = store.column("SELECT id FROM faces WHERE NOT settled")
        crowd = stored_crowd(store)
        table = load_faces(store, f"id IN {LIST}", listed(faces))
        near = _looks_near(store, table, crowd) if crowd else []
        seeds = listed([*faces, *near])
        _set_scope(
            store,
            f"""id IN {LIST} OR person IN (SELECT person FROM faces WHERE id IN {LIST}
                UNION SELECT person FROM owners WHERE face IN {LIST})""",
            *[seeds] * 3,
        )
        constraints.widen_to_captions(store)
        _group_scope(store, crowd)


def _set_scope(store: Store, condition: str, *parameters: str) -> None:
    store.run("CREATE TEMP TABLE IF NOT EXISTS scope (face INTEGER PRIMARY KEY)")
    store.run("DELETE FROM scope")
    store.run(f"INSERT INTO scope SELECT id FROM faces WHERE {condition}", *parameters)
    store.run("UPDATE faces SET settled = 1 WHERE NOT settled AND id IN scope")
    store.run("DELETE FROM scope WHERE face IN ignored")


def _looks_near(store: Store, table: FaceTable, crowd: Crowd) -> list[int]:
    faces, directions = load_looks(store)
    similarities, found = nearest(crowd.centred(table.vectors), directions, _LOOKS_IN_REACH)
    near = faces[found[similarities >= least_doubt(stored_thresholds(store), crowd)]]
    # A face cannot go back to a person it was rejected from, so that person may stay as it is.
    return store.column(
        f"""SELECT id FROM faces WHERE id IN {LIST} AND (SELECT count(*) FROM rejections
            WHERE person = faces.person AND face IN {LIST}) < ?""",
        listed(np.unique(near)), listed(table.ids), len(table),
    )  # fmt: skip


def _group_scope(store: Store, crowd: Crowd | None) -> Crowd:
    table = load_faces(store, "id IN scope")
    faces = Faces(
        table.vectors,
        table.quality,
        constraints.scenes(store, table),
        table.people,
        constraints.statements(store, table),
        constraints.hints(store, table),
    )
    grouping = group_faces(faces, stored_thresholds(store), crowd)
    reserved = store.column("SELECT person FROM names UNION SELECT person FROM vouches")
    people = number_people(grouping, table.people, reserved, naming.next_person(store))
    naming.use_ids(store, [int(people.max(initial=0))])
    (moved,) = np.nonzero(people != table.people)
    store.run_many(
        "UPDATE faces SET person = nullif(?, 0) WHERE id = ?",
        zip(people[moved].tolist(), table.ids[moved].tolist(), strict=True),
    )
    _store_looks(store, table, grouping)
    return grouping.crowd


def _store_looks(store: Store, table: FaceTable, grouping: Grouping) -> None:
    store.run("DELETE FROM looks WHERE face IN scope")
    store.run("DELETE FROM doubts WHERE face IN scope AND +other IN scope")
    store.run_many(
        "INSERT INTO looks VALUES (?, ?)",
        zip(table.ids[grouping.looks].tolist(), map(packed, grouping.directions), strict=True),
    )
    first, second, likelihood = grouping.doubts
    low, high = np.sort([table.ids[first], table.ids[second]], axis=0).tolist()
    store.run_many(
        "REPLACE INTO doubts VALUES (?, ?, ?)",
        sorted(zip(low, high, likelihood.tolist(), strict=True)),
    )


def _name_tagged_people(store: Store) -> None:
    """Make a person for each name that metadata brings, under the id of its group if it can."""
    for key, name, face in store.rows(
        """SELECT key, name, face FROM tags WHERE key NOT IN (SELECT key FROM spellings)
        UNION ALL
        SELECT key, name, NULL FROM captions WHERE key NOT IN (SELECT key FROM spellings)"""
    ):
        if not store.value("SELECT 1 FROM spellings WHERE key = ?", key):
            person = naming.free_group_of(store, face) or naming.new_person(store)
            naming.give_name(store, person, name)
