"""The `mien` command: global options, the list of commands, and how errors end it."""

import gc
import logging
import os
import pkgutil
import signal
import sys
import traceback
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from mien.cli import commands
from mien.cli.common import Settings, say
from mien.cli.parsing import Command, Commands
from mien.errors import MienError
from mien.version import __version__

app = typer.Typer(
    cls=Commands,
    help="Find who is in your photos and videos, on your own computer. Begin: mien scan ~/Pictures",
    no_args_is_help=True,
    rich_markup_mode=None,  # drawing help with Rich doubles the time that it takes
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
    for command in import_module(module.name).COMMANDS:
        app.command(cls=Command)(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"mien {__version__}")
        raise typer.Exit


@app.callback()
def settings(
    context: typer.Context,
    library: Annotated[
        Path | None,
        typer.Option(envvar="MIEN_LIBRARY", metavar="FILE", help="By default in your data folder."),
    ] = None,
    models: Annotated[
        Path | None,
        typer.Option(
            envvar="MIEN_MODELS", metavar="FOLDER", help="Take model files from here, offline."
        ),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(
            envvar="MIEN_MODEL", metavar="NAME", help="sface, classic or FILE.onnx[@MEAN,STD]."
        ),
    ] = None,
    _version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    context.obj = Settings(library, models, model)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def main() -> None:
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")  # idle threads would spin for 0.1 s
    gc.set_threshold(100_000)  # frequent collections slow start-up and long lists
    logger = logging.getLogger("mien")
    logger.addHandler(_Messages())
    logger.setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as after Ctrl-C
    for stream in sys.stdout, sys.stderr:  # a pipe on Windows would get a legacy code page
        encoding = None if stream.isatty() else "utf-8"
        stream.reconfigure(encoding=encoding, errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="mien", windows_expand_args=False)
    except MienError as error:
        say(str(error))
        sys.exit(2)
    except OSError as error:
        place = f" {os.fsdecode(error.filename)}:" if error.filename else ""
        say(f"Stopped:{place} {error.strerror or error}.")
        sys.exit(2)
    except Exception:
        traceback.print_exc()
        sys.exit(2)  # 1 would read as an honest "no"
