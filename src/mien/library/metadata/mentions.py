"""The record of which names a file's metadata held when mien last read or wrote it.

It is the base of a three-way merge: whatever differs from it was changed in another program.
"""

import hashlib
import os
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from mien.library.db.store import LIST, Store, listed
from mien.media.images import Box

Role: TypeAlias = Literal[
    "exported",  # an export wrote it, or found it already as it would have
    "tag",  # another program's, and imported
    "hidden",  # another program's, in a source that a sidecar overrules
    "stale",  # another program's, left behind by a crop, a turn or a replaced picture
    "ambiguous",  # another program's, and several people have that name
]
ERASED = ""  # the key of a forgotten name


class Mention(NamedTuple):
    """One name in one of a file's sources of metadata."""

    source: str  # as `source_of` gives it
    key: str
    box: Box | None  # as written, so that turning the photo does not change it
    role: Role
    face: int | None = None
    person: int | None = None  # whom an export meant
    since: float = 0  # when it was written, in seconds since 1970
    changed_ns: int = 0  # its source's modification time at the last reading


class Record(NamedTuple):
    """All the mentions of one file at one time."""

    picture: int | None
    export: str  # the mark that its sidecar bore
    mentions: Sequence[Mention]


def of_file(store: Store, path: str) -> Record | None:
    return next(iter(_load(store, "path_hash = ?", _hashed(path))), None)


def of_export(store: Store, export: str) -> list[Record]:
    """The records of a marked sidecar, wherever it has been since; the latest first."""
    return _load(store, "export = ?", export) if export else []


def of_pictures(store: Store, pictures: Sequence[int]) -> list[Record]:
    return _load(store, f"picture IN {LIST}", listed(pictures))


def save(store: Store, path: str, record: Record, *, is_written: bool = False) -> None:
    """Make this the file's record. One of a written sidecar stays, since copies may turn up."""
    path_hash = _hashed(path)
    store.run("DELETE FROM metadata_records WHERE path_hash = ? AND NOT written", path_hash)
    store.run("UPDATE metadata_records SET path_hash = NULL WHERE path_hash = ?", path_hash)
    if not (record.mentions or record.export):
        return
    number = store.value(
        """INSERT INTO metadata_records (path_hash, picture, export, written)
        VALUES (?, ?, ?, ?) RETURNING id""",
        path_hash, record.picture, record.export, is_written,
    )  # fmt: skip
    store.run_many(
        """INSERT INTO mentions (record, source, key, x, y, w, h, role, face, person, since,
            changed_ns) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
        [(number, m.source, m.key, *(m.box or [None] * 4), *m[3:]) for m in record.mentions],
    )


def _load(store: Store, condition: str, parameter: object) -> list[Record]:
    records = []
    for number, picture, export in store.rows(
        f"SELECT id, picture, export FROM metadata_records WHERE {condition} ORDER BY id DESC",
        parameter,
    ):
        rows = store.rows(
            """SELECT source, key, x, y, w, h, role, face, person, since, changed_ns
            FROM mentions WHERE record = ? ORDER BY rowid""",
            number,
        )
        mentions = [Mention(r[0], r[1], None if r[2] is None else r[2:6], *r[6:]) for r in rows]
        records.append(Record(picture, export, mentions))
    return records


def _hashed(path: str) -> bytes:
    """A path may spell out a name that is forgotten later, or lie in a folder that is dropped."""
    return hashlib.blake2b(os.fsencode(path), digest_size=12).digest()
