"""Names in: take what is new in a file's metadata into the library."""

import logging
import os
from pathlib import Path

from mien.library.db import naming
from mien.library.db.naming import name_key
from mien.library.db.pictures.faces import add_box, delete_idle_boxes
from mien.library.db.pictures.places import forgotten_places
from mien.library.db.pictures.vectors import load_faces
from mien.library.db.session import stored_thresholds
from mien.library.db.store import CONFIRMED, Store
from mien.library.metadata import mentions, namesakes, outside_corrections
from mien.library.metadata.comparing import Comparison, compare
from mien.library.metadata.listed_names import Listed
from mien.library.metadata.mentions import ERASED, Mention, Record
from mien.library.metadata.stale_regions import stale_among
from mien.library.records import Skipped
from mien.media.metadata.reader import Tags

logger = logging.getLogger(__name__)

_STALE = (
    "its face regions were measured before the picture was cropped or turned, so their names were "
    "not imported"
)


def import_tags(
    store: Store, picture: int, path: bytes, tags: Tags, *, is_known: bool
) -> list[Skipped]:
    """Import the names that were added, changed or removed since the file was last read.

    Call it whenever a file is read, after its faces are stored, and `name_tagged_people`
    before grouping. Only a file that was indexed before (`is_known`) may overrule a copy's tags.
    Returns what could not be imported.
    """
    file = os.fsdecode(path)
    comparison = compare(store, picture, file, tags)
    if not (comparison.names or comparison.record.mentions):
        return []
    before = _imported(store, picture)
    run = _Import(comparison, file, tags, is_known=is_known)
    export = next((listing.export for listing in tags.listings if listing.export), "")
    record = Record(picture, export, [*run.mentions(), *comparison.unread])
    if record != mentions.of_file(store, file):
        mentions.save(store, file, record)
    if _imported(store, picture) != before:
        store.run("UPDATE faces SET settled = 0 WHERE picture = ?", picture)
        delete_idle_boxes(store, picture)
    return list(dict.fromkeys(run.skipped))


def name_tagged_people(store: Store) -> None:
    """Before grouping: apply the corrections made elsewhere, and give each new name a person.

    They take the id of their group if they can.
    """
    outside_corrections.apply(store)
    for key, name, face in store.rows(
        """SELECT key, name, face FROM tags WHERE key NOT IN (SELECT key FROM spellings)
        UNION ALL
        SELECT key, name, NULL FROM captions WHERE key NOT IN (SELECT key FROM spellings)"""
    ):
        if not store.value("SELECT 1 FROM spellings WHERE key = ?", key):
            person = naming.free_group_of(store, face) or naming.new_person(store)
            naming.give_name(store, person, name)


def _is_copied(store: Store, picture: int, path: bytes) -> bool:
    """Whether another file that is at hand shows the picture."""
    others = "SELECT 1 FROM files WHERE picture = ? AND NOT missing AND path != ? LIMIT 1"
    return bool(store.value(others, picture, path))


def keys_in(tags: Tags) -> set[str]:
    """The keys of every name in every source."""
    return {
        name_key(name)
        for listing in tags.listings
        for name in (*listing.names, *(region.name for region in listing.regions))
    }


class _Import:
    def __init__(self, comparison: Comparison, path: str, tags: Tags, *, is_known: bool) -> None:
        self.skipped: list[Skipped] = []
        self._comparison, self._path, self._tags = comparison, path, tags
        self._store, self._picture = comparison.store, comparison.picture
        self._has_forgotten = bool(forgotten_places(self._store, self._picture))
        self._is_exported = comparison.is_exported
        self._is_new_file = not is_known

    def mentions(self) -> list[Mention]:
        """Apply the changes, and return the file's new record."""
        comparison = self._comparison
        self._withdraw_tags()
        corrected = {}
        for correction in outside_corrections.find(comparison, self._tags):
            outside_corrections.note(self._store, correction)
            corrected[correction.new] = correction
        news = [one for one in comparison.names if one not in corrected and self._is_news(one)]
        stale = stale_among(comparison, news)
        found = []
        for one in comparison.names:
            if one in corrected:
                mention = outside_corrections.mention_of(self._store, corrected[one], one)
            elif one in news:
                mention = self._import(one, is_stale=one in stale)
            else:
                mention = self._carried(one)
            found.append(self._discreet(mention))
        return found

    def _is_news(self, one: Listed) -> bool:
        if one.was is None:
            is_heard = one.in_force or self._is_exported  # mien's sidecar silences no one
            return is_heard and not outside_corrections.is_echo(self._comparison, one)
        if not one.in_force or one.was.key == ERASED:
            return False
        if one.was.role == "hidden":
            return one.in_sidecar and not self._is_exported
        if one.was.role == "exported":
            return self._is_vouched_for(one, one.was)
        # With new pixels, a source that was saved again speaks of those.
        is_new_picture = self._comparison.record.picture != self._picture
        is_saved = one.renewed(one.was).changed_ns != one.was.changed_ns
        return is_new_picture and is_saved

    def _is_vouched_for(self, one: Listed, was: Mention) -> bool:
        """Whether an exported name still holds in an edit that was not recognised as one.

        It does if the face that it was written for is confirmed so, and looks like this one.
        """
        store, faces = self._store, (was.face, one.face)
        if not (was.face and one.face) or self._comparison.face_of(was):
            return False
        confirmed = f"""SELECT 1 FROM faces JOIN people USING (person)
            WHERE id = ? AND key = ? AND {CONFIRMED}"""
        table = load_faces(store, "id IN (?, ?)", *faces)
        if not store.value(confirmed, was.face, was.key) or not (table.quality > 0).all():
            return False
        thresholds = stored_thresholds(store)
        return bool(thresholds.scores(*table.vectors) >= thresholds.verify)

    def _carried(self, one: Listed) -> Mention:
        """The mention of a name that is no news."""
        comparison = self._comparison
        if one.was is None:
            old = next((m for m in comparison.removed if m.key == one.key), None)
            if old and old.role == "exported" and one.in_sidecar:  # its box was moved
                return one.mention("exported", person=old.person, since=old.since)
            return one.mention("hidden")
        was = one.renewed(one.was)
        if was.role != "tag":
            return was
        if comparison.record.picture != self._picture and was.box:
            fits = one.face is not None and one.face == comparison.face_of(was)
            return was._replace(face=one.face) if fits else was._replace(role="stale")
        if not (one.in_force or self._is_exported):
            return was._replace(role="hidden")
        if was.box and was.face is None and one.in_force:  # its face was dropped, and is back
            return self._import(one, is_stale=False)
        return was

    def _withdraw_tags(self) -> None:
        store = self._store
        for mention in self._comparison.withdrawn:
            if mention.box:
                store.run(
                    """DELETE FROM tags WHERE face = ?1
                    AND (key = ?2 OR instr(key, ?2 || char(10)) = 1)""",  # see `spelling_for`
                    self._comparison.face_of(mention), mention.key,
                )  # fmt: skip
            else:
                store.run(
                    "DELETE FROM captions WHERE picture = ? AND key = ?", self._picture, mention.key
                )

    def _import(self, one: Listed, *, is_stale: bool) -> Mention:
        store, holder = self._store, Path(one.listing.path)
        is_unknown = self._has_forgotten and not self._is_in_use(one.key)
        # Beside a forgotten face, a name that no one has and that is on no face is likely theirs.
        if one.is_forgotten or (is_unknown and one.face is None):
            return one.mention("exported" if one.is_forgotten else "hidden", key=ERASED)
        if is_stale:
            self.skipped.append(Skipped(holder, _STALE))
            return one.mention("stale", face=None)
        if not (key := namesakes.spelling_for(store, one)):
            reason = f"it names {one.name}, and several people have that name; assign the face"
            self.skipped.append(Skipped(holder, reason))
            return one.mention("ambiguous")
        if one.region:
            one.face = one.face or self._box_for(one)
            self._tag(one, key)
        else:
            store.run(
                "INSERT OR IGNORE INTO captions (picture, key, name) VALUES (?, ?, ?)",
                self._picture, key, one.name,
            )  # fmt: skip
        return one.mention("tag", since=min(one.was.since if one.was else one.changed, store.now))

    def _box_for(self, one: Listed) -> int:
        """A new box, unless another source has just had one made for the same place."""
        assert one.region
        twins = (other.face for other in self._comparison.names if one.lies_on(other))
        return next(filter(None, twins), None) or add_box(
            self._store, self._picture, one.region.box
        )

    def _tag(self, one: Listed, key: str) -> None:
        assert one.region
        store, face, guessed = self._store, one.face, one.region.guessed
        tagged = store.value("SELECT name FROM tags WHERE face = ? AND NOT guessed", face)
        said = store.value(
            """SELECT name FROM people WHERE person IN (
                SELECT person FROM assignments WHERE face = ?1
                UNION SELECT person FROM anchors WHERE face = ?1 AND stated)
            AND person IS NOT (SELECT person FROM spellings WHERE key = ?)""",
            face, key,
        )  # fmt: skip
        if said and not guessed:
            logger.warning(
                "%s names a face %s, but you said %s. Kept that; assigning face %d changes it.",
                self._path, one.name, said, face,
            )  # fmt: skip
        is_copy = self._is_new_file and _is_copied(store, self._picture, os.fsencode(self._path))
        if tagged is None or not (guessed or is_copy):
            store.run(
                "REPLACE INTO tags (face, name, key, guessed) VALUES (?, ?, ?, ?)",
                face, one.name, key, guessed,
            )  # fmt: skip
        elif name_key(tagged) != one.key and not guessed:
            logger.warning(
                "%s names a face %s, but a copy of it says %s. Kept %s.",
                self._path, one.name, tagged, tagged,
            )  # fmt: skip

    def _discreet(self, mention: Mention) -> Mention:
        """Keep a forgotten name out of the record too."""
        is_idle = mention.role in ("hidden", "stale")
        if self._has_forgotten and is_idle and not self._is_in_use(mention.key):
            return mention._replace(key=ERASED)
        return mention

    def _is_in_use(self, key: str) -> bool:
        return bool(self._store.value("SELECT 1 FROM spellings WHERE key = ?", key))


def _imported(store: Store, picture: int) -> set[tuple[int, str, bool]]:
    return set(
        store.rows(
            """SELECT face, key, guessed FROM tags JOIN faces ON id = face WHERE picture = ?1
            UNION ALL SELECT 0, key, 0 FROM captions WHERE picture = ?1""",
            picture,
        )
    )
