"""Tables of results, and their places in the docs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parent.parent


@dataclass(frozen=True)
class Table:
    """Stands in the docs between `<!-- table: name -->` and `<!-- end -->`."""

    name: str
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]

    def markdown(self) -> str:
        lines = [self.headings, ["---"] * len(self.headings), *self.rows]
        return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)

    def write_to_docs(self) -> None:
        page, place = _find(self.name)
        text = place.string
        page.write_text(text[: place.start(1)] + self.markdown() + text[place.end(1) :], "utf-8")

    @classmethod
    def read_from_docs(cls, name: str) -> "Table":
        lines = _find(name)[1][1].splitlines()
        headings, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines)
        return cls(name, headings, rows)


def _find(name: str) -> tuple[Path, re.Match[str]]:
    place = re.compile(rf"<!-- table: {re.escape(name)} -->\n(.*?)<!-- end -->", re.S)
    for page in ROOT / "README.md", *ROOT.glob("docs/**/*.md"):
        if found := place.search(page.read_text("utf-8")):
            return page, found
    raise SystemExit(f"No page has a place for the table {name!r}.")
