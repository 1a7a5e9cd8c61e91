"""Index what is new or changed, then group."""

import json
import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from mien.library.db import history
from mien.library.db.folders import as_remembered, remember_folder, remembered_folders
from mien.library.db.session import Session, switch_model
from mien.library.db.store import PRESENT, Store
from mien.library.records import ScanReport, Skipped
from mien.library.scan import inventory
from mien.models.catalogue import ModelChoice
from mien.parallel.workers import Workers
from mien.progress import Progress

logger = logging.getLogger(__name__)


@dataclass
class Scan:
    """A scan under way."""

    store: Store
    choice: ModelChoice
    workers: Workers
    progress: Progress
    read: int = 0
    skipped: list[Skipped] = field(default_factory=list)

    def index(self, folders: dict[Path, list[str]]) -> None:
        """Bring the library up to date with these folders, and remember them."""
        store = self.store
        known = remembered_folders(store)
        if stale := _folders_of_other_models(store, self.choice, known):
            folders = stale | folders
        with store.writing():
            for path, excludes in folders.items():
                if known.get(path) != excludes:
                    remember_folder(store, path, excludes)
        if store.value(
            "SELECT 1 FROM pictures WHERE kind = 'array' AND model != ?", self.choice.identity
        ):
            from mien.library.scan.recording import remeasure_arrays

            remeasure_arrays(store, self.choice)
        changes = inventory.take_inventory(store, folders, self.choice.identity, self.progress)
        self.skipped += changes.skipped
        if changes.entries:
            self.workers.warm_up("mien.library.scan.reading")
            from mien.library.scan.indexing import Indexer

            indexer = Indexer(store, self.choice, self.workers, self.progress)
            indexer.index(changes.entries)
            self.read += indexer.read
            self.skipped += indexer.skipped
        inventory.mention_losses(store, changes.gone)

    def calibrate(self) -> None:
        from mien.library.grouping.calibrating import calibrate_library

        with self.store.writing():
            calibrate_library(self.store, self.choice)

    def group(self) -> None:
        store = self.store
        if store.value("SELECT 1 FROM faces WHERE NOT settled LIMIT 1"):
            from mien.library.grouping.regrouping import regroup
            from mien.library.metadata.importing import name_tagged_people
            from mien.library.scan.same_shot import inherit_from_vanished

            self.progress("Grouping", 0, None)
            with store.writing():
                self.calibrate()
                inherit_from_vanished(store)
                name_tagged_people(store)
            regroup(store)
            with store.writing():
                history.note_grouping(store)

    def report(self) -> ScanReport:
        files, faces, people = totals(self.store)
        return ScanReport(files, self.read, faces, people, self.choice.name, self.skipped)


@contextmanager
def start_scan(
    session: Session, workers: Workers, progress: Progress, patience: float = 1
) -> Iterator[Scan]:
    with session.scanning(patience), workers:
        progress = _published(session.store, progress)
        progress("Starting", 0, None)
        choice = session.choice_for_scan()
        session.notice = choice.notice
        if choice.notice:
            logger.warning(choice.notice)
        _take_up(session.store, choice)
        workers.provide(choice)
        yield Scan(session.store, choice, workers, progress)


def scan(
    session: Session,
    paths: Sequence[Path],
    exclude: Sequence[str],
    workers: Workers,
    progress: Progress,
) -> ScanReport:
    paths = [as_remembered(session.store, path) for path in paths]
    folders = inventory.folders_to_scan(session.store, paths, exclude)
    with start_scan(session, workers, progress) as running:
        running.index(folders)
        running.group()
        return running.report()


def totals(store: Store) -> tuple[int, int, int]:
    """The files, faces and people that are at hand."""
    return store.rows(
        f"""SELECT (SELECT count(*) FROM files WHERE picture NOT NULL AND NOT missing),
            (SELECT ifnull(sum(faces), 0) FROM groups) + (SELECT count(*) FROM faces
                WHERE person IS NULL AND id NOT IN (SELECT face FROM ignored) AND {PRESENT}),
            (SELECT count(*) FROM groups)"""
    )[0]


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
        store.run("DELETE FROM settings WHERE key IN ('centre', 'grouped', 'thresholds')")
        store.run("DELETE FROM looks")
        store.run("DELETE FROM doubts")
        store.run("UPDATE faces SET settled = 0")


def _folders_of_other_models(
    store: Store, choice: ModelChoice, known: dict[Path, list[str]]
) -> dict[Path, list[str]]:
    """A change of model concerns every folder, whichever was named."""
    is_mixed = store.value(
        """SELECT 1 FROM pictures WHERE model != ?
        AND EXISTS (SELECT 1 FROM files WHERE picture = id AND NOT missing) LIMIT 1""",
        choice.identity,
    )
    return known if is_mixed else {}
