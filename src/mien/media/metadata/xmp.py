"""Read and edit XMP as XML, in whichever of RDF's equivalent spellings it was saved."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import TypeAlias

from lxml import etree

from mien.errors import UnreadableFileError
from mien.media.metadata.dates import parse_date

Element: TypeAlias = etree._Element

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "stDim": "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
    "MP": "http://ns.microsoft.com/photo/1.2/",
    "MPRI": "http://ns.microsoft.com/photo/1.2/t/RegionInfo#",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "mediapro": "http://ns.iview-multimedia.com/mediapro/1.0/",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0/",
    "mien": "urn:mien:xmp:1.0/",
}
MAX_PARTS = 400_000  # tags and attributes; each takes some hundred bytes once parsed
DATES = ("exif:DateTimeOriginal", "photoshop:DateCreated", "xmp:CreateDate")
EMPTY = (
    '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>'
    f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{NAMESPACES["rdf"]}"/></x:xmpmeta>'
    '<?xpacket end="w"?>'
).encode()
LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"

_SYNTAX = (f"{{{NAMESPACES['rdf']}}}", LANGUAGE)  # attributes that hold no value
_NOT_TEXT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@cache
def tag(name: str) -> str:
    """`prefix:Name` as lxml spells it."""
    prefix, local = name.split(":")
    return f"{{{NAMESPACES[prefix]}}}{local}"


def parse(data: bytes) -> Element:
    """The packet's `rdf:RDF` element, which acts as the struct of all top-level properties."""
    rdf = next(parse_xml(data).iter(tag("rdf:RDF")), None)
    if rdf is None:
        raise UnreadableFileError("the file is XML but not XMP")
    return rdf


def parse_xml(data: bytes) -> Element:
    """The root of any XML, in bounded memory, with no entity expanded and nothing fetched."""
    if len(data) > MAX_PARTS and sum(map(data.count, b"<=&")) > MAX_PARTS:
        raise UnreadableFileError(f"the XML has more than {MAX_PARTS:,} tags and attributes")
    parser = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True)
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise UnreadableFileError(f"the XML is not well-formed ({error.msg})") from error
    if root.getroottree().docinfo.doctype:  # type: ignore[union-attr]
        raise UnreadableFileError("the XML has a DOCTYPE, which is not allowed")
    return root


def serialize(rdf: Element) -> bytes:
    """The whole document around `rdf`."""
    return etree.tostring(rdf.getroottree(), encoding="utf-8") + b"\n"


def child(struct: Element | None, *path: str) -> Element | None:
    """The element of a field, or of a field of that field."""
    for name in path:
        fields = (field for holder in _holders(struct) for field in holder.iterchildren(tag(name)))
        struct = next(fields, None)
    return struct


def text(struct: Element | None, name: str) -> str:
    """The value of a simple field, saved as an attribute or as an element; empty if absent."""
    for holder in _holders(struct):
        if (value := holder.get(tag(name))) is not None:
            return value
    field = child(struct, name)
    return "" if field is None else content(field)


def content(element: Element) -> str:
    """An element's text; of alternative languages, the first."""
    if not len(element):
        return element.text or ""
    return str(next(iter(items(element)), element).xpath("string()"))


def number(struct: Element | None, name: str) -> float:
    """The value of a numeric field; NaN if it is absent or junk."""
    try:
        return float(text(struct, name))
    except ValueError:
        return float("nan")


def date(rdf: Element) -> str | None:
    """When the packet says that the picture was taken, as `parse_date` gives it."""
    return next(filter(None, (parse_date(text(rdf, name)) for name in DATES)), None)


def items(array: Element | None) -> list[Element]:
    """The `rdf:li` elements of a Bag, Seq or Alt field."""
    return [] if array is None else array.findall(f"*/{tag('rdf:li')}")


def add(struct: Element, name: str, value: str | Mapping[str, object] | None = None) -> Element:
    """Add a field: text, a struct from a mapping of its fields, or an empty element."""
    holder = _holder_to_write(struct)
    names = [name, *value] if isinstance(value, Mapping) else [name]
    prefixes = {each.split(":")[0] for each in names}
    nsmap = {prefix: NAMESPACES[prefix] for prefix in sorted(prefixes)}
    field = etree.SubElement(holder, tag(name), nsmap=nsmap)
    field.tail = "\n"
    if isinstance(value, Mapping):
        field.set(tag("rdf:parseType"), "Resource")
        for key, inner in value.items():
            add(field, key, inner if isinstance(inner, Mapping) else str(inner))
    else:
        field.text = value
    return field


def append(struct: Element, field: Element) -> None:
    """Add a field that was made elsewhere."""
    field.tail = "\n"
    _holder_to_write(struct).append(field)


def array(struct: Element, name: str) -> Element:
    """The Bag or Seq of a field, which is added if it is absent."""
    if (field := child(struct, name)) is None:
        field = add(struct, name)
    bag = field.find("*")
    return add(field, "rdf:Bag") if bag is None else bag


def put(struct: Element, name: str, value: str) -> None:
    """Set a simple field, in the spelling that it has."""
    for holder in _holders(struct):
        if tag(name) in holder.attrib:
            holder.set(tag(name), value)
            return
    if (field := child(struct, name)) is None:
        field = add(struct, name)
    field[:], field.text = [], value


def rename(item: Element, field: str, name: str | None) -> None:
    """Put a name in a list item's field, or with None take the item out."""
    if name is None:
        remove(item)
    else:
        put(item, field, name)


def properties(rdf: Element) -> dict[str, Element]:
    """The top-level properties by their lxml tag. Attributes come as new elements."""
    found = {}
    for holder in rdf.iterchildren(tag("rdf:Description")):
        prefixes = {uri: prefix for prefix, uri in holder.nsmap.items() if prefix}
        for name, value in _attributes(holder):
            if (uri := etree.QName(name).namespace or "") in prefixes:
                found[name] = etree.Element(name, nsmap={prefixes[uri]: uri})
                found[name].text = value
        found.update((field.tag, field) for field in holder.iterchildren("*"))
    return found


def remove_property(rdf: Element, name: str) -> None:
    """Take out a top-level property, given by its lxml tag."""
    for holder in rdf.iterchildren(tag("rdf:Description")):
        if name in holder.attrib:
            del holder.attrib[name]
        for field in list(holder.iterchildren(name)):
            holder.remove(field)


def leaves(field: Element) -> Iterator[str]:
    """Every text inside a field, however deep, whether in an element or an attribute."""
    for element in field.iter("*"):
        values = [value for _, value in _attributes(element)]
        yield from filter(None, map(str.strip, [element.text or "", *values]))


def writable(text: str) -> str:
    """A text without surrounding space, or the control codes that XML cannot hold."""
    return _NOT_TEXT.sub("", text).strip()


def remove(element: Element | None) -> None:
    """Take a field or an item out, if there is one."""
    if element is not None and (parent := element.getparent()) is not None:
        parent.remove(element)


def _attributes(element: Element) -> Iterator[tuple[str, str]]:
    """Those that are fields."""
    pairs = ((str(name), str(value)) for name, value in element.items())
    return (pair for pair in pairs if not pair[0].startswith(_SYNTAX))


def _holders(struct: Element | None) -> Iterator[Element]:
    """A struct's fields sit in its own element or in an `rdf:Description` inside it."""
    if struct is not None:
        yield struct
        yield from struct.iterchildren(tag("rdf:Description"))


def _holder_to_write(struct: Element) -> Element:
    holders = list(_holders(struct))
    if len(holders) > 1:
        return holders[1]
    if struct.tag == tag("rdf:RDF"):
        return etree.SubElement(struct, tag("rdf:Description"), {tag("rdf:about"): ""})
    return struct
