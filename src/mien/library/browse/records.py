"""What the calls in `Browsing` return: records with enough in them to be shown."""

from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from mien.library.records import Person, PixelBox

Item = TypeVar("Item")


@dataclass(frozen=True)
class Page(Generic[Item]):
    """Some items of a list that holds `total`."""

    total: int
    items: list[Item]


@dataclass(frozen=True)
class PersonCard(Person):
    cover: int  # their best face


@dataclass(frozen=True)
class FaceCard:
    """In a video, `box` is where the face is at `moment`."""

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
class PictureCard:
    """A photo or video, and its faces from left to right or from first to last."""

    id: int
    path: Path | None  # None if the file is missing, or was an array
    kind: str
    width: int
    height: int
    duration: float | None
    taken: str | None
    faces: list[FaceCard]


@dataclass(frozen=True)
class Hit:
    """A picture that shows all who were sought. `face` is the first one's."""

    path: Path
    day: str
    size: tuple[int, int]
    face: FaceCard


@dataclass(frozen=True)
class Stage:
    """How far a long job is; see `mien.progress.Progress`."""

    name: str
    done: float
    total: float | None


@dataclass(frozen=True)
class Overview:
    folders: list[Path]
    people: int
    named_people: int
    faces: int  # that belong to a person
    named_faces: int
    undo: str | None  # what `undo` would take back
    scan: Stage | None  # of a scan that runs now, in any process
    revision: str  # differs after a correction or a regrouping
