"""Search the library by a face."""

import logging
from collections.abc import Sequence

import numpy as np

from mien.api import describe, required_faces
from mien.library.db.naming import name_of
from mien.library.db.session import Session, stored_thresholds
from mien.library.db.store import Store
from mien.library.grouping.clusters import load_clusters
from mien.media.photo.reader import PhotoSource, as_photo
from mien.models.base import Face
from mien.models.loading import load
from mien.people.enrolment import prominent_face
from mien.people.gallery import scores_needed

logger = logging.getLogger(__name__)

_MOST_CLUSTERS = 8


def people_like(session: Session, photo: PhotoSource) -> list[int]:
    """The person whom the photo's main face shows, and any unnamed groups that show them too."""
    faces = required_faces(load(session.choice()), photo)
    face = faces[0]
    if len(faces) > 1:
        face = faces[prominent_face([one.box for one in faces], as_photo(photo).size) or 0]
        logger.info("%s shows %d faces; looking for the main one.", describe(photo), len(faces))
    return _people_of(session.store, [face])[0]


def people_in(session: Session, photo: PhotoSource) -> list[tuple[Face, list[int]]]:
    """As `people_like`, for every face of the photo, the largest first."""
    faces = required_faces(load(session.choice()), photo)
    return list(zip(faces, _people_of(session.store, faces), strict=True))


def _people_of(store: Store, faces: Sequence[Face]) -> list[list[int]]:
    clusters, thresholds = load_clusters(store), stored_thresholds(store)
    fitted = thresholds.fit(np.array([face.embedding for face in faces]))
    least = thresholds.identify_among(len(clusters))
    needed = scores_needed(least, fitted, np.array([face.quality for face in faces]), thresholds)
    found: list[list[int]] = [[] for _ in faces]
    for row, near, score in zip(*clusters.near(fitted.vectors, _MOST_CLUSTERS, least), strict=True):
        person = store.value("SELECT person FROM faces WHERE id = ?", int(near))
        is_new = person and person not in found[row] and score >= needed[row]
        if is_new and not (found[row] and name_of(store, person)):
            found[row].append(person)
    return found
