import re
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from benchmarks.browser import chromium
from tests.support.review import all_said

PATIENCE_MS = 30_000
VIEWPORT = {"width": 1100, "height": 700}
LOCAL = "http://127.0.0.1:"
COMMAND_LINE = re.compile(r"`|(^|\s)--\w|\bmien (scan|undo|name|people|faces|backup|review)\b")

# Notes every message that the page shows, however briefly, where a reload cannot lose it.
_LISTEN = """new MutationObserver((changes) => {
    for (const node of changes.flatMap((change) => [...change.addedNodes]))
        if (node.matches?.(".toast:not(.waiting), .alert, .report"))
            sessionStorage.said = (sessionStorage.said ?? "") + JSON.stringify([
                node.querySelector("p")?.textContent ?? node.textContent,
                node.querySelector("button span")?.textContent ?? null]) + "\\n";
}).observe(document, { childList: true, subtree: true })"""


# Playwright keeps an event loop running, which tests in other packages must not inherit.
@pytest.fixture(scope="package")
def window():
    """One tab for all tests, since opening one costs more than most tests do."""
    expect.set_options(timeout=PATIENCE_MS)
    faults = []
    with chromium() as browser:
        context = browser.new_context(viewport=VIEWPORT, reduced_motion="reduce")
        context.on("weberror", lambda fault: faults.append(fault.error.stack))
        context.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        context.on("request", lambda sent: sent.url.startswith(LOCAL) or faults.append(sent.url))
        context.add_init_script(_LISTEN)
        yield SimpleNamespace(page=context.new_page(), faults=faults)


@pytest.fixture
def page(window):
    """Fails on a script error, a breach of the content policy, a foreign request or jargon."""
    page = window.page
    window.faults.clear()
    yield page
    messages = all_said(page)
    for tab in page.context.pages[1:]:
        tab.close()
    page.goto("about:blank")
    for routed in page, page.context:
        routed.unroute_all(behavior="ignoreErrors")
    page.set_viewport_size(VIEWPORT)
    page.emulate_media(color_scheme="light")
    assert window.faults == []
    assert [text for text, _ in messages if COMMAND_LINE.search(text)] == []


@pytest.fixture
def family(album):
    """Ada (4 faces) and Grace (3) have names; persons c and d (2 each) have none."""
    album.fill(a=4, b=3, c=2, d=2)
    for stem, name in ("a0", "Ada"), ("b0", "Grace"):
        album.library.name(album.face(f"{stem}.jpg").person, name)
    return album
