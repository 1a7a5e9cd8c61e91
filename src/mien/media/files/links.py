"""Make a file appear in a second place without copying it, where the system allows that."""

import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from mien.media.files.portable_names import Names, portable


def link(path: Path, target: Path) -> None:
    """Make a symbolic link, else a hard link, else a copy. `path` must not exist.

    Windows allows symbolic links only in Developer Mode, and FAT has no links at all.
    """
    for make in path.symlink_to, lambda _: path.hardlink_to(target.resolve()):
        try:
            return make(target)
        except FileExistsError:
            raise
        except (OSError, NotImplementedError):
            continue
    try:
        shutil.copy2(target, path)
    except BaseException:
        path.unlink(missing_ok=True)
        raise


def link_folders(folder: Path, files: Mapping[str, Iterable[Path]]) -> None:
    """Fill an empty folder with one folder of links for each name."""
    subfolders = Names()
    for name in sorted(files):
        subfolder, names = folder / subfolders.claim(portable(name)), Names()
        subfolder.mkdir(parents=True, exist_ok=True)
        for target in sorted(set(files[name])):
            link(subfolder / names.claim(portable(target.stem), target.suffix), target)
