"""Refuse an output path that would lose something."""

from pathlib import Path

from mien.errors import MienError


def check_output(source: Path | None, out: Path, force: bool) -> None:
    if out.is_dir():
        raise MienError(f"Cannot write {out}: it is a folder.")
    if not out.parent.is_dir():
        raise MienError(f"Cannot write {out}: there is no folder {out.parent}.")
    if source and source.exists() and out.exists() and out.samefile(source):
        raise MienError(f"{out} is the input, which mien never overwrites. Choose another name.")
    if out.exists() and not force:
        raise MienError(f"{out} already exists. Choose another name, or replace it with --force.")
