"""Erase a person's face data for good."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from mien.errors import UnreadableFileError
from mien.library.arguments import Who
from mien.library.db import history, naming
from mien.library.db.folders import holds, veil_dropped
from mien.library.db.opening import safety_copies
from mien.library.db.pictures.shots import with_versions
from mien.library.db.pictures.vectors import load_faces
from mien.library.db.precedence import identities
from mien.library.db.registry import STATEMENT_TABLES, TABLES
from mien.library.db.session import Session, stored_thresholds
from mien.library.db.store import LIST, Store, listed
from mien.library.grouping.clusters import measure_clusters
from mien.library.metadata import importing
from mien.library.metadata.forgetting import erase_mentions, exported_keys
from mien.library.records import Forgotten
from mien.media.files.walk import walk
from mien.media.metadata.reader import read_tags
from mien.media.photo.reader import open_photo
from mien.people.gallery import Gallery
from mien.progress import Progress

logger = logging.getLogger(__name__)

_BATCH = 10_000  # faces in memory at a time
_FACES_TO_KNOW_BY = 500
_WORDS = re.compile(r"[^\W\d_]+")


def forget(session: Session, who: Who, progress: Progress) -> Forgotten:
    store = session.store
    with session.scanning():
        person = naming.find_person(store, who, or_ignored=True)
        progress("Erasing", 0, None)
        with store.spilling():
            with store.writing():
                people = identities(store, person)
                faces = _faces_of(store, people)
                keys = _names_of(store, people, faces)
                paths = _paths_of(store, faces, keys)
                neighbours = history.exchanged_with(store, people, faces)
                erase_mentions(store, people, faces, keys)
                _erase_faces(store, faces)
                _erase_person(store, people, keys)
                _erase_paths(store, keys)
                _erase_traces(store, neighbours)
                store.run("DELETE FROM steps")
                history.note_correction(store)
            for copy in (copies := safety_copies(store.path)):
                copy.unlink()
            store.run("VACUUM")  # rebalancing may have left old rows in the gaps of pages
    session.cache.clear()
    if keys and (away := sum(not path.exists() for path in paths)):
        logger.warning("%d of their files are not at hand, and may still hold the name.", away)
    if named := next((path for path in paths if _is_in_path(keys, path)), None):
        logger.warning(
            "The name is in paths such as %s. Rename those, or a scan stores them again.", named
        )
    return Forgotten(len(faces), _files_naming(keys, paths), copies)


def _faces_of(store: Store, people: list[int]) -> list[int]:
    """Those shown as the person, and the ignored ones that were, or that look like them."""
    faces = store.column(
        f"""SELECT id FROM faces WHERE person IN {LIST}
        UNION SELECT face FROM ignored WHERE former IN {LIST}""",
        listed(people), listed(people),
    )  # fmt: skip
    return with_versions(store, {*faces, *_ignored_like(store, faces)})


def _ignored_like(store: Store, faces: list[int]) -> Iterator[int]:
    sample = faces[:: len(faces) // _FACES_TO_KNOW_BY + 1]
    known = load_faces(store, f"id IN {LIST}", listed(sample))
    vectors = known.vectors[known.quality > 0]
    if not len(vectors):
        return
    gallery = Gallery(vectors, np.ones(len(vectors), int), stored_thresholds(store))
    ignored = store.column("SELECT face FROM ignored JOIN embeddings USING (face)")
    for start in range(0, len(ignored), _BATCH):
        table = load_faces(store, f"id IN {LIST}", listed(ignored[start : start + _BATCH]))
        matches = gallery.match(table.vectors, table.quality)
        yield from (int(face) for face, m in zip(table.ids, matches, strict=True) if m.person)


def _names_of(store: Store, people: list[int], faces: list[int]) -> list[str]:
    """The keys of their name and their former ones, but for those that someone else has now."""
    return exported_keys(store, people, faces) + store.column(
        """SELECT key FROM people WHERE person IN (SELECT value FROM json_each(?1))
        UNION SELECT key FROM spellings WHERE person IN (SELECT value FROM json_each(?1))
        EXCEPT SELECT key FROM people WHERE person NOT IN (SELECT value FROM json_each(?1))""",
        listed(people),
    )


def _erase_faces(store: Store, faces: list[int]) -> None:
    """Only each face's place in its picture stays, so that no scan brings it back."""
    ids = listed(faces)
    store.run(
        f"""INSERT INTO forgotten (hash, x, y, w, h, start, end)
        SELECT hash, x, y, w, h, start, end
        FROM faces JOIN pictures ON pictures.id = picture WHERE faces.id IN {LIST}""",
        ids,
    )
    for table in STATEMENT_TABLES:
        store.run(f"DELETE FROM {table} WHERE face IN {LIST}", ids)
    store.run(f"DELETE FROM faces WHERE id IN {LIST}", ids)


def _erase_traces(store: Store, neighbours: list[int]) -> None:
    """Means are worked out again, since one could be solved for the faces that went into it."""
    thresholds = stored_thresholds(store)
    if thresholds.provisional and thresholds.kinds:  # a score fitted to the library's own faces
        store.run("DELETE FROM settings WHERE key = 'thresholds'")
        store.run("DELETE FROM clusters")
        store.run("UPDATE faces SET settled = 0")
    elif store.value("SELECT 1 FROM clusters LIMIT 1"):
        measure_clusters(store, neighbours)


def _erase_person(store: Store, people: list[int], keys: list[str]) -> None:
    for table in TABLES:
        for column in table.people:
            store.run(f"DELETE FROM {table.name} WHERE {column} IN {LIST}", listed(people))
        if table.name_key:
            store.run(f"DELETE FROM {table.name} WHERE {table.name_key} IN {LIST}", listed(keys))
    # A namesake takes over the spelling.
    store.run("INSERT OR IGNORE INTO spellings (key, person) SELECT key, person FROM people")


def _erase_paths(store: Store, keys: list[str]) -> None:
    """Paths that spell the name go too, unless the library needs them for other people.

    The name may well be that of the home folder, or of a month.
    """
    needed = """SELECT 1 FROM files JOIN pictures ON id = picture WHERE path = ?
        AND hash NOT IN (SELECT hash FROM forgotten) AND id IN (SELECT picture FROM faces)"""
    for path in _spelling_out(store, keys, "files", "path"):
        if not store.value(needed, path):
            store.run("DELETE FROM files WHERE path = ?", path)
    for table in TABLES:
        if table.path and table.name != "files":
            for path in _spelling_out(store, keys, table.name, table.path):
                if table.name == "dropped":  # which must stay left out
                    veil_dropped(store, Path(os.fsdecode(path)))
                elif not holds(store, Path(os.fsdecode(path))):
                    store.run(f"DELETE FROM {table.name} WHERE {table.path} = ?", path)


def _spelling_out(store: Store, keys: list[str], table: str, column: str) -> list[bytes]:
    starts = [(_WORDS.findall(key) or [key])[0].encode() for key in keys]  # a quick first test
    return [
        path
        for batch in (store.batches(f"SELECT {column} FROM {table}") if keys else ())
        for (path,) in batch
        if (not path.isascii() or any(start in path.lower() for start in starts))
        and _is_in_path(keys, Path(os.fsdecode(path)))
    ]


def _is_in_path(keys: list[str], path: Path) -> bool:
    def words(text: str) -> str:
        return f" {' '.join(_WORDS.findall(text))} "

    spelt = words(naming.name_key(str(path)))
    return any(words(key).strip() and words(key) in spelt for key in keys) or any(
        naming.name_key(part) in keys for part in path.parts
    )


def _paths_of(store: Store, faces: list[int], keys: list[str]) -> list[Path]:
    paths = store.column(
        """SELECT path FROM files WHERE picture IN (
            SELECT picture FROM faces WHERE id IN (SELECT value FROM json_each(?1))
                OR id IN (SELECT face FROM tags WHERE key IN (SELECT value FROM json_each(?2)))
            UNION SELECT picture FROM captions WHERE key IN (SELECT value FROM json_each(?2)))""",
        listed(faces), listed(keys),
    )  # fmt: skip
    return [Path(os.fsdecode(path)) for path in paths]


def _files_naming(keys: list[str], paths: list[Path]) -> list[Path]:
    """The sidecars, and the photos themselves, whose metadata has the name."""
    holders = set()
    for path in paths if keys else []:
        for entry in walk(path, on_error=lambda *_: None):
            photo = None
            with suppress(UnreadableFileError, OSError):
                photo = open_photo(path) if entry.kind == "photo" else None
            if importing.keys_in(read_tags(entry.path, (), photo)) & set(keys):
                holders.add(path)
            if photo:
                photo.xmp = None
            holders.update(
                Path(sidecar)
                for sidecar in entry.sidecars
                if importing.keys_in(read_tags(entry.path, [sidecar], photo)) & set(keys)
            )
    return sorted(holders)
