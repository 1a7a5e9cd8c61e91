"""What the audit of a library returns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SuspectFace:
    """A face that likely is not `person`."""

    face: int
    person: int
    suggested: int | None
    assigned: bool  # the user picked out this very face as that person


@dataclass(frozen=True)
class SuspectPerson:
    """See `mien.people.audit.Finding` for the kinds."""

    kind: str
    person: int
    other: int | None


@dataclass(frozen=True)
class Suspects:
    faces: list[SuspectFace]  # worst first
    people: list[SuspectPerson]
