"""Routes that read."""

from base64 import b64encode
from typing import Any

import platformdirs
from flask import Blueprint, g, request

from mien.errors import MienError, UnreadableFileError
from mien.library.browse.calls import PAGE
from mien.library.records import Step
from mien.web.inputs import ID, integers, library, number, numbers, query, window
from mien.web.jobs import skips

routes = Blueprint("queries", __name__)


@routes.get("/status")
def status() -> Any:
    usual_folder = platformdirs.user_pictures_dir()
    return vars(library().overview()) | {"job": g.jobs.latest, "usual_folder": usual_folder}


@routes.get("/library")
def library_status() -> Any:
    found = library().status()
    return vars(found) | skips(found.skipped)


@routes.get("/people")
def people() -> Any:
    named = {"true": True, "false": False}.get(request.args.get("named", ""))
    return library().people_page(request.args.get("search", ""), named=named, **window())


@routes.get(f"/people/<{ID}:person>")
def person(person: int) -> Any:
    return library().person(person)


@routes.get(f"/people/<{ID}:person>/doubtful")
def doubtful_faces(person: int) -> Any:
    return library().doubtful_faces(person, **window())


@routes.get(f"/people/<{ID}:person>/clearest")
def clearest_faces(person: int) -> Any:
    return library().clearest_faces(person, **window())


@routes.get(f"/people/<{ID}:person>/years")
def through_the_years(person: int) -> Any:
    return library().through_the_years(person)


@routes.get("/faces/single")
def single_faces() -> Any:
    return library().single_faces(**window())


@routes.get("/faces/ignored")
def ignored_groups() -> Any:
    return library().ignored_groups(**window())


@routes.get(f"/faces/<{ID}:face>")
def face(face: int) -> Any:
    return library().face(face)


@routes.post("/look-alikes")
def look_alikes() -> Any:
    return library().look_alikes(integers("faces"), integers("among"))


@routes.get("/pictures")
def pictures() -> Any:
    return library().pictures(query(), **window())


@routes.get("/pictures/tally")
def tally() -> Any:
    return library().tally(query())


@routes.get(f"/pictures/<{ID}:picture>")
def picture(picture: int) -> Any:
    return library().picture(picture)


@routes.get(f"/pictures/<{ID}:picture>/tracks")
def track_boxes(picture: int) -> Any:
    return library().track_boxes(picture)


@routes.get("/questions")
def questions() -> Any:
    about = numbers(request.args["about"]) if "about" in request.args else None
    return library().questions(number("limit", PAGE), about=about)


@routes.get("/flags")
def flags() -> Any:
    return library().suspects()


@routes.get("/history")
def history() -> Any:
    def told(steps: list[Step]) -> list[dict[str, object]]:
        return [vars(step) | {"outcome": step.outcome} for step in steps]

    return {"done": told(library().history()), "undone": told(library().history(undone=True))}


@routes.post("/people-in")
def people_in() -> Any:
    """The body is a photo. It is held in memory, and never stored."""
    from mien.media.photo.reader import open_photo

    try:
        faces = library().people_in(open_photo(request.get_data(), request.args.get("name", "")))
    except UnreadableFileError as error:
        raise MienError(f"Cannot read that photo: {error}.") from error
    return [vars(face) | {"portrait": b64encode(face.portrait).decode()} for face in faces]
