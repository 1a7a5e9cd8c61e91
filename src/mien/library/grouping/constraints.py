"""Read what binds a grouping, for the faces in the temporary table `scope`."""

from collections import defaultdict
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from mien.library.db.pictures.vectors import FaceTable
from mien.library.db.precedence import Verdict
from mien.library.db.store import Store
from mien.people.grouping.hints import Hints
from mien.people.grouping.identities import Statements
from mien.people.linkage import Rows

HANDOVER = 0.35  # seconds that tracks may overlap without having been seen together


def statements(said: Verdict, table: FaceTable) -> Statements:
    return Statements(
        assigned=dict(_by_row(table, list(said.people.items()))),
        named=said.named,
        rejected=_by_row(table, sorted(said.rejected)),
        apart=sorted(said.apart),
    )


def scenes(store: Store, table: FaceTable) -> list[tuple[int, int]]:
    """Pair faces with the photos that they share, and with the tracks whose start they witness."""
    tracks = store.rows(
        """SELECT id, picture, start, end FROM faces WHERE start NOT NULL AND id IN scope
        ORDER BY picture, start, id"""
    )
    pairs = []
    for _, of_video in groupby(tracks, key=itemgetter(1)):
        running: list[tuple[int, float]] = []
        for track, _, start, end in of_video:
            running = [other for other in running if other[1] > start + HANDOVER]
            running.append((track, end))
            if len(running) > 1:
                pairs += [(other, -track) for other, _ in running]
    in_photo = np.bincount(table.pictures)[table.pictures] > 1
    in_photo[table.rows_of([track for track, *_ in tracks])] = False
    (rows,) = np.nonzero(in_photo)
    return [*zip(rows.tolist(), table.pictures[rows].tolist(), strict=True), *_by_row(table, pairs)]


def hints(store: Store, table: FaceTable) -> Hints:
    guesses = store.rows(
        "SELECT face, person FROM tags JOIN spellings USING (key) WHERE guessed AND face IN scope"
    )
    listed = defaultdict(set)
    for picture, person in store.rows(
        """SELECT picture, person FROM captions JOIN spellings USING (key) WHERE NOT EXISTS (
            SELECT 1 FROM faces WHERE picture = captions.picture AND id NOT IN scope
            AND person = spellings.person)"""
    ):
        listed[picture].add(person)
    faces = defaultdict(list)
    for row in np.flatnonzero(np.isin(table.pictures, list(listed))).tolist():
        faces[int(table.pictures[row])].append(row)
    return Hints(_by_row(table, guesses), [(faces[picture], listed[picture]) for picture in faces])


def dates(store: Store, table: FaceTable) -> Rows:
    """When each face was photographed, in years, or NaN. A file's own time does not count."""
    dated = store.rows(
        """SELECT id, min(substr(date, 1, 4) + iif(length(date) > 4, substr(date, 6, 2) - 0.5, 6)
            / 12.0) FROM scope CROSS JOIN faces ON id = face CROSS JOIN files USING (picture)
        WHERE date_source != 'file' AND date NOT NULL GROUP BY face"""
    )
    years = np.full(len(table), np.nan)
    years[table.rows_of([face for face, _ in dated])] = [year for _, year in dated]
    return years


def versions(store: Store, table: FaceTable) -> Rows | None:
    """For each face, the id that all its versions share; None if no photo was edited."""
    pairs = store.rows("SELECT face, first FROM same_faces WHERE face IN scope")
    if not pairs:
        return None
    numbers = table.ids.copy()
    numbers[table.rows_of([face for face, _ in pairs])] = [first for _, first in pairs]
    return numbers


def widen_to_versions(store: Store) -> None:
    store.run(
        """INSERT OR IGNORE INTO scope (face) SELECT face FROM same_faces
        WHERE first IN (SELECT first FROM same_faces WHERE face IN scope)
            AND face NOT IN (SELECT face FROM ignored)"""
    )


def widen_to_captions(store: Store) -> None:
    """A caption may mean any unnamed person in its photo, so all of them are judged together."""
    store.run(
        """INSERT OR IGNORE INTO scope (face) SELECT id FROM faces WHERE person IN (
            SELECT person FROM faces WHERE person NOT IN (SELECT person FROM people)
            AND picture IN (
                SELECT picture FROM faces WHERE id IN scope
                AND picture IN (SELECT picture FROM captions)))"""
    )


def _by_row(table: FaceTable, pairs: list[Any]) -> list[tuple[int, int]]:
    rows = table.rows_of([face for face, _ in pairs]).tolist()
    return [(row, value) for row, (_, value) in zip(rows, pairs, strict=True)]
