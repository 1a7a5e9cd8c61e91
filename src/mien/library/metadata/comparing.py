"""Compare a file's metadata with the record of it, to see what other programs have changed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from mien.library.db.pictures import shots
from mien.library.db.store import LIST, Store, listed
from mien.library.metadata import mentions
from mien.library.metadata.format_1 import assumed_mentions
from mien.library.metadata.listed_names import Listed, listed_names
from mien.library.metadata.mentions import ERASED, Mention, Record
from mien.media.metadata.reader import Tags, source_of


@dataclass
class Comparison:
    """One file's metadata beside its record."""

    store: Store
    picture: int
    record: Record
    names: list[Listed]  # each knows what it `was`
    removed: list[Mention]  # from a source that is still there
    unread: list[Mention]  # of a source that cannot be read just now

    @property
    def added(self) -> list[Listed]:
        return [one for one in self.names if one.was is None]

    @property
    def exported(self) -> list[Mention]:
        return [mention for mention in self.record.mentions if mention.role == "exported"]

    @property
    def is_exported(self) -> bool:
        return bool(self.record.export or self.exported)

    @property
    def withdrawn(self) -> list[Mention]:
        """The imported names that have gone, or that another program's new sidecar overrules."""
        gone = list(self.removed)
        if not self.is_exported:
            gone += [one.was for one in self.names if one.was and not one.in_force]
        standing = {(one.face, one.key) for one in self.names if one.in_force}
        return [m for m in gone if m.role == "tag" and (self.face_of(m), m.key) not in standing]

    def face_of(self, mention: Mention) -> int | None:
        """The face that a mention was about, as this version of the shot has it."""
        if mention.face is None:
            return None
        same = listed(shots.with_versions(self.store, [mention.face]))
        return self.store.value(
            f"SELECT id FROM faces WHERE id IN {LIST} AND picture = ?", same, self.picture
        )


def compare(store: Store, picture: int, path: str, tags: Tags) -> Comparison:
    """Nothing is written. A source that has merely gone has removed no name."""
    names = listed_names(store, picture, tags)
    present = {listing.source for listing in tags.listings}
    record = _record(store, picture, path, tags, names)
    pairs, left = _paired(names, record.mentions, present)
    for one in names:
        one.was = pairs.get(one)
    unreadable = {source_of(path, holder) for holder, _ in tags.problems} - present
    removed = [mention for mention in left if mention.source in present]
    unread = [mention for mention in left if mention.source in unreadable]
    return Comparison(store, picture, record, names, removed, unread)


def last_said(store: Store, face: int | None) -> float | None:
    """When the user last said something of this very face; None if they never did."""
    return store.value(
        """SELECT max(time) FROM (
            SELECT time FROM assignments WHERE face = ?1
            UNION ALL SELECT time FROM rejections WHERE face = ?1
            UNION ALL SELECT time FROM ignored WHERE face = ?1
            UNION ALL SELECT time FROM anchors WHERE face = ?1 AND stated)""",
        face,
    )


def _record(store: Store, picture: int, path: str, tags: Tags, names: list[Listed]) -> Record:
    """The file's own record, unless its sidecar's mark shows that it was moved here or restored."""
    export = next((listing.export for listing in tags.listings if listing.export), "")
    own = mentions.of_file(store, path)
    if own and export in ("", own.export):
        return own
    present = {listing.source for listing in tags.listings}

    def differences(record: Record) -> int:
        pairs, left = _paired(names, record.mentions, present)
        return len(names) - len(pairs) + len(left)

    if marked := mentions.of_export(store, export):
        return min(marked, key=differences)
    if own or not tags.listings:
        return own or Record(picture, "", [])
    if records := mentions.of_pictures(store, [picture]):  # a copy, or a file that was moved
        known = [mention for record in records for mention in record.mentions]
        pairs, _ = _paired(names, [m for m in known if m.role != "hidden"], present=set())
        return Record(picture, "", [one.renewed(was) for one, was in pairs.items()])
    return Record(picture, "", assumed_mentions(store, picture, tags, names))


def _paired(
    names: Sequence[Listed], recorded: Iterable[Mention], present: set[str]
) -> tuple[dict[Listed, Mention], list[Mention]]:
    """Find each name's mention. Also returns the mentions that are left over."""
    by_key = defaultdict(list)
    for mention in recorded:
        by_key[mention.key].append(mention)
    pairs: dict[Listed, Mention] = {}

    def pair(key: Callable[[Listed], str], source: Callable[[Listed, Mention], bool]) -> None:
        for one in (one for one in names if one not in pairs):
            candidates = by_key[key(one)]
            if was := next((m for m in candidates if source(one, m) and one.lies_on(m)), None):
                candidates.remove(was)
                pairs[one] = was

    for key in (lambda one: one.key), (lambda _: ERASED):
        pair(key, lambda one, mention: mention.source == one.listing.source)
        pair(key, lambda _, mention: mention.source not in present)  # a renamed sidecar
    return pairs, [mention for left in by_key.values() for mention in left]
