"""A folder that holds one folder of photos for each person."""

import logging
import os
from pathlib import Path

from mien.errors import MienError
from mien.media.files.walk import walk

logger = logging.getLogger(__name__)


def photos_by_person(folder: str | os.PathLike[str]) -> dict[str, list[Path]]:
    """Each subfolder's name, with the photos anywhere inside it."""
    root = Path(os.path.abspath(Path(folder).expanduser()))  # noqa: PTH100 (links stay as named)
    if not root.is_dir():
        raise MienError(f"{root} is not a folder.")
    people: dict[str, list[Path]] = {}
    loose = 0
    for entry in walk(root):
        if entry.kind == "photo" and entry.twin is None:
            person, *inside = Path(entry.path).relative_to(root).parts
            if inside:
                people.setdefault(person, []).append(Path(entry.path))
            else:
                loose += 1
    if not people:
        raise MienError(f"{root} must hold one folder of photos for each person, named after them.")
    if loose:
        logger.warning("Left out %d photos in %s that are in no person's folder.", loose, root)
    return people
