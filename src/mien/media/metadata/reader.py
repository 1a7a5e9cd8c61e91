"""Names in: who a file's own metadata and its sidecars say is in it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from mien.errors import UnreadableFileError
from mien.media.files.companions import fold
from mien.media.files.kinds import suffix_of
from mien.media.images import Box
from mien.media.metadata import picasa, takeout, xmp
from mien.media.metadata.descriptions import corrected_date
from mien.media.metadata.regions import UNIT, Region, read_sidecar, same_place
from mien.media.metadata.xmp_people import Packet
from mien.media.orientation import Size
from mien.media.photo.reader import Photo

__all__ = ["EMBEDDED", "Listing", "Region", "Tags", "read_tags", "source_of"]

EMBEDDED = ""  # the source of what the photo itself holds

# Most embedded packets name nobody, and are not worth parsing.
_PEOPLE_MARKS = (b"Regions", b"PersonInImage")
_NO_CONTACT = (
    "it marks faces whose names are in no Picasa file here; copy Picasa's contacts.xml into this "
    "folder or one above it"
)


@dataclass
class Listing:
    """What one sidecar, or the file itself, says of the people in it."""

    source: str  # see `source_of`
    path: str
    changed_ns: int
    regions: list[Region] = field(default_factory=list)
    names: list[str] = field(default_factory=list)  # with no box
    has_region_list: bool = False
    unnamed: list[Box] = field(default_factory=list)  # faces that have a region but no name
    orientation: int = 1  # how the picture that the regions were measured on is stored
    measured_on: tuple[float, float] | None = None  # that picture's stored size, if stated
    export: str = ""  # the mark of the export that last wrote this sidecar


@dataclass
class Tags:
    """What the metadata says of the people in one file."""

    regions: list[Region] = field(default_factory=list)  # each named face once
    names: list[str] = field(default_factory=list)  # of people who have no box
    has_region_list: bool = False  # some source lists regions, even none
    problems: list[tuple[str, str]] = field(default_factory=list)  # path and reason
    sidecar_date: str | None = None  # both dates are for `date_of` to weigh
    takeout_date: str | None = None
    listings: list[Listing] = field(default_factory=list)  # the overruled sources too


def read_tags(path: str, sidecars: Sequence[str], photo: Photo | None) -> Tags:
    """Read the names for a photo, or for a video (`photo` is None), which gets no regions.

    The newest XMP sidecar that lists regions replaces every other source of them, so that a name
    removed there stays removed. Without one, Picasa's faces add to the embedded ones.
    """
    if not sidecars and not (photo and photo.xmp):
        return Tags()
    reader = _Reader(path, photo)
    for sidecar in reader.newest_first([s for s in sidecars if suffix_of(s) == ".xmp"]):
        with reader.noting(sidecar):
            reader.add_packet(sidecar, read_sidecar(sidecar))
    if photo and photo.xmp and any(mark in photo.xmp for mark in _PEOPLE_MARKS):
        with reader.noting(path):
            reader.add_packet(path, photo.xmp.rstrip(b"\0"))
    for sidecar in sidecars:
        with reader.noting(sidecar):
            if suffix_of(sidecar) == ".json":
                reader.add_takeout(sidecar)
            elif suffix_of(sidecar) == ".ini" and photo:
                reader.add_picasa(sidecar)
    return reader.finish()


def source_of(path: str, holder: str) -> str:
    """A label for a file's sidecar, such as `.jpg.xmp`, that outlasts renaming them both."""
    if holder == path:
        return EMBEDDED
    if (suffix := suffix_of(holder)) != ".xmp":
        return suffix
    name = fold(Path(holder).name).removesuffix(suffix)
    return suffix if name == fold(Path(path).stem) else suffix_of(name) + suffix


class _Reader:
    """Gathers tags from sources that come in order of precedence."""

    def __init__(self, path: str, photo: Photo | None) -> None:
        self.tags = Tags()
        self._path, self._is_photo = path, photo is not None
        self._size: Size = photo.size if photo else UNIT
        self._orientation = photo.orientation if photo else 1
        self._has_sidecar_list = False

    @contextmanager
    def noting(self, path: str) -> Iterator[None]:
        """Note a source that cannot be read, and go on."""
        try:
            yield
        except UnreadableFileError as error:
            self.tags.problems.append((path, str(error)))
        except OSError as error:
            self.tags.problems.append((path, (error.strerror or str(error)).lower()))

    def newest_first(self, paths: list[str]) -> list[str]:
        changed = {}
        for path in paths:
            with self.noting(path):
                changed[path] = Path(path).stat().st_mtime_ns
        return sorted(changed, key=lambda path: -changed[path])

    def add_packet(self, holder: str, data: bytes) -> None:
        if not data.strip():
            return
        tags, packet = self.tags, Packet(data, self._size, self._orientation)
        listing = self._listing(holder)
        listing.regions, listing.names = packet.regions(), packet.names()
        listing.has_region_list, listing.unnamed = packet.has_region_list, packet.unnamed()
        listing.orientation, listing.measured_on = packet.orientation, packet.applied_size()
        if not self._is_photo:
            listing.names += [region.name for region in listing.regions if not region.guessed]
            listing.regions = []
        if not tags.has_region_list:
            tags.regions, tags.has_region_list = list(listing.regions), listing.has_region_list
        tags.names = tags.names or list(listing.names)
        if listing.source != EMBEDDED:
            listing.export = xmp.text(packet.rdf, "mien:Export")
            tags.sidecar_date = tags.sidecar_date or corrected_date(packet.rdf)
            self._has_sidecar_list = tags.has_region_list

    def add_takeout(self, holder: str) -> None:
        record = takeout.read_record(holder)
        self._listing(holder).names += record.names
        self.tags.names += record.names
        self.tags.takeout_date = self.tags.takeout_date or record.date

    def add_picasa(self, ini: str) -> None:
        tags, name = self.tags, Path(self._path).name
        regions, nameless = picasa.read_regions(ini, name, self._size, self._orientation)
        listing = self._listing(ini)
        listing.regions, listing.has_region_list = regions, bool(regions)
        if self._has_sidecar_list:
            return
        if nameless:
            tags.problems.append((ini, _NO_CONTACT))
        for region in regions:
            tags.has_region_list = True
            if not any(same_place(region.box, other.box) for other in tags.regions):
                tags.regions.append(region)

    def finish(self) -> Tags:
        tags = self.tags
        boxed = {region.name for region in tags.regions}
        tags.names = [name for name in dict.fromkeys(tags.names) if name not in boxed]
        return tags

    def _listing(self, holder: str) -> Listing:
        source, changed = source_of(self._path, holder), Path(holder).stat().st_mtime_ns
        self.tags.listings.append(Listing(source, holder, changed, orientation=self._orientation))
        return self.tags.listings[-1]
