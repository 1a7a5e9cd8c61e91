import json
import os
import tracemalloc

import numpy as np
import pytest
from PIL.PngImagePlugin import PngInfo

from mien.media.metadata import picasa
from mien.media.metadata.reader import Tags
from tests.support.photos import encode
from tests.support.tags import area, exiftool, microsoft, mwg, packet, tags_of

BLANK = np.zeros((100, 200, 3), np.uint8)
# Where each orientation stores the upright box (20, 20, 40, 40): centre, then size.
STORED = {
    1: (0.2, 0.4, 0.2, 0.4),
    2: (0.8, 0.4, 0.2, 0.4),
    3: (0.8, 0.6, 0.2, 0.4),
    4: (0.2, 0.6, 0.2, 0.4),
    5: (0.4, 0.2, 0.4, 0.2),
    6: (0.4, 0.8, 0.4, 0.2),
    7: (0.6, 0.8, 0.4, 0.2),
    8: (0.6, 0.2, 0.4, 0.2),
}
ADA = [("Ada", (20, 20, 40, 40))]


def photo_with(folder, embedded=None, orientation=1, **sidecars):
    """Write a.jpg and its sidecars, each newer than the one before."""
    names = {"own": "a.jpg.xmp", "stem": "a.xmp", "ini": ".picasa.ini", "takeout": "a.jpg.json"}
    (folder / "a.jpg").write_bytes(encode(BLANK, "JPEG", orientation, xmp=embedded))
    for time, (kind, data) in enumerate(sidecars.items()):
        (folder / names[kind]).write_bytes(data)
        os.utime(folder / names[kind], (time, time))
    return folder / "a.jpg"


def faces(path):
    return [(name, tuple(round(v) for v in box)) for name, box, *_ in tags_of(path).regions]


def ini_for(x, y, w, h, name="Ada"):
    edges = (x - w / 2, y - h / 2, x + w / 2, y + h / 2)
    digits = "".join(f"{round(edge * 65535):04x}" for edge in edges).lstrip("0")
    return (
        f"\ufeff[Contacts2]\r\n0a1={name};;\r\nstray line\r\n[A.JPG]\r\nstar=yes\r\n"
        f"faces=rect64({digits}),a1;rect64(c000c000ffffffff),ffffffffffffffff\r\n"
    ).encode()


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("source", ["embedded", "sidecar", "microsoft", "picasa"])
def test_regions_arrive_upright(tmp_path, source, orientation):
    x, y, w, h = stored = STORED[orientation]
    metadata = {
        "embedded": {"embedded": packet(mwg(area("Ada", *stored)))},
        "sidecar": {"own": packet(mwg(area("Ada", *stored)))},
        "microsoft": {"embedded": packet(microsoft(Ada=f"{x - w / 2}, {y - h / 2}, {w}, {h}"))},
        "picasa": {"ini": ini_for(*stored)},
    }[source]
    assert faces(photo_with(tmp_path, orientation=orientation, **metadata)) == ADA


def test_regions_that_exiftool_embeds_in_any_format(tmp_path):
    formats = {"png": "PNG", "webp": "WEBP", "tif": "TIFF", "heic": "HEIF", "avif": "AVIF"}
    for suffix, format in formats.items():
        (tmp_path / f"a.{suffix}").write_bytes(encode(BLANK, format, 6))
    region = "{Name=Åsa,Type=Face,Area={X=0.4,Y=0.8,W=0.4,H=0.2,Unit=normalized}}"
    exiftool("-overwrite_original", f"-RegionInfo={{RegionList=[{region}]}}", tmp_path)
    for suffix in formats:
        assert faces(tmp_path / f"a.{suffix}") == [("Åsa", (20, 20, 40, 40))], suffix


def test_no_metadata(tmp_path):
    assert tags_of(photo_with(tmp_path)) == Tags([], [], False, [])


def test_only_named_faces_with_sound_numbers_count(tmp_path):
    junk = [area("Bad", *box) for box in [("nan", 0), ("x", 0), (5, 5), (0.5, 0.5, 0, 0)]]
    junk += [area("Bad", 0.5, 0.5, -0.1, -0.1), area("Bad", 300, 300, 900, 900)]
    blank = [area(name, 0.8, 0.8) for name in ("", " \u00a0", "\u200b", "ffffffffffffffff")]
    good = [area(" Ada ", *STORED[1]), area("Ada", *STORED[1]), area("Edge", 1, 0.5)]
    data = packet(mwg(*junk, *blank, area("Rex", 0.6, 0.6, kind="Pet"), *good))
    assert faces(photo_with(tmp_path, data)) == [*ADA, ("Edge", (180, 40, 20, 20))]


def test_mwg_is_preferred_and_shows_which_way_microsoft_boxes_lie(tmp_path):
    upright = microsoft(Stale="0.1, 0.2, 0.2, 0.4", Bob="0.7, 0.1, 0.1, 0.2")
    path = photo_with(tmp_path, packet(mwg(area("Ada", *STORED[6])), upright), 6)
    assert faces(path) == [*ADA, ("Bob", (140, 10, 20, 20))]


def test_the_newest_sidecar_with_a_list_wins(tmp_path):
    ada, bob, cy = (packet(mwg(area(name, *STORED[1]))) for name in ("Ada", "Bob", "Cy"))
    assert faces(photo_with(tmp_path, cy, own=bob, stem=ada)) == ADA
    assert faces(photo_with(tmp_path, cy, stem=bob, own=ada)) == ADA
    assert faces(photo_with(tmp_path, cy, stem=ada, own=packet())) == ADA
    emptied = tags_of(
        photo_with(tmp_path, cy, own=packet(mwg()), stem=packet(), ini=ini_for(*STORED[1]))
    )
    assert emptied.has_region_list and not emptied.regions


def test_picasa_adds_to_embedded_regions(tmp_path):
    embedded = packet(mwg(area("Ada", *STORED[1])))
    assert faces(photo_with(tmp_path, embedded, ini=ini_for(*STORED[1], "Old"))) == ADA
    path = photo_with(tmp_path, embedded, ini=ini_for(*STORED[2], "Zoë"))
    assert faces(path) == [*ADA, ("Zoë", (140, 20, 40, 40))]


@pytest.mark.parametrize(
    ("place", "contents"),
    [
        (".picasa.ini", "[Contacts2]\na1=Ada;;\n"),
        ("contacts.xml", '<contacts><contact id="00A1" name="Ada" display="A"/></contacts>'),
        ("local/Google/Picasa2/contacts/contacts.xml", '<c><contact id="a1" name="Ada"/></c>'),
    ],
)
def test_picasa_contacts_that_are_declared_elsewhere(tmp_path, monkeypatch, place, contents):
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path / "local"))
    (folder := tmp_path / "2009/May").mkdir(parents=True)
    (folder.parent / "contacts.xml").write_text("<not Picasa's")
    path = photo_with(folder, ini=ini_for(*STORED[1]).replace(b"Contacts2", b"Contacts"))
    ((_, reason),) = tags_of(path).problems
    assert "contacts.xml" in reason
    (tmp_path / place).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / place).write_text(contents)
    assert faces(path) == ADA and not tags_of(path).problems


def test_a_picasa_file_is_parsed_once(tmp_path):
    path = photo_with(tmp_path, ini=ini_for(*STORED[1]))
    before = picasa._parse.cache_info().misses
    assert [faces(path) for _ in range(3)] == [ADA] * 3
    assert picasa._parse.cache_info().misses == before + 1


def test_a_sideways_originals_sidecar_fits_its_upright_copy(tmp_path):
    def sidecar(width, height, stored):
        tags = {"Orientation": 6, "ImageWidth": width, "ImageLength": height}
        fields = (f"<tiff:{key}>{value}</tiff:{key}>" for key, value in tags.items())
        return packet(*fields, mwg(area("Ada", *stored)))

    assert faces(photo_with(tmp_path, stem=sidecar(100, 200, STORED[6]))) == ADA
    # Here the user turned this very file in the sidecar; its boxes still fit the stored pixels.
    assert faces(photo_with(tmp_path, stem=sidecar(200, 100, STORED[1]))) == ADA


def test_names_without_boxes(tmp_path):
    items = "<rdf:Bag><rdf:li>Ada</rdf:li><rdf:li>Bob</rdf:li><rdf:li> </rdf:li></rdf:Bag>"
    people = f"<Iptc4xmpExt:PersonInImage>{items}</Iptc4xmpExt:PersonInImage>"
    data = packet(people, microsoft(Cy=""), mwg(area("Ada", *STORED[1])))
    takeout = json.dumps({"people": [{"name": "Bob"}, {"name": "Di"}, {}, 3]}).encode("utf-8-sig")
    assert tags_of(photo_with(tmp_path, stem=data, takeout=takeout)).names == ["Bob", "Cy", "Di"]
    (tmp_path / "a.mp4").touch()
    video = tags_of(tmp_path / "a.mp4")
    assert (video.names, video.regions) == (["Ada", "Bob", "Cy"], [])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_sidecars_as_windows_saves_them(tmp_path, encoding):
    text = packet(mwg(area("Ada", *STORED[1]))).decode().replace("><", ">\r\n<")
    assert faces(photo_with(tmp_path, own=text.encode(encoding))) == ADA


def test_unreadable_sidecars_are_listed_and_stop_nothing(tmp_path):
    embedded = packet(mwg(area("Ada", *STORED[1]))) + b"\0"
    path = photo_with(tmp_path, embedded, own=b"<x", stem=b"<html/>", takeout=b"{")
    assert faces(path) == ADA
    problems = {os.path.relpath(file, tmp_path): why for file, why in tags_of(path).problems}
    assert "well-formed" in problems["a.jpg.xmp"]
    assert "not XMP" in problems["a.xmp"]
    assert "JSON" in problems["a.jpg.json"]


def test_entities_are_never_expanded(tmp_path):
    (tmp_path / "private.txt").write_text("Secret")
    doctype = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{(tmp_path / "private.txt").as_uri()}">]>'
    people = "<Iptc4xmpExt:PersonInImage>&e;</Iptc4xmpExt:PersonInImage>"
    tags = tags_of(photo_with(tmp_path, own=doctype.encode() + packet(people)))
    assert not tags.names and "DOCTYPE" in tags.problems[0][1]


def test_an_endless_region_list_is_refused(tmp_path):
    tags = tags_of(photo_with(tmp_path, own=packet(mwg(area("Ada", 0.5, 0.5) * 2001))))
    assert "more than 2000 regions" in tags.problems[0][1]


@pytest.mark.parametrize(
    ("kind", "part", "reason"),
    [
        ("own", b"<a/>", "tags and attributes"),
        ("ini", b"[a]\n", "lines"),
        ("takeout", b"[],", None),
    ],
)
def test_a_sidecar_of_countless_tiny_parts_is_not_parsed(tmp_path, kind, part, reason):
    path = photo_with(tmp_path, **{kind: part * (20 * 10**6 // len(part))})
    tracemalloc.start()
    problems = tags_of(path).problems
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 50 * 10**6 and [reason in why for _, why in problems] == [True] * bool(reason)


def test_regions_in_a_png_from_imagemagick(tmp_path):
    data = packet(mwg(area("Ada", *STORED[1])))
    chunks = PngInfo()
    chunks.add_text(
        "Raw profile type xmp", f"\nxmp\n{len(data):8}\n{data.hex(chr(10), 36)}\n", True
    )
    (tmp_path / "a.png").write_bytes(encode(BLANK, "PNG", pnginfo=chunks))
    assert faces(tmp_path / "a.png") == ADA


def test_real_regions_arrive_once_at_the_right_place(data):
    folder = data / "photos"
    for name, facts in json.loads((folder / "expected.json").read_text("utf-8")).items():
        listed, wanted = facts.get("sidecar", facts), []
        for region in listed.get("mwg") or listed.get("microsoft", []):
            x, y, w, h = region["box"]
            if "mwg" not in listed:
                x, y = x + w / 2, y + h / 2
            centres = [(x, y), (1 - x, y), (1 - x, 1 - y), (x, 1 - y), (y, x), (1 - y, x)]
            x, y = centres[facts["orientation"] - 1]
            w, h = (h, w) if facts["orientation"] > 4 else (w, h)
            box = np.array([x - w / 2, y - h / 2, w, h]) * ([facts["width"], facts["height"]] * 2)
            if region["name"]:
                wanted.append((region["name"], pytest.approx(box, abs=0.01), False, ""))
        tags = tags_of(folder / name)
        assert (tags.regions, tags.problems) == (wanted, []), name
