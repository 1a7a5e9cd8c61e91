"""Choose the faces that `blur` leaves visible. In doubt, a face is hidden."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from mien.api import describe, required_faces
from mien.datasets.class_list import read_class_list
from mien.errors import MienError, ReadOnlyLibraryError
from mien.library.arguments import flat
from mien.library.db.folders import exclude_from_scans, remembered_folders
from mien.library.db.guard import refuse_indexed
from mien.library.db.naming import find_person
from mien.library.db.pictures.vectors import load_faces
from mien.library.db.session import Session
from mien.library.db.store import Store
from mien.library.recognise.gallery import gallery_of
from mien.library.recognise.said import Said, said_in_photo, said_in_video
from mien.library.recognise.who import is_photo, listed_person
from mien.library.scan.reading import picture_of
from mien.library.scan.readings import Picture
from mien.media.photo.reader import as_photo
from mien.models.base import GOOD_QUALITY, Face, Vectors
from mien.models.catalogue import choose_model
from mien.models.embeddings import Embeddings, is_face
from mien.models.loading import load
from mien.numeric.arrays import Array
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
    selection = ChosenPeople(session, people, only is not None)
    return Job(session.choice(), style, progress, guard, selection), notes


def keep_from_scans(store: Store, outputs: Iterable[Path]) -> None:
    """A scan would take a copy for an edit of its original, and put the hidden names on it."""
    folders = remembered_folders(store)
    inside = [out for out in outputs if any(out.is_relative_to(folder) for folder in folders)]
    if inside:
        with suppress(ReadOnlyLibraryError), store.writing():
            for out in inside:
                exclude_from_scans(store, out)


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


class ChosenPeople:
    """The people who alone stay visible or, with `only`, who alone are hidden."""

    describe_photo = staticmethod(picture_of)

    def __init__(self, session: Session, people: Sequence[Any], only: bool) -> None:
        store = session.store
        self.only, self._session = only, session
        self._thresholds = load(session.choice()).thresholds
        self._names: dict[int, str] = dict(store.rows("SELECT person, name FROM people"))
        self._chosen = {find_person(store, who) for who in people if not is_photo(store, who)}
        self._typical: list[Vectors] = []  # each chosen person's mean embedding, for `only`
        named = gallery_of(session, self._chosen | set(self._names))
        self._galleries = [named] if len(named.ids) else []
        if photos := [who for who in people if is_photo(store, who)]:
            self._add_photos(photos, named)
        for person in sorted(self._chosen) if only else ():
            if person > 0:
                self._typical.append(self._mean_embedding(person))

    def _add_photos(self, photos: Sequence[Any], named: Gallery) -> None:
        """Each stands for a person of its own, with an id under 0."""
        faces = Embeddings.of([_main_face(self._session, photo) for photo in photos])
        faces.check_model(load(self._session.choice()))
        ids = -1 - np.arange(len(photos))
        self._galleries.append(Gallery(faces.vectors, ids, self._thresholds))
        self._typical += list(faces.vectors)
        margin = 0 if self.only else _SURER * self._thresholds.per_decade
        matches = named.match(faces.vectors, faces.quality)
        for number, photo, match in zip(ids.tolist(), photos, matches, strict=True):
            self._chosen.add(number)
            self._names[number] = Path(describe(photo)).name
            # Whoever the photo shows is chosen too, or they would count as its rival.
            if match.person and match.score >= match.threshold + margin:
                self._chosen.add(match.person)

    def _mean_embedding(self, person: int) -> Vectors:
        total = load_faces(self._session.store, "person = ?", person).vectors.sum(axis=0)
        if not total.any():
            who = self._names.get(person) or f"person {person}"
            raise MienError(f"The library has no face of {who} to go by. Enrol a photo of them.")
        return total / np.linalg.norm(total)

    def in_photo(self, description: Picture, faces: Sequence[Face]) -> list[Verdict]:
        said = said_in_photo(self._session, description)
        return self._verdicts(faces, said, [(0.0, 1.0)] * len(faces))

    def in_video(self, path: Path, faces: Sequence[Face], spans: Sequence[Span]) -> list[Verdict]:
        return self._verdicts(faces, said_in_video(self._session, path, faces, spans), spans)

    def _verdicts(
        self, faces: Sequence[Face], said: Sequence[Said], spans: Sequence[Span]
    ) -> list[Verdict]:
        if not faces or not self._galleries:
            return [Verdict(False)] * len(faces)
        measures, thresholds = Embeddings.of(faces), self._thresholds
        ids = np.concatenate([gallery.ids for gallery in self._galleries])
        scores = np.hstack([gallery.scores(measures.vectors) for gallery in self._galleries])
        matches = (gallery.match(measures.vectors, measures.quality) for gallery in self._galleries)
        needed = np.max([[match.threshold for match in each] for each in matches], axis=0)
        is_chosen = np.isin(ids, list(self._chosen))
        theirs, others = np.where(is_chosen, scores, -1), np.where(is_chosen, -1, scores)
        for row, word in enumerate(said):
            if self._chosen & word.rejected:
                theirs[row, np.isin(ids, list(word.rejected)) | (ids < 0)] = -1
        best, rival = theirs.max(axis=1), others.max(axis=1)
        sure, lead = needed + _SURER * thresholds.per_decade, _CLEAR_LEAD * thresholds.per_decade
        if self.only:
            is_another = (rival >= sure) & (best < thresholds.maybe(needed))
            shown = is_another | (best == -1) | self._is_ruled_out(measures, best)
            who = np.where(is_another, ids[others.argmax(axis=1)], 0)
        else:
            who, shown = ids[theirs.argmax(axis=1)], (best >= sure) & (best - rival >= lead)
            is_second = _is_outdone(who, np.where(shown, best, -1), spans)
            shown &= ~is_second | (best >= thresholds.certain)  # as in a mirror or a collage
        return [self._obeying(*row) for row in zip(said, shown.tolist(), who.tolist(), strict=True)]

    def _is_ruled_out(self, faces: Embeddings, scores: Array) -> Array:
        """Whether each face is clear enough, and plainly none of the chosen people.

        The score leaves out what faces of one kind share, and with it much of what two photos of
        one small child share. So the plain cosine must be low too.
        """
        thresholds = self._thresholds
        cosines = (faces.vectors @ np.array(self._typical).T).max(axis=1)
        is_unlike = cosines < thresholds.verify - thresholds.per_decade
        return is_unlike & (scores < thresholds.unlikely) & (faces.quality >= GOOD_QUALITY)

    def _obeying(self, said: Said, shown: bool, person: int) -> Verdict:
        if said.is_settled and (said.person in self._names or said.person in self._chosen):
            shown, person = (said.person in self._chosen) != self.only, said.person or 0
        elif self.only:
            shown &= said.person not in self._chosen  # grouping knows more than one face's score
        else:
            shown &= not said.is_settled  # as a stranger, or as no face of interest
        return Verdict(shown, self._names.get(person))


def _is_outdone(who: Array, scores: Array, spans: Sequence[Span]) -> Array:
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
