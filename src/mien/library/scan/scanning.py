"""Index what is new or changed, then group."""

import json
import logging
import os
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from mien.library.corrections.enrolments import follow_photos, vanished_photos
from mien.library.db import history
from mien.library.db.folders import as_remembered, dropped_paths
from mien.library.db.session import Session, switch_model
from mien.library.db.store import Store
from mien.library.records import Skipped
from mien.library.scan import inventory, outcome
from mien.library.scan.folders.dropping import erase_dropped
from mien.library.scan.folders.scope import Scope
from mien.library.scan.records import ScanReport
from mien.library.scan.skipping import SkippedFiles
from mien.library.scan.status import IS_LOST, totals
from mien.media.files.walk import Entry
from mien.models.catalogue import ModelChoice
from mien.parallel.workers import Workers
from mien.progress import Progress

if TYPE_CHECKING:
    from mien.library.scan.shots.finder import ShotFinder

logger = logging.getLogger(__name__)

# A long scan groups now and then, so that people can be named meanwhile: first after so many
# seconds, then whenever it has run twice as long, but for no more than a share of its time.
_FIRST_GROUPING, _LONGEST_UNGROUPED = 5.0, 120.0
_SHARE_FOR_GROUPING = 0.03
_WORTH_GROUPING = 100  # new faces


class Scan:
    """A scan under way."""

    def __init__(
        self, store: Store, choice: ModelChoice, workers: Workers, progress: Progress
    ) -> None:
        self.store, self.choice, self.workers, self.progress = store, choice, workers, progress
        self.read = 0
        self.skipped: list[Skipped] = []
        self.finder: ShotFinder | None = None  # a watch hands it from one scan to the next
        self.changes = inventory.Changes()
        self._skipped = SkippedFiles(store, self.skipped)
        self._away: list[Path] = []
        self._left_out: list[Path] = []
        self._devices: set[str] = set()
        self._last_picture = outcome.last_picture(store)
        self._started = time.monotonic()
        self._group_at = self._started + _FIRST_GROUPING

    def index(self, folders: dict[Path, list[str]], busy: Collection[str] = ()) -> None:
        """Bring the library up to date with these folders, and remember them."""
        store = self.store
        inventory.remember_folders(store, folders)
        erase_dropped(store)
        scope = Scope(store)
        # A deleted enrolment photo must stop naming people, whichever folder was named.
        emptied = {folder for photo in vanished_photos(store) for folder in photo.parents}
        roots = scope.roots_within([*folders, *filter(Path.exists, emptied & {*scope.roots})])
        if self.is_changing_model():  # that concerns every folder, whichever was named
            roots = list(scope.roots)
            self._group_at = float("inf")  # or faces still to be measured would lose their people
        if store.value(
            "SELECT 1 FROM pictures WHERE kind = 'array' AND model != ?", self.choice.identity
        ):
            from mien.library.scan.recording import remeasure_arrays

            remeasure_arrays(store, self.choice)
        self.update(dict.fromkeys(roots, True), busy)
        self._away = inventory.away_folders(store, roots)
        scanned = set(roots)
        inside = [path for path in dropped_paths(store) if scanned.intersection(path.parents)]
        self._left_out = list(filter(os.path.exists, inside))

    def update(self, starts: inventory.Starts, busy: Collection[str] = ()) -> None:
        """Take in the changes in these parts of the remembered folders."""
        store = self.store
        self.changes = changes = inventory.take_inventory(
            store, starts, self.choice.identity, self._skipped, self.progress, busy
        )
        if changes.entries:
            self._read(changes)
        if gone := self._lost_pictures():
            from mien.library.scan.shots.linking import link_gone

            with store.writing():
                link_gone(store, self._finder(), gone)
        self.skipped += follow_photos(store)

    def is_changing_model(self) -> bool:
        """Whether another model measured any file that is at hand."""
        return bool(
            self.store.value(
                """SELECT 1 FROM pictures WHERE (model < ?1 OR model > ?1)
                AND EXISTS (SELECT 1 FROM files WHERE picture = id AND NOT missing) LIMIT 1""",
                self.choice.identity,
            )
        )

    def calibrate(self) -> None:
        from mien.library.grouping.calibrating import calibrate_library

        calibrate_library(self.store, self.choice)

    def group(self) -> None:
        store = self.store
        if store.value("SELECT 1 FROM faces WHERE NOT settled LIMIT 1"):
            from mien.library.grouping.regrouping import regroup
            from mien.library.metadata.importing import name_tagged_people

            self.progress("Grouping", 0, None)
            self.calibrate()
            with store.writing():
                name_tagged_people(store)
            regroup(store)
            with store.writing():
                history.note_grouping(store)

    def report(self) -> ScanReport:
        store = self.store
        with store.writing():
            store.set("scanned", datetime.now().isoformat(timespec="seconds"))
        files, faces, people = totals(store)
        seen, unnamed = outcome.people_since(store, self._last_picture)
        return ScanReport(
            files, self.read, faces, people, self.choice.name, self.skipped,
            away=self._away,
            gone=len(self._lost_pictures()),
            left_out=self._left_out,
            other_types=self.changes.other_types,
            seen=seen,
            unnamed=unnamed,
            renamed=outcome.renamed_faces(store),
            device=" and ".join(sorted(self._devices)) or None,
        )  # fmt: skip

    def _read(self, changes: inventory.Changes) -> None:
        entries = changes.entries
        photos = None if any(entry.kind == "video" for entry in entries) else len(entries)
        # Starting a worker would take longer than reading one photo.
        workers = Workers.inline() if photos == 1 and self._is_safe(entries[0]) else self.workers
        workers.provide(self.choice)
        with self.store.writing():
            self.store.set("reading", True)
        workers.warm_up("mien.library.scan.reading", photos)
        from mien.library.scan.indexing import Indexer
        from mien.library.scan.recording import Recorder

        gone = frozenset(self._lost_pictures())
        recorder = Recorder(self.store, self.choice, self._finder(), gone)
        indexer = Indexer(recorder, workers, self._skipped, self.progress, self._group_if_due)
        indexer.index(changes)
        with self.store.writing():
            self.store.run("DELETE FROM settings WHERE key = 'reading'")
        self.read += indexer.read
        self._devices |= indexer.devices

    def _is_safe(self, entry: Entry) -> bool:
        """Whether to risk decoding in this process. A crash here leaves `reading` set."""
        has_failed = entry.path in self._skipped.tried_again
        return self.workers.is_optional and not (has_failed or self.store.setting("reading"))

    def _finder(self) -> "ShotFinder":
        from mien.library.scan.shots.finder import ShotFinder

        self.finder = self.finder or ShotFinder(self.store)
        return self.finder

    def _lost_pictures(self) -> list[int]:
        """The picture of each file that has gone, unless the shot is at hand elsewhere."""
        lost = f"SELECT picture FROM files AS gone WHERE path = ? AND {IS_LOST}"
        return [p for path in self.changes.gone for p in self.store.column(lost, os.fsencode(path))]

    def _group_if_due(self) -> None:
        if (start := time.monotonic()) < self._group_at:
            return
        waiting = "SELECT 1 FROM faces WHERE NOT settled LIMIT 1 OFFSET ?"
        is_late = start > self._group_at + _FIRST_GROUPING
        whole = self.store.setting("grouped")
        if is_late or self.store.value(waiting, _WORTH_GROUPING):
            self.group()
            if self.store.setting("grouped") != whole:  # so the last grouping is of everything too
                with self.store.writing():
                    self.store.run("DELETE FROM settings WHERE key = 'grouped'")
            now = time.monotonic()
            pause = min(now - self._started, _LONGEST_UNGROUPED)
            self._group_at = now + max(pause, (now - start) / _SHARE_FOR_GROUPING)


@contextmanager
def start_scan(
    session: Session, workers: Workers, progress: Progress, patience: float = 1
) -> Iterator[Scan]:
    with session.scanning(patience), workers:
        progress = _published(session.store, progress)
        progress("Starting", 0, None)
        choice = session.choice_for_scan(progress)
        session.notice = choice.notice
        if choice.notice:
            logger.warning(choice.notice)
        _take_up(session.store, choice)
        with outcome.noting_names(session.store):
            yield Scan(session.store, choice, workers, progress)


def scan(
    session: Session,
    paths: Sequence[Path],
    exclude: Sequence[str],
    workers: Workers,
    progress: Progress,
) -> ScanReport:
    folders = inventory.folders_to_scan(session.store, as_remembered(session.store, paths), exclude)
    with start_scan(session, workers, progress) as running:
        running.index(folders)
        running.group()
        return running.report()


def _published(store: Store, progress: Progress) -> Progress:
    """Also leave the progress in the library now and then, where the review page looks for it."""
    last = ("", 0.0)

    def report(stage: str, done: float, total: float | None) -> None:
        nonlocal last
        progress(stage, done, total)
        if stage != last[0] or time.monotonic() - last[1] > 1:
            last = stage, time.monotonic()
            with store.writing():
                store.set("progress", json.dumps([stage, done, total]))

    return report


def _take_up(store: Store, choice: ModelChoice) -> None:
    """Make `choice` the library's model, and discard what was worked out with another."""
    with store.writing():
        switch_model(store, choice)
        if store.setting("identity") == choice.identity:
            return
        store.set("identity", choice.identity)
        store.run("DELETE FROM settings WHERE key IN ('grouped', 'thresholds')")
        store.run("DELETE FROM clusters")
        store.run("DELETE FROM candidate_pairs")
        store.run("UPDATE faces SET settled = 0")
