"""The Flask application: the page's files, its routes, and errors as messages."""

import json
import mimetypes
from collections.abc import Callable
from typing import Any

from flask import Flask, Response, g
from werkzeug.exceptions import HTTPException

from mien.errors import LibraryError, MienError, NotFoundError, StaleError
from mien.library.library import Library
from mien.serialising import jsonable
from mien.web import corrections, downloads, job_routes, media, queries
from mien.web.jobs import Jobs
from mien.web.tickets import Tickets
from mien.web.wording import for_the_page

LARGEST_UPLOAD = 256 << 20  # bytes: above any camera's RAW file
# The page offers to send a change again after a 503, as when the library is busy or its disk full.
_STATUSES = (NotFoundError, 404), (StaleError, 409), (LibraryError, 503)


class _App(Flask):
    def make_response(self, value: Any) -> Response:
        """Routes return what the library returned; this writes it as JSON."""
        return super().make_response(
            value if isinstance(value, Response | HTTPException) else _as_json(value)
        )


def create_app(open_library: Callable[[], Library], jobs: Jobs) -> Flask:
    """It checks no key: serve it behind a `Guard`."""
    mimetypes.add_type("text/javascript", ".js")  # the Windows registry may say otherwise
    app = _App(__name__, static_url_path="")
    tickets = Tickets()
    for module in queries, corrections, job_routes, media, downloads:
        app.register_blueprint(module.routes, url_prefix="/api")

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.before_request
    def provide() -> None:
        g.open_library, g.jobs, g.tickets = open_library, jobs, tickets

    @app.teardown_request
    def close_library(_: BaseException | None) -> None:
        if "library" in g:
            g.library.close()

    @app.errorhandler(MienError)
    def explain(error: MienError) -> Response:
        status = next((code for kind, code in _STATUSES if isinstance(error, kind)), 400)
        return _as_json({"error": for_the_page(error)}, status)

    return app


def _as_json(value: Any, status: int = 200) -> Response:
    return Response(json.dumps(jsonable(value)), status, mimetype="application/json")
