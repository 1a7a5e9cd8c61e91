import pytest
from playwright.sync_api import expect

from benchmarks.browser import chromium
from mien.web import ReviewServer

PATIENCE_MS = 30_000


@pytest.fixture
def server(album):
    with ReviewServer(album.library.path) as server:
        yield server


# Playwright keeps an event loop running, which tests in other modules must not inherit.
@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, server):
    """Fails the test on a script error, a breach of the content policy, or a foreign request."""
    page = browser.new_page(viewport={"width": 1000, "height": 700}, reduced_motion="reduce")
    faults = []
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
    page.on("request", lambda sent: sent.url.startswith(server.address) or faults.append(sent.url))
    yield page
    page.close()
    assert faults == []
