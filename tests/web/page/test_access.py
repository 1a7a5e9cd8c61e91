"""Everything can be read and reached: by axe-core's rules, and in narrow windows."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.drawn import photo
from tests.support.review import card, overlap, press, set_apart, tiles, told, visit
from tests.support.videos import write_video


@pytest.mark.parametrize(
    ("theme", "width"), [("light", 1100), pytest.param("dark", 390, marks=pytest.mark.slow)]
)
def test_axe_finds_nothing_serious(family, server, page, theme, width):
    family.add("2011/old.jpg", 0)
    write_video(family.folder / "clip.webm", [photo(0)] * 10, rate=5, codec="libvpx")
    family.scan()
    family.library.ignore(family.face("d1.jpg").id)
    set_apart(family, "c1.jpg")
    ada, axe, findings = family.face("a0.jpg").person, Axe(), []
    page.emulate_media(color_scheme=theme)
    page.set_viewport_size({"width": width, "height": 760})

    def check(place):
        for finding in axe.run(page).response["violations"]:
            if finding["impact"] in ("serious", "critical"):
                findings.append((place, finding["id"], finding["nodes"][0]["html"]))

    views = "people/ignored", "questions", f"person/{ada}/years", "history", "library"
    for view in *views, f"find/{ada}?since=2000", "photos":
        visit(page, server, view)
        check(view)
    for file in "clip.webm", "d0.jpg":
        page.get_by_label(file).click()
        expect(page.locator(".roster button")).to_be_visible()
        check(file)
        page.keyboard.press("Escape")

    visit(page, server, f"person/{ada}")
    page.keyboard.press("Control+a")
    page.keyboard.press("c")
    told(page, "Confirmed")
    expect(page.get_by_role("toolbar")).to_be_hidden()
    page.keyboard.press("Control+a")
    check("a selection and a message")
    page.keyboard.press("m")
    expect(page.get_by_role("option").first).to_be_visible()
    check("a dialog")

    visit(page, server)
    page.keyboard.type("nGra")
    page.get_by_role("heading", name="People").click()
    expect(page.locator(".unsaved")).to_be_visible()
    check("a name that is not saved")
    assert findings == []


def covered_buttons(page, within):
    message = page.locator(".toasts .toast").bounding_box()
    buttons = page.locator(within).locator(":is(button, a, input):visible:not(.toast *)").all()
    return [button.text_content() for button in buttons if overlap(button.bounding_box(), message)]


@pytest.mark.parametrize("width", [390, 800])
def test_a_message_covers_no_button_in_a_narrow_window(album, server, page, width):
    album.fill(a=3, b=3)
    for name in "a2.jpg", "b2.jpg":
        set_apart(album, name)
    page.set_viewport_size({"width": width, "height": 660})
    visit(page, server, "questions")
    press(page, "Same")
    told(page, "Merged")
    page.evaluate("scrollTo(0, 0)")
    assert covered_buttons(page, "body") == []

    page.locator(".samples .tile").first.click()
    press(page, "Confirm", page.locator(".tools"))
    told(page, "Confirmed")
    assert covered_buttons(page, ".viewer") == []


@pytest.mark.parametrize("width", [390, 1100])
def test_a_long_name_is_shown_whole(album, server, page, width):
    name = "Anna-Louise Featherstonehaugh"
    album.fill(a=1)
    album.library.name(album.face("a0.jpg").person, name)
    page.set_viewport_size({"width": width, "height": 660})
    visit(page, server)
    expect(tiles(page)).to_have_count(1)
    text, height, room = (
        card(page, name)
        .locator(".namebox")
        .evaluate(
            """(box) => {
            const style = getComputedStyle(box, "::before");
            const room = parseFloat(style.maxHeight);
            document.styleSheets[0].insertRule(".namebox::before { max-height: none !important }");
            return [style.content, parseFloat(style.height), room];
        }"""
        )
    )
    assert name in text
    assert height <= room
