"""Apply the remembered folders' excludes and drops, wherever a walk starts."""

import os
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from mien.library.db.folders import DROPPED, VEIL, folders_by_identity, remembered_folders, veiled
from mien.library.db.store import Store
from mien.media.files.excludes import Excludes, is_clutter_folder, is_plain_name
from mien.media.files.kinds import suffix_of
from mien.media.files.walk import Entry, Walker


@dataclass
class Listing:
    """What some walks found."""

    entries: dict[str, Entry] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    unsupported: set[str] = field(default_factory=set)
    in_cloud: set[str] = field(default_factory=set)

    def other_types(self) -> dict[str, int]:
        return dict(Counter(map(suffix_of, sorted(self.unsupported))).most_common())


class Scope:
    """The remembered folders, called roots here. Each file belongs to the nearest root above it."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.roots = remembered_folders(store)
        self._by_identity = folders_by_identity(self.roots)
        self._real = {root.resolve(): root for root in self._by_identity.values()}
        dropped = store.column(f"SELECT path FROM {DROPPED}")
        self._veiled = {path for path in dropped if path.startswith(VEIL)}
        self._dropped = set(map(os.fsdecode, dropped))

    def roots_within(self, paths: Iterable[Path]) -> list[Path]:
        """These roots and the ones inside them, by whatever path those were given."""
        given = set(paths)
        real = {path.resolve() for path in given}
        inside = {root for one, root in self._real.items() if real.intersection(one.parents)}
        return sorted(
            root
            for root in self.roots
            if root in given or root in inside or given.intersection(root.parents)
        )

    def root_of(self, path: Path) -> Path | None:
        return next((one for one in (path, *path.parents) if one in self.roots), None)

    def admits(self, path: Path) -> bool:
        """Whether a walk of the roots would come to this folder."""
        if not (root := self.root_of(path)):
            return False
        leaves_out = self.matcher(root)
        return not any(
            is_clutter_folder(one.name, str(one)) or (leaves_out and leaves_out(one.name, str(one)))
            for one in (path, *path.parents)[: len(path.parts) - len(root.parts)]
        )

    def matcher(self, root: Path) -> Callable[[str, str], bool] | None:
        """What to leave out under a root: by its own patterns, and those of the roots above."""
        rules: list[Callable[[str, str], bool]] = []
        for owner in root, *root.parents:
            if patterns := self.roots.get(owner):
                base = owner.parent if owner.is_file() else owner
                if owner != root and hides(Excludes(patterns, base), owner, root):
                    # The user asked for this folder all the same, so only the plain names hold.
                    patterns = list(filter(is_plain_name, patterns))
                rules.append(Excludes(patterns, base).match)
        if self._veiled:
            rules.append(lambda _, path: veiled(path) in self._veiled)
        dropped = self._dropped
        if not (rules or dropped):
            return None
        return lambda name, path: path in dropped or any(rule(name, path) for rule in rules)

    def walker(self, start: Path, listing: Listing, *, deep: bool = True) -> Walker:
        """A walk from a root or a folder inside one, which stays out of the other roots."""
        return _ScopeWalker(self, start, listing, deep)

    def owner_of_folder(self, identity: object) -> Path | None:
        return self._by_identity.get(identity)

    def covers_elsewhere(self, link: str, start: Path) -> bool:
        """Whether a link leads into another root, or into a dropped folder."""
        target = Path(os.path.realpath(link))
        for one in target, *target.parents:
            if root := self._real.get(one):
                spelt = root / target.relative_to(one)
                return root != start or not (self.admits(spelt) or _is_clutter(spelt))
            if str(one) in self._dropped:
                return True
        return False


def hides(excludes: Excludes, root: Path, inner: Path) -> bool:
    """Whether a root's patterns leave out a folder inside it, or all that is in that folder."""
    below = (inner / "?", inner, *inner.parents)[: len(inner.parts) - len(root.parts) + 1]
    return any(excludes.match(one.name, str(one)) for one in below)


def _is_clutter(path: Path) -> bool:
    return any(is_clutter_folder(one.name, str(one)) for one in (path, *path.parents) if one.name)


class _ScopeWalker(Walker):
    def __init__(self, scope: Scope, start: Path, listing: Listing, deep: bool) -> None:
        leaves_out = scope.matcher(scope.root_of(start) or start)
        super().__init__(start, leaves_out, listing.errors.__setitem__)
        self._scope, self._start, self._listing, self._deep = scope, start, listing, deep

    def enters(self, folder: str, identity: object) -> bool:
        if (owner := self._scope.owner_of_folder(identity)) and owner != self._start:
            return False
        return self._deep or folder == str(self._start)

    def follows(self, link: str) -> bool:
        return super().follows(link) and not self._scope.covers_elsewhere(link, self._start)

    def keeps_placeholder(self, entry: Entry) -> bool:
        """A file that was scanned before it went to the cloud needs no reading, and stays."""
        self._listing.in_cloud.add(entry.path)
        return bool(
            self._scope.store.value(
                "SELECT 1 FROM files WHERE (path, size, mtime_ns) = (?, ?, ?)",
                os.fsencode(entry.path), entry.size, entry.mtime_ns,
            )
        )  # fmt: skip

    def found_unsupported(self, path: str) -> None:
        self._listing.unsupported.add(path)
