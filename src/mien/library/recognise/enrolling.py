"""Learn names from photos that are filed by person."""

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from mien.library.corrections import statements
from mien.library.corrections.enrolments import Enrolment, ended, enrolments, withdraw
from mien.library.db import naming
from mien.library.db.folders import as_remembered
from mien.library.db.history import step
from mien.library.db.session import Session, StrPath
from mien.library.db.shots import with_versions
from mien.library.db.store import LIST, Store, listed
from mien.library.recognise.enrolled_people import filed_as, known_as, namesake_meant
from mien.library.recognise.enrolling_calls import EnrolmentReport
from mien.library.recognise.enrolment_faces import Example, FaceChooser, by_person
from mien.library.recognise.enrolment_pictures import examples_of
from mien.library.recognise.enrolment_sources import Filed, Roll, read_source
from mien.library.records import Skipped
from mien.library.scan import inventory
from mien.library.scan.scanning import start_scan
from mien.parallel.workers import Workers
from mien.progress import Progress
from mien.wording import counted

logger = logging.getLogger(__name__)

# True for a row of `faces` about which the user has said something.
_SPOKEN_BY_USER = """(id IN (SELECT face FROM assignments WHERE origin = 'user')
    OR id IN (SELECT face FROM rejections) OR id IN (SELECT face FROM ignored)
    OR id IN (SELECT face FROM anchors WHERE stated))"""


def enroll(
    session: Session, source: StrPath | Mapping[str, Any], workers: Workers, progress: Progress
) -> EnrolmentReport:
    roll, store = read_source(source), session.store
    with start_scan(session, workers, progress, patience=-1) as scan:
        roots = as_remembered(store, roll.roots)
        scan.index(inventory.folders_to_scan(store, roots, ()) if roots else {})
        scan.calibrate()
        scan.skipped += roll.skipped
        examples = examples_of(scan, roll)
        enrolling = _Enrolling(store, roll, examples)
        with step(store) as recording:
            people = enrolling.confirm()
            recording.description = f"enroll {counted(people, 'person', 'people')}"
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
        self._examples = self._chooser.with_counters_settled(examples)
        self._source = os.fsencode(as_remembered(store, [roll.source])[0]) if roll.source else None
        self._ended: list[Skipped] = []
        self._read_earlier()
        self._people = {
            who: self._known_as(who, own) for who, own in by_person(self._examples).items()
        }
        self._chosen = self._chooser.choose(
            self._still_open(), {who: [person] for who, person in self._people.items() if person}
        )

    def confirm(self) -> int:
        """Returns the number of people who have a photo enrolled."""
        store = self._store
        faces: dict[Filed, dict[int, None]] = defaultdict(dict)
        for example, face in self._chosen.items():
            faces[example.who][face] = None
        self._settle_namesakes({who: list(own) for who, own in faces.items()})
        former = self._withdraw_outdated()
        for who, own in faces.items():
            self._refuse(who, self._enrol(who, list(own)))
        store.run_many(
            "REPLACE INTO enrolments (face, path, source, key, label) VALUES (?, ?, ?, ?, ?)",
            [
                (
                    face,
                    _bytes(one.path),
                    self._source or _bytes(one.source),
                    one.who.key,
                    one.who.label,
                )
                for one, face in self._chosen.items()
            ],
        )
        for person in former:
            _retire_if_unused(store, person)
        return len({example.who for example in self._chosen})

    def warnings(self) -> list[Skipped]:
        return self._roll.warnings + self._chooser.warnings

    def skipped(self) -> list[Skipped]:
        told = {one.path for one in self._ended} - {None}
        return self._ended + [
            Skipped(example.path, reason)
            for example, reason in self._chooser.skipped.items()
            if example.path not in told
        ]

    def _read_earlier(self) -> None:
        """The enrolments from this source, and those of these pictures."""
        pictures = listed(example.picture for example in self._examples)
        self._picture_of: dict[int, int] = dict(
            self._store.rows(f"SELECT id, picture FROM faces WHERE picture IN {LIST}", pictures)
        )
        self._earlier = enrolments(
            self._store, f"source = ? OR face IN {LIST}", self._source, listed(self._picture_of)
        )
        self._earlier_as = defaultdict(list)
        for enrolment in self._earlier:
            self._earlier_as[filed_as(enrolment)].append(enrolment)

    def _known_as(self, who: Filed, own: list[Example]) -> int | None:
        earlier = self._earlier_as[who.key, who.label_key]
        return known_as(self._store, who, earlier, [example.picture for example in own])

    def _still_open(self) -> list[Example]:
        """A photo means the face that it meant before, and the user's word on that is final."""
        store = self._store
        before = {(self._picture_of.get(one.face), *filed_as(one)): one for one in self._earlier}
        spoken = dict(
            store.rows(
                f"SELECT id, person FROM faces WHERE id IN {LIST} AND {_SPOKEN_BY_USER}",
                listed(one.face for one in self._earlier if not one.person),
            )
        )
        self._final: set[int] = set()
        still_open = []
        for example in self._examples:
            who = example.who
            earlier = before.get((example.picture, who.key, who.label_key))
            if earlier is None:
                still_open.append(example)
            elif earlier.face not in spoken:
                still_open.append(replace(example, face=earlier.face))
            else:
                self._final.add(earlier.face)
                shown = spoken[earlier.face]
                if not (shown and shown == self._people[who] and naming.name_of(store, shown)):
                    self._chooser.skipped[example] = _overruled(who)
        return still_open

    def _settle_namesakes(self, faces: dict[Filed, list[int]]) -> None:
        bearers = Counter(who.key for who in self._people)
        for who, own in faces.items():
            if self._people[who] is None:
                taken = {person for person in self._people.values() if person}
                is_alone = bearers[who.key] == 1
                self._people[who] = namesake_meant(self._store, who, own, taken, is_alone)

    def _withdraw_outdated(self) -> set[int]:
        """End the earlier enrolments that no longer hold. Returns whom they were of."""
        store = self._store
        chosen = {(face, _bytes(one.path)) for one, face in self._chosen.items()}
        now_as = {face: self._people[one.who] for one, face in self._chosen.items()}
        flagged = {(e.picture, e.who.key): why for e, why in self._chooser.skipped.items()}
        is_same_batch = any(
            one.source == self._source and one.face in self._picture_of for one in self._earlier
        )
        keys = {who.key for who in (*self._people, *self._roll.emptied)}
        unread = {_bytes(one.photo) for one in self._roll.given if isinstance(one.photo, Path)}
        unread -= {_bytes(example.path) for example in self._examples}
        over: dict[Enrolment, str | None] = {}
        for one in self._earlier:
            why = flagged.get((self._picture_of.get(one.face, 0), one.key))
            is_moved = one.face in now_as and now_as[one.face] != (one.person or now_as[one.face])
            if one.face in self._final or ((one.face, one.path) in chosen and not is_moved):
                continue
            if one.face in now_as:
                if (
                    is_moved
                    or one.source == self._source
                    or not Path(os.fsdecode(one.path)).exists()
                ):
                    over[one] = None
            elif why:
                over[one] = why
            elif one.source != self._source or one.key in self._roll.faulty or one.path in unread:
                continue
            elif is_same_batch or one.key in keys:
                is_edited = not now_as.keys().isdisjoint(with_versions(store, [one.face]))
                over[one] = None if is_edited else "it was taken out or replaced"
            else:  # the folder or list has been used again, for other people
                store.run(
                    "UPDATE enrolments SET source = x'' WHERE (face, path) = (?, ?)", *one[:2]
                )
        store.run_many("DELETE FROM enrolments WHERE (face, path) = (?, ?)", [e[:2] for e in over])
        held = {one.face for one in self._earlier if one not in over}
        held |= set(store.column("SELECT face FROM enrolments WHERE withdrawn_from IS NULL"))
        lost = [
            one
            for one in over
            if one.person and now_as.get(one.face, 0) != one.person and one.face not in held
        ]
        self._ended = [ended(store, one, why) for one in lost if (why := over[one])]
        withdraw(store, (one.face for one in lost))
        return {person for one in over if (person := one.person or one.withdrawn_from)}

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

    def _refuse(self, who: Filed, faces: list[int]) -> None:
        for example in [e for e, face in self._chosen.items() if face in faces] if faces else ():
            del self._chosen[example]
            self._chooser.skipped[example] = _overruled(who)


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


def _bytes(path: Path | None) -> bytes:
    return os.fsencode(path or "")
