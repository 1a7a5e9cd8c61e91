"""An audit as one HTML file, with the faces inside it and no script."""

from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from html import escape
from pathlib import Path

from mien.media.files.atomic import replacing
from mien.people.audit import Audit, Finding, Flag

_MOST_FLAGS, _MOST_FINDINGS = 2000, 300  # at 5 kB a face, more would choke a browser
_EXAMPLES, _EVIDENCE = 3, 6

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>mien audit</title>
<style>
:root { color-scheme: light dark; font: 16px system-ui, sans-serif }
body { max-width: 75rem; margin: 2rem auto; padding: 0 1rem }
article { border-top: 1px solid #8886; padding: .75rem 0; overflow-wrap: anywhere }
article p { margin: 0 0 .5rem }
figure { display: inline-block; margin: 0 1.5rem .25rem 0; vertical-align: top }
figcaption, code { font-size: .85rem; opacity: .8 }
img { width: 96px; height: 96px; margin-right: 4px; border-radius: 4px }
</style>
<h1>Audit</h1>
"""

Strip = tuple[str, Sequence[int]]  # a caption and its rows
Entry = tuple[str, list[Strip]]  # a line of HTML and the faces under it


def write_page(
    path: Path,
    audit: Audit,
    sources: Sequence[tuple[Path, str]],
    portraits: Callable[[Sequence[int]], list[bytes]],
) -> None:
    """`sources` gives each row's path and label; `portraits` gives JPEGs for some rows."""
    examples: dict[str, list[int]] = {}
    for row in audit.kept:
        examples.setdefault(sources[row][1], []).append(row)
    findings = [finding for finding in audit.findings if finding.kind != "too_small"]
    flags = [_flag(flag, sources[flag.row][0], examples) for flag in audit.flags[:_MOST_FLAGS]]
    entries = [_finding(finding, examples) for finding in findings[:_MOST_FINDINGS]]
    rows = sorted({row for _, strips in flags + entries for _, shown in strips for row in shown})
    images = {
        row: f'<img alt="{escape(sources[row][0].name)}" title="{escape(str(sources[row][0]))}" '
        f'src="data:image/jpeg;base64,{b64encode(jpeg).decode()}">'
        for row, jpeg in zip(rows, portraits(rows), strict=True)
    }
    small = [finding.label for finding in audit.findings if finding.kind == "too_small"]
    parts = [
        _HEAD,
        *_section("Findings about whole people", len(findings), entries, images),
        *_section("Photos that likely show someone else", len(audit.flags), flags, images),
        f"<h2>Too few photos to judge: {len(small)}</h2><p>{escape(', '.join(small))}</p>",
    ]
    with replacing(path, private=True) as temporary:  # it holds faces and names
        temporary.write_text("\n".join(parts), "utf-8", "replace")


def _flag(flag: Flag, path: Path, examples: dict[str, list[int]]) -> Entry:
    likely = f", likely <b>{escape(flag.suggested)}</b>" if flag.suggested else ""
    line = f"Not <b>{escape(flag.label)}</b>{likely} (score {flag.score:.2f})"
    people = [(name, examples[name][:_EXAMPLES]) for name in (flag.label, flag.suggested) if name]
    return f"{line}<br><code>{escape(str(path))}</code>", [("This photo", [flag.row]), *people]


def _finding(finding: Finding, examples: dict[str, list[int]]) -> Entry:
    strips: list[Strip] = [(finding.label, examples[finding.label][:_EVIDENCE])]
    if finding.kind == "two_people":
        strips.append(("The other person", finding.rows[:_EVIDENCE].tolist()))
    if finding.other:
        strips.append((finding.other, examples[finding.other][:_EXAMPLES]))
    return escape(finding.describe()), strips


def _section(title: str, count: int, entries: list[Entry], images: dict[int, str]) -> Iterator[str]:
    yield f"<h2>{title}: {count}</h2>"
    if count > len(entries):
        yield f"<p>These are the first {len(entries)}; the command lists them all.</p>"
    for line, strips in entries:
        yield f"<article><p>{line}</p>"
        for caption, rows in strips:
            faces = "".join(images[row] for row in rows)
            yield f"<figure>{faces}<figcaption>{escape(caption)}</figcaption></figure>"
        yield "</article>"
