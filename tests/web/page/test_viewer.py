"""Photos and videos, large."""

from itertools import combinations

import numpy as np
from playwright.sync_api import expect

from tests.support.drawn import photo
from tests.support.review import draw, give_name, overlap, press, tiles, told, visit
from tests.support.videos import write_video

FIRST_PLAYED = """(video) => new Promise(function wait(done) {
    const last = video.played.length - 1;  // before it, the browser lists what a seek left out
    const hasPlayed = last >= 0 && video.played.end(last) > video.currentTime - 0.1;
    hasPlayed && !video.seeking ? done(video.played.start(last)) : setTimeout(wait, 20, done);
})"""
PAUSE_AT = """(video, time) => new Promise((done) => {
    video.pause();
    video.addEventListener("seeked", done, { once: true });
    video.currentTime = time;
})"""


def test_a_track_plays_from_its_start_or_shows_frames(album, server, page):
    images = [np.zeros_like(photo(0))] * 20 + [photo(0)] * 20
    write_video(album.folder / "plays.webm", images, rate=10, codec="libvpx")
    write_video(album.folder / "old.avi", images, rate=10, codec="mpeg4")
    album.scan()
    track = album.face("plays.webm")
    visit(page, server, f"find/{track.person}")

    page.get_by_label("plays.webm").click()
    assert 1.5 < track.start < 2.5
    assert abs(page.locator("video").evaluate(FIRST_PLAYED) - track.start) < 0.2
    page.keyboard.press("Escape")

    page.get_by_label("old.avi").click()
    expect(page.locator(".stills button")).to_have_count(8)
    expect(page.locator(".frame > img")).to_have_js_property("naturalWidth", 160)
    expect(page.locator("button.box")).to_have_count(1)


def test_a_video_starts_where_two_meet_even_if_its_timestamps_start_late(album, server, page):
    blank, late = np.zeros_like(photo(0)), 3
    meeting = [np.hstack([photo(0), blank])] * 20 + [photo(0, 1)] * 15
    times = [late + number / 5 for number in range(len(meeting))]
    write_video(album.folder / "meet.webm", meeting, times=times, codec="libvpx")
    write_video(album.folder / "miss.mp4", [photo(0)] * 8 + [blank] * 8 + [photo(1)] * 8, rate=5)
    album.scan()
    first, second = album.library.faces(album.folder / "meet.webm")
    visit(page, server, f"find/{first.person}+{second.person}")
    expect(page.get_by_label("miss.mp4")).to_contain_text("Not together")
    expect(page.get_by_label("meet.webm")).not_to_contain_text("Not together")

    page.get_by_label("meet.webm").click()
    assert 3.5 < second.start < 4.5
    assert abs(page.locator("video").evaluate(FIRST_PLAYED) - late - second.start) < 0.2


def test_a_box_follows_a_person_and_a_bar_shows_when_they_are_seen(album, server, page):
    frames = np.full((40, 160, 400, 3), 90, np.uint8)
    for number in range(10, 40):
        left = 8 * (number - 10)
        frames[number, :, left : left + 160] = photo(0)
    write_video(album.folder / "walk.webm", frames, rate=10, codec="libvpx")
    album.scan()
    visit(page, server, "photos")
    tiles(page).click()
    video, box = page.locator("video"), page.locator("button.box")
    video.evaluate(FIRST_PLAYED)
    video.evaluate(PAUSE_AT, 0.2)
    expect(box).to_have_count(0)
    for time in 1.5, 3.5:
        video.evaluate(PAUSE_AT, time)
        expect(box).to_have_count(1)
        area, frame = box.bounding_box(), video.bounding_box()
        centre = 400 * (area["x"] + area["width"] / 2 - frame["x"]) / frame["width"]
        assert abs(centre - 80 * time) < 15

    bar, lane = page.locator(".lane button").bounding_box(), page.locator(".lane").bounding_box()
    assert abs(bar["width"] / lane["width"] - 0.75) < 0.1


def test_seven_names_are_all_readable_on_a_phone(album, server, page):
    album.add("seven.jpg", 0, 1, 2, 3, 4, 0, 1)
    album.scan()
    names = ["Anna-Louise Featherstonehaugh", "Bartholomew", "Grandma Wilhelmina", "Søren",
             "Maximilian Alexander", "Uncle Christopher", "María Ángeles Fernández"]  # fmt: skip
    for face, name in zip(album.library.faces(), names, strict=True):
        album.library.assign(face.id, name, only=True)
    page.set_viewport_size({"width": 390, "height": 760})
    visit(page, server, "photos")
    tiles(page).click()
    labels = page.locator(".box bdi")
    expect(labels).to_have_count(7)
    areas = [label.bounding_box() for label in labels.all()]
    assert all(label.is_visible() for label in labels.all())
    assert labels.evaluate_all("(all) => all.every((one) => one.scrollWidth <= one.clientWidth)")
    assert all(area["x"] >= 0 and area["x"] + area["width"] <= 390.5 for area in areas)
    assert not any(overlap(*pair) for pair in combinations(areas, 2))


def test_a_photo_with_no_face_is_zoomed_panned_and_tagged(album, server, page):
    album.save("field.jpg", np.full((300, 400, 3), 90, np.uint8))
    album.scan()
    visit(page, server, "photos")
    tiles(page).dblclick(delay=100)  # opens it, and does not also zoom
    frame = page.locator(".frame")
    whole = frame.bounding_box()
    page.keyboard.type("++")
    zoomed = frame.bounding_box()
    assert abs(zoomed["width"] / whole["width"] - 2.25) < 0.01
    draw(page, 0.5, 0.5, 0.6, 0.5)  # now a drag pans
    assert abs(frame.bounding_box()["x"] - zoomed["x"] - zoomed["width"] / 10) < 2
    page.mouse.wheel(0, 2000)
    expect(page.locator(".zoomed")).to_have_count(0)

    touch = page.context.new_cdp_session(page)
    for kind, gaps in ("Start", (-40, 40)), ("Move", (-80, 80)), ("End", ()):
        fingers = [{"x": 400 + gap, "y": 350} for gap in gaps]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})
    expect(page.locator(".zoomed")).to_have_count(1)
    page.mouse.dblclick(400, 350)
    expect(page.locator(".zoomed")).to_have_count(0)

    press(page, "Zoom in")
    page.keyboard.press("d")
    draw(page, 0.4, 0.4, 0.6, 0.6)
    give_name(page, "Far away")
    told(page, "Far away")
    assert np.allclose(album.face("field.jpg").box, (160, 120, 80, 60), atol=2)


def test_back_closes_the_viewer_and_keeps_the_search(family, server, page):
    visit(page, server, "find")
    page.keyboard.type("/Ada\n")
    expect(tiles(page)).to_have_count(4)
    search = page.url
    tiles(page).first.click()
    expect(page.locator("button.box")).to_be_visible()
    page.go_back()
    expect(page.locator(".viewer")).to_have_count(0)
    assert page.url == search

    tiles(page).last.click()
    expect(page.locator("button.box")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator(".viewer")).to_have_count(0)
    page.go_back()  # with the viewer closed, one Back leaves the search
    expect(page.get_by_text("Whom are you looking for?")).to_be_visible()


def test_a_photo_that_was_edited_since_the_scan_shows_no_old_labels(album, server, page):
    album.add("a.jpg", 0, 1)
    album.scan()
    album.add("a.jpg", 1)
    visit(page, server, "photos")
    tiles(page).click()
    expect(page.locator(".viewer")).to_contain_text("changed after the last scan")
    expect(page.locator("button.box")).to_have_count(0)
    expect(page.get_by_role("button", name="Tag a missed face")).to_have_count(0)
