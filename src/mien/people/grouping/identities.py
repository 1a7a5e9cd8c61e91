"""Which faces may be one person, given what the user said and who was seen together."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from mien.people.linkage import Rows

_FACES_TO_EXCUSE_A_COLLAGE = 20


@dataclass(frozen=True)
class Statements:
    """What binds a grouping. Faces are row numbers; people are ids."""

    assigned: Mapping[int, int] = field(default_factory=dict)  # face: the person it was given to
    named: Collection[int] = ()
    rejected: Collection[tuple[int, int]] = ()  # (face, person that it is not)
    apart: Collection[tuple[int, int]] = ()  # two people who are not the same


@dataclass
class Identity:
    """What is known of the faces taken to be one person so far."""

    scenes: set[int] = field(default_factory=set)
    collages: set[int] = field(default_factory=set)  # scenes known to show this person twice
    people: set[int] = field(default_factory=set)
    banned: set[int] = field(default_factory=set)
    named: int | None = None


_UNKNOWN = Identity()


class Identities:
    """A union-find over faces that refuses the unions which the facts rule out.

    `scenes` pairs a face with a moment that it shares with other faces: a photo, or a stretch of
    video. Two faces of one scene are joined only at the similarity `certain`.
    """

    def __init__(
        self, count: int, scenes: Iterable[tuple[int, int]], said: Statements, certain: float
    ) -> None:
        self._parents = list(range(count))
        self._sizes = [1] * count
        self._known: dict[int, Identity] = {}
        self._certain = certain
        self._named = said.named
        self._nodes: dict[int, int] = {}
        for face, scene in scenes:
            self._editable(face).scenes.add(scene)
        for face, person in said.rejected:
            self._editable(face).banned.add(person)
        for face, person in said.assigned.items():
            self._unite(self.root(face), self.root(self.node_of(person)))
        for person, other in said.apart:
            self._editable(self.root(self.node_of(person))).banned.add(other)

    def node_of(self, person: int) -> int:
        """A stand-in for the person, to join faces to."""
        if person not in self._nodes:
            node = self._nodes[person] = len(self._parents)
            self._parents.append(node)
            self._sizes.append(0)
            named = person if person in self._named else None
            self._known[node] = Identity(people={person}, named=named)
        return self._nodes[person]

    def root(self, face: int) -> int:
        parents = self._parents
        while parents[face] != face:
            parents[face] = parents[parents[face]]
            face = parents[face]
        return face

    def roots(self, faces: Rows) -> Rows:
        return np.fromiter(map(self.root, faces.tolist()), np.int64, len(faces))

    def size(self, face: int) -> int:
        return self._sizes[self.root(face)]

    def known(self, face: int) -> Identity:
        return self._known.get(self.root(face), _UNKNOWN)

    def person(self, face: int) -> int:
        """The person that the user's statements make this face, or 0."""
        known = self.known(face)
        return known.named or min(known.people, default=0)

    def join(self, face: int, other: int, similarity: float) -> bool:
        """Make the two one person if nothing speaks against it."""
        a, b = self.root(face), self.root(other)
        if a != b and self._conflict(a, b, similarity):
            return False
        self._unite(a, b)
        return True

    def unite_all(self, labels: Iterable[int]) -> None:
        """Make each face one person with the face that is its label, without asking."""
        for face, label in enumerate(labels):
            if face != label:
                self._unite(self.root(face), self.root(label))

    def is_rival(self, face: int, chosen: int, other: int) -> bool:
        """Whether `other` is someone besides `chosen` that the face could be."""
        rival = self.root(other)
        return rival != self.root(chosen) and not self._conflict(self.root(face), rival, 0)

    def _conflict(self, a: int, b: int, similarity: float) -> bool:
        first, second = self._known.get(a), self._known.get(b)
        if first is None or second is None:
            return False
        if first.named and second.named:
            return True
        if first.people & second.banned or second.people & first.banned:
            return True
        together = len((first.scenes & second.scenes) - first.collages - second.collages)
        if together * _FACES_TO_EXCUSE_A_COLLAGE <= min(self._sizes[a], self._sizes[b]):
            return False
        return similarity < (self._certain if together == 1 else (1 + self._certain) / 2)

    def _unite(self, a: int, b: int) -> None:
        if a == b:
            return
        if self._sizes[a] < self._sizes[b]:
            a, b = b, a
        self._parents[b] = a
        self._sizes[a] += self._sizes[b]
        if (absorbed := self._known.pop(b, None)) is not None:
            kept = self._editable(a)
            kept.collages |= absorbed.collages | (kept.scenes & absorbed.scenes)
            kept.scenes |= absorbed.scenes
            kept.people |= absorbed.people
            kept.banned |= absorbed.banned
            kept.named = kept.named or absorbed.named

    def _editable(self, root: int) -> Identity:
        return self._known.setdefault(root, Identity())
