"""Find or record the library's picture for each photo, face or embedding that is to be enrolled."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from mien.errors import UnreadableFileError
from mien.library.db.folders import as_remembered
from mien.library.db.pictures.faces import StoredFace
from mien.library.recognise.enrolment.faces import Example
from mien.library.recognise.enrolment.sources import Given, Roll
from mien.library.records import Skipped
from mien.library.scan.reading import analyse_photo
from mien.library.scan.readings import Picture
from mien.library.scan.recording import record_picture
from mien.library.scan.scanning import Scan
from mien.library.scan.shots.finder import picture_with_hash
from mien.media.clean_copies import encoded
from mien.media.photo.reader import as_photo
from mien.models.base import Face
from mien.models.embeddings import Embeddings, is_face
from mien.models.loading import load

_BLANK_SIDE = 128  # of the grey portrait that stands for a face of which there are no pixels


def examples_of(scan: Scan, roll: Roll) -> list[Example]:
    """Files have been scanned by now. What cannot be read goes into the scan's `skipped`."""
    store, told = scan.store, {one.path for one in scan.skipped}
    files = [given.photo for given in roll.given if isinstance(given.photo, Path)]
    indexed = dict(zip(files, as_remembered(store, files), strict=True))
    # All are read before any is stored, so that a wrong argument leaves nothing behind.
    in_memory = [None if isinstance(one.photo, Path) else _read(scan, one) for one in roll.given]
    examples = []
    for given, found in zip(roll.given, in_memory, strict=True):
        path = picture = None
        if found:
            with store.writing():
                known = picture_with_hash(store, found)
                picture = record_picture(store, found, scan.choice.identity, known)
        elif isinstance(given.photo, Path):
            path = indexed[given.photo]
            picture = store.value(
                "SELECT picture FROM files WHERE path = ? AND NOT missing", os.fsencode(path)
            )
            if not (picture or path in told):
                reason = "scans leave it out: it is excluded, dropped, or the RAW half of a pair"
                scan.skipped.append(Skipped(path, reason))
        if picture:
            examples.append(Example(given.who, path, given.source, picture, given.numbered))
    return examples


def _read(scan: Scan, given: Given) -> Picture | None:
    if is_face(given.photo):
        return _picture_of_face(scan, given.photo)
    try:
        found = analyse_photo(scan.choice, as_photo(given.photo), kind="array")
    except UnreadableFileError as error:
        scan.skipped.append(Skipped(None, f"a photo of {given.who} cannot be read: {error}"))
        return None
    scan.read += 1
    return found


def _picture_of_face(scan: Scan, given: Any) -> Picture:
    embeddings = Embeddings.of(given)
    embeddings.check_model(load(scan.choice))
    box = (0, 0, _BLANK_SIDE, _BLANK_SIDE)
    quality = float(embeddings.quality[0])
    face = Face(box, np.zeros((5, 2)), 1.0, embeddings.vectors[0], quality, scan.choice.identity)
    stored = StoredFace.of(face, encoded(np.full((_BLANK_SIDE, _BLANK_SIDE, 3), 160, np.uint8)))
    return Picture(xxhash.xxh3_128_digest(stored.vector), "array", box[2:], [stored])
