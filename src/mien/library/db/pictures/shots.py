"""Shots: a picture together with its edits. What is said of a face holds in every version.

A *move* is a 3 x 3 matrix that takes points of one picture to another, in pixels.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mien.library.db.pictures.faces import add_box
from mien.library.db.pictures.places import Place, is_forgotten, pair_places, places_of
from mien.library.db.registry import STATEMENT_TABLES
from mien.library.db.store import LIST, SPOKEN_OF, Store, listed
from mien.media.images import Box, overlap

Move: TypeAlias = NDArray[Any]

# Tags and enrolments speak of one file, and `drawn` says only how a box came to be.
SHARED_TABLES = tuple(table for table in STATEMENT_TABLES if table not in ("tags", "drawn"))
_LEAST_SHOWN = 0.5  # of a face's box, for a crop still to show that face
_CONTRADICTED = (
    """DELETE FROM assignments WHERE face = ? AND origin = 'user' AND time < (
        SELECT max(time) FROM (SELECT time FROM ignored WHERE face = assignments.face UNION ALL
        SELECT time FROM rejections WHERE (face, person) = (assignments.face, assignments.person)))
    """,
    """DELETE FROM ignored WHERE face = ?1
        AND face IN (SELECT face FROM assignments WHERE face = ?1 AND origin = 'user')""",
    """DELETE FROM rejections WHERE face = ?1
        AND person = (SELECT person FROM assignments WHERE face = ?1 AND origin = 'user')""",
)


def with_versions(store: Store, faces: Iterable[int]) -> list[int]:
    """These faces, and the same faces in the other versions of their shots."""
    return store.column(
        """SELECT value FROM json_each(?1) UNION SELECT face FROM same_faces WHERE first IN (
            SELECT first FROM same_faces WHERE face IN (SELECT value FROM json_each(?1)))""",
        listed(faces),
    )


def moves_to_versions(store: Store, picture: int) -> dict[int, Move]:
    """The move from a picture to each version of its shot, itself included."""
    rows = store.rows(
        """SELECT picture, placement FROM versions
        WHERE shot = (SELECT shot FROM versions WHERE picture = ?)""",
        picture,
    )
    placements = {version: np.frombuffer(blob, "<f8").reshape(3, 3) for version, blob in rows}
    moves = {v: np.linalg.inv(own) @ placements[picture] for v, own in placements.items()}
    return moves or {picture: np.eye(3)}


def other_versions(store: Store, picture: int) -> list[tuple[int, Callable[[Box], Box | None]]]:
    """Each other version, with a function that puts its boxes into this picture."""
    return [
        (version, partial(moved_box, np.linalg.inv(move), size_of(store, picture)))
        for version, move in moves_to_versions(store, picture).items()
        if version != picture
    ]


def show_the_same(store: Store, picture: int, other: int) -> bool:
    """Whether one version can stand for another, which a collage or a close crop cannot."""
    if (move := moves_to_versions(store, picture).get(other)) is None:
        return False
    own, theirs = size_of(store, picture), size_of(store, other)
    areas = own[0] * own[1] * abs(np.linalg.det(move)), theirs[0] * theirs[1]
    shared = moved_box(move, theirs, (0, 0, *own))
    return bool(shared and shared[2] * shared[3] >= _LEAST_SHOWN * max(areas))


def size_of(store: Store, picture: int) -> tuple[int, int]:
    return store.rows("SELECT width, height FROM pictures WHERE id = ?", picture)[0]


def moved_box(move: Move, size: tuple[int, int], box: Box) -> Box | None:
    """Where a box lies in a picture of this size; None if it was cropped away."""
    x, y, width, height = box
    centre = move[:2] @ (x + width / 2, y + height / 2, 1)
    sides = abs(np.linalg.det(move)) ** 0.5 * np.array([width, height])
    if abs(move[0, 1]) > abs(move[0, 0]):
        sides = sides[::-1]
    whole = (*(centre - sides / 2).tolist(), *sides.tolist())
    if overlap(whole, (0, 0, *size)) < _LEAST_SHOWN * sides.prod():
        return None
    left, top = max(whole[0], 0), max(whole[1], 0)
    right, bottom = (min(whole[axis] + whole[axis + 2], size[axis]) for axis in (0, 1))
    return left, top, right - left, bottom - top


def join_shots(store: Store, picture: int, other: int, move: Move) -> None:
    """Make two pictures' shots one. `move` leads from `other` to `picture`."""
    newcomers = moves_to_versions(store, picture)
    shot, blob = next(
        iter(store.rows("SELECT shot, placement FROM versions WHERE picture = ?", other)),
        (other, np.eye(3, dtype="<f8").tobytes()),
    )
    placement = np.frombuffer(blob, "<f8").reshape(3, 3)
    rows = [
        (version, shot, (placement @ np.linalg.inv(onward @ move)).astype("<f8").tobytes())
        for version, onward in newcomers.items()
    ]
    store.run_many(
        "REPLACE INTO versions (picture, shot, placement) VALUES (?, ?, ?)",
        [(other, shot, blob), *rows],
    )


def join_faces(store: Store, face: int, other: int) -> None:
    """Say that two faces are one. Of statements that conflict, the later holds."""
    members = with_versions(store, [face, other])
    store.run_many(
        "REPLACE INTO same_faces (face, first) VALUES (?, ?)",
        [(member, min(members)) for member in members],
    )
    for table in SHARED_TABLES:
        _copy_rows(store, table, face, other)
    for statement in _CONTRADICTED:
        store.run(statement, other)
    _mirror(store, other, SHARED_TABLES)
    store.run(f"UPDATE faces SET settled = 0 WHERE id IN {LIST}", listed(members))


def complete_versions(store: Store, face: int) -> list[int]:
    """Give a face its counterpart in each version that shows it. Returns the faces so joined.

    Where the detector missed it, as in a smaller copy, the counterpart is added.
    """
    ((picture, *box, start, end),) = store.rows(
        "SELECT picture, x, y, w, h, start, end FROM faces WHERE id = ?", face
    )
    members = listed(with_versions(store, [face]))
    done = store.column(f"SELECT picture FROM faces WHERE id IN {LIST}", members)
    joined = []
    for version, move in moves_to_versions(store, picture).items():
        if version in done or not (there := moved_box(move, size_of(store, version), tuple(box))):
            continue
        place = Place(there, start, end)
        if is_forgotten(store, version, place):
            continue
        free = _faces_unknown_to(store, version, picture)
        counterpart = pair_places([place], free).get(0) or _copy_face(
            store, face, version, there, move
        )
        join_faces(store, counterpart, face)
        joined.append(counterpart)
    return joined


def share_statements(store: Store, step: int) -> None:
    """Repeat what a step said of faces in the other versions of their shots, within that step."""
    touched = store.rows(
        f"""SELECT face, group_concat(DISTINCT target) FROM changes CROSS JOIN faces
            ON faces.id = face CROSS JOIN versions USING (picture)
        WHERE step = ? AND target IN {LIST} GROUP BY face ORDER BY max(changes.id) DESC""",
        step, listed(SHARED_TABLES),
    )  # fmt: skip
    for face, tables in touched:
        _mirror(store, face, tables.split(","))
    for face, _ in touched:
        if store.value(f"SELECT {SPOKEN_OF} FROM faces WHERE id = ?", face):
            complete_versions(store, face)


def _mirror(store: Store, face: int, tables: Iterable[str]) -> None:
    """Make a face's counterparts agree with it in these tables, and show them as its person."""
    for other in set(with_versions(store, [face])) - {face}:
        for table in tables:
            store.run(f"DELETE FROM {table} WHERE face = ? AND {_is_shared(table)}", other)
            _copy_rows(store, table, face, other)
        store.run(
            """UPDATE faces SET person = (SELECT person FROM faces WHERE id = ?1)
            WHERE id = ?2 AND person IS NOT (SELECT person FROM faces WHERE id = ?1)""",
            face, other,
        )  # fmt: skip


def _copy_rows(store: Store, table: str, source: int, target: int) -> None:
    """A row of the target's own stays if it is later."""
    columns = ", ".join(column for column in store.columns(table) if column != "face")
    key = "own.person = given.person" if table == "rejections" else "1"
    store.run(
        f"""REPLACE INTO {table} (face, {columns}) SELECT ?2, {columns} FROM {table} AS given
        WHERE face = ?1 AND {_is_shared(table)} AND NOT EXISTS (SELECT 1 FROM {table} AS own
            WHERE own.face = ?2 AND {key} AND {_is_shared(table)} AND own.time >= given.time)""",
        source, target,
    )  # fmt: skip


def _is_shared(table: str) -> str:
    return "origin = 'user'" if table == "assignments" else "1"


def _faces_unknown_to(store: Store, version: int, picture: int) -> dict[int, Place]:
    """The faces of `version` that have no counterpart in `picture` yet."""
    taken = with_versions(store, places_of(store, picture))
    return {face: place for face, place in places_of(store, version).items() if face not in taken}


def _copy_face(store: Store, face: int, picture: int, box: Box, move: Move) -> int:
    """Put a face into another version, with the measurements that it has."""
    copy = add_box(store, picture, box)
    store.run(
        """UPDATE faces SET (start, end, moment) = (SELECT start, end, moment FROM faces
        WHERE id = ?) WHERE id = ?""",
        face, copy,
    )  # fmt: skip
    measured = store.rows(
        """SELECT vector, landmarks, score, quality FROM embeddings JOIN faces ON faces.id = face
        JOIN pictures ON pictures.id = picture
        WHERE face = ? AND model = (SELECT model FROM pictures WHERE id = ?)""",
        face, picture,
    )  # fmt: skip
    for vector, landmarks, score, quality in measured:
        points = np.frombuffer(landmarks, "<f4").reshape(-1, 2) @ move[:2, :2].T + move[:2, 2]
        if np.linalg.det(move) < 0:  # landmarks go from the image's left to its right
            points = points[[1, 0, 2, 4, 3]]
        store.run(
            "INSERT INTO embeddings (face, vector, landmarks, score) VALUES (?, ?, ?, ?)",
            copy, vector, points.astype("<f4").tobytes(), score,
        )  # fmt: skip
        store.run("UPDATE faces SET quality = ? WHERE id = ?", quality, copy)
        store.run(
            "INSERT INTO portraits (face, jpeg) SELECT ?, jpeg FROM portraits WHERE face = ?",
            copy, face,
        )  # fmt: skip
    store.run("INSERT INTO drawn (face, time) SELECT ?, time FROM drawn WHERE face = ?", copy, face)
    return copy
