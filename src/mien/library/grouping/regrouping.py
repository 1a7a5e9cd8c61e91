"""Work out who each face is: all of them, or only those near a change."""

from dataclasses import dataclass

import numpy as np

from mien.library.db import history, naming
from mien.library.db.pictures.vectors import FaceTable, load_faces
from mien.library.db.precedence import Verdict, verdict
from mien.library.db.session import stored_thresholds
from mien.library.db.store import LIST, Store, listed
from mien.library.grouping import constraints
from mien.library.grouping.clusters import (
    StoredClusters,
    load_clusters,
    save_candidates,
    save_clusters,
)
from mien.people.grouping import Faces, Grouping, group_faces
from mien.people.grouping.numbering import number_people
from mien.people.linkage import Rows

_ALWAYS_WHOLE = 10_000  # faces; a full grouping of these takes about a second
_GROWTH_FOR_WHOLE = 1.2
_CLUSTERS_IN_REACH = 3


@dataclass(frozen=True)
class _Snapshot:
    """What a grouping was computed from."""

    revision: int
    table: FaceTable
    said: Verdict


def regroup(store: Store) -> None:
    """Settle the unsettled faces; everything is regrouped if the library is small or has grown.

    The library is locked only while the result is saved, so corrections can be made meanwhile.
    """
    total, last = store.value("SELECT count(*) FROM faces"), store.setting("grouped") or 0
    unsettled = store.value("SELECT count(*) FROM faces WHERE NOT settled")
    is_local = _ALWAYS_WHOLE < total <= last * _GROWTH_FOR_WHOLE and unsettled < total / 5
    if is_local:
        regroup_nearby(store)
        return
    with store.reading():
        _set_scope(store, "1")
        snapshot, faces = _read_scope(store)
    grouping = group_faces(faces, stored_thresholds(store), None)
    with store.writing():
        store.set("grouped", total)
        _save(store, snapshot, grouping)


def regroup_nearby(store: Store, faces: list[int] | None = None) -> None:
    """Regroup some faces (by default the unsettled ones) with the people they could belong to."""
    with store.reading():
        if faces is None:
            faces = store.column("SELECT id FROM faces WHERE NOT settled")
        clusters = load_clusters(store)
        table = load_faces(store, f"id IN {LIST}", listed(faces))
        near = _clusters_near(store, table, clusters)
        seeds = listed([*faces, *near])
        people = listed(set(verdict(store, LIST, seeds).people.values()))
        _set_scope(
            store,
            f"""id IN {LIST} OR person IN (SELECT person FROM faces WHERE id IN {LIST}
                UNION SELECT value FROM {LIST})""",
            seeds, seeds, people,
        )  # fmt: skip
        constraints.widen_to_captions(store)
        constraints.widen_to_versions(store)
        snapshot, given = _read_scope(store)
    crowd = clusters.crowd if len(clusters) and given.vectors.any() else None
    grouping = group_faces(given, stored_thresholds(store), crowd)
    with store.writing():
        if not store.value("SELECT 1 FROM clusters LIMIT 1"):
            save_clusters(store, clusters)
        _save(store, snapshot, grouping)


def _set_scope(store: Store, condition: str, *parameters: str) -> None:
    store.run("CREATE TEMP TABLE IF NOT EXISTS scope (face INTEGER PRIMARY KEY)")
    store.run("DELETE FROM scope")
    store.run(
        f"""INSERT INTO scope (face) SELECT id FROM faces
        WHERE ({condition}) AND id NOT IN (SELECT face FROM ignored)""",
        *parameters,
    )


def _clusters_near(store: Store, table: FaceTable, clusters: StoredClusters) -> list[int]:
    thresholds = stored_thresholds(store)
    floor = thresholds.worth_asking(len(clusters))
    _, near, _ = clusters.near(thresholds.fitted(table.vectors), _CLUSTERS_IN_REACH, floor)
    # A face cannot go back to a person it was rejected from, so that person may stay as it is.
    return store.column(
        f"""SELECT id FROM faces WHERE id IN {LIST} AND (SELECT count(*) FROM rejections
            WHERE person = faces.person AND face IN {LIST}) < ?""",
        listed(np.unique(near)), listed(table.ids), len(table),
    )  # fmt: skip


def _read_scope(store: Store) -> tuple[_Snapshot, Faces]:
    table, said = load_faces(store, "id IN scope"), verdict(store, "scope")
    faces = Faces(
        table.vectors,
        table.quality,
        constraints.scenes(store, table),
        table.people,
        constraints.statements(said, table),
        constraints.hints(store, table),
        constraints.dates(store, table),
        constraints.versions(store, table),
    )
    return _Snapshot(history.revision(store), table, said), faces


def _save(store: Store, snapshot: _Snapshot, grouping: Grouping) -> None:
    """Groups that a correction has touched since the snapshot are not saved, but grouped again."""
    table = snapshot.table
    reserved = store.column("SELECT person FROM people UNION SELECT person FROM anchors")
    people = number_people(grouping, table.people, reserved, naming.next_person(store))
    naming.use_ids(store, [int(people.max(initial=0))])
    outdated = _outdated(store, snapshot, people)
    (moved,) = np.nonzero((people != table.people) & ~outdated)
    store.run_many(
        "UPDATE faces SET person = nullif(?, 0) WHERE id = ?",
        zip(people[moved].tolist(), table.ids[moved].tolist(), strict=True),
    )
    store.run(
        """UPDATE faces SET settled = 1
        WHERE NOT settled AND (+id IN scope OR +id IN (SELECT face FROM ignored))"""
    )
    _save_clusters(store, table, grouping)
    if outdated.any():
        regroup_nearby(store, table.ids[outdated].tolist())


def _outdated(store: Store, snapshot: _Snapshot, people: Rows) -> Rows:
    """Mask the rows whose old or new group was corrected after the snapshot was taken."""
    table, before = snapshot.table, snapshot.said
    if history.revision(store) == snapshot.revision:
        return np.zeros(len(table), bool)
    now = verdict(store, "scope")
    shown = dict(
        store.rows(
            """SELECT id, ifnull(person, 0) FROM faces
            WHERE id IN scope AND id NOT IN (SELECT face FROM ignored)"""
        )
    )
    claims = (before.people.items() ^ now.people.items()) | (before.rejected ^ now.rejected)
    corrected = {person for _, person in claims} | (before.named ^ now.named)
    corrected |= {person for pair in before.apart ^ now.apart for person in pair}
    touched = np.array([shown.get(face, -1) for face in table.ids.tolist()]) != table.people
    touched |= np.isin(table.ids, [face for face, _ in claims])
    touched |= np.isin(table.people, list({*corrected, *table.people[touched].tolist()} - {0}))
    return touched | np.isin(people, list({*corrected, *people[touched].tolist()} - {0}))


def _save_clusters(store: Store, table: FaceTable, grouping: Grouping) -> None:
    store.run("DELETE FROM clusters WHERE face IN scope")
    store.run("DELETE FROM candidate_pairs WHERE face IN scope AND +other IN scope")
    save_clusters(store, StoredClusters(table.ids[grouping.clusters], grouping.directions))
    store.run("DELETE FROM clusters WHERE face IN (SELECT face FROM ignored)")
    first, second, scores = grouping.candidates
    pairs = table.ids[first], table.ids[second], scores
    save_candidates(store, pairs, grouping.threshold, stored_thresholds(store))
