"""Choose the faces that `blur` leaves visible. In doubt, a face is hidden."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from mien.api import describe, required_faces
from mien.datasets.class_list import read_class_list
from mien.errors import MienError
from mien.library.arguments import flat
from mien.library.db.guard import refuse_indexed
from mien.library.db.naming import find_person
from mien.library.db.session import Session
from mien.library.recognise.gallery import gallery_of
from mien.library.recognise.said import Said, said_in_photo, said_in_video
from mien.library.recognise.who import is_photo, listed_person
from mien.library.scan.reading import picture_of
from mien.library.scan.readings import Picture
from mien.media.photo.reader import as_photo
from mien.models.base import GOOD_QUALITY, Face
from mien.models.catalogue import choose_model
from mien.models.embeddings import Embeddings, is_face
from mien.models.loading import load
from mien.people.enrolment import prominent_face
from mien.people.gallery import Gallery
from mien.progress import Progress
from mien.render.blur.jobs import Job
from mien.render.blur.records import Style
from mien.render.blur.selection import Span, Verdict

# In units of `Thresholds.per_decade`, each of which lets a tenth as many strangers through.
_SURER = 1.0  # than `identify`, whose 1% of strangers would be dozens at a large event
_CLEAR_LEAD = 2.0  # over anyone else who is known, such as a sibling


def blurring_job(
    session: Session, keep: Any, listing: Path | None, only: Any, style: Style, progress: Progress
) -> tuple[Job, list[str]]:
    """The job, and notes on the class list."""
    guard = partial(refuse_indexed, session.store)
    listed, notes = _consenting(session, listing) if listing else ([], [])
    people = listed + flat([one for one in (keep, only) if one is not None])
    if only is not None and not people:
        raise MienError("`only` names no one, so no face would be hidden.")
    if not people:  # any network's detector will do, whatever model the library has
        return Job(choose_model(session.model, session.models), style, progress, guard), notes
    selection = ChosenPeople.of(session, people, only is not None)
    return Job(session.choice(), style, progress, guard, selection), notes


def _consenting(session: Session, path: Path) -> tuple[list[int], list[str]]:
    """The people of a class list who may stay visible, and notes on the rows that do not count."""
    listing = read_class_list(path, need="consent")
    people, notes = [], []
    for row in listing.rows:
        if row.problem or row.unclear:
            reason = row.problem or f"{row.unclear!r} is neither yes nor no"
            notes.append(
                f"{path.name}, line {row.line}: {reason}, so {row.name or 'that person'} is hidden."
            )
    for row in listing.consenting():
        if (person := listed_person(session.store, row)) is None:
            notes.append(
                f"{path.name}, line {row.line}: {row.name} is hidden, since the library has no one "
                "of that name and id, or several."
            )
        else:
            people.append(person)
    return people, notes


@dataclass
class ChosenPeople:
    """The people who alone stay visible or, with `only`, who alone are hidden."""

    session: Session
    only: bool
    chosen: set[int]
    galleries: list[Gallery]  # with every named person; ids under 0 stand for given photos
    names: dict[int, str]
    describe_photo: Callable[..., Picture] = field(default=picture_of)

    @classmethod
    def of(cls, session: Session, people: Sequence[Any], only: bool) -> "ChosenPeople":
        store = session.store
        names: dict[int, str] = dict(store.rows("SELECT person, name FROM people"))
        photos = [who for who in people if is_photo(store, who)]
        chosen = {find_person(store, who) for who in people if not is_photo(store, who)}
        galleries = [gallery_of(session, chosen | set(names))]
        if photos:
            faces = Embeddings.of([_main_face(session, photo) for photo in photos])
            faces.check_model(load(session.choice()))
            ids = -1 - np.arange(len(photos))
            # Whoever a photo surely shows is chosen too, or they would count as its rival.
            margin = 0 if only else _SURER * galleries[0].thresholds.per_decade
            for match in galleries[0].match(faces.vectors, faces.quality):
                if match.person and match.score >= match.threshold + margin:
                    chosen.add(match.person)
            chosen |= set(ids.tolist())
            galleries.append(Gallery(faces.vectors, ids, session.choice().thresholds))
            for number, photo in zip(ids.tolist(), photos, strict=True):
                names[number] = (
                    Path(photo).name if isinstance(photo, str | os.PathLike) else "a given face"
                )
        unknown = chosen - {person for gallery in galleries for person in gallery.ids.tolist()}
        if unknown and only:
            who = names.get(min(unknown)) or f"person {min(unknown)}"
            raise MienError(f"The library has no face of {who} to go by. Enrol a photo of them.")
        return cls(session, only, chosen, [one for one in galleries if len(one.ids)], names)

    def in_photo(self, description: Picture, faces: Sequence[Face]) -> list[Verdict]:
        said = said_in_photo(self.session, description)
        return self._verdicts(faces, said, [(0.0, 1.0)] * len(faces))

    def in_video(self, path: Path, faces: Sequence[Face], spans: Sequence[Span]) -> list[Verdict]:
        return self._verdicts(faces, said_in_video(self.session, path, faces, spans), spans)

    def _verdicts(
        self, faces: Sequence[Face], said: Sequence[Said], spans: Sequence[Span]
    ) -> list[Verdict]:
        if not faces or not self.galleries:
            return [Verdict(False)] * len(faces)
        measures = Embeddings.of(faces)
        ids = np.concatenate([gallery.ids for gallery in self.galleries])
        scores = np.hstack([gallery.scores(measures.vectors) for gallery in self.galleries])
        matches = (gallery.match(measures.vectors, measures.quality) for gallery in self.galleries)
        needed = np.max([[match.threshold for match in each] for each in matches], axis=0)
        is_chosen = np.isin(ids, list(self.chosen))
        theirs = np.where(is_chosen, scores, -1)
        for row, word in enumerate(said):
            if self.chosen & word.rejected:
                theirs[row, np.isin(ids, list(word.rejected)) | (ids < 0)] = -1
        others = np.where(is_chosen, -1, scores)
        best, rival = theirs.max(axis=1), others.max(axis=1)
        thresholds = self.galleries[0].thresholds
        step = thresholds.per_decade
        if self.only:
            is_rival = (rival >= needed + _SURER * step) & (rival - best >= _CLEAR_LEAD * step)
            is_rival &= best < thresholds.maybe(needed)
            shown = is_rival | ((best < thresholds.unlikely) & (measures.quality >= GOOD_QUALITY))
            who = np.where(is_rival, ids[others.argmax(axis=1)], 0)
        else:
            shown = (best >= needed + _SURER * step) & (best - rival >= _CLEAR_LEAD * step)
            who = ids[theirs.argmax(axis=1)]
            shown &= ~_is_outdone(who, np.where(shown, best, -1), spans) | (
                best >= thresholds.certain
            )
        return [self._obeying(*row) for row in zip(said, shown.tolist(), who.tolist(), strict=True)]

    def _obeying(self, said: Said, shown: bool, person: int) -> Verdict:
        if said.is_settled and (said.person in self.names or said.person in self.chosen):
            shown, person = (said.person in self.chosen) != self.only, said.person or 0
        elif self.only:
            shown &= said.person not in self.chosen  # grouping knows more than one face's score
        else:
            shown &= not said.is_settled  # as a stranger, or as no face of interest
        return Verdict(shown, self.names.get(person))


def _is_outdone(who: Any, scores: Any, spans: Sequence[Span]) -> Any:
    """Whether a face that is in view at the same time fits the same person better."""
    starts, ends = np.array(spans).T
    return np.array(
        [
            ((who == person) & (scores > score) & (starts < end) & (start < ends)).any()
            for person, score, (start, end) in zip(who, scores, spans, strict=True)
        ]
    )


def _main_face(session: Session, photo: Any) -> Any:
    if is_face(photo):
        return photo
    opened = as_photo(photo) if hasattr(photo, "read") else photo
    faces = required_faces(load(session.choice()), opened)
    boxes = [face.box for face in faces]
    main = 0 if len(faces) == 1 else prominent_face(boxes, as_photo(opened).size)
    if main is None:
        raise MienError(f"{describe(photo)} shows {len(faces)} faces. Give a photo of one person.")
    return faces[main]
