"""Make XMP as other programs write it, and read it back with ExifTool."""

import json
import os
import re
import shutil
import subprocess
import time
from xml.sax.saxutils import quoteattr

import av
import pytest

from mien.media.files.walk import walk
from mien.media.metadata import xmp
from mien.media.metadata.reader import read_tags
from mien.media.metadata.xmp import NAMESPACES
from mien.media.metadata.xmp_people import MWG_LIST, Packet
from mien.media.photo.reader import open_photo
from tests.support.videos import numbered, write_video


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


def bag(field, *texts):
    items = "".join(f"<rdf:li>{text}</rdf:li>" for text in texts)
    return f"<{field}><rdf:Bag>{items}</rdf:Bag></{field}>"


def measured_on(width, height, regions):
    """An MWG list that states the size of its picture."""
    size = f'<mwg-rs:AppliedToDimensions stDim:w="{width}" stDim:h="{height}" stDim:unit="pixel"/>'
    return regions.replace("<mwg-rs:RegionList>", size + "<mwg-rs:RegionList>")


def texts_in(sidecar, field):
    """The entries of a list such as `dc:subject`."""
    return [
        xmp.content(item) for item in xmp.items(xmp.child(xmp.parse(sidecar.read_bytes()), field))
    ]


def names_in(sidecar):
    """The names of a sidecar's regions, from left to right; a guess ends in `?`."""
    regions = sorted(Packet(sidecar.read_bytes(), (1, 1), 1).regions(), key=lambda r: r.box)
    return [region.name + "?" * region.guessed for region in regions]


def elsewhere(sidecar, rename=(), remove=(), add=()):
    """Edit regions as digiKam does: all else stays, and the list goes with its last face."""
    rdf = xmp.parse(sidecar.read_bytes())
    regions = xmp.child(rdf, "mwg-rs:Regions")
    listed = xmp.array(regions, "mwg-rs:RegionList")
    for item in list(listed):
        name = xmp.text(item, "mwg-rs:Name")
        xmp.rename(item, "mwg-rs:Name", None if name in remove else dict(rename).get(name, name))
    listed.extend(xmp.items(xmp.child(xmp.parse(packet(mwg(*add))), *MWG_LIST)))
    if not len(listed):
        xmp.remove(regions)
    saved_now(sidecar, xmp.serialize(rdf))


def saved_now(path, data):
    """Write a file with an exact time; the file system's own clock lags by milliseconds."""
    path.write_bytes(data)
    os.utime(path, ns=(time.time_ns(),) * 2)


def camcorder_clip(path, moment):
    """An AVCHD file whose first picture holds the recording time."""
    digits = bytes.fromhex(f"{moment:%Y%m%d%H%M%S}")
    records = b"\3\x13\xff\xff\xff\xff\x18\2" + digits[:3] + b"\x19" + digits[3:]
    message = bytes.fromhex("17ee8c60f84d11d98cd60800200c9a66") + b"MDPM" + records
    escaped = re.sub(rb"\0\0(?=[\0-\3])", b"\0\0\3", message)
    unit = b"\0\0\1\6\5" + bytes([len(message)]) + escaped + b"\x80"
    plain = write_video(path.with_name(".plain.ts"), numbered(5))
    muxing = {"mpegts_m2ts_mode": "1"}
    with av.open(plain) as source, av.open(path, "w", "mpegts", container_options=muxing) as out:
        stream = out.add_stream_from_template(source.streams.video[0])
        for old in source.demux(video=0):
            if old.size:
                new = av.Packet(bytes(old).replace(b"\0\0\1\6", unit + b"\0\0\1\6", 1))
                new.pts, new.dts, new.time_base = old.pts, old.dts, old.time_base
                new.stream, new.is_keyframe = stream, old.is_keyframe
                out.mux(new)
    plain.unlink()
    return path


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
