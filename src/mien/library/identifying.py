"""Name the faces in new photos and videos. Nothing is stored."""

import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from mien.errors import MienError, NotFoundError, UnreadableFileError
from mien.library.reading import attempt
from mien.library.records import Identified
from mien.library.session import Session, absolute, stored_thresholds
from mien.library.store import Store
from mien.library.vectors import load_faces
from mien.media.kinds import kind_of
from mien.media.photos import as_photo
from mien.media.walk import walk
from mien.models.base import GOOD_QUALITY, Face
from mien.models.catalogue import ModelChoice
from mien.models.finder import find_faces
from mien.models.loading import load
from mien.models.thresholds import SFACE_THRESHOLDS
from mien.people.gallery import Gallery
from mien.progress import Progress
from mien.tools.faces import describe
from mien.tools.workers import Crashed, Workers

logger = logging.getLogger(__name__)

_WORTH_A_POOL = 32  # photos; starting the workers costs about as much as reading these


@dataclass(frozen=True)
class KnownPeople:
    gallery: Gallery
    names: dict[int, str]

    def name(self, faces: Sequence[Face]) -> list[tuple[str | None, float]]:
        if not faces:
            return []
        vectors = np.array([face.embedding for face in faces])
        matches = self.gallery.match(vectors, np.array([face.quality for face in faces]))
        return [(self.names.get(match.person or 0), match.score) for match in matches]


def identify(
    session: Session, given: Sequence[Any], out: Path | None, force: bool, progress: Progress
) -> list[Identified]:
    sources = list(_expanded(given))
    if out is not None and len(sources) != 1:
        raise MienError(f"A drawn copy is made of one file at a time; got {len(sources)}.")
    choice, known = session.choice(), _known_people(session)
    videos = [s for s in sources if isinstance(s, Path) and kind_of(s.name) == "video"]
    photos = [s for s in sources if not (isinstance(s, Path) and kind_of(s.name) == "video")]
    rows = []
    for photo, faces in _photo_faces(choice, photos, progress):
        if _is_readable(photo, faces, sources):
            rows += _identify_photo(known, photo, faces, out, force)
    for video in videos:
        rows += _identify_video(choice, known, video, sources, out, force, progress)
    return rows


def _known_people(session: Session) -> KnownPeople:
    store = session.store
    if session.cache.get("known", (None,))[0] != store.version():
        session.cache["known"] = store.version(), _load_known(store)
    return session.cache["known"][1]


def _load_known(store: Store) -> KnownPeople:
    """A person is known by the best that there is: vouched and good, else good, else any faces."""
    names = dict(store.rows("SELECT person, name FROM names"))
    table = load_faces(store, "person IN (SELECT person FROM names)")
    vouched = np.isin(table.ids, store.column("SELECT face FROM owners"))
    good = table.quality >= GOOD_QUALITY
    rank = table.vectors.any(axis=1) * (1 + 2 * good + vouched)
    best = np.zeros(table.people.max(initial=0) + 1, int)
    np.maximum.at(best, table.people, rank)
    teach = (rank > 0) & (rank == best[table.people])
    if not teach.any():
        logger.warning("No one has a name yet. Use `mien name` or `mien enroll` first.")
    return KnownPeople(
        Gallery(table.vectors[teach], table.people[teach], stored_thresholds(store)), names
    )


def _expanded(given: Sequence[Any]) -> Iterator[Any]:
    for source in given:
        if not isinstance(source, str | os.PathLike):
            yield source
        elif (path := absolute(source)).is_dir():
            yield from (Path(e.path) for e in walk(path) if e.kind == "video" or not e.twin)
        elif path.exists():
            yield path
        else:
            raise NotFoundError(f"{path} does not exist.")


def _is_readable(source: Any, outcome: object, among: Sequence[Any]) -> bool:
    """One bad file among several is passed over; a sole one is an error."""
    if not isinstance(outcome, str):
        return True
    if len(among) == 1:
        raise UnreadableFileError(f"Cannot read {describe(source)}: {outcome}")
    logger.warning("Skipped %s: %s", describe(source), outcome)
    return False


def _photo_faces(choice: ModelChoice, photos: Sequence[Any], progress: Progress) -> Iterator[Any]:
    if len(photos) < _WORTH_A_POOL:
        yield from ((photo, _faces_of(choice, photo)) for photo in photos)
        return
    with Workers.local() as workers:
        for done, (photo, faces) in enumerate(workers.map(partial(_faces_of, choice), photos), 1):
            progress("Reading photos", done, len(photos))
            yield photo, faces.reason if isinstance(faces, Crashed) else faces


def _faces_of(choice: ModelChoice, photo: Any) -> list[Face] | str:
    return attempt(lambda: find_faces(load(choice), as_photo(photo)))


def _identify_photo(
    known: KnownPeople, photo: Any, faces: list[Face], out: Path | None, force: bool
) -> list[Identified]:
    path = photo if isinstance(photo, Path) else None
    rows = [
        _row(path, face, name, score)
        for face, (name, score) in zip(
            faces, _once_each(faces, known.name(faces), known), strict=True
        )
    ]
    if out is not None:
        from mien.tools.drawing import draw_photo

        draw_photo(photo, [(row.box, row.name) for row in rows], out, force)
    return rows


def _once_each(
    faces: list[Face], named: list[tuple[str | None, float]], known: KnownPeople
) -> list[tuple[str | None, float]]:
    """Two faces in one photo are one person only if they are overwhelmingly alike."""
    certain = known.gallery.thresholds.certain
    best = {named[i][0]: faces[i] for i in sorted(range(len(faces)), key=lambda i: named[i][1])}
    return [
        (
            name if score >= certain or face.embedding @ best[name].embedding >= certain else None,
            score,
        )
        for face, (name, score) in zip(faces, named, strict=True)
    ]


def _identify_video(
    choice: ModelChoice,
    known: KnownPeople,
    path: Path,
    among: Sequence[Any],
    out: Path | None,
    force: bool,
    progress: Progress,
) -> list[Identified]:
    from mien.library.video_tasks import search_videos
    from mien.media.video import open_video
    from mien.media.video_writer import check_video_output
    from mien.tools.drawing import draw_video
    from mien.tools.tracks import plan_parts

    if out is not None:
        check_video_output(path, out, force)
    result: Any = attempt(lambda: plan_parts(open_video(path)))
    if not isinstance(result, str):
        with Workers.local() as workers:
            thresholds = choice.thresholds or SFACE_THRESHOLDS
            (result,) = search_videos([result], choice, thresholds, workers, progress)
    if not _is_readable(path, result, among):
        return []
    if result.warning:
        logger.warning("%s: %s", path, result.warning)
    named = list(
        zip(result.tracks, known.name([track.face for track in result.tracks]), strict=True)
    )
    if out is not None:
        draw_video(path, [(track, name) for track, (name, _) in named], out, force, progress)
    return [_row(path, t.face, name, score, t.start, t.end) for t, (name, score) in named]


def _row(
    path: Path | None,
    face: Face,
    name: str | None,
    score: float,
    start: float | None = None,
    end: float | None = None,
) -> Identified:
    x, y, width, height = map(round, face.box)
    return Identified(path, (x, y, width, height), name, score, start, end)
