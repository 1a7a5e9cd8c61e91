"""What a scan leaves out: other programs' thumbnails and bins, and the user's patterns."""

import fnmatch
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

_CLUTTER_FOLDERS = frozenset(
    {
        *("#recycle", "$recycle.bin", "@recycle", "recycler"),
        *("#snapshot", "@recently-snapshot"),
        *("@__thumb", "@eadir", "thumbnails"),
        *("__macosx", "lost+found", "system volume information"),
    }
)
_PREVIEW_FOLDERS = (".lrdata", f".photoslibrary{os.sep}resources")  # Lightroom, Apple Photos
CLUTTER_FILE_PREFIXES = (".", "SYNOFILE_THUMB_", "SYNOPHOTO_THUMB_")


def is_clutter_folder(name: str, path: str) -> bool:
    """Whether a folder is hidden, or holds thumbnails or deleted files."""
    return name[0] == "." or name.lower() in _CLUTTER_FOLDERS or path.endswith(_PREVIEW_FOLDERS)


def is_plain_name(pattern: str) -> bool:
    """Whether a pattern matches a name at any depth, and not a path."""
    return "/" not in _with_slashes(pattern).rstrip("/")


class Excludes:
    """The user's glob patterns, in any letter case.

    One without a slash matches a name at any depth; one with a slash matches the path from the
    root; an absolute one matches the whole path.
    """

    def __init__(self, patterns: Sequence[str], root: Path) -> None:
        given = [_with_slashes(os.path.expanduser(pattern)) for pattern in patterns]  # noqa: PTH111
        paths = [pattern for pattern in given if not is_plain_name(pattern)]
        self._root_length = len(str(root).rstrip(os.sep))
        self._name = _compile(pattern for pattern in given if pattern not in paths)
        self._absolute = _compile(pattern for pattern in paths if Path(pattern).is_absolute())
        self._inside = _compile(form for path in paths for form in _from_root(path, root.name))

    def match(self, name: str, path: str) -> bool:
        """Whether to leave out this file or folder, which lies under the root."""
        path = _with_slashes(path)
        return bool(
            self._name.match(name)
            or self._inside.match(path, self._root_length)
            or self._absolute.match(path)
        )


def _with_slashes(path: str) -> str:
    return path.replace(os.sep, "/")


def _from_root(pattern: str, root_name: str) -> Iterator[str]:
    """Patterns for the part of a path after the root, which begins with a slash."""
    pattern = pattern.removeprefix("./")
    yield pattern  # lets a leading "*/" or "**/" match no folder at all
    yield f"/{pattern}"
    if pattern.startswith(f"{root_name}/"):  # as the shell completes it
        yield pattern.removeprefix(root_name)


def _compile(patterns: Iterable[str]) -> re.Pattern[str]:
    choices = set()
    for pattern in patterns:
        for form in ("NFC", "NFD"):
            text = unicodedata.normalize(form, pattern.rstrip("/"))
            choices.add(re.escape(text) + r"\Z")  # a real name may hold brackets
            choices.update(fnmatch.translate(each) for each in (text, text.replace("/**/", "/")))
    return re.compile("|".join(sorted(choices)) or "(?!)", re.IGNORECASE)
