"""A stand-in for the Hugging Face hub, on this computer."""

import hashlib
import json
import os
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


@contextmanager
def local_hub(home):
    """Serves the model files. Its `environment` is that of a user who has none of them yet.

    It refuses everything unless `is_open`, and while it `stalls` it sends headers but no file.
    Its `history` lists commits, the latest first; revisions in `changed` hold other files.
    """
    folder, ended = Path(os.environ["MIEN_MODELS"]), threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests.append(self.path)
            *_, revision, name = self.path.split("/")
            self.body = self.content(revision, folder / name) if server.is_open else b""
            self.send_response(200 if self.body else 403)
            self.send_header("ETag", f'"{hashlib.sha256(self.body).hexdigest()}"')
            self.send_header("X-Repo-Commit", server.history[0] if revision == "main" else revision)
            self.send_header("Content-Length", str(len(self.body)))
            self.end_headers()

        def content(self, revision, file):
            if revision == "commits":
                blank = {"authors": [], "date": "2025-01-01T00:00:00Z", "title": "", "message": ""}
                return json.dumps([blank | {"id": commit} for commit in server.history]).encode()
            if revision in server.changed:
                return b"another network"
            return file.read_bytes() if file.is_file() else b""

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
        server.history, server.changed = ["a" * 40], []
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
