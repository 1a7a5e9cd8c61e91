"""An action happens once, to what is in sight, and is told as it happened."""

import threading
import time

import numpy as np
import pytest
from playwright.sync_api import expect

from mien import Library
from tests.support.drawn import photo
from tests.support.review import (
    card,
    draw,
    face_tile,
    freeze,
    give_name,
    idle,
    press,
    rescan,
    set_apart,
    steps,
    tiles,
    told,
    visit,
)


def double_click(page, button, gap, between):
    """Two clicks that are `gap` seconds apart by their own clock, however slow this computer is."""
    area, mouse = button.bounding_box(), page.context.new_cdp_session(page)
    where = {"x": area["x"] + area["width"] / 2, "y": area["y"] + area["height"] / 2}

    def click(timestamp):
        for kind in "mousePressed", "mouseReleased":
            event = {"type": kind, "button": "left", "clickCount": 1, "timestamp": timestamp}
            mouse.send("Input.dispatchMouseEvent", event | where)

    click(start := time.time())
    between()
    click(start + gap)
    idle(page)


@pytest.mark.parametrize("gap", [0.15, 0.3])
def test_a_double_click_acts_once(album, server, page, gap):
    album.fill(a=4, b=4)
    for name in "a3.jpg", "b3.jpg":
        set_apart(album, name)
    visit(page, server, f"person/{album.face('a0.jpg').person}")
    tiles(page).first.click()
    confirm = page.locator(".viewer").get_by_role("button", name="Confirm", exact=True)
    expect(confirm).to_be_enabled()
    double_click(page, confirm, gap, expect(confirm).to_be_disabled)
    assert len(steps(album)) == 1

    visit(page, server, "questions")
    first = page.locator(".sides").text_content()
    same = page.get_by_role("button", name="Same")
    double_click(page, same, gap, lambda: expect(page.locator(".sides")).not_to_have_text(first))
    assert len(steps(album)) == 2

    undo = page.locator(".top").get_by_role("button", name="Undo")
    double_click(page, undo, gap, lambda: told(page, "Undone"))
    assert len(steps(album)) == 1


def test_a_face_that_was_mended_in_another_tab_is_not_rejected(family, server, page):
    wrong = family.face("b2.jpg")
    family.library.assign(wrong.id, "Ada", only=True)
    visit(page, server, "questions/names")
    expect(page.locator(".question h2")).to_have_text("Is this Ada?")
    freeze(page)

    other = page.context.new_page()
    visit(other, server, "questions/names")
    other.keyboard.press("m")
    told(other, "to Grace")
    page.keyboard.press("n")
    told(page, "is now shown as Grace, so nothing was changed")
    expect(page.get_by_text("No questions are left")).to_be_visible()
    assert family.face("b2.jpg").name == "Grace"


def test_a_search_ends_the_selection(family, server, page):
    visit(page, server)
    card(page, "Ada").locator(".tick").click()
    page.get_by_role("searchbox").fill("Grace")
    expect(tiles(page)).to_have_count(1)
    card(page, "Grace").locator(".tick").click()
    page.keyboard.press("i")
    expect(page.locator(".sheet h2")).to_have_text("Ignore Grace?")
    press(page, "Ignore", page.locator(".sheet"))
    told(page, "Ignored Grace (3 faces)")
    assert set(family.names().values()) == {"Ada"}


def test_a_message_undoes_only_its_own_change(family, server, page):
    visit(page, server)
    page.keyboard.type("nCleo\n")
    told(page, "Cleo")
    family.library.name(family.face("d0.jpg").person, "Dora")
    press(page, "Undo", page.locator(".toast"))
    told(page, "no longer the next change to undo")
    assert len(steps(family)) == 4


def test_a_view_is_loaded_anew_when_the_server_answers_again(family, server, page):
    visit(page, server, "history")
    page.route("**/api/**", lambda route: route.abort())
    page.keyboard.press("1")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    page.unroute("**/api/**")
    expect(tiles(page)).to_have_count(4)
    expect(page.get_by_role("alert")).to_be_empty()


def test_a_second_tab_follows_an_undo_and_a_new_change(family, server, page):
    other = page.context.new_page()
    for tab in other, page:
        visit(tab, server)
    page.keyboard.type("unCleo\n")  # leaves as many steps, people and faces as before
    expect(card(other, "Cleo")).to_be_visible()
    expect(card(other, "Grace")).to_have_count(0)


def test_a_move_takes_one_face_and_offers_its_look_alikes(album, server, page):
    album.fill(a=4)
    visit(page, server, f"person/{album.face('a0.jpg').person}")
    face_tile(page, album.face("a0.jpg")).locator(".tick").click()
    page.keyboard.type("mAnna\n")
    told(page, "to Anna")
    assert album.names() == {"a0": "Anna"}

    press(page, "See 3 look-alikes")
    face_tile(page.locator(".sheet"), album.face("a3.jpg")).click()
    press(page, "Move 2 faces to Anna")
    told(page, "2 faces to Anna")
    album.regroup()
    assert set(album.names()) == {"a0", "a1", "a2"}


def test_a_split_gives_wrongly_moved_faces_back(album, server, page):
    album.fill(a=8, b=6)
    library = album.library
    for stem, name in ("a0", "Ada"), ("b0", "Grace"):
        library.name(album.face(f"{stem}.jpg").person, name)
    library.assign([album.face(f"b{n}.jpg").id for n in range(3)], "Ada", only=True)
    visit(page, server, "questions/names")
    expect(page.locator(".question h2")).to_have_text("Is Ada more than one person?")
    press(page, "Split")
    press(page, "Let mien decide")
    press(page, "Give them to Grace")
    expect(page.get_by_text("No questions are left")).to_be_visible()
    assert [(one.name, one.faces) for one in library.people()] == [("Ada", 8), ("Grace", 6)]


def test_every_answer_to_the_audit_is_stored(album, server, page):
    album.fill(a=8, b=4, c=4, d=5, e=1)
    library = album.library
    library.name(album.face("a0.jpg").person, "Ada")
    library.assign([album.face(f"a{n}.jpg").id for n in range(4, 8)], "Twin", only=True)
    library.name(library.merge(album.face("b0.jpg").person, album.face("c0.jpg").person), "Mixed")
    library.name(album.face("d0.jpg").person, "Dora")
    library.assign(album.face("e0.jpg").id, "Dora", only=True)
    answers = {
        "Are these two names one person?": "Different",
        "Is Mixed more than one person?": "One person",
        "Is this Dora?": "Yes",
    }
    visit(page, server, "questions/names")
    title = page.locator(".question h2, .notice h2")
    while answers:
        question = title.text_content()
        press(page, answers.pop(question), page.locator(".answers"))
        expect(title).not_to_have_text(question)
    page.reload()
    expect(title).to_have_text("No questions are left")


def test_a_loose_box_beside_a_named_face_adds_a_face(album, server, page):
    album.save("wide.jpg", np.hstack([photo(0), np.full((160, 160, 3), 90, np.uint8)]))
    album.scan()
    ada = album.library.name(album.face("wide.jpg").person, "Ada")
    visit(page, server, f"person/{ada}")
    tiles(page).click()
    expect(page.locator("button.box")).to_have_count(1)
    draw(page, 0.75, 0.95, 0.17, 0.05)
    give_name(page, "Grace")
    expect(page.locator("button.box")).to_have_text(["Ada", "Grace"])


def test_a_folder_that_is_away_is_said_to_be_so(family, server, page):
    family.folder.rename(family.root / "elsewhere")
    rescan(page, server)
    expect(page.locator(".report.error")).to_contain_text("is not there; its names are kept")
    expect(page.locator(".report")).not_to_contain_text("0 faces")
    expect(page.locator(".folders")).to_contain_text("Not there")
    visit(page, server)
    page.reload()
    expect(page.locator(".away")).to_contain_text(f"its names are kept: {family.folder}")
    expect(page.locator("main")).not_to_contain_text("No people yet")


def test_a_slow_change_shows_progress_and_can_be_stopped(family, server, page, monkeypatch):
    go_on, ended, split = threading.Event(), threading.Event(), Library.split

    def slow_split(*arguments):
        go_on.wait(60)
        parts = split(*arguments)
        ended.set()
        return parts

    monkeypatch.setattr(Library, "split", slow_split)
    visit(page, server, f"person/{family.face('a0.jpg').person}")
    press(page, "Split")
    press(page, "2", page.locator(".sheet"))
    expect(page.locator(".waiting")).to_contain_text("Split Ada…")
    press(page, "Stop")
    told(page, "Stopped, and nothing was changed")
    go_on.set()
    assert ended.wait(60)
    with family.library.as_shown():  # waits for the server's transaction to end
        assert family.library.person("Ada").faces == 4
