"""Learn names from photos that are sorted by person."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from mien.datasets.labelled_folder import photos_by_person
from mien.library.corrections import statements
from mien.library.db import naming
from mien.library.db.history import step
from mien.library.db.session import Session, StrPath, absolute, expanded
from mien.library.db.store import LIST, Store, listed
from mien.library.recognise.enrolment_faces import Example, choose_faces
from mien.library.records import ScanReport, Skipped
from mien.library.scan import inventory
from mien.library.scan.reading import analyse_photo
from mien.library.scan.recording import picture_with_hash, record_picture
from mien.library.scan.scanning import Scan, start_scan
from mien.media.photo.reader import as_photo
from mien.parallel.workers import Workers
from mien.progress import Progress
from mien.wording import counted


def enroll(
    session: Session, source: StrPath | Mapping[str, Any], workers: Workers, progress: Progress
) -> ScanReport:
    if isinstance(source, Mapping):
        photos = {name: _as_list(given) for name, given in source.items()}
        paths = [photo for given in photos.values() for photo in given if isinstance(photo, Path)]
    else:
        photos, paths = dict(photos_by_person(source)), [absolute(source)]
    spellings = {naming.name_key(name): name for name in map(naming.checked_name, reversed(photos))}
    folders = inventory.folders_to_scan(session.store, paths, ()) if paths else {}
    with start_scan(session, workers, progress, patience=-1) as scan:
        scan.index(folders)
        scan.calibrate()
        examples = [
            Example(
                spellings[naming.name_key(name)],
                photo if isinstance(photo, Path) else None,
                picture,
            )
            for name, given in photos.items()
            for photo in given
            if (picture := _picture_of(scan, photo))
        ]
        chosen = choose_faces(scan.store, examples, scan.skipped)
        paths_of = {example.picture: example.path for example in examples}
        with step(scan.store, f"enroll {counted(len(chosen), 'person', 'people')}"):
            for name, faces in chosen.items():
                pictures = scan.store.column(
                    f"SELECT picture FROM faces WHERE id IN {LIST}",
                    listed(_confirm(scan.store, name, faces)),
                )
                reason = f"you have said that this face is not {name}; `mien assign` changes that"
                scan.skipped += [Skipped(paths_of[picture], reason) for picture in pictures]
        scan.group()
        return scan.report()


def _as_list(given: Any) -> list[Any]:
    """One photo or folder, or several."""
    is_one = isinstance(given, str) or getattr(given, "ndim", 0) in (2, 3)
    photos = given if isinstance(given, Iterable) and not is_one else [given]
    return list(expanded(photos))


def _picture_of(scan: Scan, photo: Any) -> int | None:
    store = scan.store
    if isinstance(photo, Path):
        return store.value(
            "SELECT picture FROM files WHERE path = ? AND NOT missing", os.fsencode(photo)
        )
    found = analyse_photo(scan.choice, as_photo(photo), kind="array")
    scan.read += 1
    with store.writing():
        return record_picture(store, found, scan.choice.identity, picture_with_hash(store, found))


def _confirm(store: Store, name: str, faces: list[int]) -> list[int]:
    """What the user has said of a face in mien wins over its folder. Returns those faces."""
    person = naming.person_named(store, name) or store.value(
        f"""SELECT person FROM spellings WHERE key = ?
        AND person IN (SELECT person FROM faces WHERE id IN {LIST})""",  # renamed since
        naming.name_key(name), listed(faces),
    )  # fmt: skip
    if person is None:
        person = naming.free_group_of(store, faces[0]) or naming.new_person(store)
        statements.give_name(store, person, name)
        overruled = statements.enrol(store, faces, person)
        if len(overruled) == len(faces):  # no one is left to bear the name
            naming.release_spelling(store, person)
            store.run("DELETE FROM people WHERE person = ?", person)
        return overruled
    return statements.enrol(store, faces, person)
