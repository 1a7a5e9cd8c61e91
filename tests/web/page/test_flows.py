"""The main ways through the page, from end to end."""

import re

import numpy as np
from playwright.sync_api import expect

from benchmarks.synthetic import fill_library
from tests.support.drawn import photo
from tests.support.photos import encode
from tests.support.review import draw, give_name, rescan, set_apart, settle, tiles, told, visit

MARKUP = """<img src=x onerror="alert(1)">'; DROP TABLE names; </script>&amp; ${x}"""


def test_every_correction_stands_after_a_new_scan(album, server, page):
    album.save("wide.jpg", np.hstack([photo(2), np.full((160, 160, 3), 90, np.uint8)]))
    album.fill(a=5, b=4, d=2)
    for name in "a4.jpg", "b3.jpg":
        set_apart(album, name)
    ada, stray, grace = (album.face(name).person for name in ("a0.jpg", "a4.jpg", "b0.jpg"))

    visit(page, server)
    page.get_by_label(f"Name of Person {ada}", exact=True).fill("Ada")
    page.keyboard.press("Enter")
    told(page, "Named Ada")
    page.get_by_label(f"Name of Person {stray}", exact=True).fill("ad")
    page.get_by_role("option", name="Ada").click()
    told(page, f"Merged person {stray} (1 face) with Ada")
    page.get_by_role("searchbox").fill("ADA")
    expect(page.locator(".cell")).to_have_text(["5 faces"])

    page.get_by_label("Open Ada").click()
    settle(page, "person")
    wrong = page.get_by_label(re.compile(rf"^Face {album.face('a1.jpg').id}\b"))
    tiles(page).nth(0).locator(".tick").click()
    tiles(page).nth(2).click(modifiers=["Shift"])
    page.get_by_role("button", name="Ignore").click()
    expect(tiles(page)).to_have_count(2)
    page.locator(".toast").get_by_role("button", name="Undo").click()
    expect(tiles(page)).to_have_count(5)
    wrong.locator(".tick").click()
    page.get_by_role("button", name="Reject").click()
    expect(tiles(page)).to_have_count(4)

    visit(page, server, "questions")
    expect(page.locator(".question")).to_contain_text(f"Person {grace}")
    page.keyboard.press("n")
    told(page, "apart")

    visit(page, server, f"person/{album.face('wide.jpg').person}")
    tiles(page).click()
    expect(page.locator("button.box")).to_have_count(1)
    draw(page, 0.6, 0.25, 0.85, 0.75)
    give_name(page, "Turned away")
    expect(page.locator("button.box").last).to_have_text("Turned away")

    album.add("a5.jpg", 0)
    rescan(page, server)
    names = album.names()
    assert {stem for stem, name in names.items() if name == "Ada"} == {"a0", "a2", "a3", "a4", "a5"}
    assert album.face("b3.jpg").person != album.face("b0.jpg").person
    (drawn,) = album.library.faces(person="Turned away")
    assert np.allclose(drawn.box, (192, 40, 80, 80), atol=2)

    page.get_by_role("button", name="Export to XMP").click()
    told(page, "Wrote 6 XMP files")
    assert b"Turned away" in (album.folder / "wide.jpg.xmp").read_bytes()


def test_the_keyboard_alone_is_enough(album, server, page):
    album.fill(a=4, b=3)
    press, write = page.keyboard.press, page.keyboard.type
    visit(page, server)
    press("n")
    write("Ada\nGrace\n")  # with no pause between the two
    expect(page.locator(".tally")).to_contain_text("2 of 2 people named")
    assert [(one.name, one.faces) for one in album.library.people()] == [("Ada", 4), ("Grace", 3)]

    press("Escape")
    expect(page.get_by_label("Open Ada")).to_be_focused()
    press("Enter")
    settle(page, "person")
    for key in "ArrowRight", "Space", "Shift+ArrowRight":
        press(key)
    expect(page.get_by_role("toolbar")).to_contain_text("2 selected")
    press("m")
    write("gr")
    expect(page.get_by_role("option")).to_have_count(1)
    press("ArrowDown")
    press("Enter")
    expect(tiles(page)).to_have_count(2)
    assert album.library.person("Grace").faces == 5
    press("u")
    expect(tiles(page)).to_have_count(4)

    press("Control+a")
    press("c")
    told(page, "Confirmed 4 faces")
    expect(page.locator(".badge.confirmed")).to_have_count(4)
    press("Home")
    press("Enter")
    expect(page.locator("button.box")).to_have_text("Ada")
    for key in "d", *["ArrowLeft"] * 20, "Shift+ArrowDown", "Enter":
        press(key)
    write("Corner\n")
    told(page, "as Corner")
    assert album.library.faces(person="Corner")[0].box == (0, 64, 32, 35)


def test_names_and_paths_stay_text(album, server, page):
    file = "<b onclick='x'>\"&.jpg"
    album.add(file, 0)
    album.scan()
    visit(page, server)
    page.get_by_role("combobox").fill(MARKUP)
    page.keyboard.press("Enter")
    told(page, MARKUP)
    assert album.face(file).name == MARKUP

    visit(page, server, "find")
    page.get_by_label("Add a person").fill("<img")
    expect(page.get_by_role("option")).to_contain_text(MARKUP)
    page.keyboard.press("Enter")
    tiles(page).click()
    expect(page.locator("button.box")).to_have_text(MARKUP)
    expect(page.locator(".viewer h2")).to_have_text(file)
    expect(page.locator("img[src=x], b")).to_have_count(0)
    assert "img" not in page.url + page.title()  # the browser's history keeps both


def test_find_by_people_and_by_a_dropped_photo(album, server, page):
    album.add("both.jpg", 0, 1)
    album.fill(a=2, b=2)
    album.library.name(album.face("a0.jpg").person, "Zoë")
    visit(page, server, "find")
    page.keyboard.press("/")
    page.keyboard.type("zoe\n")
    expect(tiles(page)).to_have_count(3)

    transfer = page.evaluate_handle(
        """(bytes) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], "new.heic"));
            return transfer;
        }""",
        list(encode(photo(1, shot=77), "HEIF")),
    )
    page.dispatch_event("main", "drop", {"dataTransfer": transfer})
    expect(tiles(page)).to_have_count(1)
    expect(tiles(page)).to_have_accessible_name("both.jpg")

    text = {"name": "notes.jpg", "mimeType": "image/jpeg", "buffer": b"not a photo"}
    page.locator("input[type=file]").set_input_files(text)
    told(page, "Cannot read that photo")


def test_questions_merge_and_the_audit_follows(album, server, page):
    album.fill(a=6, b=4, c=3)
    library = album.library
    library.name(album.face("a0.jpg").person, "Ada")
    library.name(album.face("b0.jpg").person, "Grace")
    library.assign(album.face("b3.jpg").id, "Ada")
    set_apart(album, "c2.jpg")

    visit(page, server, "questions")
    page.keyboard.press("y")
    expect(page.locator(".question h2")).to_have_text("Is this Ada?")
    assert "c0 c1 c2" in album.groups()
    page.keyboard.press("m")
    expect(page.get_by_text("No questions are left")).to_be_visible()
    assert album.face("b3.jpg").name == "Grace"
    page.keyboard.press("u")
    expect(page.locator(".question h2")).to_have_text("Is this Ada?")


def test_a_mixed_person_is_split(album, server, page):
    album.fill(a=4, b=3)
    visit(page, server)
    page.keyboard.press("Control+a")
    page.get_by_role("button", name="Merge").click()
    expect(page.locator(".cell")).to_have_text(["7 faces"])
    tiles(page).click()
    page.get_by_role("button", name="Split").click()
    page.get_by_role("button", name="2", exact=True).click()
    expect(tiles(page)).to_have_count(4)
    assert album.groups() == ["a0 a1 a2 a3", "b0 b1 b2"]


def test_an_empty_library_is_filled_from_the_page_on_a_phone(album, server, page):
    album.add("a.jpg", 0)
    (album.folder / "broken.jpg").write_bytes(b"no photo")
    page.set_viewport_size({"width": 360, "height": 700})
    visit(page, server)
    folder = page.get_by_label("Folder")
    folder.fill(str(album.root / "nowhere"))
    folder.press("Enter")
    expect(page.locator(".report")).to_contain_text("does not exist")
    expect(folder).to_have_value(str(album.root / "nowhere"))
    folder.fill(f'"{album.folder}"')
    folder.press("Enter")
    expect(tiles(page)).to_have_count(1)
    told(page, "Skipped 1 file")

    person = album.library.name(album.face("a.jpg").person, "Wolfeschlegelstein" * 10)
    views = "library", f"person/{person}", f"person/{person}/years", "questions", "history"
    for view in *views, f"find/{person}?only=1", "photos", "people":
        visit(page, server, view)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view


def test_a_scan_by_another_program_shows_its_progress(album, server, page):
    album.fill(a=1)
    with album.library._session.scanning():
        album.library._store.set("progress", '["Reading photos", 1, 4]')
        visit(page, server)
        expect(page.locator(".job")).to_contain_text("Reading photos: 25%")
    expect(page.locator(".job")).to_be_hidden()

    with album.library._session.scanning():  # as `forget` does; the scan that left the note died
        assert album.library.overview().scan is None


def test_scrolling_loads_only_what_is_in_sight(album, server, page):
    fill_library(album.library.path, 3000, 1500)
    last = album.library.people()[-1]
    asked = []
    page.on("request", lambda sent: asked.append(sent.url))
    visit(page, server)
    page.keyboard.press("End")
    expect(page.get_by_label(f"Open Person {last.id}", exact=True)).to_be_in_viewport()
    assert tiles(page).count() < 50
    assert sum("api/people?" in url for url in asked) <= 3
    assert sum(url.count("%2C") + 1 for url in asked if "portraits?" in url) < 100

    page.keyboard.press("Enter")
    settle(page, "person")
    page.go_back()
    expect(page.get_by_label(f"Open Person {last.id}", exact=True)).to_be_in_viewport()
