"""Erase a person's face data for good."""

import logging
import os
import re
from functools import partial
from pathlib import Path

from mien.library.arguments import Who
from mien.library.db import naming
from mien.library.db.registry import STATEMENT_TABLES
from mien.library.db.session import Session
from mien.library.db.store import LIST, Store, listed
from mien.library.metadata import importing
from mien.library.records import Forgotten
from mien.library.scan.edited_files import blanked
from mien.library.scan.reading import attempt
from mien.media.files.walk import walk
from mien.media.metadata.reader import read_tags
from mien.media.photo.reader import open_photo
from mien.progress import Progress

logger = logging.getLogger(__name__)


def forget(session: Session, who: Who, progress: Progress) -> Forgotten:
    store = session.store
    with session.scanning():
        with store.writing():
            person = naming.find_person(store, who)
            keys = store.column("SELECT key FROM spellings WHERE person = ?", person)
            faces = store.column("SELECT id FROM faces WHERE person = ?", person)
            keys += _exported_as(store, faces)
            paths = _paths_of(store, faces, keys)
            holders = _files_naming(keys, paths)
            _erase_faces(store, faces)
            _erase_name(store, person, keys)
            store.run("DELETE FROM steps")
        store.run("VACUUM")
    session.cache.clear()
    if keys and (away := sum(not path.exists() for path in paths)):
        logger.warning("%d of their files are not at hand, and may still hold the name.", away)
    if named := next((path for path in paths if _is_in_path(keys, path)), None):
        logger.warning(
            "The name is in paths such as %s. Rename those, or a scan stores them again.", named
        )
    return Forgotten(len(faces), holders)


def _exported_as(store: Store, faces: list[int]) -> list[str]:
    """Former names of these faces that were written to sidecars, and are no one else's now."""
    return store.column(
        f"""SELECT DISTINCT key FROM faces JOIN echoes USING (picture, x, y, w, h)
        WHERE id IN {LIST} AND key NOT IN (SELECT key FROM spellings)""",
        listed(faces),
    )


def _is_in_path(keys: list[str], path: Path) -> bool:
    words = " ".join(re.findall(r"[^\W\d_]+", naming.name_key(str(path))))
    return any(f" {key} " in f" {words} " for key in keys) or any(
        naming.name_key(part) in keys for part in path.parts
    )


def _erase_faces(store: Store, faces: list[int]) -> None:
    ids = listed(faces)
    store.run(
        f"""INSERT INTO forgotten SELECT hash, x, y, w, h, start, end
        FROM faces JOIN pictures ON pictures.id = picture WHERE faces.id IN {LIST}""",
        ids,
    )
    for picture, thumbnail in store.rows(
        f"""SELECT id, thumbnail FROM pictures
        WHERE thumbnail NOT NULL AND id IN (SELECT picture FROM faces WHERE id IN {LIST})""",
        ids,
    ):
        store.run("UPDATE pictures SET thumbnail = ? WHERE id = ?", blanked(thumbnail), picture)
    for table in STATEMENT_TABLES:
        store.run(f"DELETE FROM {table} WHERE face IN {LIST}", ids)
    store.run(f"DELETE FROM faces WHERE id IN {LIST}", ids)
    if store.setting("crowd") == 1 or not store.value("SELECT 1 FROM embeddings LIMIT 1"):
        store.set("centre", None)  # the mean of one person is that person
        store.run("UPDATE faces SET settled = 0")


def _erase_name(store: Store, person: int, keys: list[str]) -> None:
    for table in "people", "spellings", "assignments", "anchors", "rejections":
        store.run(f"DELETE FROM {table} WHERE person = ?", person)
    store.run("DELETE FROM apart WHERE ? IN (person, other)", person)
    for table in "tags", "captions", "echoes":
        store.run(f"DELETE FROM {table} WHERE key IN {LIST}", listed(keys))
    # An enrolled person's name is in the paths of their photos too.
    for path in store.column(
        """SELECT path FROM files JOIN pictures ON id = picture
        WHERE hash IN (SELECT hash FROM forgotten)"""
    ):
        if _is_in_path(keys, Path(os.fsdecode(path))):
            store.run("DELETE FROM files WHERE path = ?", path)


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
            photo = attempt(partial(open_photo, path)) if entry.kind == "photo" else None
            photo = None if isinstance(photo, str) else photo
            embedded = importing.keys_in(read_tags(entry.path, (), photo))
            if embedded & set(keys):
                holders.add(path)
            if photo:
                photo.xmp = None
            holders.update(
                Path(sidecar)
                for sidecar in entry.sidecars
                if importing.keys_in(read_tags(entry.path, [sidecar], photo)) & set(keys)
            )
    return sorted(holders)
