"""What was said about the faces of a new file, if the library holds that shot."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mien.library.db.pictures.faces import StoredFace
from mien.library.db.pictures.vectors import load_faces
from mien.library.db.precedence import verdict
from mien.library.db.session import Session, stored_thresholds
from mien.library.db.store import LIST, Store, listed
from mien.library.scan.readings import Picture
from mien.library.scan.shots.finder import FORGOTTEN, ShotFinder, picture_with_hash
from mien.models.base import Face


class Said(NamedTuple):
    """What the library knows of one face."""

    is_settled: bool = False  # by a statement; as no one, if the face was ignored or forgotten
    person: int | None = None  # whom it is shown as: a guess, unless it is settled
    rejected: frozenset[int] = frozenset()


def said_in_photo(session: Session, picture: Picture) -> list[Said]:
    """For each face of a photo that is in the library, or is a copy or an edit of one that is."""
    known = _finder(session).known_faces(picture) if picture.faces else []
    return [_said(session.store, face) for face in known]


def said_in_video(
    session: Session, path: Path, faces: Sequence[Face], spans: Sequence[tuple[float, float]]
) -> list[Said]:
    """For each appearance. It need not begin and end as the stored one does."""
    store, picture = session.store, _stored_video(session, path, faces, spans)
    stored = load_faces(store, "picture = ?", picture)
    if not len(stored):
        return [Said()] * len(faces)
    times = store.rows("SELECT start, end FROM faces WHERE picture = ? ORDER BY id", picture)
    starts, ends = np.array(times, float).T
    thresholds, found = stored_thresholds(store), []
    vectors = thresholds.fitted(stored.vectors)
    for face, (start, end) in zip(faces, spans, strict=True):
        scores = vectors @ thresholds.fitted(face.embedding) * ((starts <= end) & (start < ends))
        is_same = scores.max() >= thresholds.certain
        found.append(_said(store, int(stored.ids[scores.argmax()]) if is_same else None))
    return found


def _stored_video(
    session: Session, path: Path, faces: Sequence[Face], spans: Sequence[tuple[float, float]]
) -> int | None:
    from mien.media.video.survey import survey_video

    if not faces or not session.store.value("SELECT 1 FROM pictures WHERE kind = 'video'"):
        return None
    survey = survey_video(path)
    tracks = [StoredFace.of(face, b"", *span) for face, span in zip(faces, spans, strict=True)]
    video = survey.video
    new = Picture(survey.picture_hash, "video", video.size, tracks, duration=video.duration)
    return picture_with_hash(session.store, new) or next(
        (version.picture for version in _finder(session).versions(new)), None
    )


def _finder(session: Session) -> ShotFinder:
    """Built once for each state of the library."""
    store = session.store
    if session.cache.get("shots", (None,))[0] != store.version():
        session.cache["shots"] = store.version(), ShotFinder(store, spoken_only=True)
    return session.cache["shots"][1]


def _said(store: Store, face: int | None) -> Said:
    if face is None:
        return Said()
    if face == FORGOTTEN or store.value("SELECT 1 FROM ignored WHERE face = ?", face):
        return Said(is_settled=True)
    settled = verdict(store, LIST, listed([face]))
    rejected = {person for _, person in settled.rejected}
    # An unnamed person is known by their anchors, which may be shown under a name by now.
    rejected |= {
        store.value(
            """SELECT faces.person FROM anchors CROSS JOIN faces ON id = face
            WHERE anchors.person = ? GROUP BY faces.person ORDER BY count(*) DESC""",
            person,
        )
        or person
        for person in rejected - settled.named
    }
    person = store.value("SELECT person FROM faces WHERE id = ?", face)
    return Said(face in settled.people, person, frozenset(rejected))
