"""How commands are parsed and their help is laid out."""

import copy
import glob
import os
import re
from pathlib import Path
from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperGroup

from mien.errors import MienError

SECTIONS = {
    "Add photos": ("scan", "enroll", "drop", "status"),
    "Look": ("review", "people", "faces", "find", "questions"),
    "Correct": ("name", "merge", "apart", "split", "assign", "reject", "ignore", "undo", "redo"),
    "Recognise": ("identify", "verify"),
    "Deliver": ("export", "blur"),
    "Look after the library": ("audit", "adapt", "backup", "restore", "forget"),
    "Video and research": ("motion", "stabilize", "evaluate"),
}

_SHARED_OPTIONS = ("library", "models", "model")
_RANGE = re.compile(r"; [\d.<=]*x[<>=][^\]]*| *\[[\d.<=]*x[<>=][^\]]*\]")


class Commands(TyperGroup):
    """Lists the commands under headings."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for heading, names in SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl(
                    [
                        (name.ljust(width), self.commands[name].get_short_help_str(100))
                        for name in names
                        if name in self.commands
                    ]
                )


class Command(TyperCommand):
    """Also takes the options that may stand before it, and shows no Python types in its help."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        own = {flag for parameter in self.params for flag in parameter.opts}
        for shared in ctx.parent.command.params:
            if shared.name in _SHARED_OPTIONS and own.isdisjoint(shared.opts):
                option = copy.copy(shared)
                option.envvar, option.expose_value, option.callback = None, False, _override
                self.params.append(option)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        # Windows' shells leave wildcards to the program. Options such as --exclude keep theirs.
        for argument in self._arguments() if os.name == "nt" else ():
            if argument.nargs == -1 and (values := ctx.params[argument.name]):
                ctx.params[argument.name] = [one for value in values for one in _expanded(value)]
        try:
            return super().invoke(ctx)
        except MienError as error:
            raise MienError(self._with_flags(str(error))) from error

    def _with_flags(self, message: str) -> str:
        """Python's messages name arguments in backticks; a command's user knows them as flags."""
        flags = {one.name: one.opts[0] for one in self.params if one.opts[0].startswith("-")}
        return re.sub(r"`(\w+)(?:=True)?`", lambda found: flags.get(found[1], found[0]), message)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *map(placeholder, self._arguments())]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        arguments = [(placeholder(one), one.help) for one in self._arguments() if one.help]
        options = [
            _plain(option, *record)
            for option in self.get_params(ctx)
            if not isinstance(option, TyperArgument) and (record := option.get_help_record(ctx))
        ]
        for heading, rows in ("Arguments", arguments), ("Options", options):
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows)

    def _arguments(self) -> list[Any]:
        return [parameter for parameter in self.params if isinstance(parameter, TyperArgument)]


def placeholder(argument: TyperArgument) -> str:
    """Such as `PERSON`, `[NAME]` or `FILE...`."""
    word = (argument.metavar or str(argument.name).upper()).strip("[].")
    word += "..." * (argument.nargs == -1)
    return word if argument.required else f"[{word}]"


def _plain(option: Any, flags: str, text: str) -> tuple[str, str]:
    """An option's help without Typer's notation for types (`<path>`) and ranges (`[x>=1]`)."""
    flags = re.sub(r"<\w+>", option.name.upper(), flags)
    return flags.replace("<", "").replace(">", ""), _RANGE.sub("", text)


def _override(context: Any, option: Any, value: Any) -> None:
    if value is not None:
        setattr(context.obj, option.name, value)


def _expanded(value: Any) -> list[Any]:
    if not isinstance(value, str | Path) or not {"*", "?"} & set(str(value)):
        return [value]
    pattern = str(value).replace("[", "[[]")  # brackets are ordinary letters on Windows
    return [type(value)(path) for path in sorted(glob.glob(pattern))] or [value]  # noqa: PTH207
