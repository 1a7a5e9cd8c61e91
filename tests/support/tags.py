"""Make XMP as other programs write it, and read it back with ExifTool."""

import json
import shutil
import subprocess
from xml.sax.saxutils import quoteattr

import pytest

from mien.media.files.walk import walk
from mien.media.metadata.reader import read_tags
from mien.media.metadata.xmp import NAMESPACES
from mien.media.photo.reader import open_photo


def packet(*properties):
    spaces = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items())
    return (
        f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF {spaces}><rdf:Description rdf:about="">'
        f"{''.join(properties)}</rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()


def area(name, x, y, w=0.2, h=0.2, kind="Face"):
    """An MWG region by its centre, in fractions of the stored image."""
    return (
        f'<rdf:li><rdf:Description mwg-rs:Name={quoteattr(name)} mwg-rs:Type="{kind}">'
        f'<mwg-rs:Area stArea:x="{x}" stArea:y="{y}" stArea:w="{w}" stArea:h="{h}"/>'
        "</rdf:Description></rdf:li>"
    )


def mwg(*areas):
    return (
        "<mwg-rs:Regions><rdf:Description><mwg-rs:RegionList>"
        f"<rdf:Bag>{''.join(areas)}</rdf:Bag>"
        "</mwg-rs:RegionList></rdf:Description></mwg-rs:Regions>"
    )


def microsoft(**rectangles):
    items = "".join(
        f'<rdf:li MPReg:PersonDisplayName="{name}" MPReg:Rectangle="{rectangle}"/>'
        for name, rectangle in rectangles.items()
    )
    return (
        '<MP:RegionInfo rdf:parseType="Resource">'
        f"<MPRI:Regions><rdf:Bag>{items}</rdf:Bag></MPRI:Regions></MP:RegionInfo>"
    )


def tags_of(path):
    """What a scan reads for one file."""
    (entry,) = walk(path)
    return read_tags(
        entry.path, entry.sidecars, open_photo(path) if entry.kind == "photo" else None
    )


def exiftool(*arguments):
    """Run ExifTool; with `-j`, return what it read."""
    if not shutil.which("exiftool"):
        pytest.skip("needs ExifTool")
    command = ["exiftool", "-q", "-n", "-struct", *map(str, arguments)]
    output = subprocess.run(command, check=True, capture_output=True).stdout
    return json.loads(output) if "-j" in arguments else None
