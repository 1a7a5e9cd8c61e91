"""What `blur` takes and returns. Imports nothing heavy."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

Style: TypeAlias = Literal["blur", "mosaic", "box"]


@dataclass(frozen=True)
class Blurred:
    """What became of one file.

    Attributes
    ----------
    path : Path or None
        The input; None if it was not a file.
    out : Path or None
        The copy; None if there is none.
    hidden, shown : int
        The faces that were hidden, and left visible; in a video, their appearances. Fainter spots
        that are probably no faces are covered too, but not counted.
    problem : str or None
        Why there is no copy, or what the copy lacks.
    """

    path: Path | None
    out: Path | None
    hidden: int
    shown: int
    problem: str | None = None


class BlurReport(list[Blurred]):
    """A list of `Blurred`, one for each file.

    Attributes
    ----------
    notes : list of str
        The rows of a class list that could not be followed. Those people are hidden.
    """

    def __init__(self, rows: Iterable[Blurred] = (), notes: Iterable[str] = ()) -> None:
        super().__init__(rows)
        self.notes = list(notes)
