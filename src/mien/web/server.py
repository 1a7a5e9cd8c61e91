"""Listen on the loopback address until told to stop."""

import logging
import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any, Self

import waitress
from waitress import wasyncore

from mien.errors import MienError
from mien.library.db.session import StrPath
from mien.library.library import Library
from mien.web.app import LARGEST_UPLOAD, create_app
from mien.web.guard import LOOPBACK, Guard
from mien.web.jobs import Jobs

_THREADS = 8  # a browser opens six connections, and a paused video holds one
_SEND_AHEAD = 4 << 20  # bytes
# Imported ahead, so that the first correction is as quick as the rest.
_NEEDED_SOON = (
    "browse.face_pages",
    "corrections.person_corrections",
    "corrections.face_corrections",
    "browse.hit_pages",
    "browse.previews",
    "corrections.split",
    "curate.flags",
)


class ReviewServer:
    """The review page of a library, served in the background until `close`.

    Parameters
    ----------
    library : path, optional
        As for `Library`. It is created if need be.
    port : int
        With 0, a free one is taken.
    model, models : optional
        As for `Library`.

    Attributes
    ----------
    address : str
        Where the page is. It holds the key, so keep it secret.

    Raises
    ------
    MienError
        If the port is taken, or the library cannot be opened.
    """

    def __init__(
        self,
        library: StrPath | None = None,
        *,
        port: int = 0,
        model: StrPath | None = None,
        models: StrPath | None = None,
    ) -> None:
        with Library(library) as checked:
            open_library = partial(
                Library, checked.path, model=model, models=models, missing="error"
            )
        try:
            listener = socket.create_server((LOOPBACK, port))
        except (OSError, OverflowError) as error:
            raise MienError(f"Cannot listen on port {port}: {error}.") from error
        self._jobs = Jobs(open_library)
        self._guard = Guard(create_app(open_library, self._jobs))
        self._origin = f"http://{LOOPBACK}:{listener.getsockname()[1]}"
        self.address = f"{self._origin}/{self._guard.key}/"
        self._sockets: dict[int, Any] = {}
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # queues are normal here
        self._server = waitress.create_server(
            self._guard,
            self._sockets,
            sockets=[listener],
            threads=_THREADS,
            max_request_body_size=LARGEST_UPLOAD,
            # Past these sizes waitress would spill photos into temporary files.
            inbuf_overflow=LARGEST_UPLOAD + 1,
            outbuf_overflow=LARGEST_UPLOAD,
            outbuf_high_watermark=_SEND_AHEAD,
        )
        self._thread = threading.Thread(target=self._server.run, daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def open_browser(self) -> None:
        """Show the page in the user's browser, without waiting for that."""
        address = f"{self._origin}/{self._guard.ticket()}/"
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    def wait(self) -> None:
        """Return when the server has been closed."""
        while self._thread.is_alive():
            self._thread.join(1)  # on Windows, Ctrl-C cannot break an endless wait

    def close(self) -> None:
        """Stop listening, and stop any scan or export that the page started."""
        self._jobs.stop()
        self._server.trigger.pull_trigger(lambda: wasyncore.close_all(self._sockets))
        self.wait()
        self._server.task_dispatcher.shutdown()
        self._jobs.wait()


def serve(
    library: StrPath | None = None,
    *,
    port: int = 0,
    browser: bool = True,
    ready: Callable[[str], object] | None = None,
    model: StrPath | None = None,
    models: StrPath | None = None,
) -> None:
    """Serve the review page until Ctrl-C.

    Parameters
    ----------
    library, port, model, models
        As for `ReviewServer`.
    browser : bool
        Open the page in the user's browser.
    ready : callable, optional
        Called with the page's address, which is secret.

    Raises
    ------
    MienError
        If the port is taken, or the library cannot be opened.
    """
    with (
        suppress(KeyboardInterrupt),
        ReviewServer(library, port=port, model=model, models=models) as server,
    ):
        for module in _NEEDED_SOON:
            import_module(f"mien.library.{module}")
        if ready:
            ready(server.address)
        if browser:
            server.open_browser()
        server.wait()
