"""Routes that read."""

from typing import Any

import platformdirs
from flask import Blueprint, g, request

from mien.errors import MienError, UnreadableFileError
from mien.web.inputs import ID, library, number, numbers, window

routes = Blueprint("queries", __name__)

_MOST_SOUGHT = 100  # people in one picture


@routes.get("/status")
def status() -> Any:
    usual_folder = platformdirs.user_pictures_dir()
    return vars(library().overview()) | {"job": g.jobs.latest, "usual_folder": usual_folder}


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


@routes.get("/faces/single")
def single_faces() -> Any:
    return library().single_faces(**window())


@routes.get("/faces/ignored")
def ignored_faces() -> Any:
    return library().ignored_faces(**window())


@routes.get("/pictures")
def pictures_of() -> Any:
    groups = [numbers(group) for group in request.args.getlist("of")]
    if len(groups) > _MOST_SOUGHT:
        raise MienError(f"Choose at most {_MOST_SOUGHT} people.")
    return library().pictures_of(*groups, **window())


@routes.get(f"/pictures/<{ID}:picture>")
def picture(picture: int) -> Any:
    return library().picture(picture)


@routes.get("/questions")
def questions() -> Any:
    return library().questions(number("limit", 1))


@routes.get("/suspects")
def suspects() -> Any:
    return library().suspects()


@routes.post("/people-like")
def people_like() -> Any:
    """The body is a photo. It is held in memory, and never stored."""
    from mien.media.photo.reader import open_photo

    try:
        return library().people_like(open_photo(request.get_data(), request.args.get("name", "")))
    except UnreadableFileError as error:
        raise MienError(f"Cannot read that photo: {error}.") from error
