"""Commands for the library file itself."""

from pathlib import Path
from typing import Annotated

import typer

from mien.cli.common import Force, open_library, say


def backup(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Where to write the copy.")],
    force: Force = False,
) -> None:
    """Write a checked copy of the library, also during a scan.

    Example: mien backup family-copy.mien
    """
    with open_library(context) as library:
        library.backup(file, force=force)
    say(f"Wrote {file}.")


def restore(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A copy from `mien backup`.")],
) -> None:
    """Put a backup in the library's place, and keep the old file beside it.

    Example: mien restore family-copy.mien
    """
    import mien

    kept = mien.restore(file, context.obj.library)
    say(f"Restored {file}." + (f" The library as it was is now {kept}." if kept else ""))


COMMANDS = [backup, restore]
