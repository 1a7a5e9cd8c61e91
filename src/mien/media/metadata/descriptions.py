"""Copy a photo's own rating, keywords, title and copyright into the sidecar that mien makes.

digiKam ignores those in a photo that has a sidecar. `mien:Copied` holds a checksum of each copied
property, so a later export renews just the ones that no other program has changed since.
"""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from pathlib import Path

import PIL.Image
from PIL import IptcImagePlugin

from mien.errors import UnreadableFileError
from mien.media.metadata import xmp
from mien.media.metadata.dates import parse_date
from mien.media.metadata.exif import decoded
from mien.media.metadata.xmp import Element
from mien.media.photo.decoding import decoding
from mien.media.photo.reader import Photo

_MARKS = "mien:Copied"
_EVERYTHING = "all"  # among the marks of a sidecar that mien made; in another's it sets only these:
_MOST_PROPERTIES = 2000  # Lightroom writes a few hundred
_ORIENTATION = xmp.tag("tiff:Orientation")
_REGIONS = (xmp.tag("mwg-rs:Regions"), xmp.tag("MP:RegionInfo"))
_OWN_NAMESPACE = xmp.tag("mien:")
# These describe the bytes of that very file: its size, history, depth map or hidden video.
_NOT_COPIED = (
    *_REGIONS,
    _OWN_NAMESPACE,
    *map(xmp.tag, ("tiff:ImageWidth", "tiff:ImageLength", "exif:Pixel", "xmp:Thumbnails")),
    *map(xmp.tag, ("xmp:ModifyDate", "xmp:MetadataDate", "photoshop:DocumentAncestors")),
    "{http://ns.adobe.com/xap/1.0/mm/",
    "{http://ns.adobe.com/xmp/note/",
    "{http://ns.adobe.com/hdr-gain-map/",
    "{http://ns.adobe.com/camera-raw-settings/",
    "{http://ns.google.com/photos/",
)
_IPTC = {
    5: "dc:title",
    25: "dc:subject",
    80: "dc:creator",
    90: "photoshop:City",
    92: "Iptc4xmpCore:Location",
    95: "photoshop:State",
    100: "Iptc4xmpCore:CountryCode",
    101: "photoshop:Country",
    105: "photoshop:Headline",
    110: "photoshop:Credit",
    115: "photoshop:Source",
    116: "dc:rights",
    120: "dc:description",
}
_ARRAYS = {
    "dc:title": "rdf:Alt",
    "dc:description": "rdf:Alt",
    "dc:rights": "rdf:Alt",
    "dc:creator": "rdf:Seq",
    "dc:subject": "rdf:Bag",
}


def copy_into(rdf: Element, path: Path, photo: Photo) -> None:
    """Bring a sidecar's copies of the photo's properties up to date."""
    marks, present = _marks(rdf), xmp.properties(rdf)
    source = _own_properties(path, photo) if _EVERYTHING in marks else xmp.parse(xmp.EMPTY)
    xmp.remove_property(source, _ORIENTATION)
    xmp.add(source, "tiff:Orientation", str(photo.orientation))  # pigallery2 looks nowhere else
    wanted = xmp.properties(source)
    for name in sorted(wanted.keys() | present.keys()):
        key, new = _checksum(name), _value_checksum(wanted.get(name))
        if _value_checksum(present.get(name)) == marks.get(key, "") != new:
            xmp.remove_property(rdf, name)
            marks[key] = new
            if new:
                xmp.append(rdf, deepcopy(wanted[name]))
    if text := " ".join(f"{key}={value}" for key, value in sorted(marks.items()) if value):
        xmp.put(rdf, _MARKS, text)


def is_made_by_mien(rdf: Element) -> bool:
    """Whether the sidecar began as mien's, whatever other programs have added since."""
    return _EVERYTHING in _marks(rdf)


def corrected_date(rdf: Element) -> str | None:
    """A sidecar's date. One that mien only copied from the photo corrects nothing."""
    marks = _marks(rdf) if xmp.text(rdf, _MARKS) else {}
    texts = ((xmp.tag(name), xmp.text(rdf, name).strip()) for name in xmp.DATES)
    dates = (parse_date(t) for name, t in texts if marks.get(_checksum(name)) != _checksum(t))
    return next(filter(None, dates), None)


def _marks(rdf: Element) -> dict[str, str]:
    if text := xmp.text(rdf, _MARKS):
        return {key: value for key, _, value in (mark.partition("=") for mark in text.split())}
    present = xmp.properties(rdf)
    if all(name.startswith((*_REGIONS, _ORIENTATION, _OWN_NAMESPACE)) for name in present):
        # It is new, or from a release of mien that copied nothing.
        orientation = _value_checksum(present.get(_ORIENTATION))
        return {_EVERYTHING: "1", _checksum(_ORIENTATION): orientation}
    return {}


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"


def _value_checksum(value: Element | None) -> str:
    """The same for every spelling of a value in RDF; empty for none."""
    return "" if value is None else _checksum("\n".join(sorted(xmp.leaves(value))))


def _own_properties(path: Path, photo: Photo) -> Element:
    """The embedded XMP, with what only IPTC or EXIF says."""
    own = xmp.parse(xmp.EMPTY)
    with suppress(UnreadableFileError):
        own = xmp.parse((photo.xmp or xmp.EMPTY).rstrip(b"\0"))
    if len(xmp.properties(own)) > _MOST_PROPERTIES:
        own = xmp.parse(xmp.EMPTY)
    other_dates = [name for name in xmp.DATES if parse_date(xmp.text(own, name)) != photo.taken]
    for name in xmp.properties(own):
        if name.startswith((*_NOT_COPIED, *map(xmp.tag, other_dates))):
            xmp.remove_property(own, name)
    present = set(xmp.properties(own))
    for name, values in (*_iptc(path), *photo.facts.descriptions):
        if xmp.tag(name) not in present and (texts := [t for t in map(xmp.writable, values) if t]):
            present.add(xmp.tag(name))
            _add(own, name, texts)
    return own


def _add(rdf: Element, name: str, texts: list[str]) -> None:
    if name not in _ARRAYS:
        xmp.add(rdf, name, texts[0])
        return
    array = xmp.add(xmp.add(rdf, name), _ARRAYS[name])
    if _ARRAYS[name] == "rdf:Alt":
        xmp.add(array, "rdf:li", texts[0]).set(xmp.LANGUAGE, "x-default")
    else:
        for text in texts:
            xmp.add(array, "rdf:li", text)


def _iptc(path: Path) -> Iterator[tuple[str, tuple[str, ...]]]:
    records: Mapping[tuple[int, int], bytes | list[bytes]] = {}
    with suppress(Exception), decoding(), PIL.Image.open(path, formats=("JPEG", "TIFF")) as image:
        records = IptcImagePlugin.getiptcinfo(image) or {}
    for number, name in _IPTC.items():
        if value := records.get((2, number)):
            values = value if isinstance(value, list) else [value]
            yield name, tuple(decoded(data) for data in values if data)
