"""What is changed in another program after an export is the user's latest word."""

import re
import shutil

import pytest

from tests.support.edits import middle, move_everything
from tests.support.tags import area, elsewhere, exiftool, mwg, names_in, packet, saved_now


def left_face(album):
    return min(album.library.faces(album.folder / "pair.jpg"), key=lambda face: face.box).id


@pytest.mark.parametrize("scans_first", [True, False])
def test_changes_on_both_sides_are_merged(album, pair, export, shown, scans_first):
    elsewhere(pair, rename={"Ada": "Cy"}, add=[area("Cat", 0.95, 0.1, 0.05, 0.1)])
    album.library.name("Bea", "Beatrice")
    if scans_first:
        album.scan()
    assert export().spared == []
    assert names_in(pair) == ["Cy", "Beatrice", "Cat"]
    album.scan()
    assert shown() == ["Cy", "Beatrice", "Cat"]
    export()
    assert names_in(pair) == ["Cy", "Beatrice", "Cat"]


def test_they_are_one_step_that_can_be_undone(album, pair, export, shown):
    elsewhere(pair, rename={"Ada": "Bea", "Bea": "Ada"})
    album.scan()
    assert shown() == ["Bea", "Ada"]
    assert "2 corrections" in album.library.history()[0].description
    album.library.undo()
    album.regroup()
    export()
    assert shown() == names_in(pair) == ["Ada", "Bea"]


@pytest.mark.parametrize("scans_first", [True, False])
@pytest.mark.parametrize("removed", [["Ada"], ["Ada", "Bea"]])
def test_a_removed_region_or_list_stays_removed(album, pair, export, shown, removed, scans_first):
    album.fill(a=2)
    album.library.assign(album.face("a0.jpg"), "Ada")
    elsewhere(pair, remove=removed)
    left = pair.read_bytes()
    if scans_first:
        album.scan()
    export()
    album.regroup()
    export()
    assert pair.read_bytes() == left
    assert shown() == [None, None if "Bea" in removed else "Bea"]


def test_a_corrected_guess_is_confirmed_and_a_removed_one_rejected(album, export, shown):
    album.fill(a=1)
    album.library.assign(album.face("a0.jpg"), "Ada")
    album.add("a1.jpg", 0)
    album.add("a2.jpg", 0)
    album.scan()
    _, first, second = export().written
    assert names_in(first) == ["Ada?"]
    first.write_text(first.read_text("utf-8").replace("Ada", "Twin"), "utf-8")
    elsewhere(second, remove=["Ada"])
    album.scan()
    assert shown("a1.jpg") == ["Twin"] and "Ada" not in str(shown("a2.jpg"))
    export()
    assert names_in(first) == ["Twin"] and b"Regions" not in second.read_bytes()


@pytest.mark.parametrize("scans_first", [True, False])
def test_the_later_word_wins(album, pair, export, shown, scans_first):
    elsewhere(pair, rename={"Ada": "Earlier"})
    album.library.assign(left_face(album), "Later")
    if scans_first:
        album.scan()
    export()
    album.scan()
    assert shown() == names_in(pair) == ["Later", "Bea"]
    album.library.assign(left_face(album), "Later still")
    elsewhere(pair, rename={"Later": "Last"})
    album.scan()
    assert shown() == ["Last", "Bea"]


def test_a_deleted_or_broken_sidecar_says_nothing(album, pair, export, shown):
    whole = pair.read_bytes()
    for damaged in whole[:200], b"":
        pair.write_bytes(damaged)
        album.scan()
        assert shown() == ["Ada", "Bea"]
    pair.unlink()
    album.scan()
    saved_now(pair, packet("<xmp:Rating>3</xmp:Rating>"))
    album.scan()
    export()
    assert shown() == names_in(pair) == ["Ada", "Bea"]


def test_a_correction_counts_after_a_move_and_reaches_the_copies(album, pair, export, shown):
    for suffix in ".jpg", ".jpg.xmp":
        shutil.copy(album.folder / f"pair{suffix}", album.folder / f"copy{suffix}")
    album.scan()
    elsewhere(pair, rename={"Ada": "Cy"})
    move_everything(album)
    export()
    assert shown("moved/copy.jpg") == names_in(album.folder / "moved/copy.jpg.xmp") == ["Cy", "Bea"]


def test_an_old_sidecar_that_turns_up_corrects_nothing(album, pair, export, shown):
    old = pair.read_bytes()
    album.library.assign(left_face(album), "Cy")
    export()
    saved_now(pair, old)
    shutil.copy(album.folder / "pair.jpg", album.folder / "copy.jpg")
    saved_now(album.folder / "copy.jpg.xmp", old)
    album.scan()
    assert shown() == ["Cy", "Bea"]
    assert [names_in(sidecar) for sidecar in export().written] == [["Cy", "Bea"]] * 2


def test_names_written_into_the_jpeg_later_are_read(album, pair, export, shown):
    regions = (
        "{Name=Cy,Area={X=0.25,Y=0.5,W=0.3,H=0.6}},{Name=Cat,Area={X=0.95,Y=0.1,W=0.05,H=0.1}}"
    )
    exiftool("-overwrite_original", f"-RegionInfo={{RegionList=[{regions}]}}", pair.with_suffix(""))
    album.scan()
    export()
    move_everything(album)
    assert shown("moved/pair.jpg") == names_in(album.folder / "moved" / pair.name)
    assert shown("moved/pair.jpg") == ["Cy", "Bea", "Cat"]


def test_a_rival_sidecar_with_a_list_of_its_own_removes_no_name(album, pair, shown):
    saved_now(album.folder / "pair.xmp", packet(mwg(area("Cat", 0.95, 0.1, 0.05, 0.1))))
    album.scan()
    assert shown() == ["Ada", "Bea", "Cat"]


def test_a_moved_box_is_left_where_it_was_put(album, pair, export, shown):
    elsewhere(pair, remove=["Ada"], add=[area("Ada", 0.25, 0.5, 0.45, 0.95)])
    album.scan()
    assert export().written == [] and shown() == ["Ada", "Bea"]
    elsewhere(pair, remove=["Ada"])
    album.scan()
    assert shown() == [None, "Bea"]


@pytest.mark.parametrize("scans_first", [True, False])
@pytest.mark.parametrize("is_exported", [True, False])
def test_an_imported_list_that_is_removed_stays_removed(album, export, is_exported, scans_first):
    tagged = packet("<xmp:Rating>3</xmp:Rating>", mwg(middle("Ada")))
    (sidecar := album.folder / "a0.jpg.xmp").write_bytes(tagged)
    album.fill(a=1)
    if is_exported:
        export()
    elsewhere(sidecar, remove=["Ada"])
    if not scans_first:
        assert export().written == []
    album.scan()
    assert export().written == [] and album.names() == {}


def test_another_librarys_guess_is_no_correction(album, export, shown):
    album.fill(a=1)
    album.library.assign(album.face("a0.jpg"), "Ada")
    album.add("a1.jpg", 0)
    album.scan()
    _, guessed = export().written
    rewritten = guessed.read_bytes().replace(b"Ada", b"Bea")
    saved_now(guessed, re.sub(rb"\w+(?=</mien:Export>)", b"another", rewritten))
    album.scan()
    assert shown("a1.jpg") == ["Ada?"]


def test_a_renamed_persons_tags_still_follow_their_sidecars(album, shown):
    for name in "a0", "b0":
        saved_now(album.folder / f"{name}.jpg.xmp", packet(mwg(middle("Mum"))))
    album.fill(a=1, b=1)
    album.library.name("Mum", "Ada")
    elsewhere(album.folder / "b0.jpg.xmp", rename={"Mum": "Bea"})
    album.scan()
    assert album.names() == {"a0": "Ada", "b0": "Bea"}
