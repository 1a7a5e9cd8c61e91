"""What grouping leaves open."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Question:
    """Are two people the same? Give the answer to `Library.answer`.

    Attributes
    ----------
    person, other : int
    face, other_face : int
        A face of each, from the two clusters that are most alike.
    likelihood : float
        A rough chance that they are the same, from 0 to 1.
    settles : int
        How many faces a "yes" would move.
    """

    person: int
    other: int
    face: int
    other_face: int
    likelihood: float
    settles: int
