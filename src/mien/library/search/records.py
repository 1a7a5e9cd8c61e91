"""What a search returns."""

from dataclasses import dataclass
from pathlib import Path

from mien.library.records import Exported


@dataclass(frozen=True)
class Found:
    """A file that a search found.

    Attributes
    ----------
    path : Path
    spans : list of (float, float)
        In a video, the seconds from and to which the people are in view. Empty for a photo.
    date : str
        `2013`, `2013-06`, `2013-06-30` or `2013-06-30T10:00:00`: as long as it is precise.
    date_source : str
        `sidecar`, `metadata`, `takeout`, `name` or `folder`; or `file`, which is no real date.
    together : bool
        False for a video in which the people never meet. `spans` then says when any is seen.
    """

    path: Path
    spans: list[tuple[float, float]]
    date: str = ""
    date_source: str = ""
    together: bool = True


class Findings(list[Found]):
    """The list of files that a search found, by path, and what it could not judge.

    Attributes
    ----------
    maybe : int
        How many more pictures would match if their near misses were the people sought.
    undated : int
        In a search by date: how many pictures match but for the date, and have no real one. They
        are in the list or not by their file time, which may be the day when they were copied.
    away : int
        How many more pictures match, in scanned folders that are not there now.
    exported : Exported or None
        What was written, if the search was given `copy` or `zip`.
    """

    maybe = 0
    undated = 0
    away = 0
    exported: Exported | None = None
