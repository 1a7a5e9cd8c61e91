"""What a `Library` returns. `--json` prints these fields."""

from dataclasses import dataclass, field
from pathlib import Path

from mien.wording import in_the_past

PixelBox = tuple[int, int, int, int]


@dataclass(frozen=True)
class Skipped:
    """A file that a job left out.

    Attributes
    ----------
    path : Path or None
        None for an image that was given in memory.
    reason : str
    """

    path: Path | None
    reason: str


@dataclass(frozen=True)
class Person:
    """A group of faces that is shown as one person.

    Attributes
    ----------
    id : int
        Stays the same across scans.
    name : str or None
    faces, files : int
        How many are at hand.
    label : str or None
        Their id in the class list that they were enrolled from.
    """

    id: int
    name: str | None
    faces: int
    files: int
    label: str | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class FaceRecord:
    """A face in a photo, or one unbroken appearance in a video.

    Attributes
    ----------
    id : int
        Copies of a file share their faces' ids.
    path : Path or None
        None if it was enrolled from memory.
    box : (x, y, w, h)
        In upright pixels.
    person : int or None
    name : str or None
    confirmed : bool
        Whether the user, an enrolment or a tag says so. If not, it is mien's guess.
    start, end : float or None
        Seconds into a video.
    """

    id: int
    path: Path | None
    box: PixelBox
    person: int | None
    name: str | None
    confirmed: bool
    start: float | None
    end: float | None


@dataclass(frozen=True)
class Step:
    """One change that `Library.undo` can take back.

    Attributes
    ----------
    step : int
        Its number, which is never given twice.
    description : str
        Such as `merge person 7 (3 faces) with Ada`, with true names and counts.
    faces : int
        How many faces changed person. Naming a group changes none.
    time : float or None
        When, in seconds since 1970; None for steps from a library of format 1.
    """

    step: int
    description: str
    faces: int
    time: float | None

    @property
    def outcome(self) -> str:
        """The description as a sentence: `Merged person 7 (3 faces) with Ada.`"""
        return f"{in_the_past(self.description)}."


@dataclass(frozen=True)
class Forgotten:
    """What `Library.forget` erased, and what it could not.

    Attributes
    ----------
    faces : int
    sidecars : list of Path
        The sidecars and photos that still hold the name. mien did not change them.
    copies : list of Path
        The safety copies from migrations and restores, which were deleted.
    """

    faces: int
    sidecars: list[Path]
    copies: list[Path] = field(default_factory=list)


@dataclass(frozen=True)
class Exported:
    """What an export did, or in a dry run would do.

    Attributes
    ----------
    written : list of Path
        The files and links that are new or were replaced.
    skipped : list of Skipped
        What could not be exported, and why.
    removed : list of Path
        What mien had written and has deleted, since it no longer holds. A zip's member is given as
        a path under the zip's.
    spared : list of Skipped
        Files in the way or out of date, which mien left alone because they are not its own, were
        changed, or may be a photo's last copy.
    unchanged : list of Path
        What was there already.
    left_out : list of Path
        Enrolment portraits, which are not copied.
    """

    written: list[Path] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    removed: list[Path] = field(default_factory=list)
    spared: list[Skipped] = field(default_factory=list)
    unchanged: list[Path] = field(default_factory=list)
    left_out: list[Path] = field(default_factory=list)
