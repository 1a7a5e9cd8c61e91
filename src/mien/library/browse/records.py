"""What the calls in `Browsing` take and return: records with enough in them to be shown."""

from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from mien.library.records import Person, PixelBox

Item = TypeVar("Item")


@dataclass(frozen=True)
class Page(Generic[Item]):
    """Some `items` of a list that holds `total`."""

    total: int
    items: list[Item]


@dataclass(frozen=True, kw_only=True)
class PersonCard(Person):
    """A person, with the id of the face that stands for them as `cover`."""

    cover: int


@dataclass(frozen=True)
class FaceCard:
    """A face and whom it is shown as. In a video, `box` is where the face is at `moment`."""

    id: int
    picture: int
    box: PixelBox
    person: int | None
    name: str | None
    confirmed: bool
    start: float | None
    end: float | None
    moment: float | None


@dataclass(frozen=True)
class IgnoredCard(FaceCard):
    """The clearest of the ignored faces `together`, which were one group."""

    together: list[int]


@dataclass(frozen=True)
class PictureCard:
    """A photo or video, and its faces from left to right or from first to last.

    Attributes
    ----------
    path : Path or None
        None if the file is missing, or was an array.
    taken : str or None
        The start of an ISO date, as far as the date is known.
    changed : bool
        The file was changed after the last scan, so the boxes may not fit it.
    """

    id: int
    path: Path | None
    kind: str
    width: int
    height: int
    duration: float | None
    taken: str | None
    faces: list[FaceCard]
    changed: bool


@dataclass(frozen=True)
class Hit:
    """A picture that fits a search.

    Attributes
    ----------
    id : int
        The picture's.
    day : str
        Its date, as "2013", "2013-06" or "2013-06-30". Unless `dated`, that is only its file's.
    face : FaceCard or None
        A face of the first person sought, if any.
    spans : list of (start, end)
        When those sought are seen in a video: at one time if `together`, else any of them.
    maybe : PersonCard or None
        For a near miss, whom `face` may show.
    """

    id: int
    path: Path
    kind: str
    day: str
    dated: bool
    size: tuple[int, int]
    face: FaceCard | None
    spans: list[tuple[float, float]]
    together: bool
    maybe: PersonCard | None


@dataclass(frozen=True)
class Year:
    """How many `pictures` a year has, and perhaps some `faces`. The undated have the year None."""

    year: int | None
    pictures: int
    faces: list[FaceCard]


@dataclass(frozen=True)
class Tally:
    """The `years` of a search, the newest first, and how many pictures it may have missed."""

    years: list[Year]
    near_misses: int
    undated: int


@dataclass(frozen=True)
class PhotoFace:
    """A face in a photo from outside: its JPEG `portrait`, and the `people` whom it shows."""

    portrait: bytes
    people: list[PersonCard]


@dataclass(frozen=True)
class SeenFace:
    """Face `id` was shown as `person`, who had the `name`."""

    id: int
    person: int | None
    name: str | None


@dataclass(frozen=True)
class SeenPerson:
    """Person `id` was shown with this `name` and face (`cover`), and if given, so many `faces`."""

    id: int
    name: str | None
    cover: int
    faces: int | None = None


@dataclass(frozen=True)
class Stage:
    """How far a long job is; see `mien.progress.Progress`."""

    name: str
    done: float
    total: float | None


@dataclass(frozen=True)
class Overview:
    """Where a library stands. It is cheap enough to ask for twice a second.

    Attributes
    ----------
    folders, away : list of Path
        The folders that are scanned, and those of them in which the last scan found no file left.
    faces : int
        Those that belong to a person.
    undo, redo : str or None
        What `undo` would take back, and `redo` repeat. `undo_step` and `redo_step` number them.
    scan : Stage or None
        Of a scan that runs now, in any process.
    revision : str
        Differs after a correction, a regrouping or a scan.
    """

    folders: list[Path]
    away: list[Path]
    people: int
    named_people: int
    faces: int
    named_faces: int
    undo: str | None
    undo_step: int | None
    redo: str | None
    redo_step: int | None
    scan: Stage | None
    revision: str
