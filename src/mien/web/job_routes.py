"""Routes that start and stop jobs. Each job is one call of the library."""

from typing import Any

from flask import Blueprint, g

from mien.library.library import Library
from mien.progress import Progress
from mien.web.inputs import field, library, optional, seen, whole_path
from mien.web.jobs import skips
from mien.web.wording import for_the_page

routes = Blueprint("jobs", __name__)


@routes.post("/scan")
def scan() -> Any:
    typed = optional("folder", str)
    start_scan([] if typed is None else [whole_path(typed)])


def start_scan(folders: list[str]) -> None:
    def work(library: Library, progress: Progress) -> object:
        report = library.scan(folders, progress=progress)
        notice = library.notice and for_the_page(library.notice)
        return vars(report) | skips(report.skipped) | {"notice": notice}

    g.jobs.start("scan", work)


@routes.post("/export")
def export() -> Any:
    def work(library: Library, progress: Progress) -> object:
        report = library.export(xmp=True, progress=progress)
        return {"written": len(report.written)} | skips(report.skipped)

    g.jobs.start("export", work)


@routes.post("/forget")
def forget() -> Any:
    with library().as_shown(*seen()):
        person, tickets = field("person", int), g.tickets

    def work(library: Library, progress: Progress) -> object:
        tickets.clear()
        return library.forget(person, progress=progress)

    g.jobs.start("forget", work, stoppable=False)


@routes.post("/stop")
def stop() -> Any:
    g.jobs.stop()
