"""The main ways through the page in Firefox, which Mozilla's own client drives."""

import shutil

import numpy as np
import pytest
from marionette_driver import By, Wait, errors
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from tests.support.drawn import photo
from tests.support.review import set_apart, steps
from tests.support.videos import write_video

pytestmark = pytest.mark.slow

PATIENCE = 40  # seconds


class Firefox:
    def __init__(self, client):
        self.client = client

    def until(self, check):
        passing = errors.NoSuchElementException, errors.StaleElementException
        try:
            return Wait(self.client, PATIENCE, ignored_exceptions=passing).until(lambda _: check())
        except errors.TimeoutException:
            pytest.fail(self.client.find_element(By.TAG_NAME, "body").text.replace("\n", " | "))

    def find(self, selector):
        return self.until(lambda: self.client.find_element(By.CSS_SELECTOR, selector))

    def expect(self, selector, text):
        self.until(lambda: text in self.client.find_element(By.CSS_SELECTOR, selector).text)

    def go(self, view):
        self.client.execute_script("location.hash = arguments[0]", [f"#/{view}"])
        self.find(f"main[data-view={view.split('/')[0]}][aria-busy=false]")

    def type(self, *keys):
        self.client.actions.sequence("key", "keyboard").send_keys("".join(keys)).perform()

    def mouse(self):
        return self.client.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})


@pytest.fixture
def firefox(server, tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "This test needs Firefox."
    client = Marionette(
        bin=program, headless=True, port=0, workspace=str(tmp_path), gecko_log=str(tmp_path),
        prefs={"media.autoplay.default": 0},
    )  # fmt: skip
    try:
        client.start_session()
        client.set_window_rect(width=1200, height=850)
        client.navigate(server.address)
        yield Firefox(client)
    finally:
        client.quit(in_app=False, clean=True)
        client.cleanup()


def test_scan_name_answer_correct_find_tag_and_play(album, firefox):
    for number in range(4):
        album.add(f"a{number}.jpg", 0)
    for number in range(3):
        album.add(f"b{number}.jpg", 1)
    album.save("field.jpg", np.full((300, 400, 3), 90, np.uint8))
    frames = [np.zeros_like(photo(2))] * 10 + [photo(2)] * 15
    times = [3 + number / 5 for number in range(len(frames))]
    write_video(album.folder / "late.webm", frames, times=times, codec="libvpx")

    folder = firefox.find("[aria-label=Folder]")
    folder.clear()
    folder.send_keys(str(album.folder), Keys.ENTER)
    firefox.expect(".toasts", "The library has 8 faces")
    firefox.expect(".tally", "0 of 3")
    firefox.find(".cell")
    firefox.type("nAda", Keys.ENTER, "Grace", Keys.TAB, "Mimi")
    firefox.find("h1").click()
    firefox.expect(".tally", "3 of 3")
    assert [one.name for one in album.library.people()] == ["Ada", "Grace", "Mimi"]

    set_apart(album, "a3.jpg")
    firefox.go("questions")
    firefox.mouse().click(firefox.find(".answers .yes")).pause(200).click().perform()
    firefox.expect("main", "No questions are left")
    assert len(steps(album)) == 4

    ada = album.library.person("Ada").id
    firefox.go(f"person/{ada}")
    firefox.type(Keys.ARROW_RIGHT, "r")
    firefox.expect(".toasts", "Rejected")
    firefox.type("u")
    firefox.expect(".toasts", "Undone")
    assert album.library.person("Ada").faces == 4

    firefox.go("find")
    firefox.type("/grace", Keys.ENTER)
    firefox.expect(".titles", "3 results")
    firefox.find(".cell .tile").click()
    firefox.expect(".box bdi", "Grace")
    firefox.client.execute_script("history.back()")
    firefox.until(lambda: not firefox.client.find_elements(By.CSS_SELECTOR, ".viewer"))
    firefox.expect(".titles", "3 results")

    firefox.go("photos")
    firefox.find("[aria-label='field.jpg']").click()
    frame = firefox.find(".frame")
    drag = firefox.mouse().pointer_move(-60, -60, origin=frame).pointer_down()
    drag.pointer_move(60, 60, origin=frame).pointer_up().perform()
    firefox.find(".sheet input")
    firefox.type("Far away", Keys.ENTER)
    firefox.expect(".box bdi", "Far away")
    firefox.type("+")
    firefox.find(".zoomed")
    firefox.type(Keys.ESCAPE)

    track = album.face("late.webm")
    firefox.go(f"find/{track.person}")
    firefox.find(".cell .tile").click()
    firefox.expect(".box bdi", "Mimi")
    firefox.until(lambda: not firefox.find("video").get_property("seeking"))
    shade = firefox.client.execute_script(
        """const context = document.createElement("canvas").getContext("2d");
        context.drawImage(document.querySelector("video"), 0, 0);
        return context.getImageData(80, 80, 1, 1).data[0];"""
    )
    assert shade > 40  # the face is in the frame that shows, and not the black before it
