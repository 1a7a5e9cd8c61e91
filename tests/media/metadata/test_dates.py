import json
import time
from datetime import datetime

import av
import numpy as np
import pytest
from PIL.ExifTags import IFD, Base
from PIL.Image import Exif

from mien.media.metadata.avchd import recording_time
from mien.media.metadata.dates import Date, date_of, parse_date
from mien.media.photo.reader import open_photo
from tests.support.photos import encode
from tests.support.tags import camcorder_clip, exiftool, packet, tags_of

COPIED = 1_700_000_000 * 10**9
MORNING = "2018-03-04T10:11:12"


@pytest.fixture(autouse=True)
def greenwich(monkeypatch):
    if time.timezone == time.altzone == 0:
        yield
        return
    if not hasattr(time, "tzset"):
        pytest.skip("needs to set the time zone")
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "UTC")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("name", "date"),
    [
        ("IMG_20180304_101112", MORNING),
        ("IMG20180304101112", MORNING),
        ("PXL_20180304_101112345.PORTRAIT", MORNING),
        ("20180304_101112(1)", MORNING),
        ("00001IMG_00001_BURST20180304101112345_COVER", MORNING),
        ("Screenshot_2018-03-04-10-11-12-345_com.app", MORNING),
        ("Screenshot_20180304-101112", MORNING),
        ("Screen Shot 2018-03-04 at 1.11.12\u202fPM", "2018-03-04T13:11:12"),
        ("Bildschirmfoto 2018-03-04 um 10.11.12", MORNING),
        ("WhatsApp Image 2018-03-04 at 10.11.12 (2)", MORNING),
        ("signal-2018-03-04-101112", MORNING),
        ("photo_2018-03-04_10-11-12", MORNING),
        ("photo_7@04-03-2018_10-11-12", MORNING),
        ("FB_IMG_1520158272000", MORNING),
        ("mmexport1520158272000", MORNING),
        ("IMG-20180304-WA0007", "2018-03-04"),
        ("WP_20180304_001", "2018-03-04"),
        ("IMG_20180304_999999", "2018-03-04"),
        ("1962-5-6 wedding", "1962-05-06"),
        ("Paris 30.06.2013", "2013-06-30"),
        ("06-30-2013", "2013-06-30"),
        ("03-04-2019", "2019"),
        ("Gran, 3rd May 1975", "1975-05-03"),
        ("Gran June 1975", "1975-06"),
    ],
)
def test_dates_in_names(name, date):
    assert date_of(f"1999/{name}.jpg", None, None, COPIED) == (date, "name")


@pytest.mark.parametrize(
    "name",
    [
        "DSC20159",
        "IMG_2013",
        "Scan 1998",
        "P1010101",
        "IMG_20131345",
        "120130630",
        "20130630123_5f2a_o",
        "IMG_20990101",
        "20130630-1b2c-4d3e-8f90-a1b2c3d4e5f6",
        "3fa20130630c1d2e",
        "20130630_10151234567890123_123456789_n",
        "received_1520158272000123",
        "Snapchat-1520158272",
        "wallpaper 1920x1080",
    ],
)
def test_counters_and_ids_are_no_dates(name):
    assert date_of(f"{name}.jpg", None, None, COPIED) == ("2023-11-14T22:13:20", "file")


@pytest.mark.parametrize(
    ("folder", "date"),
    [
        ("2013", "2013"),
        ("Photos from 2013", "2013"),
        ("Urlaub2013/best", "2013"),
        ("2013/03 Paris", "2013"),
        ("2013/100CANON", "2013"),
        ("2013/13", "2013"),
        ("2010-2015/2013", "2013"),
        ("2013/Backup 2020-01-01", "2013"),
        ("2013-06 Paris", "2013-06"),
        ("201306__", "2013-06"),
        ("2013/06", "2013-06"),
        ("2013/June", "2013-06"),
        ("2013/06 June", "2013-06"),
        ("2013/06/30/phone", "2013-06-30"),
        ("2013/06-30 Paris", "2013-06-30"),
        ("2013/06/06-30", "2013-06-30"),
        ("2014/2013_06_30", "2013-06-30"),
        ("Paris, June 30, 2013", "2013-06-30"),
        ("2013年6月", "2013-06"),
        ("Scandinavia 2013", "2013"),
        ("2010-2015", None),
        ("2012-13", None),
        ("1990s", None),
        ("1920x1080", None),
        ("Class of 2099", None),
        ("Scanned 2021", None),
        ("takeout-20240101T101010Z-001/Takeout", None),
        ("2001/home/me/Pictures/family", None),
    ],
)
def test_dates_of_folders(folder, date):
    found = date_of(f"{folder}/DSC20159.jpg", None, None, COPIED)
    assert found == (date, "folder") if date else found.source == "file"


def test_each_source_gives_way_to_those_before_it(tmp_path):
    def dated(path, taken=None, xmp=None):
        exif = Exif()
        exif[IFD.Exif] = {Base.DateTimeOriginal: taken or ""}
        path.write_bytes(encode(np.zeros((8, 8, 3), np.uint8), exif=exif, xmp=xmp))
        return date_of(path, open_photo(path).taken, tags_of(path), COPIED)

    (folder := tmp_path / "2013").mkdir()
    assert dated(folder / "a.jpg") == ("2013", "folder")
    path = folder / "IMG-20180304-WA0007.jpg"
    assert dated(path) == ("2018-03-04", "name")
    record = {"creationTime": {"timestamp": "1600000000"}, "photoTakenTime": {"timestamp": "0"}}
    path.with_suffix(".jpg.json").write_text(json.dumps(record))
    assert dated(path).source == "name"
    record["photoTakenTime"]["timestamp"] = "1339761600"
    path.with_suffix(".jpg.json").write_text(json.dumps(record))
    assert dated(path) == ("2012-06-15T12:00:00", "takeout")
    created = packet("<xmp:CreateDate>2015-07-03T10:04:45+02:00</xmp:CreateDate>")
    assert dated(path, xmp=created) == ("2015-07-03T10:04:45", "metadata")
    assert dated(path, "2021:03:03 10:00:00", created) == ("2021-03-03T10:00:00", "metadata")
    for written, date in {
        "2021-03-03T10:00:00.12+01:00": ("2021-03-03T10:00:00", "metadata"),
        "2021-03-03": ("2021-03-03T10:00:00", "metadata"),
        "1985-07-01T00:00:00": ("1985-07-01", "sidecar"),
        "1985": ("1985", "sidecar"),
    }.items():
        corrected = packet(f"<photoshop:DateCreated>{written}</photoshop:DateCreated>")
        path.with_suffix(".xmp").write_bytes(corrected)
        assert dated(path, "2021:03:03 10:00:00") == date


def test_precision():
    values = ["2013", "2013-06", "2013-06-30", MORNING]
    assert [Date(v, "name").precision for v in values] == ["year", "month", "day", "second"]
    assert parse_date("1985:00:00 00:00:00") == "1985"
    assert parse_date("1970:01:01 00:00:00") is parse_date("2999:01:01 10:00:00") is None


@pytest.mark.parametrize(("seconds", "year"), [(-11644473600, "1601"), (10413792000, "2300")])
def test_any_file_time_has_a_date(seconds, year):
    assert date_of("a.jpg", None, None, seconds * 10**9).value.startswith(year)


def test_a_camcorders_clock(tmp_path):
    moment = datetime(2010, 9, 15, 0, 0, 1)  # its zeros are escaped in the stream
    path = camcorder_clip(tmp_path / "00001.MTS", moment)
    with av.open(path) as container:
        first, second, *_ = (bytes(packet) for packet in container.demux(video=0))
    assert (recording_time(first), recording_time(second)) == (moment, None)
    assert exiftool("-j", path)[0]["DateTimeOriginal"].startswith("2010:09:15 00:00:01")
