"""Photos, Find, a person's page, History and Library."""

import zipfile

import cv2
import numpy as np
from playwright.sync_api import expect

from mien import Library
from tests.support.drawn import photo
from tests.support.photos import encode
from tests.support.review import (
    card,
    face_tile,
    press,
    set_apart,
    settle,
    steps,
    tiles,
    told,
    visit,
)


def shown(page, *files):
    expect(tiles(page)).to_have_count(len(files))
    for file in files:
        expect(page.get_by_label(file, exact=True)).to_be_visible()


def test_photos_come_by_date_and_the_scrubber_goes_to_a_year(album, server, page):
    random = np.random.default_rng(0)
    for year in 2011, 2015, 2019:
        for day in range(1, 17):
            album.save(
                f"IMG_{year}06{day:02}_120000.jpg", random.integers(0, 255, (24, 24, 3), np.uint8)
            )
    album.scan()
    visit(page, server, "photos")
    expect(tiles(page).first).to_have_accessible_name("IMG_20190616_120000.jpg")
    scrubber = page.get_by_role("slider")
    scrubber.get_by_text("2015").click()
    expect(page.get_by_label("IMG_20150616_120000.jpg")).to_be_in_viewport(ratio=1)
    expect(scrubber).to_have_attribute("aria-valuetext", "2015, 16 pictures")
    scrubber.press("ArrowDown")
    expect(page.get_by_label("IMG_20110616_120000.jpg")).to_be_in_viewport(ratio=1)


def test_find_takes_every_filter_and_downloads_its_results(album, server, page):
    album.add("2015/alone.jpg", 0)
    album.add("2015/with_grace.jpg", 0, 1)
    album.add("2019/with_cleo.jpg", 0, 2)
    album.add("2019/grace.jpg", 1)
    album.add("2019/cleo.jpg", 2)
    album.scan()
    for file, name in ("2015/alone", "Ada"), ("2019/grace", "Grace"), ("2019/cleo", "Cleo"):
        album.library.name(album.face(f"{file}.jpg").person, name)
    visit(page, server, "find")
    page.keyboard.type("/Ada\n")
    press(page, "Filters")

    page.get_by_label("No one else is in it").check()
    shown(page, "alone.jpg")
    page.get_by_label("No one else is in it").press("Space")
    page.get_by_label("Without").press_sequentially("Grace\n")
    shown(page, "alone.jpg", "with_cleo.jpg")
    press(page, "Remove Grace")
    page.get_by_label("At least one of").press_sequentially("Grace\nCleo\n")
    shown(page, "with_grace.jpg", "with_cleo.jpg")
    page.get_by_label("From").press_sequentially("2016\n")
    shown(page, "with_cleo.jpg")
    page.get_by_label("From").fill("")
    page.get_by_label("In the folder").press_sequentially("2015\n")
    shown(page, "with_grace.jpg")

    with page.expect_download() as download:
        page.get_by_role("link", name="Download as zip").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        (name,) = archive.namelist()
        assert archive.read(name) == (album.folder / "2015/with_grace.jpg").read_bytes()

    page.get_by_label("To", exact=True).press_sequentially("soon\n")
    told(page, "A date is written")
    expect(tiles(page)).to_have_count(0)


def test_a_near_miss_is_offered_and_confirmed(family, server, page):
    stray, store = family.face("a3.jpg"), family.library._store
    with store.writing():
        store.run("DELETE FROM assignments WHERE face = ?", stray.id)
    set_apart(family, "a3.jpg")
    visit(page, server, f"find/{family.face('a0.jpg').person}")
    expect(page.locator(".remarks")).to_contain_text("1 more picture may fit")
    press(page, "See near misses")
    shown(page, "a3.jpg")
    tiles(page).click()
    press(page, "It is Ada")
    told(page, "to Ada")
    assert family.face("a3.jpg").name == "Ada"


def test_a_photo_with_a_larger_stranger_offers_a_choice_of_faces(family, server, page):
    stranger = cv2.resize(photo(4, shot=50), (320, 320))
    known = np.vstack([photo(0, shot=51), np.full((160, 160, 3), 90, np.uint8)])
    file = {
        "name": "x.jpg",
        "mimeType": "image/jpeg",
        "buffer": encode(np.hstack([stranger, known])),
    }
    visit(page, server, "find")
    page.locator("input[type=file]").set_input_files(file)
    expect(page.locator(".offered button")).to_have_text(["Not in the library", "Ada"])
    press(page, "Ada", page.locator(".sheet"))
    expect(tiles(page)).to_have_count(4)


def test_a_person_through_the_years_with_a_cover_then_unnamed_then_forgotten(album, server, page):
    for file in "2009/a.jpg", "2009/b.jpg", "2021/c.jpg", "undated.jpg":
        album.add(file, 0)
    album.fill(b=1)
    library = album.library
    ada = library.name(album.face("undated.jpg").person, "Ada")
    visit(page, server, f"person/{ada}/years")
    years = ["20092 pictures", "20211 picture", "No date1 picture"]
    expect(page.locator(".lifetime a")).to_have_text(years)
    page.get_by_role("link", name="2009").click()
    shown(page, "a.jpg", "b.jpg")

    visit(page, server, f"person/{ada}")
    cover = next(one for one in library.faces(person=ada) if one.id != library.person(ada).cover)
    face_tile(page, cover).locator(".tick").click()
    press(page, "Cover")
    told(page, "cover")
    assert library.person(ada).cover == cover.id

    press(page, "More")
    press(page, "Take the name off")
    expect(page.get_by_label("Name", exact=True)).to_have_value("")
    assert (library.person(ada).name, library.person(ada).faces) == (None, 4)

    press(page, "More")
    press(page, "Forget")
    press(page, "Forget for good")
    told(page, "Erased 4 faces")
    expect(page.locator(".cell")).to_have_text(["1 face"])
    assert album.groups() == ["b0"]


def test_ignored_strangers_come_back_whole(family, server, page):
    visit(page, server)
    for number in 0, 1:
        tiles(page).nth(number).locator(".tick").click()
    page.keyboard.press("i")
    expect(page.locator(".cell")).to_have_text(["4 faces", "3 faces"])
    assert len(steps(family)) == 3

    page.get_by_role("link", name="Ignored").click()
    expect(tiles(page)).to_have_text(["2 faces", "2 faces"])
    tiles(page).first.locator(".tick").click()
    press(page, "Bring back")
    expect(tiles(page)).to_have_count(1)
    page.keyboard.press("Control+a")
    page.keyboard.type("nDora\n")
    expect(page.get_by_text("Nothing is ignored")).to_be_visible()
    assert family.groups()[2:] == ["c0 c1", "d0 d1"]
    assert list(family.names().values()).count("Dora") == 2


def test_history_undoes_and_redoes(family, server, page):
    visit(page, server, "history")
    expect(page.locator(".steps p")).to_have_text(steps(family))
    for left in 1, 0:
        press(page, "Undo", page.locator(".steps"))
        expect(page.locator(".steps .done")).to_have_count(left)
    assert family.names() == {}
    press(page, "Redo", page.locator(".steps"))
    expect(page.locator(".steps .done")).to_contain_text("Ada")
    page.keyboard.press("Shift+U")
    expect(page.locator(".steps .undone")).to_have_count(0)
    assert set(family.names().values()) == {"Ada", "Grace"}


def test_library_shows_its_state_gives_a_backup_and_removes_a_folder(family, server, page):
    (family.folder / "broken.jpg").write_bytes(b"no photo")
    family.scan()
    visit(page, server, "library")
    expect(page.locator(".facts")).to_contain_text("Faces11People4Named2")
    expect(page.locator("details")).to_contain_text("broken.jpg")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download a backup").click()
    with Library(download.value.path()) as backup:
        assert backup.people() == family.library.people()

    press(page, f"Remove {family.folder}")
    press(page, "Remove", page.locator(".sheet"))
    told(page, "Dropped")
    assert family.library.people() == []
    press(page, "Undo", page.locator(".toast"))
    told(page, "The library has 11 faces")
    page.keyboard.press("1")
    settle(page, "people")
    expect(card(page, "Ada")).to_contain_text("4 faces")
