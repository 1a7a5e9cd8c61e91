"""A new sidecar must not hide what the photo itself says."""

import numpy as np
import pytest

from mien.media.metadata.dates import date_of
from mien.media.photo.reader import open_photo
from tests.media.metadata.test_sidecar import ADA, make, read, write
from tests.support.photos import encode
from tests.support.tags import area, bag, exiftool, measured_on, mwg, packet, tags_of

DESCRIBED = {
    "Rating": 4,
    "Subject": ["Beach", "Æbleø"],
    "Title": "Søren's <day>",
    "Rights": "© Ada",
    "Description": "At the sea",
    "Creator": ["Ada"],
}
WRITTEN_AS = {
    "XMP": "-XMP:Rating=4|-Subject=Beach|-Subject=Æbleø|-XMP:Title={Title}|-Rights={Rights}"
    "|-XMP:Description={Description}|-XMP:Creator=Ada",
    "IPTC": "-EXIF:Rating=4|-IPTC:Keywords=Beach|-IPTC:Keywords=Æbleø|-ObjectName={Title}"
    "|-CopyrightNotice={Rights}|-Caption-Abstract={Description}|-By-line=Ada",
    "EXIF": "-EXIF:Rating=4|-XPKeywords=Beach;Æbleø|-XPTitle={Title}|-EXIF:Copyright={Rights}"
    "|-EXIF:ImageDescription={Description}|-EXIF:Artist=Ada",
}


def change(path, *arguments):
    exiftool("-overwrite_original", *arguments, path)


@pytest.mark.parametrize(
    ("name", "kind"), [("a.jpg", "XMP"), ("a.jpg", "IPTC"), ("a.jpg", "EXIF"), ("a.heic", "EXIF")]
)
def test_rating_keywords_title_and_copyright_are_copied(tmp_path, name, kind):
    photo = make(tmp_path / name, "HEIF" if name.endswith("heic") else "JPEG")
    change(photo, *WRITTEN_AS[kind].format(**DESCRIBED).split("|"))
    (seen,) = exiftool("-j", write(photo, ADA))
    assert {key: seen.get(key) for key in DESCRIBED} == DESCRIBED
    assert "Warning" not in seen and write(photo, ADA) is None


def test_copies_follow_the_photo_until_another_program_changes_them(tmp_path):
    def described(rating, label, *more):
        fields = f"<xmp:Rating>{rating}</xmp:Rating><xmp:Label>{label}</xmp:Label>"
        return make(tmp_path / "a.jpg", xmp=packet(fields, *more))

    sidecar = write(described(1, "Red", bag("dc:subject", "Old")), ADA)
    change(sidecar, "-Label=Mine")
    write(described(5, "Blue", bag("dc:creator", "Ada")), ADA)
    (seen,) = exiftool("-j", sidecar)
    assert (seen["Rating"], seen["Label"], seen["Creator"]) == (5, "Mine", ["Ada"])
    assert "Subject" not in seen


def test_an_earlier_releases_sidecar_is_completed_but_anothers_is_not(tmp_path):
    photo = make(tmp_path / "a.jpg", xmp=packet("<xmp:Rating>4</xmp:Rating>"))
    regions = mwg(area("Ada", 0.2, 0.4, 0.2, 0.4))
    for first, is_copied in ("tiff:Orientation", True), ("xmp:Label", False):
        (tmp_path / "a.jpg.xmp").write_bytes(packet(f"<{first}>1</{first}>", regions))
        assert (b"Rating" in write(photo, ADA).read_bytes()) == is_copied


def test_a_copied_date_is_no_correction(tmp_path):
    def dated(day):
        return make(tmp_path / "a.jpg", xmp=packet(f"<xmp:CreateDate>{day}</xmp:CreateDate>"))

    sidecar = write(dated("2015-07-03"), ADA)
    assert b"2015-07-03" in sidecar.read_bytes()
    photo = dated("1999-01-02")
    assert date_of(photo, open_photo(photo).taken, tags_of(photo), 0) == ("1999-01-02", "metadata")


def test_orientation_and_size_follow_a_turn(tmp_path):
    photo = make(tmp_path / "a.jpg", orientation=6)
    sidecar = write(photo, ADA._replace(guessed=True))
    make(photo)  # its pixels are turned upright
    assert write(photo, ADA._replace(guessed=True)) == sidecar
    assert read(photo) == [ADA._replace(guessed=True)]
    (seen,) = exiftool("-j", sidecar)
    size, (region,) = seen["RegionInfo"]["AppliedToDimensions"], seen["RegionInfo"]["RegionList"]
    assert (seen["Orientation"], size["W"], size["H"], region["Area"]["X"]) == (1, 200, 100, 0.2)
    photo.write_bytes(encode(np.zeros((100, 200, 3), np.uint8), "JPEG", 3))  # only its flag
    write(photo, *read(photo))
    assert exiftool("-j", sidecar)[0]["Orientation"] == 3


def test_an_orientation_set_elsewhere_stays_and_a_size_without_numbers_is_filled_in(tmp_path):
    photo = make(tmp_path / "a.jpg")
    turned = packet("<tiff:Orientation>3</tiff:Orientation>", bag("dc:subject", "Beach"))
    (tmp_path / "a.jpg.xmp").write_bytes(
        turned.replace(b"<dc:s", measured_on("", "", mwg()).encode() + b"<dc:s")
    )
    (seen,) = exiftool("-j", write(photo, ADA))
    assert (seen["Orientation"], seen["RegionInfo"]["AppliedToDimensions"]["W"]) == (3, 200)
