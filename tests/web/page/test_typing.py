"""Typed names reach a box, and are then saved or plainly marked as not saved."""

import pytest
from playwright.sync_api import expect

from tests.support.review import card, give_name, idle, press, steps, tiles, told, visit


def unnamed(album, letter):
    return f"Person {album.face(f'{letter}0.jpg').person}"


def name_box(page, label):
    return page.get_by_label(f"Name of {label}", exact=True)


@pytest.mark.parametrize("key", ["Enter", "Tab"])
def test_typing_on_after_a_rename_goes_into_a_box(family, server, page, key):
    visit(page, server, "people/named")
    name_box(page, "Ada").fill("Ada Lovelace")
    page.keyboard.press(key)
    page.keyboard.type("Mi")
    told(page, "Renamed Ada to Ada Lovelace")
    page.keyboard.type("mi Lu")
    expect(name_box(page, "Grace")).to_have_value("Mimi Lu")

    page.get_by_role("heading", name="People").click()  # no Enter, so Grace keeps her name
    expect(page.get_by_role("alert")).to_contain_text("Not saved: “Mimi Lu” as the name of Grace")
    press(page, "Discard")
    expect(name_box(page, "Grace")).to_have_value("Grace")

    name_box(page, "Grace").fill("Grace Hopper")  # the last card
    page.keyboard.press(key)
    page.keyboard.type("Mimi Lu\n")
    idle(page)
    expect(page.get_by_role("searchbox")).to_have_value("Mimi Lu")
    assert set(family.names().values()) == {"Ada Lovelace", "Grace Hopper"}
    assert len(steps(family)) == 4


def test_typing_goes_on_when_a_scan_ends_and_gives_the_group_another_id(family, server, page):
    visit(page, server)
    name_box(page, unnamed(family, "c")).click()
    page.keyboard.type("Anna-L")
    store, before = family.library._store, family.face("c0.jpg").person
    with store.writing():
        store.run("UPDATE faces SET person = 77 WHERE person = ?", before)
    family.regroup()
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator(".tally")).to_contain_text("of 5 people")
    page.keyboard.type("ouise\n")
    told(page, "Anna-Louise")
    assert family.face("c0.jpg").name == "Anna-Louise"
    assert len(steps(family)) == 3


def test_letters_are_no_commands_after_the_page_took_their_box_away(family, server, page):
    visit(page, server, f"person/{family.face('c0.jpg').person}")
    page.keyboard.type("nAda\n")  # a merge, after which Ada's page takes this one's place
    expect(page.locator(".titles")).to_contain_text("6 faces")
    page.keyboard.type("Louise 1")
    idle(page)
    assert len(steps(family)) == 3
    expect(page.locator("main[data-view=person]")).to_be_visible()
    page.keyboard.press("Escape")
    page.keyboard.press("u")
    told(page, "Undone")


def test_a_name_is_saved_by_a_click_on_the_next_card_or_another_view(family, server, page):
    visit(page, server)
    name_box(page, unnamed(family, "c")).fill("Cleo")
    name_box(page, unnamed(family, "d")).click()
    page.keyboard.type("Dora")
    page.evaluate("location.hash = '#/library'")
    told(page, "Dora")
    assert (family.face("c0.jpg").name, family.face("d0.jpg").name) == ("Cleo", "Dora")


def test_names_typed_while_the_server_is_down_are_marked_and_can_be_saved(family, server, page):
    visit(page, server)
    page.route("**/api/**", lambda route: route.abort())
    page.keyboard.type("nCleo\nDora\n")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    expect(page.locator(".unsaved input")).to_have_count(2)
    expect(page.locator(".unsaved input").first).to_have_value("Cleo")
    expect(page.locator(".unsaved input").first).to_have_css("font-weight", "400")
    assert len(steps(family)) == 2

    with page.expect_event("dialog") as warning:
        page.evaluate("setTimeout(() => location.reload())")
    warning.value.dismiss()
    page.unroute("**/api/**")
    for name in "Cleo", "Dora":
        press(page, "Save", page.locator(".alert", has_text=name))
        told(page, name)
    expect(page.locator(".alert, .unsaved")).to_have_count(0)
    assert set(family.names().values()) == {"Ada", "Grace", "Cleo", "Dora"}


def test_a_change_whose_answer_was_lost_is_told_and_not_made_twice(family, server, page):
    visit(page, server)
    page.route("**/api/name", lambda route: (route.fetch(), route.abort()))
    page.keyboard.type("nCleo\n")
    told(page, "Cleo")
    expect(page.locator(".alert, .unsaved")).to_have_count(0)
    assert len(steps(family)) == 3


def test_a_half_typed_name_is_completed_or_kept_but_never_created(family, server, page):
    visit(page, server)
    box = name_box(page, unnamed(family, "c"))
    box.fill("Gra")
    expect(page.get_by_role("option")).to_have_count(1)
    page.keyboard.press("Tab")
    expect(box).to_have_value("Grace")
    expect(box).to_be_focused()

    page.keyboard.press("Escape")
    page.keyboard.press("n")
    box.evaluate("(box) => (box.value = 'Gra')")  # as if typed before any name could be offered
    page.keyboard.press("Tab")
    expect(page.get_by_role("alert")).to_contain_text("Is it short for Grace?")
    assert len(steps(family)) == 2


def test_a_number_is_a_name_and_no_id(family, server, page):
    number = str(family.face("a0.jpg").person)
    visit(page, server, f"person/{family.face('c0.jpg').person}")
    tiles(page).first.locator(".tick").click()
    press(page, "Move to")
    give_name(page, number)
    told(page, f"to {number}")
    assert sorted((one.name, one.faces) for one in family.library.people() if one.name) == [
        (number, 1), ("Ada", 4), ("Grace", 3),
    ]  # fmt: skip


def test_a_name_in_use_is_told_as_a_merge_unless_a_namesake_is_chosen(family, server, page):
    visit(page, server)
    name_box(page, unnamed(family, "c")).fill("Ada")
    page.get_by_role("option", name="Someone else").click()
    expect(card(page, "Ada")).to_have_count(2)
    page.keyboard.press("Escape")
    page.keyboard.press("u")
    expect(card(page, "Ada")).to_have_count(1)

    name_box(page, "Grace").fill("ada")
    page.keyboard.press("Enter")
    told(page, "Merged Grace (3 faces) with Ada")


def test_an_unknown_name_is_said_to_be_so_and_accents_are_optional(family, server, page):
    family.library.name("Grace", "Søren")
    visit(page, server, "find")
    page.keyboard.type("/Nobody\n")
    expect(page.locator("main")).to_contain_text("No one is named “Nobody”")
    page.get_by_label("Add a person").fill("soren")
    page.keyboard.press("Enter")
    expect(tiles(page)).to_have_count(3)

    visit(page, server, f"person/{family.face('a0.jpg').person}")
    press(page, "Merge with")
    give_name(page, "Nobody")
    expect(page.locator(".sheet")).to_contain_text("No one is named “Nobody”")
