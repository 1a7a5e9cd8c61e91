"""The README's tables, which repeat rows and columns of the manual's."""

from collections.abc import Iterator, Sequence

from benchmarks.report import Table


def headlines() -> Iterator[Table]:
    yield _excerpt(
        "family-grouping", "grouping", ["F (precision)", "mien, held out", "immich's rule"]
    )
    yield _excerpt("by-age", "ages", ["Age", "Own photos named", "Strangers named"])
    yield _excerpt("scan-speed", "speed", ["Photos", "Files", "mien", "Peer", "Ratio"])


def _excerpt(source: str, name: str, headings: Sequence[str]) -> Table:
    """Every row, so that the README cannot show only the best."""
    table = Table.read_from_docs(source)
    columns = [table.headings.index(heading) for heading in headings]
    return Table(f"readme-{name}", headings, [[row[c] for c in columns] for row in table.rows])
