"""Commands that read folders into the library."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mien.cli.common import (
    AsJson,
    open_library,
    print_json,
    print_table,
    printable,
    progress_bars,
    say,
)
from mien.wording import counted, listing

if TYPE_CHECKING:
    from mien.library.scan.records import ScanReport

_MOST_RENAMED = 10  # lines

Jobs = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Workers; by default one a core.")
]


def scan(
    context: typer.Context,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="By default, those scanned before."),
    ] = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="GLOB", help="Leave these out, from now on; '' clears."),
    ] = None,
    jobs: Jobs = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    watch: Annotated[
        bool, typer.Option("--watch", help="Keep running, and take in files as they arrive.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Index photos and videos, and group them by person.

    Example: mien scan ~/Pictures --exclude Screenshots
    """
    # A mistyped path must not leave a new, empty library behind.
    are_there = all(path.expanduser().exists() for path in paths or ())
    with open_library(
        context, ("create" if are_there else "empty") if paths else "error"
    ) as library:
        scanning = partial(
            library.scan, paths or (), exclude=exclude or (), jobs=jobs, scheduler=scheduler
        )
        with progress_bars() as progress:
            report = scanning(progress=progress)
        if watch:
            advice = "Watching for new files. Ctrl-C stops."
        elif report.faces:
            advice = "Next: `mien review` names people in your browser; `mien people` lists them."
        else:
            advice = "" if report.away else "Next: scan a folder that has faces."
        print_report(report, advice, library.notice, as_json)
        if watch:
            scanning(watch=True, on_scan=_news_printer(report, as_json))


def _news_printer(first: "ScanReport", as_json: bool) -> "Callable[[ScanReport], None]":
    """A watch begins with a scan of its own, which has little to add to the one just printed."""
    before: list[ScanReport] = [first]

    def tell(report: "ScanReport") -> None:
        if before:
            told = set(before.pop().skipped)
            report = replace(report, skipped=[one for one in report.skipped if one not in told])
            if not (report.read or report.skipped or report.files != first.files):
                return
        print_report(report, "", None, as_json)

    return tell


def print_report(report: "ScanReport", advice: str, notice: str | None, as_json: bool) -> None:
    if as_json:
        print_json(report)
        sys.stdout.flush()
    else:
        for skipped in report.skipped:
            say(f"Skipped {skipped.path}: {skipped.reason}")
    for line in filter(None, (*_sentences(report), advice, notice)):
        say(line)


def _sentences(report: "ScanReport") -> Iterator[str]:
    for folder in report.away:
        yield f"{folder} is not there. Its names are kept for when it comes back."
    if report.gone:
        yield f"Files that are gone: {report.gone:,}. Their names are kept in case they return."
    if report.left_out:
        paths = listing(list(map(str, report.left_out)))
        yield f"Left out, as dropped or written by mien: {paths}. Scan one by name to take it in."
    if report.other_types:
        types = [f"{count:,} {suffix}" for suffix, count in report.other_types.items()]
        yield f"Left out, as types that mien cannot read: {listing(types)}."
    for one in report.renamed[:_MOST_RENAMED]:
        now = f"now {one.now}" if one.now else "no longer named"
        yield f"Face {one.face} in {one.path} was {one.was}, and is {now}."
    if rest := Counter(one.was for one in report.renamed[_MOST_RENAMED:]):
        names = listing([f"{name} ({count:,})" for name, count in rest.most_common()])
        yield f"More faces lost a name: {names}. With --json, a scan lists them all."
    if report.device:
        yield f"The networks ran on the {report.device}."
    yield (
        f"Read {counted(report.read, 'file')}, skipped {len(report.skipped):,}. "
        + _totals(report.faces, report.people, report.files, is_away=bool(report.away))
    )
    seen = [f"{person.name} ({counted(person.files, 'file')})" for person in report.seen]
    if report.unnamed and report.read < report.files:
        seen.append(counted(report.unnamed, "unnamed person", "unnamed people"))
    if seen:
        yield f"In the new files: {listing(seen)}."


def _totals(faces: int, people: int, files: int, *, is_away: bool) -> str:
    if is_away and not files:
        return "None of the library's files is at hand."
    return (
        f"{'At hand are' if is_away else 'The library has'} {counted(faces, 'face')} of "
        f"{counted(people, 'person', 'people')} in {counted(files, 'file')}."
    )


def status(
    context: typer.Context,
    check: Annotated[bool, typer.Option("--check", help="Also test the file for damage.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show totals, the model, the folders, and the files that could not be read.

    Example: mien status --check
    """
    with open_library(context) as library:
        state = library.status(check=check)
    if as_json:
        print_json(state)
        return
    away = [folder for folder in state.folders if folder.files and not folder.present]
    totals = _totals(state.faces, state.people, state.files, is_away=bool(away and state.missing))
    lines = [
        f"{library.path}: format {state.format}, model {state.model or 'not chosen yet'}.",
        totals
        + " That is as of the last scan; names in folders that are away are kept." * bool(away),
        f"People with a name: {state.named:,}.",
        f"Files that are missing: {state.missing:,}. Their names are kept." * bool(state.missing),
        f"Last scan: {state.last_scan.replace('T', ' ')}." if state.last_scan else "",
        "The file is intact." * check,
        *(f"Left out: {path}" for path in state.dropped),
        *(f"Skipped {skipped.path}: {skipped.reason}" for skipped in state.skipped),
    ]
    print("\n".join(printable(line) for line in lines if line), end="\n\n")
    print_table(
        ("FOLDER", "FILES", "STATE", "EXCLUDES"),
        [
            (one.path, f"{one.files:,}", "there" if one.present else "away", " ".join(one.excludes))
            for one in state.folders
        ],
    )


def drop(context: typer.Context, path: Path) -> None:
    """Take a folder out of the library; its files are not touched.

    Example: mien drop ~/Pictures/Work
    """
    with open_library(context) as library:
        say(f"Dropped {counted(library.drop(path), 'file')}.")


COMMANDS = [scan, status, drop]
