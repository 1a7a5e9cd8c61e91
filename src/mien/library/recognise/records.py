"""What `Library.identify` returns."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from mien.library.records import PixelBox, Skipped


@dataclass(frozen=True)
class Identified:
    """A face in a photo, or one appearance in a video.

    Attributes
    ----------
    path : Path or None
        None for what was not given as a file.
    box : tuple of x, y, width and height, or None
        In a video, that of the best frame. None for a bare embedding.
    name : str or None
        None for a stranger.
    score : float
        For that person, or for the nearest one.
    start, end : float or None
        Seconds, in a video.
    source : int
        Which of the things given it comes from, counting from 0. A list counts as its items, an
        array of embeddings as its rows, and a folder as one.
    person : int or None
        The id, which tells namesakes apart.
    """

    path: Path | None
    box: PixelBox | None
    name: str | None
    score: float
    start: float | None
    end: float | None
    source: int = 0
    person: int | None = None


class Identifications(list[Identified]):
    """A list of `Identified`, which also says what could not be read.

    Attributes
    ----------
    skipped : list of Skipped
        The files that were passed over, and the videos that were read only in part.
    """

    def __init__(self, rows: Iterable[Identified] = (), skipped: Iterable[Skipped] = ()) -> None:
        super().__init__(rows)
        self.skipped = list(skipped)
