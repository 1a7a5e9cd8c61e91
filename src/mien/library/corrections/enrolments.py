"""Withdraw enrolments whose photos are gone or wrong, and renew those whose photos return."""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from mien.library.corrections import statements
from mien.library.db import history, naming
from mien.library.db.store import CONFIRMED, LIST, Store, listed
from mien.library.records import Skipped

_IN_PLACE = """EXISTS (SELECT 1 FROM faces CROSS JOIN files USING (picture)
    WHERE id = enrolments.face AND files.path = enrolments.path AND NOT missing)"""


class Enrolment(NamedTuple):
    """A row of the table `enrolments`, and whom it has the face confirmed as now, if anyone."""

    face: int
    path: bytes
    source: bytes
    key: str
    label: str | None
    withdrawn_from: int | None
    person: int | None


def enrolments(store: Store, condition: str = "1", *parameters: object) -> list[Enrolment]:
    rows = store.rows(
        f"""SELECT face, path, source, key, label, withdrawn_from, (SELECT person FROM assignments
            WHERE face = enrolments.face AND origin = 'enrolment')
        FROM enrolments WHERE {condition} ORDER BY path, face""",
        *parameters,
    )
    return [Enrolment(*row) for row in rows]


def withdraw(store: Store, faces: Iterable[int]) -> None:
    """End these faces' enrolments, and have the guesses that leant on them made anew."""
    people = store.column(
        f"DELETE FROM assignments WHERE origin = 'enrolment' AND face IN {LIST} RETURNING person",
        listed(faces),
    )
    for person in set(people):
        store.run("DELETE FROM anchors WHERE person = ? AND NOT stated", person)
        guesses = store.column(
            f"""SELECT id FROM faces WHERE person = ? AND NOT {CONFIRMED}
            AND id NOT IN (SELECT face FROM anchors WHERE stated)""",
            person,
        )
        statements.unsettle(store, statements.faces_of(store, person))
        statements.show_as(store, guesses, None)


def vanished_photos(store: Store) -> list[Path]:
    """The enrolment photos that have left their places since a scan last listed them."""
    paths = store.column(f"SELECT DISTINCT path FROM enrolments WHERE {_IN_PLACE}")
    return [Path(os.fsdecode(path)) for path in paths if not os.path.exists(path)]  # noqa: PTH110


def follow_photos(store: Store) -> list[Skipped]:
    """After a scan has listed the files. Returns the photos whose enrolment it has ended.

    A photo counts as deleted only while other photos of its folder or list are there, or its
    person's folder is. So an unplugged drive, or a program's temporary file, takes no name away.
    """
    doubtful = enrolments(store, f"source != x'' AND (withdrawn_from OR NOT {_IN_PLACE})")
    if not doubtful:
        return []
    absent = {one for one in doubtful if not _is_there(store, one)}
    by_source = defaultdict(set)
    for one in enrolments(store):
        by_source[one.source].add(one)
    remaining = set().union(*by_source.values()) - absent
    in_use = {one.source for one in remaining}
    remaining_faces = {one.face for one in remaining}
    gone = [
        one
        for one in doubtful
        if one in absent and one.person and one.face not in remaining_faces
        if one.source in in_use or _has_folder(one)
    ]
    back = [one for one in doubtful if one.withdrawn_from and one not in absent]
    if not (gone or back):
        return []
    skipped = [ended(store, one, "it is gone") for one in gone]
    with store.writing():
        withdraw(store, (one.face for one in gone))
        for one in back:
            if one.withdrawn_from and naming.name_of(store, one.withdrawn_from):
                statements.enrol(store, [one.face], one.withdrawn_from)
        store.run_many(
            "UPDATE enrolments SET withdrawn_from = ? WHERE face = ? AND path = ?",
            [(one.person if one in absent else None, one.face, one.path) for one in (*gone, *back)],
        )
        history.note_correction(store)
    return skipped


def ended(store: Store, enrolment: Enrolment, why: str) -> Skipped:
    path = Path(os.fsdecode(enrolment.path)) if enrolment.path else None
    return Skipped(
        path, f"{why}, so it is no longer enrolled as {naming.label_of(store, enrolment.person)}"
    )


def _is_there(store: Store, enrolment: Enrolment) -> bool:
    """In its place, edited or not; moved within its source; or moved along with its folder."""
    from mien.library.db.pictures.shots import with_versions

    path, source = (Path(os.fsdecode(one)) for one in (enrolment.path, enrolment.source))
    files = store.column(
        f"SELECT path FROM faces JOIN files USING (picture) WHERE id IN {LIST} AND NOT missing",
        listed(with_versions(store, [enrolment.face])),
    )
    for file in (Path(os.fsdecode(file)) for file in files):
        if (
            file.parts[-2:] == path.parts[-2:]
            or source in file.parents
            or file.parent == path.parent
        ):
            return True
    is_indexed = store.value("SELECT 1 FROM files WHERE path = ? AND NOT missing", enrolment.path)
    return not is_indexed and path.exists()  # dropped or excluded, but not deleted


def _has_folder(enrolment: Enrolment) -> bool:
    """Whether the photo was in its person's own folder, and that is still there."""
    path, source = (Path(os.fsdecode(one)) for one in (enrolment.path, enrolment.source))
    is_own = source in path.parent.parents and naming.name_key(path.parent.name) == enrolment.key
    return is_own and path.parent.is_dir()
