"""Random fast keys, double clicks, reloads, a second tab and a failing server."""

import random
import re
from collections import Counter

import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from mien.wording import in_the_past
from tests.support.review import all_said, idle, set_apart, visit

# Every letter is a command somewhere on the page.
NAMES = ["Mimi", "Uli", "Nunu", "Iris", "Ric Murr", "Cyr", "Mimi"]
NAMING = "Named|Renamed|Merged"


class Hurry:
    """Each gesture gives a pattern for every change that it may cause, and does not wait."""

    def __init__(self, seed, album, tabs):
        self.random, self.album, self.tabs = random.Random(seed), album, tabs
        self.page = tabs[0]
        self.failing = False

    def go(self, view):
        self.page.evaluate("(hash) => location.hash = hash", f"#/{view}")
        name = view.split("/")[0]
        self.page.wait_for_selector(f"main[data-view={name}][aria-busy=false]")

    def click(self, selector):
        """Click one of these, once or twice, where it is now."""
        areas = self.page.locator(selector).evaluate_all(
            """(all) => all.map((one) => [one, one.getBoundingClientRect()])
                .map(([one, { x, y, width, height }]) => [one, x + width / 2, y + height / 2])
                .filter(([one, x, y]) => one.contains(document.elementFromPoint(x, y)))
                .map(([, x, y]) => [x, y])"""
        )
        if areas:
            self.page.keyboard.press("Shift")
            count, delay = self.random.choice([1, 2]), self.random.choice([0, 40])
            self.page.mouse.click(*self.random.choice(areas), click_count=count, delay=delay)
        return bool(areas)

    def type_names(self):
        self.go(self.random.choice(["people", "people/named"]))
        names = self.random.sample(NAMES, 2)
        self.page.keyboard.type("/")
        self.page.keyboard.press("Backspace")
        self.page.keyboard.press("Escape")
        self.page.keyboard.press("n")
        for name in names:
            self.page.keyboard.type(name)
            self.page.keyboard.press(self.random.choice(["Enter", "Tab"]))
        self.page.keyboard.press("Escape")
        return [f"({NAMING}) .*{name}" for name in names]

    def correct_a_face(self):
        self.go(f"person/{self.random.choice(self.album.library.people()).id}")
        if not self.click(".cell .tick"):
            return []
        name = self.random.choice(NAMES)
        keys, pattern = self.random.choice(
            [("c", "Confirmed"), ("r", "Rejected"), ("i", "Ignored"),
             (f"m{name}\n", f"(Assigned|Confirmed) .* {name}")]
        )  # fmt: skip
        self.page.keyboard.type(keys)
        return [pattern]

    def answer(self):
        self.go("questions")
        self.click(".answers :is(.yes, .no):not(:has-text('Split'))")
        return ["Merged|Kept|Confirmed|Rejected"]

    def undo(self):
        self.click(".toast button:has-text('Undo'), .top button:has-text('Undo')")
        return ["Undone"]

    def save_again(self):
        self.click(".trouble button:has-text('Save')")
        return []

    def reload(self):
        self.page.reload()
        self.page.wait_for_selector("main[aria-busy=false]")
        return []

    def switch_tabs(self):
        self.page = self.tabs[self.page is self.tabs[0]]
        return []

    def break_or_mend_the_server(self):
        self.failing = not self.failing
        return []

    def serve(self, route):
        """A change is lost on the way there or back, or gets an error."""
        is_change = route.request.method == "POST" and "look-alikes" not in route.request.url
        fault = self.random.choice(["there", "back", "error", None]) if is_change else None
        if not (self.failing and fault):
            return route.fallback()
        if fault == "back":
            route.fetch()
        return route.fulfill(status=500) if fault == "error" else route.abort()


def state_of(library):
    return {face.id: (face.person, face.name) for face in library.faces()}


def check_truth(outcome, before, after):
    """What a message says of names and counts is all that happened to names."""
    renamed = {face for face in before | after if _name(before, face) != _name(after, face)}
    verb, one = outcome.split()[0], re.search(r"\bface (\d+)", outcome)
    if verb in ("Confirmed", "Kept"):
        assert not renamed
    elif verb == "Ignored":
        assert set(before) - set(after) == {int(one[1])} >= renamed
    elif verb == "Assigned":
        assert renamed <= {int(one[1])}
        assert after[int(one[1])][1] in outcome
    elif verb == "Rejected":
        assert before[int(one[1])][0] != after[int(one[1])][0]
    else:
        assert len({before[face][0] for face in renamed}) <= 1
        assert all((_name(after, face) or "") in outcome for face in renamed)


def _name(state, face):
    return state.get(face, (None, None))[1]


@pytest.mark.parametrize(
    "seed", [1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (2, 3))]
)
def test_the_library_holds_what_the_page_said(album, server, page, seed):
    album.fill(a=6, b=5, c=4, d=4, e=3)
    for name in "a5.jpg", "b4.jpg", "c3.jpg":
        set_apart(album, name)
    user = Hurry(seed, album, [page, page.context.new_page()])
    page.context.route(re.compile(r"/api/[a-z-]+$"), user.serve)
    for tab in user.tabs:
        visit(tab, server)

    weights = {
        user.type_names: 4, user.correct_a_face: 5, user.answer: 3, user.undo: 3,
        user.save_again: 2, user.reload: 1, user.switch_tabs: 2, user.break_or_mend_the_server: 2,
    }  # fmt: skip
    gestures = [gesture for gesture, weight in weights.items() for _ in range(2 * weight)]
    user.random.shuffle(gestures)
    allowed = [pattern for gesture in gestures for pattern in gesture()]
    user.failing = False
    for tab in user.tabs:
        idle(tab)
        tab.reload()  # has the page find out what became of changes whose answers were lost
        tab.wait_for_selector("main[aria-busy=false]")
        idle(tab)

    said = [text for text, button in all_said(page) if button in ("Undo", "Redo")]
    undone = [in_the_past(t.removeprefix("Undone: ")) + "." for t in said if "Undone" in t]
    standing = Counter(text for text in said if "Undone" not in text)
    standing.subtract(undone)
    history = [step.outcome for step in album.library.history()]
    standing.subtract(history)
    assert {text: count for text, count in standing.items() if count} == {}
    assert len(history) >= 5

    # Nothing was done that no gesture asked for: each message has a pattern of its own.
    fits = csr_array([[bool(re.match(pattern, text)) for pattern in allowed] for text in said])
    matched = maximum_bipartite_matching(fits, perm_type="column")
    assert [text for text, pattern in zip(said, matched, strict=True) if pattern < 0] == []

    for outcome in history:
        after = state_of(album.library)
        album.library.undo()
        check_truth(outcome, state_of(album.library), after)
    assert album.names() == {}
