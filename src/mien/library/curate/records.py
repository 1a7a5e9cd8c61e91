"""What the audit of a library returns, by ids."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FlaggedFace:
    """A face that likely is not the person whom it is shown as.

    Attributes
    ----------
    face, person : int
    suggested : int or None
        The named person whom it matches instead.
    assigned : bool
        Whether the user picked out this very face as that person.
    """

    face: int
    person: int
    suggested: int | None
    assigned: bool


@dataclass(frozen=True)
class FlaggedPerson:
    """A finding about a whole person.

    Attributes
    ----------
    kind : {"two_people", "same_person", "no_main_person"}
    person : int
    other : int or None
        The second person, where one is known.
    """

    kind: str
    person: int
    other: int | None


@dataclass(frozen=True)
class Flags:
    """The names in a library that are likely wrong.

    Attributes
    ----------
    faces : list of FlaggedFace
        The worst first.
    people : list of FlaggedPerson
    """

    faces: list[FlaggedFace]
    people: list[FlaggedPerson]
