"""The people in one XMP packet: MWG regions, Microsoft regions and names without boxes."""

from typing import NamedTuple

from mien.errors import UnreadableFileError
from mien.media.images import Box
from mien.media.metadata import xmp
from mien.media.metadata.regions import (
    MAX_REGIONS,
    Region,
    clean_name,
    placed,
    same_face,
    same_place,
)
from mien.media.metadata.xmp import Element
from mien.media.orientation import Size, turned_size

MWG_LIST = ("mwg-rs:Regions", "mwg-rs:RegionList")
MICROSOFT_LIST = ("MP:RegionInfo", "MPRI:Regions")
MARKS = ("mien:Guesses", "mien:Namesakes")  # lists of names with a rectangle
_PEOPLE = "Iptc4xmpExt:PersonInImage"


class Item(NamedTuple):
    """A named face and the list item that holds it."""

    region: Region
    element: Element


class Packet:
    """An XMP packet as it applies to a photo with this upright size and orientation."""

    def __init__(self, data: bytes, size: Size, orientation: int) -> None:
        self.rdf = xmp.parse(data)
        self.size = size
        self.orientation = self._orientation_of_regions(orientation)
        lists = (MWG_LIST, MICROSOFT_LIST, *((name,) for name in (*MARKS, _PEOPLE)))
        if max(len(self.items(*path)) for path in lists) > MAX_REGIONS:
            raise UnreadableFileError(f"the XMP lists more than {MAX_REGIONS} regions")

    @property
    def has_region_list(self) -> bool:
        """Whether it lists regions, even none. Microsoft names without boxes are no such list."""
        if xmp.child(self.rdf, *MWG_LIST) is not None:
            return True
        if (microsoft := xmp.child(self.rdf, *MICROSOFT_LIST)) is None:
            return False
        items = xmp.items(microsoft)
        return not items or any(xmp.text(item, "MPReg:Rectangle") for item in items)

    def regions(self) -> list[Region]:
        """Each named face once. Microsoft's list only adds what MWG's lacks."""
        mwg = [item.region for item in self.mwg_items()]
        names = {region.name for region in mwg}
        extra = [
            region
            for region, _ in self.microsoft_items()
            if region.name not in names and not any(same_place(region.box, r.box) for r in mwg)
        ]
        found: list[Region] = []
        for region in mwg + extra:
            if not any(same_face(region, earlier) for earlier in found):
                found.append(region)
        return found

    def names(self) -> list[str]:
        """The names that have no box."""
        texts = [xmp.content(item) for item in self.items(_PEOPLE)] or [xmp.text(self.rdf, _PEOPLE)]
        for item in self.items(*MICROSOFT_LIST):
            if not xmp.text(item, "MPReg:Rectangle").strip():
                texts.append(xmp.text(item, "MPReg:PersonDisplayName"))
        return [name for name in map(clean_name, texts) if name]

    def mwg_items(self) -> list[Item]:
        """The named faces in MWG's list."""
        found = []
        for element in self._faces():
            name = xmp.text(element, "mwg-rs:Name")
            found += self._item(element, name, self.area(element), self.orientation)
        return self._with_marks(found)

    def unnamed(self) -> list[Box]:
        """The faces in MWG's list that have no name."""
        faces = (face for face in self._faces() if not clean_name(xmp.text(face, "mwg-rs:Name")))
        return [
            box for face in faces if (box := placed(self.area(face), self.orientation, self.size))
        ]

    def microsoft_items(self) -> list[Item]:
        """The named faces in Microsoft's list."""
        stored = self._rectangles(self.items(*MICROSOFT_LIST), self.orientation)
        if stored and self.orientation != 1:
            # Some programs mean the upright image; faces that are in both lists give them away.
            mwg = [item.region for item in self.mwg_items()]
            upright = self._rectangles(self.items(*MICROSOFT_LIST), 1)
            if _agreement(upright, mwg) > _agreement(stored, mwg):
                return self._with_marks(upright)
        return self._with_marks(stored)

    def items(self, *path: str) -> list[Element]:
        """The items of a list."""
        return xmp.items(xmp.child(self.rdf, *path))

    def _faces(self) -> list[Element]:
        kinds = ((xmp.text(item, "mwg-rs:Type"), item) for item in self.items(*MWG_LIST))
        return [item for kind, item in kinds if kind.strip().lower() in ("face", "")]

    def _item(self, element: Element, text: str, fractions: Box, orientation: int) -> list[Item]:
        name, box = clean_name(text), placed(fractions, orientation, self.size)
        return [Item(Region(name, box), element)] if name and box else []

    def area(self, element: Element) -> Box:
        """An MWG region's box, in fractions of the stored image."""
        area = xmp.child(element, "mwg-rs:Area")
        x, y, w, h = (xmp.number(area, f"stArea:{field}") for field in "xywh")
        if xmp.text(area, "stArea:unit").startswith("pixel") and max(w, h) > 1:
            width, height = self.applied_size() or turned_size(self.size, self.orientation)
            x, y, w, h = x / width, y / height, w / width, h / height
        return (x - w / 2, y - h / 2, w, h)

    def rectangle(self, element: Element, field: str) -> Box | None:
        """A box that is written as `x, y, w, h`."""
        try:
            x, y, w, h = map(float, xmp.text(element, field).split(","))
        except ValueError:
            return None
        return x, y, w, h

    def _rectangles(
        self,
        elements: list[Element],
        orientation: int,
        fields: tuple[str, str] = ("MPReg:PersonDisplayName", "MPReg:Rectangle"),
    ) -> list[Item]:
        found = []
        for element in elements:
            if box := self.rectangle(element, fields[1]):
                found += self._item(element, xmp.text(element, fields[0]), box, orientation)
        return found

    def marks(self, name: str) -> list[Region]:
        """The regions in one of mien's own lists."""
        fields = ("mien:Name", "mien:Rectangle")
        return [
            region._replace(namesake=xmp.text(element, "mien:Namesake"))
            for region, element in self._rectangles(self.items(name), self.orientation, fields)
        ]

    def _with_marks(self, items: list[Item]) -> list[Item]:
        guesses, namesakes = map(self.marks, MARKS)
        marked = []
        for region, element in items:
            guessed = any(same_face(region, guess) for guess in guesses)
            namesake = next((mark.namesake for mark in namesakes if same_face(region, mark)), "")
            marked.append(Item(Region(region.name, region.box, guessed, namesake), element))
        return marked

    def applied_size(self) -> tuple[float, float] | None:
        """The stored size that the regions are said to be measured on."""
        applied = xmp.child(self.rdf, "mwg-rs:Regions", "mwg-rs:AppliedToDimensions")
        return _size(applied, "stDim:w", "stDim:h")

    def _orientation_of_regions(self, orientation: int) -> int:
        """The photo's own, unless the packet is of a sideways original, such as its RAW twin."""
        stated = xmp.number(self.rdf, "tiff:Orientation")
        if orientation != 1 or stated not in (5, 6, 7, 8):
            return orientation
        original = _size(self.rdf, "tiff:ImageWidth", "tiff:ImageLength") or self.applied_size()
        is_sideways = original and (original[0] - original[1]) * (self.size[0] - self.size[1]) < 0
        return int(stated) if is_sideways else orientation


def _size(struct: Element | None, *fields: str) -> tuple[float, float] | None:
    width, height = (xmp.number(struct, field) for field in fields)
    return (width, height) if 1 <= width < 2**31 and 1 <= height < 2**31 else None


def _agreement(items: list[Item], regions: list[Region]) -> int:
    return sum(any(same_place(item.region.box, r.box) for r in regions) for item in items)
