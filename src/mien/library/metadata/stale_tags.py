"""Names in a picture's metadata that are no news.

mien wrote them itself, or they were left behind by the picture that this one replaced. Importing
them would bring back a name that was undone, or put it on the wrong face.
"""

from collections.abc import Iterable

from mien.library.db.naming import name_key
from mien.library.db.places import Place
from mien.library.db.store import Store
from mien.media.images import whole_pixels
from mien.media.metadata.reader import Region, Tags

_NO_BOX = (0, 0, 0, 0)


class Echoes:
    def __init__(self, store: Store, picture: int) -> None:
        rows = store.rows("SELECT key, x, y, w, h FROM echoes WHERE picture = ?", picture)
        self._boxes = [(row[0], row[1:]) for row in rows]
        self.keys = {key for key, _ in self._boxes}

    def has_region(self, region: Region) -> bool:
        return any(
            key == name_key(region.name)
            and box != _NO_BOX
            and Place(box).likeness(Place(region.box))
            for key, box in self._boxes
        )

    def has_name(self, name: str) -> bool:
        return (name_key(name), _NO_BOX) in self._boxes


def note_export(store: Store, picture: int, regions: Iterable[Region]) -> None:
    store.run("DELETE FROM echoes WHERE picture = ? AND w > 0", picture)
    _add(store, picture, regions)


def note_leftovers(store: Store, picture: int, tags: Tags) -> None:
    _add(store, picture, [*tags.regions, *(Region(name, _NO_BOX) for name in tags.names)])


def _add(store: Store, picture: int, regions: Iterable[Region]) -> None:
    store.run_many(
        "INSERT OR IGNORE INTO echoes VALUES (?, ?, ?, ?, ?, ?)",
        [
            (picture, name_key(name), *(box if box == _NO_BOX else whole_pixels(box)))
            for name, box, _ in regions
        ],
    )
