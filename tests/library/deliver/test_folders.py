import errno
import os
from pathlib import Path

import pytest

from mien import MienError
from tests.support.delivered import members, names, tree
from tests.support.edits import snapshot

symbolic = pytest.mark.skipif(os.name == "nt", reason="needs the right to make symbolic links")
LINKS = ["Ada/IMG_1 (2).jpg", "Ada/IMG_1.jpg", "Ada/both.jpg", "Bea/bea.jpg", "Bea/both.jpg"]


def test_links_keep_their_names_and_follow_a_move(family):
    family.library.export(folders=family.out)
    assert tree(family.out) == LINKS
    family.save("2001/IMG_1.jpg", snapshot(0, shot=20))
    moved = family.folder.rename(family.root / "moved")
    family.scan(moved)
    result = family.library.export(folders=family.out)
    assert (result.removed, result.spared) == ([], [])
    for name, year in ("IMG_1", "2015"), ("IMG_1 (2)", "2016-07-04"), ("IMG_1 (3)", "2001"):
        assert (family.out / f"Ada/{name}.jpg").samefile(moved / year / "IMG_1.jpg")
    assert family.library.export(folders=family.out).written == []


@symbolic
def test_a_dry_run_lists_the_deletions_and_the_users_links_stay(family):
    family.library.export(folders=family.out)
    (family.out / "Best").mkdir()
    for own in "Best/one.jpg", "Ada/mine.jpg":
        (family.out / own).symlink_to(family.folder / "2017/bea.jpg")
    (family.out / "Ada/gone.jpg").symlink_to(family.root / "nowhere.jpg")
    family.library.reject(family.face("2015/IMG_1.jpg").id)
    before = tree(family.out)
    listed = family.run("export", "--folders", family.out, "--dry-run").stdout
    assert (listed, tree(family.out)) == (f"delete {family.out / 'Ada/IMG_1.jpg'}\n", before)
    planned = family.library.export(folders=family.out, dry_run=True)
    result = family.library.export(folders=family.out)
    assert planned == result
    assert set(before) - set(tree(family.out)) == {"Ada/IMG_1.jpg"}
    assert names(result.spared) == ["gone.jpg", "mine.jpg", "one.jpg"]
    assert names(one for one in result.spared if "leads nowhere" in one.reason) == ["gone.jpg"]


@symbolic
def test_links_of_which_there_is_no_record_are_used_and_never_deleted(family):
    """As the first release left them."""
    family.library.export(folders=family.root / "old")
    (family.root / "old").rename(family.out)
    family.library.reject(family.face("2015/IMG_1.jpg").id)
    family.save("2018/new.jpg", snapshot(1, shot=20))
    family.scan()
    result = family.library.export(folders=family.out)
    assert tree(family.out) == [*LINKS, "Bea/new.jpg"]
    assert (names(result.written), names(result.spared)) == (["new.jpg"], ["IMG_1.jpg"])


@pytest.mark.parametrize("refused", [["symlink_to"], ["symlink_to", "hardlink_to"]])
def test_where_links_are_not_allowed_it_works_and_deletes_no_last_copy(
    family, monkeypatch, refused
):
    def refuse(*_):
        raise OSError(errno.EPERM, "A required privilege is not held by the client")

    for method in refused:
        monkeypatch.setattr(Path, method, refuse)
    family.library.export(folders=family.out)
    assert tree(family.out) == LINKS
    assert (family.out / "Bea/bea.jpg").read_bytes() == (
        family.folder / "2017/bea.jpg"
    ).read_bytes()
    assert family.library.export(folders=family.out).written == []
    (family.folder / "2017/bea.jpg").unlink()
    family.scan()
    family.library.name("Bea", "Bee")
    result = family.library.export(folders=family.out)
    assert tree(family.out) == [*LINKS[:4], "Bee/both.jpg"]
    assert "last copy" in result.spared[0].reason


def test_copies_for_everyone_follow_corrections_but_not_a_narrower_folder(family):
    family.library.export(folders=family.out)
    family.library.export(folders=family.out, copy=True)
    everything = tree(family.out)
    assert everything == [
        "Ada/2015 IMG_1.jpg", "Ada/2016-07-04 IMG_1.jpg", "Ada/2017 both.jpg",
        "Bea/2017 bea.jpg", "Bea/2017 both.jpg",
    ]  # fmt: skip
    assert not any(path.is_symlink() for path in family.out.rglob("*"))
    family.library.reject(family.face("2015/IMG_1.jpg").id)
    result = family.library.export(folders=family.out, copy=True, within=family.folder / "2017")
    assert (result.written, tree(family.out)) == ([], everything[1:])


def test_a_search_copied_into_the_same_folder_is_left_alone(family):
    family.library.find("Ada", copy=family.out / "Gran")
    family.library.find("Ada", copy=family.out / "Bea")
    family.library.export(folders=family.out, copy=True)
    mine = next(face for face in family.library.faces(person="Bea") if face.path.stem == "bea")
    family.library.reject(mine.id)
    family.library.export(folders=family.out, copy=True)
    assert len(tree(family.out / "Gran")) == 3
    assert tree(family.out / "Bea") == tree(family.out / "Gran")


def test_one_zip_for_each_name_follows_corrections(family):
    options = {"folders": family.out, "zip": True, "within": family.folder / "2017"}
    assert names(family.library.export(**options, dry_run=True).written) == ["Ada.zip", "Bea.zip"]
    assert not family.out.exists()
    family.library.export(**options)
    family.library.reject(family.face("2017/bea.jpg").id)
    family.library.name("Ada", "Adele")
    family.library.export(**options)
    assert {name: list(members(family.out / name)) for name in tree(family.out)} == {
        "Adele.zip": ["2017 both.jpg"], "Bea.zip": ["2017 both.jpg"]
    }  # fmt: skip


def test_a_second_event_adds_to_the_zips(family):
    for year in "2017", "2015":
        family.library.export(folders=family.out, zip=True, within=family.folder / year)
    assert sorted(members(family.out / "Ada.zip")) == ["2015 IMG_1.jpg", "2017 both.jpg"]
    assert len(members(family.out / "Bea.zip")) == 2


def test_namesakes_keep_their_own_folders(family):
    family.library.name("Bea", "Ada", another=True)
    family.library.export(folders=family.out, copy=True)
    before = tree(family.out)
    assert {name.split("/")[0] for name in before} == {"Ada", "Ada (2)"}
    family.library.name(family.face("2015/IMG_1.jpg").person, "Zoe")
    result = family.library.export(folders=family.out, copy=True)
    assert {path.parent.name for path in result.written} == {"Zoe"}
    assert len(tree(family.out)) == len(before)


def test_options_that_do_not_go_together_are_refused(album):
    for options in {"copy": True}, {"folders": "x", "jpeg": True}, {"csv": "x", "within": []}:
        with pytest.raises(MienError, match="goes with"):
            album.library.export(**options | {"confirmed": "csv" in options})
