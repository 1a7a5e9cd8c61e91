"""Feed one of mien's own parsers damaged input, in a process with limited time and memory.

    python -m tests.support.fuzz PARSER FOLDER COUNT SEED

Any failure but mien's own errors ends it with a traceback; the input is left in FOLDER/input.
"""

import json
import random
import re
import resource
import signal
import struct
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
from PIL.ExifTags import IFD, Base
from PIL.Image import Exif

from mien.errors import MienError
from tests.support.photos import encode
from tests.support.tags import area, bag, measured_on, microsoft, mwg, packet, tags_of

MEMORY = 2**29  # bytes, beyond what the sound input takes
SECONDS = 10  # of processor time, for one input
PIXELS = np.random.default_rng(0).integers(0, 255, (96, 160, 3), np.uint8)
ODD = [
    *rb"""0 -1 1e308 -1e308 1e-320 nan inf 99999999999999999999 0000 2013 13 60 , ; : - . / \ " ' <
    > & = [ ] { } ( ) null true [] {} &#0; &amp; <!--x--> <?x?> <![CDATA[<]]> <rdf:li/> <rdf:Bag/>
    pixel rect64( %s""".split(),
    *(b"", b" ", b"\0", b"\r", b"\n", b"\t", b"\xff\xff\xff\xff", b"\0\0\0\1", b"\xed\xa0\x80"),
    *(text.encode() for text in ("\u0663", "\u00b2", "\U0001f600", "\u202e", "\ufeff")),
    b"9" * 5000,
]


def damaged(data, rng):
    """A few changes, most of which keep a text's structure, so that they get past its syntax."""
    for _ in range(rng.choice((1, 1, 2, 3, 8))):
        start = rng.randrange(len(data) + 1)
        end, kind = start + rng.choice((0, 1, 4, 16, 200)), rng.randrange(9)
        values = rb'(?<==")[^"]*|(?<=>)[^<]+|\d+'
        pattern = {0: values, 1: values, 2: values, 3: rb"<([\w:-]+)[^>]*?(/>|>.*?</\1>)"}.get(kind)
        starts = (rng.randrange(len(data) + 1) for _ in range(3)) if pattern else ()
        if found := next(filter(None, (re.compile(pattern).search(data, s) for s in starts)), None):
            start, end = found.span()
        piece = data[start:end]
        choices = [rng.choice(ODD)] if kind < 3 else [b"", piece * 2, piece * rng.choice((9, 300))]
        if kind > 5:
            choices = [rng.choice(ODD), rng.randbytes(len(piece)), bytes(len(piece))]
        data = (data[:start] + rng.choice(choices) + data[end:])[: 2**20]
    return data


def _beside_a_photo(folder, name, **options):
    """Read a sidecar, and write to it, as a scan and an export do."""
    from mien.media.metadata.reader import Region
    from mien.media.metadata.sidecar import Edit, write_sidecars
    from mien.media.photo.reader import open_photo

    path = folder / "a.jpg"

    def parse(data):
        if name:
            (folder / name).write_bytes(data)
        path.write_bytes(encode(PIXELS[:8, :16], **options, xmp=None if name else data[:60_000]))
        tags = tags_of(path)
        corrections = [(region, "New") for region in tags.regions[:1]]
        edit = Edit([Region("Ada", (1, 1, 4, 4), True, "7")], corrections, ["Di"], str.upper, "x")
        write_sidecars(path, open_photo(path), tags, edit, dry_run=True)

    return parse


def _packet():
    rectangle = "<mien:Rectangle>0.1, 0.1, 0.2, 0.2</mien:Rectangle>"
    guess = f'<rdf:li rdf:parseType="Resource"><mien:Name>Ada</mien:Name>{rectangle}</rdf:li>'
    pixels = area("Cy", 4, 4, 3, 3).replace("stArea:x", 'stArea:unit="pixel" stArea:x')
    return packet(
        "<tiff:Orientation>6</tiff:Orientation><xmp:CreateDate>2013-06-30T10:00</xmp:CreateDate>",
        "<mien:Copied>all=1 4eababc5=1db87a14</mien:Copied>",
        measured_on(8, 16, mwg(area("", 0.5, 0.5), area("Ada", 0.2, 0.2), pixels)),
        microsoft(Ada="0.1, 0.1, 0.2, 0.2", Bob=""),
        bag("Iptc4xmpExt:PersonInImage", "Ada", "Gran"),
        bag("digiKam:TagsList", "People/Ada"),
        f"<mien:Guesses><rdf:Bag>{guess}</rdf:Bag></mien:Guesses>",
    )


def xmp(folder):
    return _packet(), _beside_a_photo(folder, "a.jpg.xmp")


def embedded_xmp(folder):
    return _packet(), _beside_a_photo(folder, None, orientation=6)


def picasa(folder):
    ini = (
        b"[Contacts2]\r\na1=Ada;;\r\n[a.jpg]\r\nfaces=rect64(1000100080008000),a1;rect64(ff),b2\r\n"
    )
    return ini, _beside_a_photo(folder, ".picasa.ini")


def picasa_contacts(folder):
    (folder / ".picasa.ini").write_text("[a.jpg]\nfaces=rect64(1000100080008000),a1\n")
    contacts = b'<contacts><contact id="a1" name="Ada"/><contact id="2" name="Bo"/></contacts>'
    return contacts, _beside_a_photo(folder, "contacts.xml")


def takeout(folder):
    record = {"people": [{"name": "Ada"}], "photoTakenTime": {"timestamp": "1339761600"}}
    return json.dumps(record).encode(), _beside_a_photo(folder, "a.jpg.json")


def exif(folder):
    from mien.media.metadata.reader import Region, Tags
    from mien.media.metadata.sidecar import Edit, write_sidecars
    from mien.media.photo.reader import open_photo

    note = b"Apple iOS\0\0\1MM" + struct.pack(">HHHIII", 1, 0x11, 2, 8, 32, 0) + b"AB-12-C\0"
    tags, path = Exif(), folder / "a.jpg"
    tags.update({Base.Orientation: 6, Base.Artist: "Ada", Base.Rating: 4, Base.XResolution: 72})
    tags[Base.XPKeywords] = "a;b".encode("utf-16-le")
    tags[IFD.Exif] = {Base.DateTimeOriginal: "2013:06:30 10:00:00", Base.MakerNote: note}
    rest = encode(PIXELS[:8, :8])[20:]

    def parse(data):
        block = b"Exif\0\0" + data[:60_000]
        path.write_bytes(b"\xff\xd8\xff\xe1" + struct.pack(">H", len(block) + 2) + block + rest)
        try:
            photo = open_photo(path)
        except MienError as error:
            raise AssertionError("broken EXIF must not cost the picture") from error
        write_sidecars(path, photo, Tags(), Edit([Region("Ada", (1, 1, 4, 4))]), dry_run=True)

    return tags.tobytes()[6:], parse


def png_profile(folder):
    from mien.media.metadata.png_profiles import unpack

    def parse(data):
        unpack({"Raw profile type xmp": data.decode("latin-1")})

    return b"\nxmp\n   12\n3c783a78\n6d706d6574612f3e\n", parse


def dates(folder):
    from mien.media.metadata.dates import date_of

    def parse(data):
        own, _, path = data.decode(errors="surrogateescape")[:4096].partition("|")
        for one in path, path.rpartition("/")[0] + "/a.jpg":
            assert date_of(one, None, None, len(data) ** 9 * (-1) ** len(data)).precision
        assert date_of("a.jpg", own, None, 0).precision

    sound = b"2013:06:30 10:00:00|May 3rd, 2013/2013/06 June/30/Shot 2013-06-30 at 1.02.03 PM.jpg"
    return sound, parse


def avchd(folder):
    from mien.media.metadata.avchd import recording_time

    start = bytes.fromhex("17ee8c60f84d11d98cd60800200c9a66") + b"MDPM"
    return start + b"\2\x18\2\x20\x10\x09\x19\x15\0\0\3\1", recording_time


def heif(folder):
    from mien.media.photo.reader import open_photo

    whole = encode(PIXELS, "HEIF", 6, tile_size=64)
    boxes = whole.index(b"mdat") + 4
    return whole[:boxes], lambda data: open_photo(data + whole[boxes:]).pixels(2)


def class_list(folder):
    from mien.datasets.class_list import read_class_list

    path = folder / "class.csv"

    def parse(data):
        path.write_bytes(data[:20_000])
        found = read_class_list(path)
        found.consenting()
        list(map(found.photo_finder(), found.rows[:20]))

    rows = (
        "Class 3",
        "Name;Photo;ID;Consent",
        '"Zoë; A";kids\\zoe.jpg;007;yes',
        ";;;",
        "Bo;bo;8;no",
    )
    return "\r\n".join(rows).encode("utf-8-sig"), parse


PARSERS = (
    xmp, embedded_xmp, picasa, picasa_contacts, takeout, exif, png_profile, dates, avchd, heif,
    class_list,
)  # fmt: skip


def main(name, folder, count, seed):
    sound, parse = globals()[name](Path(folder))
    parse(sound)
    limit = psutil.Process().memory_info().vms + MEMORY
    resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
    rng, accepted = random.Random(int(seed)), 0
    for _ in range(int(count)):
        Path(folder, "input").write_bytes(data := damaged(sound, rng))
        signal.setitimer(signal.ITIMER_PROF, SECONDS)  # its signal ends the process, even inside C
        with suppress(MienError):
            parse(data)
            accepted += 1
    print(accepted)


if __name__ == "__main__":
    main(*sys.argv[1:])
