"""The names that a file's metadata holds now, each with the face that its box lies on."""

from dataclasses import dataclass
from typing import Any

from mien.library.db.naming import LONGEST_NAME, name_key, tidy_name
from mien.library.db.pictures.places import Place, forgotten_places, pair_places, places_of
from mien.library.db.store import Store
from mien.library.metadata.mentions import Mention, Role
from mien.media.images import Box
from mien.media.metadata.reader import Listing, Region, Tags
from mien.media.metadata.regions import as_written, same_place

_LATEST_NS = 9 * 10**18  # SQLite's integers end in the year 2262


@dataclass(eq=False)
class Listed:
    """One name in one source."""

    listing: Listing
    name: str
    key: str
    in_force: bool  # no other source overrules it
    region: Region | None = None  # None for a caption
    box: Box | None = None  # as in `Mention`
    face: int | None = None
    is_forgotten: bool = False  # it lies where a forgotten face was
    was: Mention | None = None  # None if it is new since the file's record was made

    @property
    def in_sidecar(self) -> bool:
        """Whether an XMP sidecar holds it, which is all that mien can write to."""
        return is_sidecar(self.listing.source)

    @property
    def changed(self) -> float:
        """When its source was last saved, in seconds since 1970."""
        return self.listing.changed_ns / 1e9

    def is_like(self, other: "Mention | Listed") -> bool:
        return self.key == other.key and self.lies_on(other)

    def lies_on(self, other: "Mention | Listed") -> bool:
        if self.box and other.box:
            return same_place(self.box, other.box)
        return self.box is other.box

    def mention(self, role: Role, **fields: Any) -> Mention:
        """As a record holds it."""
        own = Mention(self.listing.source, self.key, self.box, role, self.face, since=self.changed)
        return self.renewed(own._replace(**fields))

    def renewed(self, mention: Mention) -> Mention:
        """An earlier mention of it, with where and when it was last read."""
        changed_ns = max(-_LATEST_NS, min(self.listing.changed_ns, _LATEST_NS))
        return mention._replace(source=self.listing.source, changed_ns=changed_ns)


def is_sidecar(source: str) -> bool:
    return source.endswith(".xmp")


def listed_names(store: Store, picture: int, tags: Tags) -> list[Listed]:
    """Every source's names; those in force come first."""
    if not any(listing.regions or listing.names for listing in tags.listings):
        return []
    (size,) = store.rows("SELECT width, height FROM pictures WHERE id = ?", picture)
    places, forgotten = places_of(store, picture), forgotten_places(store, picture)
    in_force, found = {*tags.regions, *tags.names}, []
    for listing in tags.listings:
        regions = listing.regions
        # The forgotten places compete with the faces, under negative ids.
        rivals = places | {-1 - index: place for index, place in enumerate(forgotten)}
        pairs = pair_places([Place(region.box) for region in regions], rivals)
        for index, region in enumerate(regions):
            box, face = as_written(region.box, size, listing.orientation), pairs.get(index)
            one = Listed(listing, *_spelt(region.name), region in in_force, region, box, face)
            if face and face < 0:
                one.face, one.is_forgotten = None, True
            found.append(one)
        names = dict.fromkeys(listing.names)
        found += [Listed(listing, *_spelt(name), name in in_force) for name in names]
    return sorted((one for one in found if one.key), key=lambda one: not one.in_force)


def _spelt(name: str) -> tuple[str, str]:
    name = tidy_name(name)[:LONGEST_NAME]
    return name, name_key(name)
