"""Tables of results, and their places in the docs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"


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
        place = re.compile(rf"(<!-- table: {re.escape(self.name)} -->\n).*?(<!-- end -->)", re.S)
        for page in DOCS.rglob("*.md"):
            text, count = place.subn(
                lambda found: found[1] + self.markdown() + found[2], page.read_text("utf-8")
            )
            if count:
                page.write_text(text, "utf-8")
                return
        raise SystemExit(f"No page under docs/ has a place for the table {self.name!r}.")
