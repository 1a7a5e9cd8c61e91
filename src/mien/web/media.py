"""Routes that give pixels. Files are named by their ids, never by paths."""

from base64 import b64encode
from typing import Any

from flask import Blueprint, Response, request, send_file

from mien.errors import NotFoundError
from mien.web.inputs import ID, library, number, numbers

routes = Blueprint("media", __name__)

_JPEG = "image/jpeg"
# Browsers tell a container by its content; the type only has to be that of a video.
_WEBM_SUFFIXES = (".webm", ".mkv")


@routes.get("/portraits")
def portraits() -> Any:
    """A screenful in one request, since the browser may cache none of them."""
    found = library().portraits(numbers(request.args.get("faces", "")))
    return {face: b64encode(jpeg).decode() for face, jpeg in found.items()}


@routes.get(f"/faces/<{ID}:face>/closeup")
def closeup(face: int) -> Response:
    return Response(library().closeup(face, boxed=True), mimetype=_JPEG)


@routes.get(f"/pictures/<{ID}:picture>/preview")
def preview(picture: int) -> Response:
    jpeg = library().preview(picture, side=number("side", 2048), time=number("ms", 0) / 1000)
    return Response(jpeg, mimetype=_JPEG)


@routes.get(f"/pictures/<{ID}:picture>/video")
def video(picture: int) -> Response:
    path = library().video_file(picture)
    kind = "video/webm" if path.suffix.lower() in _WEBM_SUFFIXES else "video/mp4"
    try:
        return send_file(path, kind, download_name="video", etag=False)
    except OSError as error:
        raise NotFoundError(f"Cannot read {path}: {error.strerror}.") from error
