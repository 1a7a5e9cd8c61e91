"""File status that Linux's own file systems cannot show."""

import os
from types import SimpleNamespace


def pretend_status(monkeypatch, name, **fields):
    """Have `os.stat` report these fields for files of this name."""
    real = os.stat

    def stat(path, **options):
        status = real(path, **options)
        if not str(path).endswith(name):
            return status
        own = {field: getattr(status, field) for field in dir(status) if field.startswith("st_")}
        return SimpleNamespace(**own | fields)

    monkeypatch.setattr(os, "stat", stat)
