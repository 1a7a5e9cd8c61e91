"""File names that are valid on Windows, macOS, Linux and FAT, whatever text they come from."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import count

_FORBIDDEN = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]|^[. ]|[. ]$')
_DEVICES = re.compile(r"(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]|conin\$|conout\$) *(\.|$)", re.I)
_LONGEST = 100  # bytes; a folder's and a file's name must fit in Windows' 260 for a whole path


def portable(text: str) -> str:
    """A folder's name or a file's stem that is as close to `text` as every system allows.

    >>> portable("AC/DC?"), portable("con")
    ('AC_DC_', '_con')
    """
    composed = unicodedata.normalize("NFC", text).encode(errors="ignore")
    name = _FORBIDDEN.sub("_", composed[:_LONGEST].decode(errors="ignore"))
    return f"_{name}" if _DEVICES.match(name) else name or "_"


def folded(name: str) -> str:
    """What two names share if some file system takes them for one."""
    return unicodedata.normalize("NFC", name).upper().casefold()


def numbered(stem: str, suffix: str = "", start: int = 1) -> Iterator[str]:
    """`a.jpg`, `a (2).jpg`, `a (3).jpg` and so on."""
    return (
        f"{stem} ({number}){suffix}" if number > 1 else stem + suffix for number in count(start)
    )


class Names:
    """Gives out the names in one folder or archive, each once."""

    def __init__(self, taken: Iterable[str | os.PathLike[str]] = ()) -> None:
        self._taken = {folded(os.fspath(name)) for name in taken}
        self._tried: dict[str, int] = {}  # so that a thousand namesakes are not tried again each

    def claim(self, stem: str, suffix: str = "") -> str:
        """The first of `numbered` that is free."""
        key = folded(stem + suffix)
        for name in numbered(stem, suffix, self._tried.get(key, 0) + 1):
            self._tried[key] = self._tried.get(key, 0) + 1
            if folded(name) not in self._taken:
                break
        self._taken.add(folded(name))
        return name
