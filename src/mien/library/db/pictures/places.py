"""Tell when two boxes mark the same face."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from mien.library.db.store import Store
from mien.media.images import Box, iou, overlap

_SAME_FACE = 0.25
_LOOSEST_FRAME = 8  # other programs frame the whole head: up to this many times the area


class Place(NamedTuple):
    box: Box
    start: float | None = None
    end: float | None = None

    @classmethod
    def of(cls, face: Any) -> "Place":
        return cls(face.box, face.start, face.end)

    def likeness(self, other: "Place") -> float:
        """From 0, for different faces, to 1."""
        boxes = iou(self.box, other.box)
        if self.start is None or self.end is None or other.start is None or other.end is None:
            small, large = sorted(box[2] * box[3] for box in (self.box, other.box))
            framed = overlap(self.box, other.box) > 0.7 * small and large < _LOOSEST_FRAME * small
            return boxes if boxes >= _SAME_FACE or framed else 0
        shared = min(self.end, other.end) - max(self.start, other.start)
        times = shared / (max(self.end, other.end) - min(self.start, other.start) or 1)
        # Two searches may pick different best frames, so the boxes need only touch.
        return times * boxes if times >= _SAME_FACE else 0


def places_of(store: Store, picture: int) -> dict[int, Place]:
    rows = store.rows("SELECT id, x, y, w, h, start, end FROM faces WHERE picture = ?", picture)
    return {row[0]: Place(row[1:5], *row[5:]) for row in rows}


def pair_places(places: Sequence[Place], known: Mapping[int, Place]) -> dict[int, int]:
    """Map indices of `places` to keys of `known`, one to one, the best fits first."""
    fits = [
        (-fit, index, key)
        for index, place in enumerate(places)
        for key, other in known.items()
        if (fit := place.likeness(other))
    ]
    pairs: dict[int, int] = {}
    for _, index, key in sorted(fits):
        if index not in pairs and key not in pairs.values():
            pairs[index] = key
    return pairs


def forgotten_places(store: Store, picture: int) -> list[Place]:
    rows = store.rows(
        "SELECT x, y, w, h, start, end FROM forgotten JOIN pictures USING (hash) WHERE id = ?",
        picture,
    )
    return [Place(row[:4], *row[4:]) for row in rows]


def is_forgotten(store: Store, picture: int, place: Place) -> bool:
    return any(map(place.likeness, forgotten_places(store, picture)))
