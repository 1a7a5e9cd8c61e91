"""Names that XMP holds with no box: `PersonInImage`, and the keywords made for a person."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

from mien.media.metadata import xmp
from mien.media.metadata.xmp import Element

Renamer: TypeAlias = Callable[[str], str | None]  # a name's new spelling; None removes it

_PEOPLE = "Iptc4xmpExt:PersonInImage"
# Each list, with what parts the levels of a keyword such as People/Ada.
_LISTS = {
    _PEOPLE: "",
    "dc:subject": "",
    "lr:hierarchicalSubject": "|",
    "mediapro:CatalogSets": "|",
    "digiKam:TagsList": "/",
    "MicrosoftPhoto:LastKeywordXMP": "/",
}


def rename(rdf: Element, renamer: Renamer) -> None:
    """Respell or remove the entries that are a person's name."""
    for name, separator in _LISTS.items():
        field = xmp.child(rdf, name)
        items = xmp.items(field)
        present = {xmp.content(item) for item in items}
        for item in items:
            text = xmp.content(item)
            leaf = text.rpartition(separator)[2] if separator else text
            if not leaf.strip() or (new := renamer(leaf)) == leaf:
                continue
            if new and separator:
                new = text.removesuffix(leaf) + new.replace(separator, " ")
            if new and new not in present:
                item.text = new
                present.add(new)
            else:
                xmp.remove(item)
        if items and not xmp.items(field):
            xmp.remove(field)
    for item in xmp.items(xmp.child(rdf, "MP:RegionInfo", "MPRI:Regions")):
        old = xmp.text(item, "MPReg:PersonDisplayName")
        if old and not xmp.text(item, "MPReg:Rectangle").strip() and renamer(old) != old:
            xmp.rename(item, "MPReg:PersonDisplayName", renamer(old))


def add_people(rdf: Element, names: Iterable[str]) -> None:
    """Add to `PersonInImage` the names that it lacks."""
    present = [xmp.content(item) for item in xmp.items(xmp.child(rdf, _PEOPLE))]
    missing = [name for name in dict.fromkeys(names) if name not in present]
    if not missing:
        return
    if not present:
        lone = xmp.text(rdf, _PEOPLE).strip()  # some programs write one name with no list
        missing = list(dict.fromkeys(filter(None, [lone, *missing])))
        xmp.remove_property(rdf, xmp.tag(_PEOPLE))
    bag = xmp.array(rdf, _PEOPLE)
    for name in missing:
        xmp.add(bag, "rdf:li", name)
