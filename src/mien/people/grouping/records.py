"""What grouping takes and gives."""

from collections.abc import Collection
from dataclasses import dataclass, field

from mien.models.base import Vectors
from mien.people.grouping.hints import Hints
from mien.people.grouping.identities import Statements
from mien.people.linkage import Pairs, Rows


@dataclass(frozen=True)
class Faces:
    """One row a face. A face with no embedding has a row of zeros and the quality 0."""

    vectors: Vectors
    quality: Rows
    scenes: Collection[tuple[int, int]] = ()  # (face, scene), for faces seen with others
    previous: Rows | None = None  # each face's person until now, or 0
    said: Statements = field(default_factory=Statements)
    hints: Hints = field(default_factory=Hints)
    dates: Rows | None = None  # when each was taken, in years such as 2019.5, or NaN
    versions: Rows | None = None  # a number that one face shares across the edits of its photo


@dataclass(frozen=True)
class Grouping:
    """The people, and the clusters behind them. A cluster is known by its best face."""

    groups: Rows  # for each face a number that its person's faces share, or -1
    people: Rows  # for each face the person that statements or hints make it, or 0
    clusters: Rows
    directions: Vectors  # one a cluster, to compare with fitted vectors
    candidates: Pairs  # clusters or poor faces that may be one person, and their score
    threshold: float  # at which they would have been joined
