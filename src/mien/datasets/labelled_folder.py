"""A folder of photos whose places or names say whom they show."""

import logging
import os
import re
from dataclasses import dataclass
from pathlib import Path

from mien.errors import MienError
from mien.media.files.excludes import is_clutter_folder
from mien.media.files.pairs import is_half_of
from mien.media.files.walk import OnError, walk

logger = logging.getLogger(__name__)

_COUNTER = re.compile(r"(\s*\(\d+\)|[ .-]+\d+|(\s+-)?\s+copy)+$", re.IGNORECASE)
_FROM_A_DEVICE = re.compile(
    r"[\W\d]*((img|dsc[fn]?|pxl|mvimg|gopr|dji|p|mg|image|photo|scan|screen ?shot|untitled|unnamed"
    r"|whatsapp image|signal|fb img)([\W\d]|$).*)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class LabelledFolder:
    """`people` has each subfolder's name with the photos anywhere inside it."""

    root: Path
    people: dict[str, list[Path]]
    loose: list[Path]  # photos directly in the folder
    empty: list[Path]  # subfolders with no photo


def _warn(path: str, reason: str) -> None:
    logger.warning("Skipped %s: %s", path, reason)


def read_folder(folder: str | os.PathLike[str], on_error: OnError = _warn) -> LabelledFolder:
    """List the photos, without opening any. What cannot be listed goes to `on_error`."""
    root = Path(os.path.abspath(Path(folder).expanduser()))  # noqa: PTH100 (links stay as named)
    if not root.is_dir():
        raise MienError(f"{root} is not a folder.")
    people: dict[str, list[Path]] = {}
    loose: list[Path] = []
    for entry in walk(root, on_error=on_error):
        if entry.kind == "photo" and not (entry.twin and is_half_of(entry.path, entry.twin)):
            person, *inside = Path(entry.path).relative_to(root).parts
            (people.setdefault(person, []) if inside else loose).append(Path(entry.path))
    others = (path for path in sorted(root.glob("*/")) if path.name not in people)
    empty = [path for path in others if not is_clutter_folder(path.name, str(path))]
    return LabelledFolder(root, people, loose, empty)


def photos_by_person(folder: str | os.PathLike[str]) -> dict[str, list[Path]]:
    """Each subfolder's name, with the photos anywhere inside it."""
    found = read_folder(folder)
    if not found.people:
        raise MienError(
            f"{found.root} must hold one folder of photos for each person, named after them."
        )
    if found.loose:
        logger.warning(
            "Left out %d photos in %s that are in no person's folder.", len(found.loose), found.root
        )
    return found.people


def names_in(photo: Path) -> tuple[str, str] | None:
    """The name in a file's name, without and with a counter; None if a camera named the file.

    >>> names_in(Path("Ada_Lovelace (2).jpg")), names_in(Path("IMG_0042.jpg"))
    (('Ada Lovelace', 'Ada Lovelace (2)'), None)
    """
    whole = " ".join(photo.stem.replace("_", " ").split())
    if _FROM_A_DEVICE.fullmatch(whole) and (
        whole.isalpha() or not whole or re.search(r"\d", whole)
    ):
        return None
    return _COUNTER.sub("", whole) or whole, whole
