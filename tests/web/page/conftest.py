import re

import pytest
from playwright.sync_api import expect

from benchmarks.browser import chromium

PATIENCE_MS = 30_000
COMMAND_LINE = re.compile(r"`|(^|\s)--\w|\bmien (scan|undo|name|people|faces|backup|review)\b")

# Reports every message that the page shows, however briefly.
_LISTEN = """new MutationObserver((changes) => {
    for (const node of changes.flatMap((change) => [...change.addedNodes]))
        if (node.matches?.(".toast:not(.waiting), .alert, .report"))
            heard(node.className, node.querySelector("p")?.textContent ?? node.textContent,
                node.querySelector("button span")?.textContent ?? null);
}).observe(document, { childList: true, subtree: true })"""


# Playwright keeps an event loop running, which tests in other packages must not inherit.
@pytest.fixture(scope="package")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with chromium() as browser:
        yield browser


@pytest.fixture
def messages():
    """(classes, text, first button) of all that any tab has said."""
    return []


@pytest.fixture
def context(browser, messages):
    """Fails on a script error, a breach of the content policy, a foreign request or jargon."""
    context = browser.new_context(viewport={"width": 1100, "height": 700}, reduced_motion="reduce")
    faults = []
    context.on("weberror", lambda fault: faults.append(fault.error.stack))
    context.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
    context.on(
        "request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url)
    )
    context.expose_function("heard", lambda *message: messages.append(message))
    context.add_init_script(_LISTEN)
    yield context
    context.close()
    assert faults == []
    assert [text for _, text, _ in messages if COMMAND_LINE.search(text)] == []


@pytest.fixture
def page(context, server):
    return context.new_page()


@pytest.fixture
def family(album):
    """Ada (4 faces) and Grace (3) have names; persons c and d (2 each) have none."""
    album.fill(a=4, b=3, c=2, d=2)
    for stem, name in ("a0", "Ada"), ("b0", "Grace"):
        album.library.name(album.face(f"{stem}.jpg").person, name)
    return album
