"""Faces in Picasa's `.picasa.ini`, which describes a whole folder."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from mien.errors import UnreadableFileError
from mien.media.files.companions import PICASA_NAMES, fold
from mien.media.files.kinds import RAW_SUFFIXES, suffix_of
from mien.media.images import Box
from mien.media.metadata import xmp
from mien.media.metadata.regions import MAX_REGIONS, Region, clean_name, placed, read_sidecar
from mien.media.orientation import Size

_FACE = re.compile(r"rect64\(([0-9a-f]{1,16})\),([0-9a-f]+)", re.IGNORECASE)
_FULL_SCALE = 0xFFFF
_NOBODY = ("", "f" * 16)
_MOST_LINES = 500_000
_CONTACTS = "contacts.xml"


class _Contents(NamedTuple):
    faces: dict[str, str]  # each photo's `faces` line
    contacts: dict[str, str]  # names by id


def read_regions(
    ini: str, photo_name: str, size: Size, orientation: int
) -> tuple[list[Region], int]:
    """The named faces of one photo, and how many more have a contact that no file declares."""
    faces = _FACE.findall(_read(Path(ini)).faces.get(fold(photo_name), ""))
    if len(faces) > MAX_REGIONS:
        raise UnreadableFileError(f"it lists more than {MAX_REGIONS} faces for {photo_name}")
    if suffix_of(photo_name) in RAW_SUFFIXES:
        orientation = 1  # Picasa measures these on the upright picture
    faces = [(rectangle, _contact_id(contact)) for rectangle, contact in faces]
    names = _names_of({contact for _, contact in faces} - {*_NOBODY}, Path(ini))
    found = [
        Region(names[contact], box)
        for rectangle, contact in faces
        if names.get(contact) and (box := placed(_fractions(rectangle), orientation, size))
    ]
    return found, sum(contact not in names and contact not in _NOBODY for _, contact in faces)


def _names_of(contacts: set[str], ini: Path) -> dict[str, str]:
    names: dict[str, str] = {}
    for path in _contact_lists(ini):
        if len(names) == len(contacts):
            break
        with suppress(OSError, UnreadableFileError):
            declared = _read(path).contacts
            names = {key: declared[key] for key in contacts & declared.keys()} | names
    return names


def _contact_lists(ini: Path) -> Iterator[Path]:
    """Picasa declares a contact once for a whole tree of folders, or only in its own list."""
    yield ini
    for folder in ini.absolute().parents:
        yield from (folder / name for name in (*PICASA_NAMES, _CONTACTS))
    if local := os.environ.get("LOCALAPPDATA"):
        yield Path(local, "Google/Picasa2/contacts", _CONTACTS)
    if home := os.environ.get("HOME"):
        yield Path(home, "Library/Application Support/Google/Picasa3/contacts", _CONTACTS)


def _read(path: Path) -> _Contents:
    status = path.stat()
    return _parse(path, (status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=16)
def _parse(path: Path, stamp: object) -> _Contents:
    data = read_sidecar(path)
    if path.name != _CONTACTS:
        return _parse_ini(data)
    contacts = xmp.parse_xml(data).iter("contact")
    return _Contents(
        {}, {_contact_id(c.get("id", "")): clean_name(c.get("name")) for c in contacts}
    )


def _parse_ini(data: bytes) -> _Contents:
    """Not configparser: it gives up on the stray lines that Picasa leaves after a crash."""
    if max(data.count(b"\n"), data.count(b"\r")) > _MOST_LINES:
        raise UnreadableFileError(f"it has more than {_MOST_LINES:,} lines")
    contents, section = _Contents({}, {}), ""
    for line in map(str.strip, io.StringIO(data.decode("utf-8-sig", "replace"), newline=None)):
        key, _, value = line.partition("=")
        if line.startswith("[") and line.endswith("]"):
            section = fold(line[1:-1])
        elif section == "contacts2":
            contents.contacts[_contact_id(key)] = clean_name(value.partition(";")[0])
        elif key.strip().lower() == "faces":
            contents.faces[section] = value
    return contents


def _contact_id(text: str) -> str:
    return text.strip().lower().lstrip("0")  # Picasa drops leading zeros here and there


def _fractions(rectangle: str) -> Box:
    value = int(rectangle, 16)
    left, top, right, bottom = ((value >> s & _FULL_SCALE) / _FULL_SCALE for s in (48, 32, 16, 0))
    return (left, top, right - left, bottom - top)
