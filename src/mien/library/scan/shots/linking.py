"""Tie a picture to the other versions of its shot, and hand on what was said of them."""

from collections.abc import Iterable, Sequence

import numpy as np

from mien.library.db.history import copy_history
from mien.library.db.pictures import shots
from mien.library.db.pictures.places import forgotten_places, pair_places, places_of
from mien.library.db.store import SPOKEN_OF, Store
from mien.library.scan.readings import Picture
from mien.library.scan.shots.file_clues import FileClues
from mien.library.scan.shots.finder import ShotFinder, Version, moved_places, stored_picture
from mien.media.images import whole_pixels


def carry_forgotten(store: Store, new: Picture, versions: Sequence[Version]) -> None:
    """Mark the faces that were erased from other versions, before the new faces are stored."""
    for picture, move in _whole_shots(store, versions):
        places = moved_places(dict(enumerate(forgotten_places(store, picture))), move, new)
        if places and not store.value("SELECT 1 FROM forgotten WHERE hash = ?", new.hash):
            store.run_many(
                "INSERT INTO forgotten (hash, x, y, w, h, start, end) VALUES (?, ?, ?, ?, ?, ?, ?)",
                [(new.hash, *whole_pixels(box), *times) for box, *times in places.values()],
            )


def link(
    store: Store, picture: int, new: Picture, versions: Sequence[Version], replaces: int | None
) -> None:
    """Join a stored picture to these versions. `replaces` is the one that was in its file."""
    sources = list(_whole_shots(store, versions))
    for other, move in versions:
        shots.join_shots(store, picture, other, move)
    origins: dict[int, int] = {}
    for source in sources:
        origins = _join_faces(store, picture, new, source) | origins
    for version in shots.moves_to_versions(store, picture):
        spoken = f"SELECT id FROM faces WHERE picture = ? AND {SPOKEN_OF}"
        for face in store.column(spoken, version):
            origins |= dict.fromkeys(shots.complete_versions(store, face), face)
    copy_history(store, origins)
    for other, move in sorted(sources, key=lambda source: source.picture != replaces):
        _carry_tags(store, picture, other, is_replaced=other == replaces)
        if len(moved_places(places := places_of(store, other), move, new)) == len(places):
            _copy(store, "captions", "picture", other, picture)


def link_gone(store: Store, finder: ShotFinder, pictures: Iterable[int]) -> None:
    """Look once more for versions of pictures whose last file is gone, if anything was said.

    A library of format 1 has copies that were never compared.
    """
    for picture in pictures:
        if store.value(f"SELECT 1 FROM faces WHERE picture = ? AND {SPOKEN_OF}", picture):
            old = stored_picture(store, picture)
            for other, move in finder.versions(old, FileClues.of(store, picture), own=picture):
                if other not in shots.moves_to_versions(store, picture):
                    back = Version(picture, np.linalg.inv(move))
                    link(store, other, stored_picture(store, other), [back], None)
                    store.run("UPDATE faces SET settled = 0 WHERE picture = ?", other)


def _whole_shots(store: Store, versions: Sequence[Version]) -> Iterable[Version]:
    for picture, move in versions:
        onward = shots.moves_to_versions(store, picture)
        for other in sorted(onward, key=lambda other: other != picture):
            yield Version(other, move @ np.linalg.inv(onward[other]))


def _carry_tags(store: Store, picture: int, other: int, *, is_replaced: bool) -> None:
    """An enrolment is of one file, so it passes only to that file's new content."""
    for face, source in store.rows(
        """SELECT new.id, old.id FROM faces AS new CROSS JOIN same_faces AS a ON a.face = new.id
        CROSS JOIN same_faces AS b ON b.first = a.first CROSS JOIN faces AS old ON old.id = b.face
        WHERE new.picture = ? AND old.picture = ?""",
        picture, other,
    ):  # fmt: skip
        for table in ("tags", "assignments") if is_replaced else ("tags",):
            _copy(store, table, "face", source, face)


def _copy(store: Store, table: str, key: str, source: int, target: int) -> None:
    columns = ", ".join(column for column in store.columns(table) if column != key)
    store.run(
        f"""INSERT OR IGNORE INTO {table} ({key}, {columns})
        SELECT ?, {columns} FROM {table} WHERE {key} = ?""",
        target, source,
    )  # fmt: skip


def rejoin(store: Store, picture: int) -> None:
    """Find the counterparts of a picture's faces again, after they were measured anew."""
    new = stored_picture(store, picture)
    for other, move in shots.moves_to_versions(store, picture).items():
        if other != picture:
            _join_faces(store, picture, new, Version(other, np.linalg.inv(move)))


def _join_faces(store: Store, picture: int, new: Picture, version: Version) -> dict[int, int]:
    """Join the faces that lie in one place. Returns those of `picture`, with their counterparts."""
    own = places_of(store, picture)
    theirs = moved_places(places_of(store, version.picture), version.move, new)
    joined = {}
    for index, source in pair_places(list(own.values()), theirs).items():
        if (face := list(own)[index]) not in shots.with_versions(store, [source]):
            shots.join_faces(store, face, source)
            joined[face] = source
    return joined
