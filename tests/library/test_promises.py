"""Whatever happens to the files, nothing that the user said is contradicted or lost."""

import shutil
import tempfile
import time
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import combinations, product
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, assume, note, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from PIL import Image

from mien import Library, MienError
from mien.library.db.pictures.shots import with_versions
from tests.support.drawn import photo
from tests.support.library import EXECUTOR, Album
from tests.support.tags import elsewhere, names_in

PICK = st.integers(0, 999)
NAMES = st.sampled_from(["Ada", "Bea", "Cy"])
FOLDERS = st.sampled_from(["trip", "work"])
EDITS = {
    "crop": lambda image: image.crop((8, 4, image.width - 2, image.height - 4)),
    "grey": lambda image: image.convert("L"),
    "larger": lambda image: image.resize((image.width * 3 // 2, image.height * 3 // 2)),
    "saved again": lambda image: image.copy(),
}
SETTINGS = settings(max_examples=12, stateful_step_count=30, suppress_health_check=[*HealthCheck])


@dataclass
class Said:
    """The statements in force. Each is about a subject: one face of a shot, in any of its files."""

    names: dict = field(default_factory=dict)
    rejected: set = field(default_factory=set)  # (subject, name)
    together: set = field(default_factory=set)
    apart: set = field(default_factory=set)
    ignored: set = field(default_factory=set)
    dropped: set = field(default_factory=set)  # folders

    def overrule(self, subjects):
        self.names = {one: name for one, name in self.names.items() if one not in subjects}
        self.together = {pair for pair in self.together if subjects.isdisjoint(pair)}
        self.apart = {pair for pair in self.apart if subjects.isdisjoint(pair)}

    def rename(self, old, new):
        """With no `new` name, the old one is withdrawn."""
        names = {one: new if name == old else name for one, name in self.names.items()}
        self.names = {one: name for one, name in names.items() if name}
        rejected = {(one, new if name == old else name) for one, name in self.rejected}
        self.rejected = {pair for pair in rejected if pair[1]}


class Evenings(RuleBasedStateMachine):
    """A file is named SHOT-NUMBER.jpg, so that the test knows its shot wherever it goes."""

    @initialize()
    def begin(self):
        self.album = Album(Path(tempfile.mkdtemp()))
        self.library = self.album.library
        self.said, self.past, self.future = Said(), [], []
        self.rejected = set()  # at any time, from anyone
        self.count, self.forgotten, self.excluded, self.edited = 0, set(), set(), set()
        for folder, *people in ("", 0, 2), ("", 0), ("", 1), ("trip", 0), ("trip", 2), ("work", 0):
            self.shoot(folder, *people)
        self.shoot("", 1)
        self.shoot("", 2)
        self.album.scan()

    def teardown(self):
        if hasattr(self, "album"):
            self.library.close()
            shutil.rmtree(self.album.root)

    def shoot(self, folder, *people):
        self.count += 1
        shot = f"{'pair' if len(people) > 1 else 'shot'}{self.count}"
        return self.album.save(Path(folder, f"{shot}-0.jpg"), photo(*people, shot=self.count))

    def new_name(self, file):
        self.count += 1
        return file.with_name(f"{file.stem.partition('-')[0]}-{self.count}.jpg")

    def file(self, number):
        hidden = self.said.dropped | self.excluded
        files = sorted(f for f in self.album.folder.rglob("*.jpg") if f.parent.name not in hidden)
        return files[number % len(files)]

    def subject(self, face):
        shot = face.path.stem.partition("-")[0]
        if not shot.startswith("pair"):
            return shot
        with Image.open(face.path) as image:
            return f"{shot} {'left' if 2 * face.box[0] < image.width else 'right'}"

    def shown(self):
        return [(self.subject(face), face) for face in self.library.faces()]

    def has_people(self):
        return len(self.library.people()) > 0

    def pick(self, number):
        faces = [face for face in self.library.faces() if face.person]
        return faces[number % len(faces)]

    def group_of(self, person):
        return {self.subject(face) for face in self.library.faces(person=person)}

    def with_hidden(self, subjects):
        """Faces whose files are away or dropped may be in the group too."""
        said = self.said
        spoken_of = {*said.names, *(one for pair in said.together | said.apart for one in pair)}
        spoken_of |= {one for one, _ in said.rejected}
        return subjects | spoken_of - {subject for subject, _ in self.shown()}

    def remember(self):
        self.past.append(deepcopy(self.said))
        self.future.clear()

    # What happens to the files

    @rule(person=st.integers(0, 3))
    def add_photo(self, person):
        path = self.shoot("", person)
        self.album.scan()
        # All shots of a person are made from one drawing, so one may truly be an edit of another.
        faces = [face.id for face in self.library.faces(path)]
        assume(len(faces) == len(with_versions(self.library._store, faces)) == 1)

    @rule(number=PICK, copy=st.booleans())
    def move_or_copy(self, number, copy):
        file = self.file(number)
        (shutil.copy if copy else shutil.move)(file, self.new_name(file))
        assert self.album.scan().read == 0

    @rule(number=PICK, kind=st.sampled_from(sorted(EDITS)), fate=st.integers(0, 2))
    def edit(self, number, kind, fate):
        """In place, as a copy, or with a new name. Each kind of edit comes once to a shot."""
        file = self.file(number)
        if (done := (file.stem.partition("-")[0], kind)) in self.edited:
            return
        self.edited.add(done)
        with Image.open(file) as image:
            changed = EDITS[kind](image)
        changed.save(self.new_name(file) if fate else file, quality=88)
        if fate == 2:
            file.unlink()
        self.album.scan()

    @precondition(lambda self: len([*self.album.folder.glob("*.jpg")]) > 3)
    @rule(number=PICK)
    def delete(self, number):
        self.file(number).unlink()
        self.album.scan()

    @rule()
    def unplug(self):
        away = self.album.folder.rename(self.album.root / "away")
        assert self.library.scan().files == 0
        away.rename(self.album.folder)
        self.album.scan()

    @rule(folder=FOLDERS)
    def drop(self, folder):
        if any(face.path.parent.name == folder for face in self.library.faces()):
            self.remember()
            self.library.drop(self.album.folder / folder)
            self.said.dropped.add(folder)
            self.album.scan()

    @rule(folder=FOLDERS, clear=st.booleans())
    def exclude(self, folder, clear):
        if not clear:
            self.excluded.add(folder)
            self.album.scan(exclude=folder)
        elif not any(said.dropped for said in (self.said, *self.past, *self.future)):
            self.excluded.clear()
            self.album.scan(exclude="")

    @rule(chance=st.integers(0, 3))
    def change_model(self, chance):
        for model in ("classic", "sface") if chance == 0 else ():
            with Library(self.library.path, model=model) as other:
                other.scan(executor=EXECUTOR)
            self.future.clear()

    @rule()
    def export(self):
        self.library.export(xmp=True)

    @precondition(has_people)
    @rule(number=PICK, name=st.none() | NAMES)
    def correct_in_another_program(self, number, name):
        face = self.pick(number)
        self.library.export(xmp=True)
        sidecar = Path(f"{face.path}.xmp")
        subject = self.subject(face)
        if " " in subject or face.name in (None, name) or not self.exported(sidecar, face.name):
            return
        elsewhere(sidecar, **{"rename": {face.name: name}} if name else {"remove": [face.name]})
        self.remember()
        self.album.scan()
        self.said.overrule({subject})
        if name:
            self.said.names[subject] = name
            self.said.rejected.discard((subject, name))
        else:
            self.said.rejected.add((subject, face.name))
        self.rejected.add(subject)

    def exported(self, sidecar, name):
        return sidecar.exists() and name in names_in(sidecar)

    # What the user says

    @precondition(has_people)
    @rule(number=PICK, name=NAMES, only=st.booleans())
    def assign(self, number, name, only):
        face = self.pick(number)
        self.remember()
        subject, source = self.subject(face), self.with_hidden(self.group_of(face.person))
        before = {face.id: face.person for _, face in self.shown()}
        self.library.assign(face.id, name, only=only)
        moved = {one for one, now in self.shown() if now.person != before[now.id]}
        assert moved <= ({subject} if only else source)
        self.said.overrule({subject})
        if not only:  # look-alikes follow, which revises the merges and splits that they were in
            self.said.together = {p for p in self.said.together if source.isdisjoint(p)}
            self.said.apart = {p for p in self.said.apart if source.isdisjoint(p)}
        self.said.rejected.discard((subject, name))
        self.said.names[subject] = name

    @precondition(has_people)
    @rule(number=PICK, name=NAMES)
    def name(self, number, name):
        face = self.pick(number)
        self.remember()
        touched = self.group_of(face.person) | {one for one, f in self.shown() if f.name == name}
        confirmed = {subject for subject, face in self.shown() if face.confirmed}
        self.library.name(face.person, name)
        if face.name:
            self.said.rename(face.name, name)
        self.joined(touched, name)
        self.said.names |= {
            one: name for one, face in self.shown() if face.confirmed and one not in confirmed
        }

    @precondition(has_people)
    @rule(number=PICK)
    def clear_name(self, number):
        if (face := self.pick(number)).name:
            self.remember()
            self.library.name(face.person, clear=True)
            self.said.rename(face.name, None)
            assert face.name not in [person.name for person in self.library.people()]

    @precondition(has_people)
    @rule(first=PICK, second=PICK)
    def merge(self, first, second):
        a, b = self.pick(first), self.pick(second)
        if a.person != b.person and not (a.name and b.name):
            self.remember()
            touched = self.group_of(a.person) | self.group_of(b.person)
            # These go on following their tags and enrolments.
            confirmed = {one for one, face in self.shown() if face.name and face.confirmed}
            merged = sorted(self.group_of(self.library.merge(a.person, b.person)) - confirmed)
            self.joined(touched, a.name or b.name)
            self.said.together |= {(merged[0], other) for other in merged}

    def joined(self, touched, name):
        """A rejection that contradicts a join either keeps its face out, or is overruled."""
        faces, said = dict(self.shown()), self.said
        reach = self.with_hidden(touched)
        said.rejected -= {(one, faces[one].name if one in faces else name) for one in reach}
        said.apart = {pair for pair in said.apart if reach.isdisjoint(pair)}
        if len({faces[one].person for one in touched}) > 1:
            assert self.rejected & touched
            said.overrule(reach)

    @precondition(has_people)
    @rule(number=PICK)
    def split(self, number):
        person = self.pick(number).person
        reach = self.with_hidden(self.group_of(person))
        try:
            parts = self.library.split(person, 2)
        except MienError:  # too few faces
            return
        self.remember()
        groups = [self.group_of(part.id) for part in parts]
        kept = {one: n for one, n in self.said.names.items() if one in groups[0]}
        self.said.overrule(reach)
        self.said.names |= kept if parts[0].id == person else {}
        for first, second in combinations(groups, 2):
            self.said.apart |= set(product(first, second))

    @precondition(has_people)
    @rule(number=PICK)
    def reject(self, number):
        face = self.pick(number)
        self.remember()
        self.library.reject(face.id, shown_as=face.person)
        assert dict(self.shown())[self.subject(face)].person != face.person
        self.said.overrule({self.subject(face)})
        self.rejected.add(self.subject(face))
        if face.name:
            self.said.rejected.add((self.subject(face), face.name))

    @precondition(lambda self: len(self.said.ignored) < 3 and self.has_people())
    @rule(number=PICK)
    def ignore(self, number):
        face = self.pick(number)
        self.remember()
        self.library.ignore(face.id)
        self.said.overrule({self.subject(face)})
        self.said.ignored.add(self.subject(face))

    @rule(number=PICK, name=NAMES)
    def enroll(self, number, name):
        steps = self.library.history()
        self.library.enroll({name: self.file(number)}, jobs=1)
        if self.library.history() != steps:
            self.remember()
            # It may name a merged group, which a face that was rejected from that name then leaves.
            self.said.together = {p for p in self.said.together if self.rejected.isdisjoint(p)}

    @precondition(lambda self: not self.forgotten and self.has_people())
    @rule(number=PICK)
    def forget(self, number):
        face = self.pick(number)
        self.forgotten = self.group_of(face.person)
        self.said.overrule(self.with_hidden(self.forgotten))
        self.said.rename(face.name, None)
        self.library.forget(face.person)
        self.past, self.future = [], []

    @precondition(lambda self: self.past)
    @rule()
    def undo(self):
        self.library.undo()
        self.future.append(self.said)
        self.said = self.past.pop()

    @precondition(lambda self: self.future)
    @rule()
    def redo(self):
        self.library.redo()
        self.past.append(self.said)
        self.said = self.future.pop()

    # What must hold after each of those

    @invariant()
    def all_that_was_said_holds(self):
        shown, said = self.shown(), self.said
        note(" ".join(f"{f.path.stem}={f.name or f.person}{'!' * f.confirmed}" for _, f in shown))
        for subject, face in shown:
            assert subject not in said.ignored | self.forgotten
            assert face.path.parent.name not in said.dropped | self.excluded
            assert (subject, face.name) not in said.rejected
            if subject in said.names:
                assert (face.name, face.confirmed) == (said.names[subject], True), subject
        for (one, face), (other, other_face) in product(shown, shown):
            if (one, other) in said.together:
                assert face.person == other_face.person, (one, other)
            if (one, other) in said.apart:
                assert face.person != other_face.person, (one, other)

    @invariant()
    def the_counts_are_true(self):
        people = [
            person for _, person in {(f.id, f.person) for f in self.library.faces()} if person
        ]
        assert {p.id: p.faces for p in self.library.people()} == {
            p: people.count(p) for p in people
        }
        assert len(self.library.history()) == len(self.past)


def test_evenings_with_a_library():
    run_state_machine_as_test(Evenings, settings=SETTINGS)


@pytest.mark.slow
def test_half_an_hour_of_evenings_with_fresh_seeds():
    fresh = settings(SETTINGS, derandomize=False, stateful_step_count=50, phases=[Phase.generate])
    deadline = time.monotonic() + 30 * 60
    while time.monotonic() < deadline:
        run_state_machine_as_test(Evenings, settings=fresh)
