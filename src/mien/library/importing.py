"""Names in: tie the regions and captions of a file's metadata to its faces."""

from mien.library.matching import Place, forgotten_places, pair_places, places_of
from mien.library.naming import LONGEST_NAME, name_key, tidy_name
from mien.library.store import SPOKEN_OF, Store
from mien.media.images import Box, whole_pixels
from mien.media.regions import Tags


def import_tags(store: Store, picture: int, tags: Tags) -> None:
    """Replace what was imported before. A sidecar that has merely gone takes no names with it."""
    if not (tags.has_region_list or tags.regions or tags.names):
        return
    before = _imported(store, picture)
    forgotten = forgotten_places(store, picture)
    if tags.has_region_list or tags.regions:
        store.run(
            "DELETE FROM tags WHERE face IN (SELECT id FROM faces WHERE picture = ?)", picture
        )
        regions = [r for r in tags.regions if not any(map(Place(r.box).likeness, forgotten))]
        pairs = pair_places([Place(region.box) for region in regions], places_of(store, picture))
        for index, region in enumerate(regions):
            face = pairs.get(index) or add_box(store, picture, region.box)
            store.run(
                "INSERT INTO tags VALUES (?, ?, ?, ?)", face, *_spelt(region.name), region.guessed
            )
    store.run("DELETE FROM captions WHERE picture = ?", picture)
    if not forgotten:  # a caption could bring a forgotten name back
        store.run_many(
            "INSERT OR IGNORE INTO captions (picture, name, key) VALUES (?, ?, ?)",
            [(picture, *_spelt(name)) for name in tags.names],
        )
    if _imported(store, picture) != before:
        store.run("UPDATE faces SET settled = 0 WHERE picture = ?", picture)
        delete_idle_boxes(store, picture)


def came_with(store: Store, old: int, new: int, tags: Tags) -> bool:
    """Whether these are just the names that picture `old` had, and `new` has not inherited them."""
    return keys_in(tags) == {key for _, key, _ in _imported(store, old)} and not _imported(
        store, new
    )


def keys_in(tags: Tags) -> set[str]:
    return {name_key(name) for name in (*tags.names, *(region.name for region in tags.regions))}


def add_box(store: Store, picture: int, box: Box) -> int:
    """A face that someone marked and no detector found. It has no vector, and teaches nothing."""
    return store.value(
        "INSERT INTO faces (picture, x, y, w, h) VALUES (?, ?, ?, ?, ?) RETURNING id",
        picture,
        *whole_pixels(box),
    )


def delete_idle_boxes(store: Store, picture: int) -> None:
    """Remove the undetected boxes that nothing speaks of any more."""
    store.run(
        f"""DELETE FROM faces WHERE picture = ? AND NOT {SPOKEN_OF}
        AND id NOT IN (SELECT face FROM embeddings)""",
        picture,
    )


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
