"""Routes that change something. Each is one call of the library."""

from pathlib import Path
from typing import Any

from flask import Blueprint, g

from mien.errors import MienError, NotFoundError
from mien.library.library import Library
from mien.library.records import Skipped
from mien.progress import Progress
from mien.web.inputs import field, integers, library, optional, person

routes = Blueprint("actions", __name__)

_MOST_SKIPS_TOLD = 200


@routes.post("/name")
def name() -> Any:
    return library().name(field("person", int), field("name", str))


@routes.post("/merge")
def merge() -> Any:
    return library().merge(integers("people"))


@routes.post("/split")
def split() -> Any:
    return library().split(field("person", int), optional("into", int))


@routes.post("/assign")
def assign() -> Any:
    return library().assign(integers("faces"), person("to"))


@routes.post("/reject")
def reject() -> Any:
    library().reject(integers("faces"))


@routes.post("/ignore")
def ignore() -> Any:
    library().ignore(integers("faces"))


@routes.post("/mark")
def mark() -> Any:
    path, box = library().picture(field("picture", int)).path, integers("box")
    if path is None:
        raise NotFoundError("That photo's file is missing.")
    if len(box) != 4:
        raise MienError("A box is four numbers: x, y, width and height.")
    return library().mark(path, (box[0], box[1], box[2], box[3]), person("to"))


@routes.post("/answer")
def answer() -> Any:
    library().answer(field("person", int), field("other", int), same=field("same", bool))


@routes.post("/undo")
def undo() -> Any:
    return library().undo()


@routes.post("/scan")
def scan() -> Any:
    typed = optional("folder", str)
    folders = [] if typed is None else [_folder(typed)]

    def work(library: Library, progress: Progress) -> object:
        report = library.scan(folders, progress=progress)
        return vars(report) | _skips(report.skipped) | {"notice": library.notice}

    g.jobs.start("scan", work)


@routes.post("/export")
def export() -> Any:
    def work(library: Library, progress: Progress) -> object:
        report = library.export(xmp=True, progress=progress)
        return {"written": len(report.written)} | _skips(report.skipped)

    g.jobs.start("export", work)


@routes.post("/stop")
def stop() -> Any:
    g.jobs.stop()


def _folder(typed: str) -> str:
    """File managers put quotes around a path that they copy."""
    folder = typed.strip().strip("\"'")
    # The user cannot see which folder the server was started in.
    if "\0" in folder or not (folder.partition("/")[0] == "~" or Path(folder).is_absolute()):
        raise MienError(f"Give the folder's whole path, such as {Path.home() / 'Pictures'}")
    return folder


def _skips(skipped: list[Skipped]) -> dict[str, object]:
    return {"skips": len(skipped), "skipped": skipped[:_MOST_SKIPS_TOLD]}
