"""A folder of links for each person, whatever characters the names have."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from mien.errors import MienError

_FORBIDDEN = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^[. ]|[. ]$')
_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)  # on Windows
_LONGEST = 200  # bytes; file systems allow 255, and a number may follow


def plan_links(folder: Path, files: Mapping[str, Iterable[Path]]) -> dict[Path, Path]:
    """Each link with its target."""
    links: dict[Path, Path] = {}
    names = sorted(files)
    for name, subfolder in zip(names, _distinct(map(_safe, names)), strict=True):
        targets = sorted(set(files[name]))
        stems = _distinct(target.stem for target in targets)
        links |= {
            folder / subfolder / f"{stem}{target.suffix}": target
            for stem, target in zip(stems, targets, strict=True)
        }
    return links


def write_links(folder: Path, links: Mapping[Path, Path], is_ours: Callable[[Path], bool]) -> None:
    """Make the links. Earlier links to targets that are `is_ours` go; nothing else is touched."""
    earlier = [
        link
        for link in folder.glob("*/*")
        if link.is_symlink() and not link.parent.is_symlink() and is_ours(link.readlink())
    ]
    replaceable = set(earlier)
    for link in links:
        if os.path.lexists(link) and link not in replaceable:
            raise MienError(
                f"{link} is in the way, and is not a link from mien. Choose an empty folder."
            )
    for link in earlier:
        link.unlink()
    for link, target in links.items():
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(target)
    for subfolder in {link.parent for link in earlier}:
        if not any(subfolder.iterdir()):
            subfolder.rmdir()


def _safe(name: str) -> str:
    name = _FORBIDDEN.sub("_", os.fsencode(name)[:_LONGEST].decode(errors="ignore"))
    return f"_{name}" if _DEVICES.match(name) else name or "_"


def _distinct(names: Iterable[str]) -> Iterator[str]:
    """Number the names that a file system blind to case would take for one."""
    counts: dict[str, int] = {}
    for name in names:
        candidate = name
        while (key := unicodedata.normalize("NFC", candidate).casefold()) in counts:
            counts[key] += 1
            candidate = f"{name} ({counts[key]})"
        counts[key] = 1
        yield candidate
