import os
import re
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mien.errors import UnreadableFileError
from mien.media.metadata.reader import Region
from mien.media.metadata.regions import same_face
from mien.media.metadata.sidecar import Edit, write_sidecars
from mien.media.photo.reader import open_photo
from tests.support.photos import encode
from tests.support.tags import area, exiftool, microsoft, mwg, packet, tags_of

BLANK = np.zeros((100, 200, 3), np.uint8)
ADA = Region("Ada", (20, 20, 40, 40))
BOB = Region("Bob", (120, 10, 30, 50), guessed=True)
RATING = '<xmp:Rating xmlns:xmp="http://ns.adobe.com/xap/1.0/">4</xmp:Rating>'


@pytest.fixture
def photo(tmp_path):
    return make(tmp_path / "a.jpg")


def make(path, format="JPEG", orientation=1, **options):
    path.write_bytes(encode(BLANK, format, orientation, **options))
    return path


def write(path, *regions, known=lambda region: True, **options):
    """Write `regions` in place of those that are `known`."""
    tags = tags_of(path)
    olds = [old for listing in tags.listings for old in listing.regions if known(old)]
    gone = [(old, None) for old in olds if not any(same_face(old, new) for new in regions)]
    written = write_sidecars(path, open_photo(path), tags, Edit(regions, gone), **options)
    return written[-1] if written else None


def read(path):
    regions = tags_of(path).regions
    return [region._replace(box=tuple(round(v, 2) for v in region.box)) for region in regions]


def test_exiftool_and_mien_read_it_back_under_every_orientation(tmp_path):
    paths = [make(tmp_path / f"{turn}.jpg", orientation=turn) for turn in range(1, 9)]
    sidecars = [write(path, ADA, BOB) for path in paths]
    assert [read(path) for path in paths] == [[ADA, BOB]] * 8
    assert [write(path, BOB, ADA) for path in paths] == [None] * 8
    centres = [(2, 4), (8, 4), (8, 6), (2, 6), (4, 2), (4, 8), (6, 8), (6, 2)]
    for turn, seen in enumerate(exiftool("-j", *sidecars), start=1):
        (x, y), sideways = centres[turn - 1], turn > 4
        (w, h), (width, height) = ((0.4, 0.2), (100, 200)) if sideways else ((0.2, 0.4), (200, 100))
        assert seen["FileName"] == f"{turn}.jpg.xmp" and seen["Orientation"] == turn
        assert "Warning" not in seen
        assert seen["RegionInfo"]["AppliedToDimensions"] == {
            "W": width,
            "H": height,
            "Unit": "pixel",
        }
        assert seen["RegionInfo"]["RegionList"][0] == {
            "Name": "Ada",
            "Type": "Face",
            "Area": {"X": x / 10, "Y": y / 10, "W": w, "H": h, "Unit": "normalized"},
        }


def test_keeps_all_else_with_named_regions_first(photo):
    sidecar = photo.with_name("a.jpg.xmp")
    others = [
        area("", 0.5, 0.5),
        area("", 0.1, 0.1, kind="Focus"),
        area("Rex", 0.9, 0.9, kind="Pet"),
    ]
    faces = [area("Old", 0.2, 0.4, 0.2, 0.4), area("Unseen", 0.5, 0.8)]
    stale = microsoft(Old="0.1, 0.2, 0.2, 0.4", Boxless="")
    sidecar.write_bytes(packet("<!-- note -->", RATING, mwg(*others, *faces), stale))
    sidecar.chmod(0o640)
    mode = sidecar.stat().st_mode
    assert write(photo, ADA, known=lambda region: region.name == "Old") == sidecar
    (seen,) = exiftool("-j", sidecar)
    listed = [f"{item['Name']}:{item['Type']}" for item in seen["RegionInfo"]["RegionList"]]
    assert listed == ["Rex:Pet", "Unseen:Face", "Ada:Face", ":Face", ":Focus"]
    assert [item["PersonDisplayName"] for item in seen["RegionInfoMP"]["Regions"]] == ["Boxless"]
    assert seen["Rating"] == 4 and b"<!-- note -->" in sidecar.read_bytes()
    assert sidecar.stat().st_mode == mode


def test_writes_nothing_without_cause(photo):
    assert write(photo) is None
    assert write(photo, ADA, dry_run=True) == photo.with_name("a.jpg.xmp")
    assert list(photo.parent.iterdir()) == [photo]


def test_edits_a_stem_sidecar_that_is_the_photos_alone(photo):
    photo.with_suffix(".XMP").write_bytes(packet(RATING))
    assert write(photo, ADA).name.lower() == "a.xmp"
    assert read(photo) == [ADA]


def test_photos_that_share_a_stem_get_their_own_copies(photo):
    other, shared = make(photo.with_suffix(".PNG"), "PNG"), photo.with_suffix(".xmp")
    shared.write_bytes(packet(RATING))
    written = [write(photo, ADA), write(other, BOB)]
    assert (read(photo), read(other)) == ([ADA], [BOB])
    assert shared.read_bytes() == packet(RATING)
    assert all(RATING.encode() in sidecar.read_bytes() for sidecar in written)


def test_a_newer_rival_sidecar_is_overtaken_and_its_news_kept(photo):
    os.utime(write(photo, ADA), (1, 1))
    rival = photo.with_suffix(".xmp")
    for regions, wanted in [(mwg(), ["Ada"]), (mwg(area("New", 0.8, 0.8)), ["Ada", "New"])]:
        os.utime(photo.with_name("a.jpg.xmp"), (1, 1))
        rival.write_bytes(packet(regions))
        os.utime(rival, (2, 2))
        assert write(photo, ADA, known=lambda region: region.name == "Ada")
        assert [region.name for region in read(photo)] == wanted


def test_embedded_names_are_hidden_if_removed_and_carried_over_if_unseen(tmp_path):
    embedded = packet(mwg(area("Wrong", 0.2, 0.2), area("Unseen", 0.8, 0.8)))
    photo = make(tmp_path / "a.jpg", xmp=embedded)
    write(photo, known=lambda region: region.name == "Wrong")
    assert [region.name for region in read(photo)] == ["Unseen"]
    write(photo)
    assert read(photo) == [] and write(photo) is None


def test_a_guess_stays_one_until_someone_renames_or_confirms_it(photo):
    sidecar = write(photo, BOB)
    region = "{Name=Bob,Type=Face,Area={X=0.67,Y=0.35,W=0.15,H=0.5}}"
    exiftool("-overwrite_original", f"-RegionInfo={{RegionList=[{region}]}}", sidecar)
    assert [region.guessed for region in read(photo)] == [True]
    sidecar.write_text(re.sub("(mwg-rs:Name>)Bob", r"\1Rob", sidecar.read_text("utf-8")), "utf-8")
    assert [(region.name, region.guessed) for region in read(photo)] == [("Rob", False)]
    write(photo, BOB)
    write(photo, BOB._replace(guessed=False))
    assert read(photo) == [BOB._replace(guessed=False)]
    write(photo, BOB)
    assert b"Bob" not in write(photo).read_bytes()


@pytest.mark.parametrize("content", [b"<x:xmpmeta", b"<html/>", b"<!DOCTYPE x>" + packet()])
def test_refuses_to_overwrite_what_it_cannot_parse(photo, content):
    sidecar = photo.with_name("a.jpg.xmp")
    sidecar.write_bytes(content)
    with pytest.raises(UnreadableFileError, match=r"a\.jpg\.xmp was left as it is"):
        write(photo, ADA)
    assert sidecar.read_bytes() == content


def test_boxes_are_cut_at_the_edge_and_names_to_what_xml_holds(photo):
    region = Region("A\0d\udce9a", (-10, 80, 40, 40))
    write(photo, region, Region(" ", ADA.box))
    assert read(photo) == [Region("Ada", (0, 80, 30, 20))]
    assert write(photo, region) is None


@given(middle=st.text(st.characters(exclude_categories=["Cc", "Cs", "Cn"])))
def test_any_name_stays_text(tmp_path_factory, middle):
    photo = make(tmp_path_factory.mktemp("names") / "a.jpg")
    region = BOB._replace(name=f"</rdf:li>&amp;{middle}\r\n]]>\"'")
    write(photo, region)
    assert read(photo) == [region]


def test_real_sidecars_lose_nothing(data, tmp_path):
    for source in (data / "photos").glob("*.xmp"):
        shutil.copyfile(source, tmp_path / source.name)
        name = source.stem.removesuffix(".jpg") + ".jpg"
        shutil.copyfile(source.with_name(name), tmp_path / name)
    sidecars = sorted(tmp_path.glob("*.xmp"))
    before = exiftool("-j", "-XMP:all", *sidecars)
    for photo in tmp_path.glob("*.jpg"):
        regions = [*read(photo), Region("New", (1, 1, 2, 2), guessed=True)]
        assert write(photo, *regions) in sidecars
        assert read(photo) == regions
    for old, new in zip(before, exiftool("-j", "-XMP:all", *sidecars), strict=True):
        assert new["RegionInfo"]["RegionList"].pop()["Name"] == "New"
        assert old.items() <= new.items()
