"""Steps that the tests of the review page share."""

import http.client
import json
import re
from urllib.parse import urlsplit

from playwright.sync_api import expect


def visit(page, server, view="people"):
    page.goto(f"{server.address}#/{view}")
    settle(page, re.split("[/?]", view)[0])


def settle(page, view):
    expect(page.locator(f"main[data-view={view}][aria-busy=false]")).to_be_attached()


def told(page, text):
    expect(page.locator(".toasts")).to_contain_text(text)


def all_said(page):
    """(text, first button) of every message in any tab of this window."""
    tabs = [tab for tab in page.context.pages if tab.url.startswith("http")]
    lines = "".join(tab.evaluate("sessionStorage.said ?? ''") for tab in tabs)
    return [json.loads(line) for line in lines.split("\n") if line]


def idle(page):
    """Wait until every change that the page has begun is answered."""
    page.evaluate("import('./js/server/changes.js').then((changes) => changes.inTurn(() => {}))")


def freeze(page):
    """From now on this tab does not notice what changes elsewhere."""
    status = page.evaluate("fetch('api/status').then((answer) => answer.text())")
    page.route("**/api/status", lambda route: route.fulfill(body=status))


def press(page, name, within=None):
    """Click a button, as one deliberate click: a key in between ends any double click."""
    page.keyboard.press("Shift")
    (within or page).get_by_role("button", name=name).click()


def card(page, label):
    return page.locator(".cell", has=page.get_by_label(f"Open {label}", exact=True))


def face_tile(page, face):
    return page.get_by_label(re.compile(rf"^Face {face.id}\b"))


def give_name(page, name):
    page.locator(".sheet").get_by_role("combobox").fill(name)
    page.keyboard.press("Enter")


def draw(page, left, top, right, bottom):
    """Drag over the open photo, between shares of its width and height."""
    area = page.locator(".frame").bounding_box()
    page.mouse.move(area["x"] + left * area["width"], area["y"] + top * area["height"])
    page.mouse.down()
    page.mouse.move(area["x"] + right * area["width"], area["y"] + bottom * area["height"])
    page.mouse.up()


def rescan(page, server):
    visit(page, server, "library")
    press(page, "Scan again")
    expect(page.locator(".report")).to_contain_text("Read")


def overlap(a, b):
    """Whether two of Playwright's bounding boxes share any area."""
    return all(
        a[start] < b[start] + b[size] and b[start] < a[start] + a[size]
        for start, size in (("x", "width"), ("y", "height"))
    )


def steps(album):
    return [step.outcome for step in album.library.history()]


def tiles(page):
    return page.locator(".cell .tile")


def request(address, route="", body=None, headers=(), path=None):
    """One plain HTTP exchange; `path` replaces the key and the route. Gives the read response."""
    parts = urlsplit(address)
    headers = dict(headers)
    if isinstance(body, dict | list):
        body, headers["Content-Type"] = json.dumps(body), "application/json"
    connection = http.client.HTTPConnection(parts.netloc, timeout=60)
    connection.request("GET" if body is None else "POST", path or parts.path + route, body, headers)
    response = connection.getresponse()
    response.body = response.read()
    connection.close()
    return response


def set_apart(album, name):
    """Leave a photo's face as a group of its own, in a candidate pair with its old group."""
    face, store = album.face(name), album.library._store
    other = next(one for one in album.library.faces(person=face.person) if one.id != face.id)
    with store.writing():
        store.run("UPDATE faces SET person = 900 + id WHERE id = ?", face.id)
        store.run("REPLACE INTO candidate_pairs VALUES (?, ?, 0.5, 0.3)", face.id, other.id)
