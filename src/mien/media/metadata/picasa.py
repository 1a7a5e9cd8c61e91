"""Faces in Picasa's `.picasa.ini`, which describes a whole folder."""

import re
from functools import lru_cache
from pathlib import Path

from mien.media.files.companions import fold
from mien.media.files.kinds import RAW_SUFFIXES, suffix_of
from mien.media.images import Box
from mien.media.metadata.regions import Region, clean_name, placed, read_sidecar
from mien.media.orientation import Size

_FACE = re.compile(r"rect64\(([0-9a-f]{1,16})\),([0-9a-f]+)", re.IGNORECASE)
_FULL_SCALE = 0xFFFF


def read_regions(ini: str, photo_name: str, size: Size, orientation: int) -> list[Region]:
    """The named faces of one photo."""
    status = Path(ini).stat()
    faces, contacts = _parse(ini, (status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    if suffix_of(photo_name) in RAW_SUFFIXES:
        orientation = 1  # Picasa measures these on the upright picture
    found = []
    for rectangle, contact in _FACE.findall(faces.get(fold(photo_name), "")):
        name = contacts.get(_contact_id(contact))
        if name and (box := placed(_fractions(rectangle), orientation, size)):
            found.append(Region(name, box))
    return found


@lru_cache(maxsize=4)
def _parse(ini: str, stamp: object) -> tuple[dict[str, str], dict[str, str]]:
    """Each photo's `faces` line, and each contact's name.

    Not configparser: it gives up on the stray lines that Picasa leaves after a crash.
    """
    faces, contacts, section = {}, {}, ""
    for raw_line in read_sidecar(ini).splitlines():
        line = raw_line.decode("utf-8-sig", "replace").strip()
        key, _, value = line.partition("=")
        if line.startswith("[") and line.endswith("]"):
            section = fold(line[1:-1])
        elif section == "contacts2":
            contacts[_contact_id(key)] = clean_name(value.partition(";")[0])
        elif key.strip().lower() == "faces":
            faces[section] = value
    return faces, contacts


def _contact_id(text: str) -> str:
    return text.strip().lower().lstrip("0")  # Picasa drops leading zeros here and there


def _fractions(rectangle: str) -> Box:
    value = int(rectangle, 16)
    left, top, right, bottom = ((value >> s & _FULL_SCALE) / _FULL_SCALE for s in (48, 32, 16, 0))
    return (left, top, right - left, bottom - top)
