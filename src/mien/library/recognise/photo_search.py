"""Search the library by a face."""

import logging

import numpy as np

from mien.api import describe, required_faces
from mien.library.db.naming import name_of
from mien.library.db.session import Session, stored_thresholds
from mien.library.db.vectors import load_looks, stored_crowd
from mien.media.photo.reader import PhotoSource, as_photo
from mien.models.loading import load
from mien.numeric.neighbours import nearest
from mien.people.enrolment import prominent_face

logger = logging.getLogger(__name__)

_MOST_LOOKS = 8


def people_like(session: Session, photo: PhotoSource) -> list[int]:
    """The person whom the photo's main face shows, and any unnamed groups that show them too."""
    store = session.store
    faces = required_faces(load(session.choice()), photo)
    face = faces[0]
    if len(faces) > 1:
        face = faces[prominent_face([one.box for one in faces], as_photo(photo).size) or 0]
        logger.info("%s shows %d faces; looking for the main one.", describe(photo), len(faces))
    crowd = stored_crowd(store)
    if crowd is None:
        return []
    looks, directions = load_looks(store)
    scores, found = nearest(crowd.centred(face.embedding[np.newaxis]), directions, _MOST_LOOKS)
    alike = looks[found[scores >= stored_thresholds(store).identify_among(len(looks))]]
    people = [store.value("SELECT person FROM faces WHERE id = ?", look) for look in alike.tolist()]
    best, *others = [person for person in people if person] or [None]
    return [best, *(person for person in others if not name_of(store, person))] if best else []
