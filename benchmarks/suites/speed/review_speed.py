"""How quickly the review page shows and answers on a large library, by the clock in Chromium."""

import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.browser import chromium
from benchmarks.report import Table
from benchmarks.synthetic import fill_library
from mien import Library

FACES, PEOPLE, NAMED = 100_000, 5_000, 200
REPEATS = 3
HEADINGS = ["Median (s)", "Slowest (s)"]

# Resolves when the view has its data and every portrait in it is painted.
_SHOW = """async (hash) => {
    const frame = () => new Promise(requestAnimationFrame);
    const start = hash ? performance.now() : 0;
    if (hash) await new Promise((go) => { onhashchange = go; location.hash = hash; });
    const isBlank = (image) => !image.naturalWidth;
    while (document.querySelector("main").ariaBusy !== "false"
        || [...document.querySelectorAll("main .portrait")].some(isBlank)) await frame();
    await frame();
    return (performance.now() - start) / 1000;
}"""
_POST = """async ([route, body]) => {
    const { post } = await import("./js/server/api.js");
    const start = performance.now();
    const { step } = await post(route, { ...body, ticket: crypto.randomUUID() });
    return [(performance.now() - start) / 1000, step];
}"""


def run(data: Path) -> Iterator[Table]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "large.mien")
        prepare(path)
        yield from measure(path)


def prepare(path: Path) -> None:
    fill_library(path, FACES, PEOPLE)
    with Library(path) as library:
        for person in library.people()[1 : 2 * NAMED : 2]:
            library.name(person.id, f"Name {person.id}")


def measure(path: Path) -> Iterator[Table]:
    with Library(path) as library, _served(path) as address, chromium() as browser:
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        yield Table("review-views", ["View", *HEADINGS], list(_views(page, address, library)))
        page.evaluate(_SHOW, "#/people/ignored")
        yield Table("review-actions", ["Action", *HEADINGS], list(_actions(page, library)))


@contextmanager
def _served(path: Path) -> Iterator[str]:
    command = [sys.executable, "-m", "mien", "--library", str(path), "review", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def _views(page: Page, address: str, library: Library) -> Iterator[list[str]]:
    largest = library.people()[0]
    views = {
        "People": "people",
        "Single faces": "people/single",
        f"A person with {largest.faces:,} faces": f"person/{largest.id}",
        "That person through the years": f"person/{largest.id}/years",
        "Same person?": "questions",
        f"Check names, of {library.overview().named_faces:,} faces": "questions/names",
        f"Find, with {largest.files:,} results": f"find/{largest.id}",
        "Find, by years and without them": f"find?since=2005&until=2020&without={largest.id}",
        f"Photos, {FACES:,} of them": "photos",
        "History": "history",
        "Library": "library",
    }
    seconds: dict[str, list[float]] = {"Opening the page": [], **{label: [] for label in views}}
    for _ in range(REPEATS):
        page.goto(address)
        seconds["Opening the page"].append(page.evaluate(_SHOW, None))
        for label, view in views.items():
            page.goto("about:blank")  # so that no portrait is remembered
            page.goto(f"{address}#/people/ignored")
            page.evaluate(_SHOW, None)
            seconds[label].append(page.evaluate(_SHOW, f"#/{view}"))
    return (_row(label, times) for label, times in seconds.items())


def _actions(page: Page, library: Library) -> Iterator[list[str]]:
    people, question = library.people(), library.questions(1)[0]
    largest, named = people[:2]
    usual, other = [person for person in people if not person.name and person.faces <= 100][:2]
    for person, partner in (usual, other), (largest, named):
        cards = library.doubtful_faces(person.id, limit=10).items
        faces = [face.id for face in cards]
        shown = asdict(library.person(person.id))
        seen = {"seen": {"faces": list(map(asdict, cards)), "people": [shown]}}
        actions = {
            "Name": ("name", {"person": person.id, "name": "Ada"}),
            "Merge": ("merge", {"people": [partner.id, person.id]}),
            "Confirm 10 faces": ("assign", {"faces": faces, "to": person.id}),
            "Move 10 faces": ("assign", {"faces": faces, "to": "Ada"}),
            "Reject 10 faces": ("reject", {"faces": faces}),
            "Ignore 10 faces": ("ignore", {"faces": faces}),
            "Ignore them all": ("ignore-people", {"people": [person.id]}),
            "Split": ("split", {"person": person.id, "into": 2}),
        }
        undos: list[float] = []
        for label, (route, body) in actions.items():
            seconds = _timed(page, (route, body | seen), undos)
            yield _row(f"{label}, in a person of {person.faces:,}", seconds)
        yield _row("Undo any of these", undos)
    answer = {"people": [question.person, question.other]}
    yield _row("Answer a question", _timed(page, ("apart", answer), []))


def _timed(page: Page, action: tuple[str, dict], undos: list[float]) -> list[float]:
    """Each run is undone, and the time of that added to `undos`."""
    seconds = []
    for _ in range(REPEATS):
        taken, step = page.evaluate(_POST, list(action))
        seconds.append(taken)
        undos.append(page.evaluate(_POST, ["undo", {"step": step}])[0])
    return seconds


def _row(label: str, seconds: list[float]) -> list[str]:
    return [label, f"{statistics.median(seconds):.2f}", f"{max(seconds):.2f}"]
