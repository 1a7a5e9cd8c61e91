"""Steps that the tests of the review page share."""

import http.client
import json
from urllib.parse import urlsplit

from playwright.sync_api import expect


def visit(page, server, view="people"):
    page.goto(f"{server.address}#/{view}")
    settle(page, view.split("/")[0])


def settle(page, view):
    expect(page.locator(f"main[data-view={view}][aria-busy=false]")).to_be_attached()


def told(page, text):
    expect(page.locator(".toast")).to_contain_text(text)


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
    """Leave a photo's face as a group of its own, with a doubt that ties it to its old group."""
    face, store = album.face(name), album.library._store
    other = next(one for one in album.library.faces(person=face.person) if one.id != face.id)
    with store.writing():
        store.run("UPDATE faces SET person = 900 + id WHERE id = ?", face.id)
        store.run("REPLACE INTO candidate_pairs VALUES (?, ?, 0.5, 0.3)", face.id, other.id)
