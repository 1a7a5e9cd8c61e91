"""Learn names from photos that are filed by person."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from mien.library.corrections import statements
from mien.library.corrections.enrolments import enrolments
from mien.library.db import naming
from mien.library.db.folders import as_remembered
from mien.library.db.history import step
from mien.library.db.session import Session, StrPath
from mien.library.db.store import Store
from mien.library.recognise.enrolling_calls import EnrolmentReport
from mien.library.recognise.enrolment.earlier import Earlier, path_bytes
from mien.library.recognise.enrolment.faces import Example, FaceChooser, by_person
from mien.library.recognise.enrolment.people import known_as, namesake_meant
from mien.library.recognise.enrolment.pictures import examples_of
from mien.library.recognise.enrolment.sources import Filed, Roll, read_source
from mien.library.records import Skipped
from mien.library.scan import inventory
from mien.library.scan.scanning import start_scan
from mien.parallel.workers import Workers
from mien.progress import Progress
from mien.wording import counted


def enroll(
    session: Session, source: StrPath | Mapping[str, Any], workers: Workers, progress: Progress
) -> EnrolmentReport:
    roll, store = read_source(source), session.store
    with start_scan(session, workers, progress, patience=-1) as scan:
        roots = as_remembered(store, roll.roots)
        roll.source = roll.source and as_remembered(store, [roll.source])[0]
        scan.index(inventory.folders_to_scan(store, roots, ()) if roots else {})
        scan.calibrate()
        scan.skipped += roll.skipped
        examples = examples_of(scan, roll)
        enrolling = _Enrolling(store, roll, examples)
        with step(store) as recording:
            before = enrolments(store)
            people = enrolling.confirm()
            again = " again, which changed nothing" * bool(people and enrolments(store) == before)
            recording.description = f"enroll {counted(people, 'person', 'people')}{again}"
        scan.skipped += enrolling.skipped()
        scan.group()
        return EnrolmentReport(
            **vars(scan.report()), enrolled=people, warnings=enrolling.warnings()
        )


class _Enrolling:
    """Chooses the faces when it is made; `confirm` then writes what follows from that."""

    def __init__(self, store: Store, roll: Roll, examples: list[Example]) -> None:
        self._store, self._roll = store, roll
        self._chooser = FaceChooser(store, examples)
        examples = self._chooser.with_counters_settled(examples)
        self._earlier = Earlier(store, roll, examples)
        self._ended: list[Skipped] = []
        self._people = {
            who: known_as(store, who, self._earlier.under(who), [one.picture for one in own])
            for who, own in by_person(examples).items()
        }
        self._chosen = self._chooser.choose(self._still_open(examples), self._people)

    def confirm(self) -> int:
        """Returns the number of people who have a photo enrolled."""
        store = self._store
        faces = {
            who: list(dict.fromkeys(self._chosen[example] for example in own))
            for who, own in by_person(list(self._chosen)).items()
        }
        self._settle_namesakes(faces)
        self._ended, former = self._earlier.end_outdated(
            self._chosen, self._people, self._chooser.skipped
        )
        refused = {face for who, own in faces.items() for face in self._enrol(who, own)}
        rows, enrolled = [], set()
        for example, face in self._chosen.items():
            who, source = example.who, self._roll.source or example.source
            if face in refused:
                self._chooser.skipped[example] = _overruled(who)
            else:
                rows.append(
                    (face, path_bytes(example.path), path_bytes(source), who.key, who.label)
                )
                enrolled.add(who)
        store.run_many(
            "REPLACE INTO enrolments (face, path, source, key, label) VALUES (?, ?, ?, ?, ?)", rows
        )
        for person in former:
            _retire_if_unused(store, person)
        return len(enrolled)

    def warnings(self) -> list[Skipped]:
        return self._roll.warnings + self._chooser.warnings

    def skipped(self) -> list[Skipped]:
        told = {one.path for one in self._ended} - {None}
        return self._ended + [
            Skipped(example.path, reason)
            for example, reason in self._chooser.skipped.items()
            if example.path not in told
        ]

    def _still_open(self, examples: list[Example]) -> list[Example]:
        """A photo means the face that it meant before, and the user's word on that is final."""
        still_open, spoken_of = [], self._earlier.spoken_of
        for example in examples:
            face, person = self._earlier.face_of(example), self._people[example.who]
            if face is None or face not in spoken_of:
                still_open.append(replace(example, face=face))
            elif person and spoken_of[face] == person:
                still_open.append(replace(example, face=face, is_confirmed=True))
            else:
                self._chooser.skipped[example] = _overruled(example.who)
        return still_open

    def _settle_namesakes(self, faces: dict[Filed, list[int]]) -> None:
        bearers = Counter(who.key for who in self._people)
        taken = set(self._people.values())
        for who, own in faces.items():
            if self._people[who] is None:
                is_alone = bearers[who.key] == 1
                self._people[who] = namesake_meant(self._store, who, own, taken, is_alone)
                taken.add(self._people[who])

    def _enrol(self, who: Filed, faces: list[int]) -> list[int]:
        """Returns the faces of which the user has said otherwise."""
        store, person = self._store, self._people[who]
        if person is None:
            person = naming.free_group_of(store, faces[0]) or naming.new_person(store)
            statements.give_name(store, person, who.name, label=who.label)
            overruled = statements.enrol(store, faces, person)
            if len(overruled) == len(faces):  # no one is left to bear the name
                store.run("DELETE FROM anchors WHERE person = ? AND NOT stated", person)
                _take_name_back(store, person)
            return overruled
        if not naming.name_of(store, person):  # the user took the name off
            return faces
        if who.label:
            store.run(
                "UPDATE people SET label = ?1 WHERE person = ?2 AND label IS NOT ?1",
                who.label,
                person,
            )
        return statements.enrol(store, faces, person)


def _overruled(who: Filed) -> str:
    return f"you have said otherwise of this face; assigning it to {who} changes that"


def _retire_if_unused(store: Store, person: int) -> None:
    if not store.value(
        """SELECT 1 FROM faces WHERE person = ?1
        UNION ALL SELECT 1 FROM assignments WHERE person = ?1
        UNION ALL SELECT 1 FROM rejections WHERE person = ?1
        UNION ALL SELECT 1 FROM ignored WHERE former = ?1
        UNION ALL SELECT 1 FROM enrolments WHERE withdrawn_from = ?1 LIMIT 1""",
        person,
    ):
        _take_name_back(store, person)


def _take_name_back(store: Store, person: int) -> None:
    naming.release_spelling(store, person)
    store.run("DELETE FROM people WHERE person = ?", person)
