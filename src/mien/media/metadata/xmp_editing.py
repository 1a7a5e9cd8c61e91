"""Change the named faces in an XMP packet, and nothing else."""

from collections.abc import Callable, Sequence

from mien.media.images import Box
from mien.media.metadata import xmp
from mien.media.metadata.regions import UNIT, Region, same_face
from mien.media.metadata.xmp import Element
from mien.media.metadata.xmp_people import MWG_LIST, Packet
from mien.media.orientation import stored_box, turned_size

_SAME_BOX_PIXELS = 0.5


def is_unchanged(a: Region, b: Region) -> bool:
    """Whether two regions differ by rounding at most."""
    shift = max(abs(p - q) for p, q in zip(a.box, b.box, strict=True))
    return a.name == b.name and shift <= _SAME_BOX_PIXELS


def replace_faces(
    packet: Packet, regions: Sequence[Region], known: Callable[[Region], bool]
) -> None:
    """Put `regions` in place of the named faces that are `known`."""
    microsoft = packet.microsoft_items()  # read while the old MWG list can still vouch for it
    missing, kept = list(regions), []
    for old, element in packet.mwg_items():
        if new := next((region for region in missing if is_unchanged(region, old)), None):
            missing.remove(new)  # the item stays, with whatever other programs put in it
        elif known(old) or any(same_face(old, region) for region in regions):
            xmp.remove(element)
        else:
            kept.append(old)
    for old, element in microsoft:
        if known(old) and not any(is_unchanged(old, r) and not r.guessed for r in regions):
            xmp.remove(element)
    bag = _region_bag(packet)
    for region in missing:
        x, y, w, h = _fractions(packet, region.box)
        area = zip("xywh", (x + w / 2, y + h / 2, w, h), strict=True)
        fields = {f"stArea:{key}": _decimal(value) for key, value in area}
        item = {"mwg-rs:Name": region.name, "mwg-rs:Type": "Face"}
        xmp.add(bag, "rdf:li", {**item, "mwg-rs:Area": {**fields, "stArea:unit": "normalized"}})
    # digiKam stops reading at the first region without a name.
    bag[:] = sorted(bag, key=lambda item: not xmp.text(item, "mwg-rs:Name").strip())
    _mark_guesses(packet, [region for region in (*regions, *kept) if region.guessed])


def _region_bag(packet: Packet) -> Element:
    """The MWG list's Bag, with all that other programs need beside it."""
    rdf = packet.rdf
    if not xmp.text(rdf, "tiff:Orientation"):  # pigallery2 looks nowhere else
        xmp.add(rdf, "tiff:Orientation", str(packet.orientation))
    if (regions := xmp.child(rdf, MWG_LIST[0])) is None or not len(regions):
        xmp.remove(regions)
        regions = xmp.add(rdf, MWG_LIST[0], {})
    if xmp.child(regions, "mwg-rs:AppliedToDimensions") is None:  # immich needs it
        width, height = turned_size(packet.size, packet.orientation)
        size = {"stDim:w": width, "stDim:h": height, "stDim:unit": "pixel"}
        xmp.add(regions, "mwg-rs:AppliedToDimensions", size)
    if (region_list := xmp.child(regions, MWG_LIST[1])) is None:
        region_list = xmp.add(regions, MWG_LIST[1])
    bag = region_list.find("*")
    return xmp.add(region_list, "rdf:Bag") if bag is None else bag


def _mark_guesses(packet: Packet, guesses: Sequence[Region]) -> None:
    """The marks sit outside the region list, because digiKam writes that list anew."""
    old = xmp.child(packet.rdf, "mien:Guesses")
    marks = sorted(
        (guess.name, ", ".join(map(_decimal, _fractions(packet, guess.box)))) for guess in guesses
    )
    fields = ("mien:Name", "mien:Rectangle")
    if marks == [tuple(xmp.text(item, field) for field in fields) for item in xmp.items(old)]:
        return
    xmp.remove(old)
    if marks:
        bag = xmp.add(xmp.add(packet.rdf, "mien:Guesses"), "rdf:Bag")
        for mark in marks:
            xmp.add(bag, "rdf:li", dict(zip(fields, mark, strict=True)))


def _fractions(packet: Packet, box: Box) -> Box:
    """From upright pixels to fractions of the stored image."""
    (x, y, w, h), (width, height) = box, packet.size
    return stored_box((x / width, y / height, w / width, h / height), UNIT, packet.orientation)


def _decimal(value: float) -> str:
    return f"{value:z.6f}"
