"""Names in: who a file's own metadata and its sidecars say is in it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from mien.errors import UnreadableFileError
from mien.media.files.kinds import suffix_of
from mien.media.metadata import picasa, takeout, xmp
from mien.media.metadata.regions import UNIT, Region, read_sidecar, same_place
from mien.media.metadata.xmp_people import Packet
from mien.media.orientation import Size
from mien.media.photo.reader import Photo

__all__ = ["Region", "Tags", "read_tags"]

# Most embedded packets name nobody, and are not worth parsing.
_PEOPLE_MARKS = (b"Regions", b"PersonInImage")
_NO_CONTACT = (
    "it marks faces whose names are in no Picasa file here; copy Picasa's contacts.xml into this "
    "folder or one above it"
)


@dataclass
class Tags:
    """What the metadata says of the people in one file."""

    regions: list[Region] = field(default_factory=list)  # each named face once
    names: list[str] = field(default_factory=list)  # of people who have no box
    has_region_list: bool = False  # some source lists regions, even none
    problems: list[tuple[str, str]] = field(default_factory=list)  # path and reason
    sidecar_date: str | None = None  # both dates are for `date_of` to weigh
    takeout_date: str | None = None


def read_tags(path: str, sidecars: Sequence[str], photo: Photo | None) -> Tags:
    """Read the names for a photo, or for a video (`photo` is None), which gets no regions.

    The newest XMP sidecar that lists regions replaces every other source of them, so that a name
    removed there stays removed. Without one, Picasa's faces add to the embedded ones.
    """
    if not sidecars and not (photo and photo.xmp):
        return Tags()
    reader = _Reader(*((photo.size, photo.orientation) if photo else (UNIT, 1)))
    for sidecar in reader.newest_first([s for s in sidecars if suffix_of(s) == ".xmp"]):
        with reader.noting(sidecar):
            reader.add_packet(read_sidecar(sidecar))
    reader.tags.sidecar_date = reader.date
    settled = reader.tags.has_region_list
    if photo and photo.xmp and any(mark in photo.xmp for mark in _PEOPLE_MARKS):
        with reader.noting(path):
            reader.add_packet(photo.xmp.rstrip(b"\0"))
    for sidecar in sidecars:
        with reader.noting(sidecar):
            if suffix_of(sidecar) == ".json":
                record = takeout.read_record(sidecar)
                reader.tags.names += record.names
                reader.tags.takeout_date = reader.tags.takeout_date or record.date
            elif suffix_of(sidecar) == ".ini" and photo and not settled:
                reader.add_picasa(sidecar, Path(path).name)
    return reader.finish(with_boxes=photo is not None)


class _Reader:
    """Gathers tags from sources that come in order of precedence."""

    def __init__(self, size: Size, orientation: int) -> None:
        self.tags = Tags()
        self.date: str | None = None
        self._size = size
        self._orientation = orientation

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

    def add_packet(self, data: bytes) -> None:
        if not data.strip():
            return
        packet = Packet(data, self._size, self._orientation)
        self.date = self.date or xmp.date(packet.rdf)
        if not self.tags.has_region_list:
            self.tags.regions = packet.regions()
            self.tags.has_region_list = packet.has_region_list
        self.tags.names = self.tags.names or packet.names()

    def add_picasa(self, ini: str, photo_name: str) -> None:
        regions, nameless = picasa.read_regions(ini, photo_name, self._size, self._orientation)
        if nameless:
            self.tags.problems.append((ini, _NO_CONTACT))
        for region in regions:
            self.tags.has_region_list = True
            if not any(same_place(region.box, other.box) for other in self.tags.regions):
                self.tags.regions.append(region)

    def finish(self, *, with_boxes: bool) -> Tags:
        tags = self.tags
        if not with_boxes:
            tags.names += [region.name for region in tags.regions if not region.guessed]
            tags.regions = []
        boxed = {region.name for region in tags.regions}
        tags.names = [name for name in dict.fromkeys(tags.names) if name not in boxed]
        return tags
