"""The Flask application: the page's files, its routes, and errors as messages."""

import json
import mimetypes
from collections.abc import Callable
from pathlib import Path
from typing import Any

from flask import Flask, Response, g
from werkzeug.exceptions import HTTPException

from mien.errors import MienError, NotFoundError
from mien.library.library import Library
from mien.web import actions, media, queries
from mien.web.jobs import Jobs

LARGEST_UPLOAD = 256 << 20  # bytes: above any camera's RAW file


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
    for routes in queries.routes, actions.routes, media.routes:
        app.register_blueprint(routes, url_prefix="/api")

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.before_request
    def provide() -> None:
        g.open_library, g.jobs = open_library, jobs

    @app.teardown_request
    def close_library(_: BaseException | None) -> None:
        if "library" in g:
            g.library.close()

    @app.errorhandler(MienError)
    def explain(error: MienError) -> Response:
        return _as_json({"error": str(error)}, 404 if isinstance(error, NotFoundError) else 400)

    return app


def _as_json(value: Any, status: int = 200) -> Response:
    text = json.dumps(
        value, default=lambda part: str(part) if isinstance(part, Path) else vars(part)
    )
    return Response(text, status, mimetype="application/json")
