"""Refuse an output path that would lose something."""

from pathlib import Path

from mien.errors import MienError

_SQLITE = b"SQLite format 3\0"
_APPLICATION_ID = slice(68, 72)  # in SQLite's header


def check_output(source: Path | None, out: Path, force: bool) -> None:
    """Raise `MienError` unless `out` is new, or may be replaced.

    `force` never replaces `source`, and replaces a library only with a copy of one. The files that
    a library has indexed are guarded by `Library.check_output`.
    """
    if out.is_dir():
        raise MienError(f"Cannot write {out}: it is a folder.")
    if not out.parent.is_dir():
        raise MienError(f"Cannot write {out}: there is no folder {out.parent}.")
    if not out.exists():
        return
    if source and source.exists() and out.samefile(source):
        raise MienError(f"{out} is the input, which mien never overwrites. Choose another name.")
    if not out.is_file():
        raise MienError(f"Cannot write {out}: it is a device or a pipe.")
    if _is_library(out) and not (source and _is_library(source)):
        raise MienError(
            f"{out} is a mien library, and no output replaces one. Choose another name."
        )
    if not force:
        raise MienError(f"{out} already exists. Choose another name, or replace it with `force`.")


def _is_library(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(_APPLICATION_ID.stop)
    return head.startswith(_SQLITE) and head[_APPLICATION_ID] == b"mien"
