"""Routes whose answer the browser saves as a file."""

import datetime
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Blueprint, Response

from mien.web.inputs import library, query

routes = Blueprint("downloads", __name__)

_CHUNK = 1 << 20  # bytes


@routes.get("/pictures/zip")
def pictures() -> Response:
    return _attachment(library().zip_chunks(query()), "pictures", ".zip")


@routes.get("/backup")
def backup() -> Response:
    with ExitStack() as resources:
        copy = Path(resources.enter_context(TemporaryDirectory(prefix="mien-")), "backup.mien")
        library().backup(copy)
        file = resources.enter_context(copy.open("rb"))
        response = _attachment(iter(lambda: file.read(_CHUNK), b""), "backup", ".mien")
        response.content_length = copy.stat().st_size
        response.call_on_close(resources.pop_all().close)
        return response


def _attachment(chunks: Iterator[bytes], name: str, suffix: str) -> Response:
    """The file's name holds no person's, since the browser lists its downloads for good."""
    response = Response(chunks, mimetype="application/octet-stream")
    filename = f"mien-{name}-{datetime.date.today()}{suffix}"
    response.headers.set("Content-Disposition", "attachment", filename=filename)
    return response
