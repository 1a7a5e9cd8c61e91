"""Change the named faces in an XMP packet, and nothing else."""

from collections.abc import Sequence

from mien.media.images import Box
from mien.media.metadata import xmp
from mien.media.metadata.regions import UNIT, Region, as_written, same_face, same_shape
from mien.media.metadata.xmp import Element
from mien.media.metadata.xmp_people import MARKS, MICROSOFT_LIST, MWG_LIST, Packet
from mien.media.orientation import stored_box, turned_size, upright_box

_APPLIED = "mwg-rs:AppliedToDimensions"


def correct_faces(packet: Packet, corrections: Sequence[tuple[Region, str | None]]) -> None:
    """Give these regions another name, or with None take them out."""
    # Both lists are read first, since MWG's shows which way Microsoft's boxes lie.
    lists = {"mwg-rs:Name": packet.mwg_items(), "MPReg:PersonDisplayName": packet.microsoft_items()}
    for field, items in lists.items():
        for region, element in items:
            for old, name in corrections:
                if same_face(region, old):
                    xmp.rename(element, field, name)
                    break


def add_faces(packet: Packet, regions: Sequence[Region]) -> None:
    """See that MWG's list has these regions, and mark which of its names are guesses."""
    present = [item.region for item in packet.mwg_items()]
    bag = xmp.array(_region_info(packet), MWG_LIST[1])
    for region in regions:
        if not any(same_face(region, old) for old in present):
            area = {**_area(_fractions(packet, region.box)), "stArea:unit": "normalized"}
            item = {"mwg-rs:Name": region.name, "mwg-rs:Type": "Face", "mwg-rs:Area": area}
            xmp.add(bag, "rdf:li", item)
    # digiKam stops reading at the first region without a name.
    ordered = sorted(bag, key=lambda item: not xmp.text(item, "mwg-rs:Name").strip())
    if ordered != list(bag):
        bag[:] = ordered
    others = [old for old in present if not any(same_face(old, new) for new in regions)]
    _mark(packet, "mien:Guesses", [r for r in (*regions, *others) if r.guessed])
    _mark(packet, "mien:Namesakes", [r for r in (*regions, *others) if r.namesake])


def turn_regions(packet: Packet, orientation: int) -> None:
    """Measure every region on the picture as it is stored now, if it was turned since."""
    if packet.orientation == orientation:
        return

    def turned(box: Box) -> Box:
        return stored_box(upright_box(box, UNIT, packet.orientation), UNIT, orientation)

    for item in packet.items(*MWG_LIST):
        if (area := xmp.child(item, "mwg-rs:Area")) is not None:
            for field, value in _area(turned(packet.area(item))).items():
                xmp.put(area, field, value)
            xmp.put(area, "stArea:unit", "normalized")
    lists = [(MICROSOFT_LIST, "MPReg:Rectangle"), *(((name,), "mien:Rectangle") for name in MARKS)]
    for path, field in lists:
        for item in packet.items(*path):
            if box := packet.rectangle(item, field):
                xmp.put(item, field, _rectangle(turned(box)))
    packet.orientation = orientation
    xmp.remove(xmp.child(packet.rdf, MWG_LIST[0], _APPLIED))


def state_size(packet: Packet, *, all_fit: bool, is_own: bool) -> None:
    """Say what size the regions were measured on; immich cannot do without it.

    An earlier size is the only sign of regions that a crop left behind, so it stays unless
    `all_fit`. In another program's sidecar it also stays if only the scale differs.
    """
    size, stated = turned_size(packet.size, packet.orientation), packet.applied_size()
    areas = (xmp.child(item, "mwg-rs:Area") for item in packet.items(*MWG_LIST))
    if stated and (
        stated == size
        or not all_fit
        or (same_shape(stated, size) and not is_own)
        or any(xmp.text(area, "stArea:unit").startswith("pixel") for area in areas)
    ):
        return
    info = _region_info(packet)
    xmp.remove(xmp.child(info, _APPLIED))
    xmp.add(info, _APPLIED, {"stDim:w": size[0], "stDim:h": size[1], "stDim:unit": "pixel"})


def _region_info(packet: Packet) -> Element:
    if (info := xmp.child(packet.rdf, MWG_LIST[0])) is None or not len(info):
        xmp.remove(info)
        info = xmp.add(packet.rdf, MWG_LIST[0], {})
    return info


def _mark(packet: Packet, name: str, regions: Sequence[Region]) -> None:
    """The marks sit outside the region list, because digiKam writes that list anew."""
    old = packet.marks(name)
    if len(old) == len(regions) and all(
        any(same_face(region, mark) and region.namesake == mark.namesake for mark in old)
        for region in regions
    ):
        return
    xmp.remove(xmp.child(packet.rdf, name))
    for region in regions:
        mark = {
            "mien:Name": region.name,
            "mien:Rectangle": _rectangle(_fractions(packet, region.box)),
        }
        if region.namesake:
            mark["mien:Namesake"] = region.namesake
        xmp.add(xmp.array(packet.rdf, name), "rdf:li", mark)


def _fractions(packet: Packet, box: Box) -> Box:
    return as_written(box, packet.size, packet.orientation)


def _area(fractions: Box) -> dict[str, str]:
    x, y, w, h = fractions
    values = zip("xywh", (x + w / 2, y + h / 2, w, h), strict=True)
    return {f"stArea:{key}": f"{value:z.6f}" for key, value in values}


def _rectangle(fractions: Box) -> str:
    return ", ".join(f"{value:z.6f}" for value in fractions)
