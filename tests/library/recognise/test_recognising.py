import os
from datetime import date

import numpy as np
import pytest
from PIL import Image

from mien.errors import MienError, NoFaceError, UnreadableFileError
from tests.support.drawn import photo


def names(rows):
    return [row.name for row in sorted(rows, key=lambda row: row.box)]


def test_enroll_picks_the_right_faces_and_identify_knows_strangers(album, caplog):
    caplog.set_level("INFO")
    album.add("Ada/alone.jpg", 0)
    album.add("Ada/with a friend.jpg", 2, 0)
    album.add("Unclear/two alike.jpg", 2, 3)
    crowd = np.zeros((320, 560, 3), np.uint8)
    crowd[:, 120:440] = np.asarray(Image.fromarray(photo(1)).resize((320, 320)))
    crowd[:120, :120] = np.asarray(Image.fromarray(photo(3)).resize((120, 120)))
    album.save("Bea/in front.jpg", crowd)
    album.save("Bea/wall.jpg", crowd * 0)
    report = album.library.enroll(album.folder, jobs=1)
    assert {skipped.path.name for skipped in report.skipped} == {"two alike.jpg", "wall.jpg"}
    assert "largest and most central as Bea" in caplog.text
    assert {p.name: p.faces for p in album.library.people() if p.name} == {"Ada": 2, "Bea": 1}

    before = album.library.path.read_bytes()
    assert names(album.library.identify(photo(1, 2, 0, shot=50))) == ["Bea", None, "Ada"]
    assert album.library.identify(crowd * 0) == []
    assert album.library.path.read_bytes() == before
    album.library.undo()
    assert album.names() == {}


def test_enroll_leaves_out_a_misfiled_photo(album):
    report = album.library.enroll({"Ada": [*(photo(0, shot=n) for n in range(4)), photo(2)]})
    assert [skipped.reason for skipped in report.skipped] == ["does not look like Ada"]
    assert names(album.library.identify(photo(0, 2, shot=9) / 255)) == ["Ada", None]


def test_identify_draws_on_a_copy_and_never_on_the_input(album):
    album.library.enroll({"Ada": photo(0)})
    path = album.add("new.jpg", 0)
    (row,) = album.library.identify(path, out=album.root / "drawn.png")
    assert (row.path, row.name, row.start) == (path, "Ada", None)
    assert (album.root / "drawn.png").exists()
    with pytest.raises(MienError, match="never overwrites"):
        album.library.identify(path, out=path, force=True)


def test_one_bad_file_among_several_is_passed_over(album):
    good, bad = album.add("good.jpg", 0), album.folder / "bad.jpg"
    bad.write_text("no")
    assert [row.path for row in album.library.identify(album.folder)] == [good]
    with pytest.raises(UnreadableFileError, match=r"bad\.jpg"):
        album.library.identify(bad)


def test_find_by_name_id_photo_and_date(album):
    exif = Image.Exif()
    exif.get_ifd(0x8769)[0x9003] = "2019:06:30 23:59:00"
    album.save("both.jpg", photo(0, 1), exif=exif)
    os.utime(album.add("undated.jpg", 0), (1e9, 1e9))
    album.fill(b=1)
    library = album.library
    library.name(album.face("undated.jpg").person, "Ada")

    def found(*who, **dates):
        return [file.path.stem for file in library.find(*who, **dates)]

    assert found("Ada") == found(photo(0, shot=77)) == ["both", "undated"]
    assert (
        found("Ada", album.face("b0.jpg").person)
        == found("Ada", album.folder / "b0.jpg")
        == ["both"]
    )
    assert found(photo(2)) == []
    assert (
        found("Ada", since="2019-6", until=date(2019, 6, 30))
        == found("Ada", since=2019)
        == ["both"]
    )
    assert found("Ada", until="2019-06-29") == found("Ada", until=2001) == ["undated"]
    with pytest.raises(MienError, match="A date is written"):
        found("Ada", since="01/02/2019")
    with pytest.raises(NoFaceError):
        found(np.zeros((100, 100), np.uint8))


def test_questions_come_by_what_they_settle_and_are_asked_once(album):
    album.fill(a=3, b=2, c=1, d=1)
    library = album.library
    faces = [album.face(f"{letter}0.jpg") for letter in "abcd"]
    with library._store.writing():
        library._store.run("DELETE FROM candidate_pairs")
        library._store.run_many(
            "INSERT INTO candidate_pairs VALUES (?, ?, 0.3, 0.3)",
            [(faces[2].id, faces[3].id), (faces[0].id, faces[1].id)],
        )
    first, second = library.questions()
    assert (first.person, first.other, first.settles) == (faces[0].person, faces[1].person, 2)
    library.answer(first.person, first.other, same=False)
    assert library.questions() == [second]
    library.answer(second.person, second.other, same=True)
    assert library.questions() == []
    assert album.groups() == ["a0 a1 a2", "b0 b1", "c0 d0"]
