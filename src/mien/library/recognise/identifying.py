"""Name the faces in new photos and videos. Nothing is stored."""

import logging
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from mien.api import describe
from mien.errors import MienError, UnreadableFileError
from mien.library.db.folders import refuse_indexed
from mien.library.db.session import Session, expanded
from mien.library.recognise.gallery import KnownPeople, known_people
from mien.library.records import Identified
from mien.media.files.kinds import kind_of
from mien.media.images import whole_pixels
from mien.media.photo.reader import as_photo
from mien.models.base import Face
from mien.models.catalogue import ModelChoice
from mien.models.loading import load
from mien.models.pipeline.finder import find_faces
from mien.parallel.failures import Failed, attempt
from mien.parallel.workers import Workers
from mien.progress import Progress

logger = logging.getLogger(__name__)

_WORTH_A_POOL = 32  # photos; starting the workers costs about as much as reading these


def identify(
    session: Session, given: Sequence[Any], out: Path | None, force: bool, progress: Progress
) -> list[Identified]:
    sources = list(expanded(given))
    if out is not None and len(sources) != 1:
        raise MienError(f"A drawn copy is made of one file at a time; got {len(sources)}.")
    if out is not None and str(out) != describe(sources[0]):  # that has its own message
        refuse_indexed(session.store, out)
    choice, known = session.choice(), known_people(session)
    videos = [source for source in sources if _is_video(source)]
    rows = []
    for photo, faces in _photo_faces(choice, [s for s in sources if not _is_video(s)], progress):
        if isinstance(faces, str):
            _pass_over(photo, faces, sources)
        else:
            rows += _identify_photo(known, photo, faces, out, force)
    if videos:
        from mien.library.recognise.identifying_videos import identify_videos

        for video, found in identify_videos(choice, known, videos, out, force, progress):
            if isinstance(found, str):
                _pass_over(video, found, sources)
            else:
                rows += found
    return rows


def _is_video(source: Any) -> bool:
    return isinstance(source, Path) and kind_of(source.name) == "video"


def _pass_over(source: Any, reason: str, among: Sequence[Any]) -> None:
    """One bad file among several is passed over; a sole one is an error."""
    if len(among) == 1:
        raise UnreadableFileError(f"Cannot read {describe(source)}: {reason}")
    logger.warning("Skipped %s: %s", describe(source), reason)


def _photo_faces(choice: ModelChoice, photos: Sequence[Any], progress: Progress) -> Iterator[Any]:
    if len(photos) < _WORTH_A_POOL:
        yield from ((photo, _faces_of(choice, photo)) for photo in photos)
        return
    with Workers.local() as workers:
        for done, (photo, faces) in enumerate(workers.map(partial(_faces_of, choice), photos), 1):
            progress("Reading photos", done, len(photos))
            yield photo, faces.reason if isinstance(faces, Failed) else faces


def _faces_of(choice: ModelChoice, photo: Any) -> list[Face] | str:
    faces = attempt(lambda: find_faces(load(choice), as_photo(photo)))
    return faces.reason if isinstance(faces, Failed) else faces


def _identify_photo(
    known: KnownPeople, photo: Any, faces: list[Face], out: Path | None, force: bool
) -> list[Identified]:
    path = photo if isinstance(photo, Path) else None
    rows = [
        Identified(path, whole_pixels(face.box), name, score, None, None)
        for face, (name, score) in zip(faces, known.name_in_photo(faces), strict=True)
    ]
    if out is not None:
        from mien.render.drawing import draw_photo

        draw_photo(photo, [(row.box, row.name) for row in rows], out, force)
    return rows
