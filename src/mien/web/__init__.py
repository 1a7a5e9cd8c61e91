"""The review page: a thin layer over `Library`, served to this computer alone."""

from mien.web.server import ReviewServer, serve

__all__ = ["ReviewServer", "serve"]
