"""The guard for commands that write a file and need no library."""

from pathlib import Path

import typer

from mien.cli.common import open_library


def protect_indexed(context: typer.Context, *outs: Path | None) -> None:
    """Refuse outputs that would replace a file which the library, if there is one, has indexed."""
    if existing := [out for out in outs if out and out.expanduser().exists()]:
        with open_library(context, missing="empty") as library:
            for out in existing:
                library.check_output(out)
