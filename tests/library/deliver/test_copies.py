import errno
import io
import shutil

import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from mien import MienError
from tests.media.test_clean_copies import swapped_profile
from tests.support.delivered import members, names, tree
from tests.support.edits import EDITS, cropped, edit, edited_copy, snapshot
from tests.support.photos import difference, encode
from tests.support.videos import quarters, write_video

ADAS = ["2015 IMG_1.jpg", "2016-07-04 IMG_1.jpg", "2017 both.jpg"]


def test_each_shot_comes_once_in_its_largest_version_and_without_enrolment_portraits(family):
    original = family.folder / "2015/IMG_1.jpg"
    shutil.copy(original, family.folder / "IMG_1 copy.jpg")
    edited_copy(original, EDITS["halved"], "IMG_0.jpg")
    family.library.enroll({"Ada": family.add("portrait.jpg", 0)})
    family.scan()
    found = family.library.find("Ada", copy=family.out)
    assert len(found) == 6
    assert tree(family.out) == names(found.exported.written) == ADAS
    assert (family.out / ADAS[0]).read_bytes() == original.read_bytes()
    assert names(found.exported.left_out) == ["portrait.jpg"]


def test_one_face_cut_from_a_photo_is_delivered_beside_it(family):
    edited_copy(family.folder / "2017/both.jpg", cropped(0.05, 0.15, 0.38, 0.8), "cut.jpg")
    family.scan()
    family.library.find("Ada", copy=family.out)
    assert tree(family.out) == [*ADAS, "2017 cut.jpg"]


def test_a_second_run_adds_only_what_is_new_and_renumbers_nothing(family):
    family.library.find("Ada", copy=family.out)
    first = (family.out / ADAS[0]).read_bytes()
    family.save("2015/A/img_1.JPG", snapshot(0, shot=20), format="JPEG")
    (family.folder / "2017/both.jpg").rename(family.folder / "2017/renamed.jpg")
    family.scan()
    result = family.library.find("Ada", copy=family.out).exported
    assert (names(result.written), names(result.unchanged)) == (["2015 img_1 (2).JPG"], ADAS)
    assert (family.out / ADAS[0]).read_bytes() == first


def test_a_photo_that_was_retouched_since_is_pointed_out(family):
    targets = {"copy": family.out, "zip": family.root / "a.zip"}
    family.library.find("Ada", **targets)
    edit(family.folder / "2015/IMG_1.jpg", EDITS["brightened"])
    family.scan()
    result = family.library.find("Ada", **targets).exported
    assert (result.written, names(result.spared)) == ([], [ADAS[0]] * 2)
    (family.out / ADAS[0]).unlink()
    family.library.find("Ada", **targets)
    assert (family.out / ADAS[0]).read_bytes() == (family.folder / "2015/IMG_1.jpg").read_bytes()


def test_a_stick_under_another_letter_gets_no_second_copies(family):
    for number, options in enumerate(({}, {"jpeg": True})):
        family.library.find("Ada", copy=family.out, **options)
        elsewhere = family.out.rename(family.root / f"elsewhere{number}")
        assert family.library.find("Ada", copy=elsewhere, **options).exported.written == []
        assert tree(elsewhere) == ADAS


def test_the_users_files_and_edits_stay_and_a_deleted_copy_returns(family):
    family.out.mkdir()
    (family.out / ADAS[0].upper()).write_text("mine")
    family.library.find("Ada", copy=family.out)
    (family.out / ADAS[1]).write_text("retouched")
    (family.out / ADAS[2]).unlink()
    result = family.library.find("Ada", copy=family.out).exported
    assert (names(result.written), names(result.spared)) == ([ADAS[2]], [ADAS[1]])
    assert (family.out / ADAS[0].upper()).read_text() == "mine"
    assert (family.out / ADAS[1]).read_text() == "retouched"
    assert len(tree(family.out)) == 4


def test_a_jpeg_is_upright_in_srgb_and_has_its_date_but_no_place(album):
    exif = Image.Exif()
    exif.get_ifd(IFD.GPSInfo)[GPS.GPSLatitude] = 48, 51, 30
    exif.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = "2015:06:30 10:00:00"
    pixels = snapshot(0)
    (album.folder / "a b.png").write_bytes(
        encode(pixels, "PNG", 6, exif, icc_profile=swapped_profile())
    )
    album.scan()
    out = album.root / "out"
    album.library.find(1, copy=out)
    result = album.library.find(1, copy=out, max_size=320).exported
    assert (tree(out), names(result.removed)) == (
        ["2015-06-30 a b.jpg"],
        ["2015-06-30 a b.png"],
    )
    with Image.open(result.written[0]) as copy:
        assert (copy.format, copy.info.get("icc_profile")) == ("JPEG", None)
        assert list(copy.getexif()) == [IFD.Exif]
        assert copy.getexif().get_ifd(IFD.Exif) == {Base.DateTimeOriginal: "2015:06:30 10:00:00"}
        assert difference(copy, np.asarray(Image.fromarray(pixels).reduce(2))[..., ::-1]) < 4


def test_a_video_loses_its_place_with_jpeg(album):
    write_video(
        album.folder / "2015-01-02.mov", [quarters()] * 5, tags={"location": "+48.857+2.29/"}
    )
    album.scan()
    assert b"48.857" in (album.folder / "2015-01-02.mov").read_bytes()
    album.library.find(since=2015, copy=album.root / "out", zip=album.root / "a.zip", jpeg=True)
    copy = (album.root / "out/2015-01-02.mov").read_bytes()
    assert b"48.857" not in copy
    assert members(album.root / "a.zip") == {"2015-01-02.mov": copy}
    assert tree(album.root / "out") == ["2015-01-02.mov"]


def test_a_file_that_changed_since_the_scan_is_listed_and_the_rest_go_out(family):
    family.save("2015/IMG_1.jpg", snapshot(2, shot=30))
    done = family.run("find", "Ada", "--copy", family.out, "--zip", family.root / "a.zip", status=2)
    assert "IMG_1.jpg: changed or gone since the last scan" in done.stderr
    assert tree(family.out) == sorted(members(family.root / "a.zip")) == ADAS[1:]
    download = members(io.BytesIO(b"".join(family.library.zip_chunks(family.library.query("Ada")))))
    assert b"IMG_1.jpg: changed" in download.pop("Not included.txt")
    assert download == members(family.root / "a.zip")


def test_nothing_is_copied_unless_all_of_it_fits(family, monkeypatch):
    usage = shutil.disk_usage(family.root)._replace(free=50_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    for target in {"copy": family.out}, {"zip": family.out / "a.zip"}:
        with pytest.raises(MienError, match=r"0\.1 MB free, and the files need about 0\.\d MB"):
            family.library.find("Ada", **target)
    assert not family.out.exists()


def test_a_disk_that_fills_up_leaves_no_half_file_and_the_next_run_goes_on(family, monkeypatch):
    def fail_on_second(source, out, copy=shutil.copyfile):
        copy(source, out)
        if "2016" in str(source):
            raise OSError(errno.ENOSPC, "No space left on device", str(source))

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(shutil, "copyfile", fail_on_second)
        family.library.find("Ada", copy=family.out)
    first = tree(family.out)
    assert first in (ADAS[:1], ADAS[::2])  # the third may have been under way
    steps = []
    found = family.library.find("Ada", copy=family.out, progress=lambda *step: steps.append(step))
    assert sorted(first + names(found.exported.written)) == tree(family.out) == ADAS
    assert {(stage, done < total) for stage, done, total in steps} == {("Copying", True)}


def test_a_zip_holds_the_latest_results_under_their_first_names(family):
    archive = family.root / "a.zip"
    family.library.find("Ada", zip=archive)
    assert family.library.find("Ada", zip=archive).exported.unchanged == [archive]
    (family.folder / "2017/both.jpg").rename(family.folder / "2017/renamed.jpg")
    family.scan()
    result = family.library.find("Bea", zip=archive).exported
    assert names(result.removed) == ADAS[:2]
    assert members(archive) == {
        "2017 both.jpg": (family.folder / "2017/renamed.jpg").read_bytes(),
        "2017 bea.jpg": (family.folder / "2017/bea.jpg").read_bytes(),
    }


def test_what_leaves_a_zip_is_not_called_a_deleted_file(family):
    archive = family.root / "a.zip"
    family.library.find("Ada", zip=archive)
    said = family.run("find", "Bea", "--zip", archive).stderr
    assert said == f"Took 2 earlier files out of {archive}.\nWrote 1 file.\n"


def test_an_unplugged_drive_is_given_as_the_cause(family):
    family.folder.rename(family.root / "away")
    skipped = family.library.find("Ada", copy=family.out).exported.skipped
    assert ["Is a drive unplugged?" in one.reason for one in skipped] == [True] * 3


def test_a_zip_never_replaces_another_file_or_a_last_copy(family):
    archive = family.root / "a.zip"
    archive.write_text("mine")
    for path, why in (archive, "no record"), (family.library.path, "is the library"):
        with pytest.raises(MienError, match=why):
            family.library.find("Ada", zip=path)
    archive.unlink()
    family.library.find("Ada", zip=archive)
    (family.folder / "2015/IMG_1.jpg").unlink()
    family.scan()
    assert family.library.find("Ada", zip=archive).exported.unchanged == [archive]
    for other in {"since": 2016}, {"jpeg": True}:
        with pytest.raises(MienError, match="last copy of 1 picture"):
            family.library.find("Ada", zip=archive, **other)
    assert sorted(members(archive)) == ADAS


def test_a_scan_does_not_take_the_copies_for_more_photos(family):
    family.library.find("Ada", copy=family.folder / "for Gran", max_size=400)
    assert family.scan().files == 4
    (inbox := family.root / "inbox").mkdir()
    family.scan(inbox)
    family.library.find("Bea", copy=inbox)
    assert family.scan(inbox).files == 6  # the user asked for scans of that very folder
