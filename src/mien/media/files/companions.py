"""Which files in one folder belong together: sidecars, RAW and JPEG pairs, Live Photo videos."""

import re
import unicodedata
from collections.abc import Iterable

from mien.media.files.kinds import HEIF_SUFFIXES, JPEG_SUFFIXES, RAW_SUFFIXES, VIDEO_SUFFIXES

PICASA_NAMES = (".picasa.ini", "picasa.ini", "Picasa.ini")
SIDECAR_SUFFIXES = frozenset({".xmp", ".json", ".ini", ".xml"})
_TAKEOUT_SUFFIX = "supplemental-metadata"
_TAKEOUT_CUT = 46  # UTF-16 units
_COPY_NUMBER = re.compile(r"(.*)(\(\d+\))", re.DOTALL)
_EDITED = re.compile(  # Takeout uses the account's language
    r"-(edited|effects|smile|mix|bearbeitet|bewerkt|edytowane|modificato|modifié|editado"
    r"|ha editado|editat|redigert|redigerad|redigeret|muokattu|編集済み)$"
)
_STILL_SUFFIXES = JPEG_SUFFIXES | HEIF_SUFFIXES
# What tells the two files of one shot apart: on a Pixel, in Apple's library, and from iCloud.
_ROLE = re.compile(r"\.raw-\d\d\..*|(?<=-[0-9a-f]{12})_\d$|_hevc$")


def fold(name: str) -> str:
    """A file name without the differences of case and Unicode form that copying brings."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name).lower()


class Folder:
    """An index of a folder's file names. It answers each question in constant time."""

    def __init__(self, names: Iterable[str]) -> None:
        self._stills: dict[str, list[str]] = {}  # by the shot's name, as are the RAW files
        self._raws: dict[str, list[tuple[str, str]]] = {}
        self._xmp: dict[str, list[str]] = {}
        self._json: dict[tuple[str, str], list[str]] = {}  # by title and copy number
        self._picasa: list[str] = []
        for name in names:
            self._add(name)

    def twin(self, name: str, suffix: str) -> str | None:
        """The JPEG or HEIC that is named like this RAW file or video, and may be the same shot."""
        if suffix not in RAW_SUFFIXES and suffix not in VIDEO_SUFFIXES:
            return None
        stills = self._stills.get(_shot_name(fold(name[: -len(suffix)])))
        return stills[0] if stills else None

    def sidecars(self, name: str, suffix: str) -> list[str]:
        """The files that may say who is in this one, including those of its RAW twin."""
        found = [] if suffix in VIDEO_SUFFIXES else self._picasa
        if not (self._xmp or self._json):
            return found
        stem = fold(name[: -len(suffix)])
        own = self._xmp.get(stem + suffix, []) + self._xmp.get(stem, [])
        if self._json:
            own += self._takeout(stem, suffix)
        if self._raws and suffix in _STILL_SUFFIXES:
            for raw, raw_suffix in self._raws.get(_shot_name(stem), ()):
                own += self._xmp.get(raw + raw_suffix, []) + self._xmp.get(raw, [])
                own += self._takeout(raw, raw_suffix)
            own = list(dict.fromkeys(own))
        return own + found

    def _add(self, name: str) -> None:
        stem, dot, extension = fold(name).rpartition(".")
        suffix = dot + extension
        if suffix in _STILL_SUFFIXES:
            self._stills.setdefault(_shot_name(stem), []).append(name)
        elif suffix in RAW_SUFFIXES:
            self._raws.setdefault(_shot_name(stem), []).append((stem, suffix))
        elif suffix == ".xmp":
            self._xmp.setdefault(stem, []).append(name)
        elif suffix == ".json":
            title, number = _split_copy_number(stem)
            head, dot, tail = title.rpartition(".")
            if dot and _TAKEOUT_SUFFIX.startswith(tail):
                title = head
            self._json.setdefault((title, number), []).append(name)
        elif stem + suffix in PICASA_NAMES:
            self._picasa.append(name)

    def _takeout(self, stem: str, suffix: str) -> list[str]:
        """`a(1).jpg` has `a.jpg(1).json`, and `a-edited.jpg` shares the JSON of `a.jpg`."""
        if found := self._json.get((stem + suffix, "")):
            return found
        plain, number = _split_copy_number(stem)
        original = _EDITED.sub("", plain)
        for title, copy in (
            (stem, ""),
            (plain, number),
            (original + number, ""),
            (original, number),
            _split_copy_number(original + number),
        ):
            for key in (title + suffix, *_cut_titles(title + suffix), title):
                if found := self._json.get((key, copy)):
                    return found
        return []


def _shot_name(stem: str) -> str:
    return _ROLE.sub("", stem)


def _cut_titles(title: str) -> list[str]:
    """A long title as Takeout cuts it. Half an emoji is dropped, or replaced on unzipping."""
    units = title.encode("utf-16-le", "surrogatepass")[: 2 * _TAKEOUT_CUT]
    cut = units.decode("utf-16-le", "surrogatepass")
    if "\ud800" <= cut[-1] <= "\udbff":
        return [cut[:-1] + filler for filler in ("", "_", "?", "\ufffd")]
    return [cut.removesuffix(".")]


def _split_copy_number(stem: str) -> tuple[str, str]:
    match = _COPY_NUMBER.fullmatch(stem) if stem.endswith(")") else None
    return (match[1], match[2]) if match else (stem, "")
