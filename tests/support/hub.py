"""A stand-in for the Hugging Face hub, on this computer."""

import os
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


@contextmanager
def local_hub(home):
    """Serves the model files. Its `environment` is that of a user who has none of them yet.

    It refuses everything unless `is_open`, and while it `stalls` it sends headers but no file.
    """
    folder, ended = Path(os.environ["MIEN_MODELS"]), threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests.append(self.path)
            file = folder / self.path.rpartition("/")[2]
            self.body = file.read_bytes() if server.is_open and file.is_file() else b""
            self.send_response(200 if self.body else 403)
            self.send_header("ETag", f'"{file.stem}"')
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("Content-Length", str(len(self.body)))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            if not server.stalls:
                self.wfile.write(self.body)
            while server.stalls and not ended.wait(0.05):
                pass

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.is_open, server.stalls = [], True, False
        server.environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("HF_", "MIEN_MODEL"))
        } | {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(home)}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            ended.set()
            server.shutdown()
