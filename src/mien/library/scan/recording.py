"""Put what a worker read into the library."""

import os
from dataclasses import replace
from pathlib import Path

from mien.library.db.folders import stamp_of
from mien.library.db.pictures import shots
from mien.library.db.pictures.faces import StoredFace, store_face
from mien.library.db.pictures.places import Place, forgotten_places, pair_places, places_of
from mien.library.db.store import LIST, SPOKEN_OF, Store, listed
from mien.library.metadata.importing import import_tags
from mien.library.records import Skipped
from mien.library.scan.readings import Copy, FileFacts, Half, Picture, Reading
from mien.library.scan.shots import linking
from mien.library.scan.shots.file_clues import FileClues
from mien.library.scan.shots.finder import ShotFinder, picture_with_hash
from mien.media.files.walk import Entry
from mien.media.metadata.dates import date_of
from mien.models.catalogue import ModelChoice

# Archives and cameras without a clock write 1601, 1970 or 1980, which is no time at all.
_EARLIEST_FILE_TIME = (1981 - 1970) * 365 * 86400 * 10**9


class Recorder:
    """Records the files of one scan. `gone` are the pictures whose last file has just vanished."""

    def __init__(
        self, store: Store, choice: ModelChoice, finder: ShotFinder, gone: frozenset[int]
    ) -> None:
        self.store, self.choice = store, choice
        self.searched: dict[bytes, int] = {}  # the picture of each digest that a `Copy` may have
        self._finder, self._gone = finder, gone

    def record(self, entry: Entry, reading: Reading) -> list[Skipped]:
        """Save one file. Returns what in its metadata had to be passed over."""
        store, path = self.store, os.fsencode(entry.path)
        if isinstance(reading, Half):
            store.run(
                """REPLACE INTO files (path, digest, size, mtime_ns, sidecars, orientation)
                VALUES (?, x'', ?, ?, ?, 1)""",
                path, entry.size, entry.mtime_ns, stamp_of(entry),
            )  # fmt: skip
            return []
        facts = reading.facts
        before = store.rows("SELECT picture FROM files WHERE path = ?", path)
        if isinstance(reading, Copy):
            picture = self.searched[facts.digest]
        else:
            clues = FileClues(Path(entry.path), facts.taken, before[0][0] if before else None)
            picture = self._picture(entry, facts, reading.picture, clues._replace(gone=self._gone))
        first_ns = _earliest_time(store, picture, entry.mtime_ns)
        date = date_of(entry.path, facts.taken, facts.tags, first_ns)
        store.run(
            """REPLACE INTO files (path, picture, digest, size, mtime_ns, first_ns, sidecars,
                orientation, taken, date, date_source) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
            path, picture, facts.digest, entry.size, entry.mtime_ns, first_ns, stamp_of(entry),
            facts.orientation, facts.taken, date.value, date.source,
        )  # fmt: skip
        if not before:
            _mark_left_behind(store, picture, path)
        problems = [Skipped(Path(file), reason) for file, reason in facts.tags.problems]
        return problems + import_tags(store, picture, path, facts.tags, is_known=bool(before))

    def _picture(self, entry: Entry, facts: FileFacts, found: Picture, clues: FileClues) -> int:
        """The same bytes come first, since another release may decode them to other pixels."""
        store, identity = self.store, self.choice.identity
        known = store.value(
            "SELECT picture FROM files WHERE size = ? AND digest = ? AND picture NOT NULL",
            entry.size, facts.digest,
        ) or picture_with_hash(store, found)  # fmt: skip
        if known:
            return record_picture(store, found, identity, known)
        versions = self._finder.versions(found, clues)
        linking.carry_forgotten(store, found, versions)
        picture = record_picture(store, found, identity, None)
        if versions:
            linking.link(store, picture, found, versions, clues.replaces)
        return picture


def record_picture(store: Store, found: Picture, identity: str, picture: int | None) -> int:
    """Add a picture, or bring a known one's faces up to date with the model."""
    if picture is None:
        picture = store.value(
            """INSERT INTO pictures (hash, kind, width, height, duration, model)
            VALUES (?, ?, ?, ?, ?, '') RETURNING id""",
            found.hash, found.kind, *found.size, found.duration,
        )  # fmt: skip
        known: dict[int, Place] = {}
    elif store.value(
        "SELECT model = ? AND partial <= ? FROM pictures WHERE id = ?",
        identity, found.partial, picture,
    ):  # fmt: skip
        return picture
    else:
        known = places_of(store, picture)
    forgotten = forgotten_places(store, picture)
    kept = [
        (face, path)
        for face, path in zip(
            found.faces, found.track_paths or [b""] * len(found.faces), strict=True
        )
        if not any(map(Place.of(face).likeness, forgotten))
    ]
    pairs = pair_places([Place.of(face) for face, _ in kept], known)
    for index, (face, path) in enumerate(kept):
        number = store_face(store, picture, face, pairs.get(index))
        if path:
            store.run("REPLACE INTO track_paths (face, boxes) VALUES (?, ?)", number, path)
    for lost in known.keys() - pairs.values():
        store.run(f"DELETE FROM faces WHERE id = ? AND NOT {SPOKEN_OF}", lost)
        store.run("DELETE FROM embeddings WHERE face = ?", lost)
        store.run("UPDATE faces SET quality = 0, settled = 0 WHERE id = ?", lost)
    store.run(
        "UPDATE pictures SET model = ?, thumbnail = ?, partial = ? WHERE id = ?",
        identity, found.thumbnail, found.partial, picture,
    )  # fmt: skip
    if known and len(shots.moves_to_versions(store, picture)) > 1:
        linking.rejoin(store, picture)
    return picture


def remeasure_arrays(store: Store, choice: ModelChoice) -> None:
    """Faces enrolled from arrays have no file, so a new model measures their portraits."""
    from mien.library.db.pictures.portraits import portrait_of
    from mien.media.photo.reader import open_photo
    from mien.models.loading import load
    from mien.models.pipeline.finder import find_faces

    with store.writing():
        stale = "SELECT id FROM pictures WHERE kind = 'array' AND model != ?"
        for face, picture, *box in store.rows(
            f"SELECT id, picture, x, y, w, h FROM faces WHERE picture IN ({stale})", choice.identity
        ):
            jpeg = portrait_of(store, face)
            store.run("DELETE FROM embeddings WHERE face = ?", face)
            for found in find_faces(load(choice), open_photo(jpeg))[:1]:
                measured = replace(StoredFace.of(found, jpeg), box=tuple(box))
                store_face(store, picture, measured, face)
        store.run(
            f"UPDATE pictures SET model = ? WHERE id IN ({stale})", choice.identity, choice.identity
        )


def _earliest_time(store: Store, picture: int, mtime_ns: int) -> int:
    """Copying and editing renew a file's time, so the earliest of the shot's files counts."""
    seen = store.column(
        f"SELECT ifnull(first_ns, mtime_ns) FROM files WHERE picture IN {LIST} LIMIT 64",
        listed(shots.moves_to_versions(store, picture)),
    )
    return min((time for time in (mtime_ns, *seen) if time > _EARLIEST_FILE_TIME), default=mtime_ns)


def _mark_left_behind(store: Store, picture: int, path: bytes) -> None:
    """A file may have come here from a folder that this scan does not look at."""
    others = "SELECT path FROM files WHERE picture = ? AND NOT missing AND path != ? LIMIT 16"
    for other in store.column(others, picture, path):
        if not Path(os.fsdecode(other)).exists():
            store.run("UPDATE files SET missing = 1 WHERE path = ?", other)
