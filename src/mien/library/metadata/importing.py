"""Names in: tie the regions and captions of a file's metadata to its faces."""

import logging
import os

from mien.library.db import naming
from mien.library.db.faces import add_box, delete_idle_boxes
from mien.library.db.naming import LONGEST_NAME, name_key, tidy_name
from mien.library.db.places import Place, forgotten_places, pair_places, places_of
from mien.library.db.store import LIST, Store, listed
from mien.library.metadata.stale_tags import Echoes
from mien.media.metadata.reader import Region, Tags

logger = logging.getLogger(__name__)


def import_tags(store: Store, picture: int, path: bytes, tags: Tags, *, is_news: bool) -> None:
    """Replace what was imported before. A sidecar that has merely gone takes no names with it.

    Where other files show the picture too, this one only adds to their names, unless its metadata
    has just changed (`is_news`): then it may also correct them.
    """
    if not (tags.has_region_list or tags.regions or tags.names):
        return
    before, echoes = _imported(store, picture), Echoes(store, picture)
    has_copies = is_copied(store, picture, path)
    forgotten = forgotten_places(store, picture)
    if tags.has_region_list or tags.regions:
        regions = [r for r in tags.regions if not any(map(Place(r.box).likeness, forgotten))]
        pairs = pair_places([Place(region.box) for region in regions], places_of(store, picture))
        echoed = {index for index, region in enumerate(regions) if echoes.has_region(region)}
        if not has_copies:
            store.run(
                f"""DELETE FROM tags WHERE face IN (SELECT id FROM faces WHERE picture = ?)
                AND face NOT IN {LIST} AND key NOT IN {LIST}""",
                picture, listed(pairs[index] for index in echoed if index in pairs),
                listed(name_key(regions[index].name) for index in echoed),
            )  # fmt: skip
        for index, region in enumerate(regions):
            if index not in echoed:
                face = pairs.get(index) or add_box(store, picture, region.box)
                _tag(store, face, region, path, overrules=is_news or not has_copies)
    if not has_copies:
        store.run(
            f"DELETE FROM captions WHERE picture = ? AND key NOT IN {LIST}",
            picture, listed(map(name_key, filter(echoes.has_name, tags.names))),
        )  # fmt: skip
    for name, key in (_spelt(name) for name in tags.names if not echoes.has_name(name)):
        # Beside a forgotten face, a name that no one has is likely the forgotten one.
        if not forgotten or store.value("SELECT 1 FROM spellings WHERE key = ?", key):
            store.run("INSERT OR IGNORE INTO captions VALUES (?, ?, ?)", picture, key, name)
    if _imported(store, picture) != before:
        store.run("UPDATE faces SET settled = 0 WHERE picture = ?", picture)
        delete_idle_boxes(store, picture)


def _tag(store: Store, face: int, region: Region, path: bytes, *, overrules: bool) -> None:
    name, key = _spelt(region.name)
    held = store.value("SELECT name FROM tags WHERE face = ? AND NOT guessed", face)
    said = store.value(
        """SELECT name FROM people WHERE person IN (SELECT person FROM assignments WHERE face = ?1
            UNION SELECT person FROM anchors WHERE face = ?1 AND stated)
        AND person IS NOT (SELECT person FROM spellings WHERE key = ?)""",
        face, key,
    )  # fmt: skip
    if said and not region.guessed:
        logger.warning(
            "%s names a face %s, but you said %s. Kept that; `mien assign %d` changes it.",
            os.fsdecode(path), name, said, face,
        )  # fmt: skip
    if overrules or held is None:
        store.run("REPLACE INTO tags VALUES (?, ?, ?, ?)", face, name, key, region.guessed)
    elif name_key(held) != key:
        logger.warning(
            "%s names a face %s, but a copy of it says %s. Kept %s.",
            os.fsdecode(path), name, held, held,
        )  # fmt: skip


def is_copied(store: Store, picture: int, path: bytes) -> bool:
    """Whether another file that is at hand shows the picture."""
    others = "SELECT 1 FROM files WHERE picture = ? AND NOT missing AND path != ? LIMIT 1"
    return bool(store.value(others, picture, path))


def keys_of(store: Store, picture: int) -> set[str]:
    """The names that the picture's metadata is known to hold."""
    return {key for _, key, _ in _imported(store, picture)} | Echoes(store, picture).keys


def keys_in(tags: Tags) -> set[str]:
    return {name_key(name) for name in (*tags.names, *(region.name for region in tags.regions))}


def _spelt(name: str) -> tuple[str, str]:
    name = tidy_name(name)[:LONGEST_NAME]
    return name, name_key(name)


def _imported(store: Store, picture: int) -> set[tuple[int, str, bool]]:
    return set(
        store.rows(
            """SELECT face, key, guessed FROM tags JOIN faces ON id = face WHERE picture = ?1
            UNION ALL SELECT 0, key, 0 FROM captions WHERE picture = ?1""",
            picture,
        )
    )


def name_tagged_people(store: Store) -> None:
    """Make a person for each name that metadata brings, under the id of its group if it can."""
    for key, name, face in store.rows(
        """SELECT key, name, face FROM tags WHERE key NOT IN (SELECT key FROM spellings)
        UNION ALL
        SELECT key, name, NULL FROM captions WHERE key NOT IN (SELECT key FROM spellings)"""
    ):
        if not store.value("SELECT 1 FROM spellings WHERE key = ?", key):
            person = naming.free_group_of(store, face) or naming.new_person(store)
            naming.give_name(store, person, name)
