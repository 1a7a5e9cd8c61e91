"""Whatever happens to the files, nothing that the user said is contradicted or lost."""

import shutil
import tempfile
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from tests.support.library import Album

PICK = st.integers(0, 999)
NAMES = st.sampled_from(["Ada", "Bea", "Cy"])


@dataclass
class Said:
    """The statements in force, by face id."""

    names: dict = field(default_factory=dict)
    rejected: set = field(default_factory=set)  # (face, name)
    together: set = field(default_factory=set)
    ignored: set = field(default_factory=set)

    def overrule(self, faces):
        self.names = {face: name for face, name in self.names.items() if face not in faces}
        self.together = {pair for pair in self.together if not set(pair) & set(faces)}


class Evenings(RuleBasedStateMachine):
    @initialize()
    def begin(self):
        self.album = Album(Path(tempfile.mkdtemp()))
        self.library = self.album.library
        self.album.add("pair.jpg", 0, 2)
        self.album.fill(a=3, b=2, c=2)
        self.said, self.past, self.count = Said(), [], 0

    def teardown(self):
        if hasattr(self, "album"):
            self.library.close()
            shutil.rmtree(self.album.root)

    def faces(self):
        return {face.id: face for face in self.library.faces()}

    def pick(self, number):
        faces = [face for face in self.faces().values() if face.person]
        return sorted(faces, key=lambda face: face.id)[number % len(faces)]

    def group_of(self, face):
        return {other.id for other in self.library.faces(person=face.person)}

    def remember(self):
        self.past.append(deepcopy(self.said))

    @rule(person=st.integers(0, 3))
    def add_photo(self, person):
        self.count += 1
        self.album.add(f"new{self.count}.jpg", person)
        self.album.scan()

    @rule(number=PICK, copy=st.booleans())
    def move_or_copy(self, number, copy):
        self.count += 1
        files = sorted(self.album.folder.glob("*.jpg"))
        (shutil.copy if copy else shutil.move)(
            files[number % len(files)], self.album.folder / f"moved{self.count}.jpg"
        )
        assert self.album.scan().read == 0

    @rule()
    def unplug(self):
        away = self.album.folder.rename(self.album.root / "away")
        assert self.library.scan().files == 0
        away.rename(self.album.folder)
        self.album.scan()

    @rule(number=PICK, name=NAMES)
    def assign(self, number, name):
        face = self.pick(number)
        self.remember()
        source = self.group_of(face)
        self.library.assign(face.id, name)
        self.said.overrule({face.id})
        # Taking faces out of a group says that it was mixed, and so revises its merges.
        self.said.together = {pair for pair in self.said.together if pair[0] not in source}
        self.said.rejected.discard((face.id, name))
        self.said.names[face.id] = name

    @rule(number=PICK, name=NAMES)
    def name(self, number, name):
        face = self.pick(number)
        self.remember()
        touched = self.group_of(face) | {f.id for f in self.faces().values() if f.name == name}
        self.library.name(face.person, name)
        said = self.said
        said.names = {f: name if n == face.name else n for f, n in said.names.items()}
        said.rejected = {(f, name if n == face.name else n) for f, n in said.rejected}
        self.joined(touched)
        said.names |= {f.id: name for f in self.library.faces(person=name) if f.confirmed}

    @rule(first=PICK, second=PICK)
    def merge(self, first, second):
        a, b = self.pick(first), self.pick(second)
        if a.person != b.person and not (a.name and b.name):
            self.remember()
            touched = self.group_of(a) | self.group_of(b)
            merged = [
                face.id
                for face in self.library.faces(person=self.library.merge(a.person, b.person))
            ]
            self.joined(touched)
            self.said.together |= {(merged[0], other) for other in merged}

    def joined(self, touched):
        """A rejection that contradicts a join either keeps its face out, or is overruled."""
        faces, said = self.faces(), self.said
        said.rejected -= {(face, faces[face].name) for face in touched}
        largest = max(
            ({f for f in touched if faces[f].person == faces[g].person} for g in touched), key=len
        )
        if largest != touched:
            assert any("reject" in step for step in self.steps())
            said.overrule(touched)

    def steps(self):
        return self.library._store.column("SELECT description FROM steps")

    @rule(number=PICK)
    def reject(self, number):
        face = self.pick(number)
        self.remember()
        self.library.reject(face.id)
        assert self.faces()[face.id].person != face.person
        self.said.overrule({face.id})
        if face.name:
            self.said.rejected.add((face.id, face.name))

    @precondition(lambda self: len(self.said.ignored) < 3)
    @rule(number=PICK)
    def ignore(self, number):
        face = self.pick(number)
        self.remember()
        self.library.ignore(face.id)
        self.said.overrule({face.id})
        self.said.ignored.add(face.id)

    @precondition(lambda self: self.past)
    @rule()
    def undo(self):
        self.library.undo()
        self.said = self.past.pop()

    @invariant()
    def all_that_was_said_holds(self):
        faces, said = self.faces(), self.said
        assert not said.ignored & set(faces)
        for face, name in said.names.items():
            assert (faces[face].name, faces[face].confirmed) == (name, True)
        for face, name in said.rejected:
            assert face in said.ignored or faces[face].name != name
        for face, other in said.together:
            assert faces[face].person == faces[other].person

    @invariant()
    def the_counts_are_true(self):
        people = [face.person for face in self.faces().values() if face.person]
        assert {p.id: p.faces for p in self.library.people()} == {
            p: people.count(p) for p in people
        }


TestEvenings = Evenings.TestCase
TestEvenings.settings = settings(
    max_examples=20, stateful_step_count=30, suppress_health_check=list(HealthCheck)
)
