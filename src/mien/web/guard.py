"""Let in only the page itself, and keep what it is sent out of caches and other sites."""

import secrets
from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment
from wsgiref.util import shift_path_info

from werkzeug.utils import redirect
from werkzeug.wrappers import Response

LOOPBACK = "127.0.0.1"
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "media-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "Cache-Control": "no-store",  # `forget` could not erase a face from the browser's disk
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_REFUSAL = "This page is private. Open the whole address that `mien review` printed.\n"


class Guard:
    """Serves `app` under `/key/`. A cookie would not do: every port of a host is sent it."""

    def __init__(self, app: WSGIApplication) -> None:
        self._app = app
        self.key = secrets.token_urlsafe(24)
        self._tickets: dict[str, str] = {}

    def ticket(self) -> str:
        """A stand-in for the key that works once, since other users can read command lines."""
        ticket = secrets.token_urlsafe(24)
        self._tickets[ticket] = f"/{self.key}/"
        return ticket

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        def start(status: str, headers: list[tuple[str, str]], error: Any = None) -> Any:
            kept = [(name, value) for name, value in headers if name not in _HEADERS]
            return start_response(status, [*kept, *_HEADERS.items()], error)

        return self._responder(environ)(environ, start)

    def _responder(self, environ: WSGIEnvironment) -> WSGIApplication:
        if _is_local(environ):
            given = shift_path_info(environ) or ""
            if secrets.compare_digest(given.encode(), self.key.encode()):
                return self._app
            if address := self._tickets.pop(given, None):
                return redirect(address)
        return Response(_REFUSAL, 403)


def _is_local(environ: WSGIEnvironment) -> bool:
    """A foreign Host is DNS rebinding; a foreign Origin is another site's script or form."""
    host = environ.get("HTTP_HOST", "")
    port = f":{environ['SERVER_PORT']}".removesuffix(":80")
    own = f"http://{host}"
    return host in (LOOPBACK + port, f"localhost{port}") and environ.get("HTTP_ORIGIN", own) == own
