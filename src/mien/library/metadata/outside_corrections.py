"""A name that mien exported and another program changed or removed is the user's latest word.

Such corrections are noted as files are read, and applied together as one step that can be undone.
"""

from collections import defaultdict
from typing import NamedTuple

from mien.library.corrections import statements
from mien.library.db import naming
from mien.library.db.history import step
from mien.library.db.store import LIST, Store, listed
from mien.library.metadata.comparing import Comparison
from mien.library.metadata.listed_names import Listed
from mien.library.metadata.mentions import Mention
from mien.media.metadata.reader import Tags
from mien.wording import counted


class Correction(NamedTuple):
    """What another program did to one exported name."""

    faces: list[int]  # in a video, all the tracks of the person
    old: Mention
    new: Listed | None  # None if the name was removed
    time: float


def find(comparison: Comparison, tags: Tags) -> list[Correction]:
    """The corrections in one file, but for faces of which the user has spoken since."""
    saved = {listing.source: listing.changed_ns / 1e9 for listing in tags.listings}
    added = [one for one in comparison.added if not is_echo(comparison, one)]
    found = []
    for old in comparison.exported:
        faces, new = (_of_region if old.box else _of_caption)(comparison, old, added)
        if new or old in comparison.removed:
            # Whatever the disk's clock says, the change came after the export.
            time = max(new.changed if new else saved[old.source], old.since)
            if faces := [f for f in faces if not _is_overtaken(comparison.store, f, old, time)]:
                found.append(Correction(faces, old, new, time))
    return found


def _of_region(
    comparison: Comparison, old: Mention, added: list[Listed]
) -> tuple[list[int], Listed | None]:
    """The face that an exported region stood for, and the name that it has been given instead."""
    is_removed = old in comparison.removed
    if not (is_removed or added) or not (face := comparison.face_of(old)):
        return [], None
    if is_removed and any(
        (one.face, one.key, one.listing.source) == (face, old.key, old.source)
        for one in comparison.names
    ):
        return [], None  # only its box was moved
    exported = {mention.key for mention in comparison.exported}
    rivals = [one for one in added if one.region]
    # Another library's guess is no one's word; a name edited as text may keep its mark of a guess.
    if guesses := [one for one in rivals if one.region and one.region.guessed]:
        if any(one.listing.export != comparison.record.export for one in guesses):
            return [], None
        rivals = [one for one in rivals if is_removed or one not in guesses]
    on_face = (one for one in rivals if one.face == face)
    # After a turn, the old box may lie on another face, or another exported name on the old box.
    in_box = (one for one in rivals if one.lies_on(old) and one.key not in exported)
    return [face], next(on_face, None) or next(in_box, None)


def _of_caption(
    comparison: Comparison, old: Mention, added: list[Listed]
) -> tuple[list[int], Listed | None]:
    """The tracks that a video's exported name stood for. One name out and one in is a change."""
    tracks = comparison.store.column(
        """SELECT id FROM faces JOIN people USING (person)
        WHERE picture = ? AND start NOT NULL AND (person = ? OR key = ?)""",
        comparison.picture, old.person, old.key,
    )  # fmt: skip
    captions = [one for one in added if one.in_sidecar and not one.region]
    return tracks, captions[0] if len(captions) == 1 and comparison.removed == [old] else None


def is_echo(comparison: Comparison, one: Listed) -> bool:
    """Whether a new name only repeats an exported one, in another source or in a moved box."""
    return any(
        (one.face is not None and one.face == comparison.face_of(old))
        or (one.lies_on(old) and old not in comparison.removed)
        for old in comparison.exported
        if one.key == old.key
    )


def note(store: Store, correction: Correction) -> None:
    """Keep a correction for `apply`. Of those in two copies, the later counts."""
    faces, old, new, time = correction
    store.run_many(
        """INSERT INTO outside_corrections (face, person, name, time) VALUES (?1, ?2, ?3, ?4)
        ON CONFLICT DO UPDATE SET person = ?2, name = ?3, time = ?4 WHERE time <= ?4""",
        [(face, _meant(store, old, face), new and new.name, time) for face in faces],
    )
    statements.unsettle(store, faces)


def mention_of(store: Store, correction: Correction, new: Listed) -> Mention:
    """The new name as a record holds it. In a sidecar it is as good as exported."""
    face = correction.faces[0] if new.region else None
    return new.mention("exported" if new.in_sidecar else "hidden", face=face, since=store.now)


def apply(store: Store) -> None:
    """Make the noted corrections the user's statements. Their faces are left unsettled."""
    noted = store.rows("SELECT face, person, name, time FROM outside_corrections ORDER BY face")
    store.run("DELETE FROM outside_corrections")
    # After a scan that was cut short, the user may have spoken again.
    rows = [row[:3] for row in noted if (_last_picked(store, row[0]) or 0) <= row[3]]
    if not rows:
        return
    removed, renamed = defaultdict(list), defaultdict(list)
    for face, person, name in rows:
        if name and len(naming.people_named(store, name)) < 2:
            renamed[name].append(face)
        elif person:  # of a name that several have, all that is sure is that it is not the old one
            removed[person].append(face)
    with step(store, f"import {counted(len(rows), 'correction')} made in another program"):
        for person, faces in removed.items():
            statements.reject(store, faces, person)
            store.run(
                f"REPLACE INTO removed_regions (face) SELECT value FROM {LIST}", listed(faces)
            )
        for name, faces in renamed.items():
            statements.assign(store, faces, _person_called(store, name))
        statements.unsettle(store, (face for face, *_ in rows))


def _last_picked(store: Store, face: int) -> float | None:
    """When the user last singled this face out in mien; naming its whole group does not count."""
    return store.value(
        """SELECT max(time) FROM (
            SELECT time FROM assignments WHERE face = ?1 AND picked
            UNION ALL SELECT time FROM rejections WHERE face = ?1
            UNION ALL SELECT time FROM ignored WHERE face = ?1)""",
        face,
    )


def _is_overtaken(store: Store, face: int, old: Mention, time: float) -> bool:
    """Whether the user's word on this face in mien is the later one."""
    said = _last_picked(store, face)
    if said == old.since == 0:  # format 1 kept no times; a different name was given since
        return not store.value(
            "SELECT 1 FROM faces JOIN spellings USING (person) WHERE id = ? AND key = ?",
            face, old.key,
        )  # fmt: skip
    return said is not None and said > time


def _meant(store: Store, old: Mention, face: int) -> int | None:
    """Whom an exported name stood for, who may have been merged or renamed since."""
    return store.value(
        """SELECT coalesce(
            (SELECT person FROM faces JOIN people USING (person) WHERE id = ?3 AND key = ?2),
            (SELECT person FROM people WHERE person = ?1),
            (SELECT person FROM spellings WHERE key = ?2),
            (SELECT person FROM faces JOIN people USING (person) WHERE id = ?3))""",
        old.person, old.key, face,
    )  # fmt: skip


def _person_called(store: Store, name: str) -> int:
    person = store.value("SELECT person FROM spellings WHERE key = ?", naming.name_key(name))
    if not (person and naming.name_of(store, person)):
        statements.give_name(store, person := naming.new_person(store), name)
    return person
