"""What an audit reports."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class FlaggedPhoto:
    """A photo that likely does not show the person whose name it has.

    Attributes
    ----------
    path : Path
    label : str
        The name that it has.
    suggested : str or None
        The person whom it matches instead.
    score : float
        Of its best face for the person's other photos; strangers score about 0.
    face : int or None
        The face's id, in a library.
    """

    path: Path
    label: str
    suggested: str | None
    score: float
    face: int | None


@dataclass(frozen=True)
class FlaggedLabel:
    """A finding about a whole person.

    Attributes
    ----------
    kind : {"two_people", "same_person", "no_main_person", "too_small"}
    label : str
    other : str or None
        The second person, where one is known.
    message : str
        The finding as a sentence.
    paths : list of Path
        The photos that show it.
    """

    kind: str
    label: str
    other: str | None
    message: str
    paths: list[Path]


@dataclass(frozen=True)
class AuditReport:
    """What `Library.audit` found.

    Attributes
    ----------
    photos : list of FlaggedPhoto
        The worst first.
    people : list of FlaggedLabel
        Those that most need an answer first.
    """

    photos: list[FlaggedPhoto]
    people: list[FlaggedLabel]
