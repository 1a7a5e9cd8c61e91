"""Have workers read files, and save their results as they come."""

import logging
import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from mien.library.db.store import Store
from mien.library.records import Skipped
from mien.library.scan.reading import Reading, read_files
from mien.library.scan.recording import picture_with_content, record_file
from mien.media.files.walk import Entry
from mien.models.catalogue import ModelChoice
from mien.models.thresholds import SFACE_THRESHOLDS
from mien.parallel.workers import Crashed, Workers
from mien.progress import Progress

logger = logging.getLogger(__name__)

_COMMIT_EVERY = 0.5  # seconds
# Files travel together, since a task on a cluster costs a tenth as much as a photo.
_BATCH_FILES, _BATCH_BYTES = 16, 2**24


class Indexer:
    """Saves in the order of the files, so that a resumed scan numbers faces as an unbroken one."""

    def __init__(
        self, store: Store, choice: ModelChoice, workers: Workers, progress: Progress
    ) -> None:
        self.read = 0
        self.skipped: list[Skipped] = []
        self._store, self._choice = store, choice
        self._workers, self._progress = workers, progress
        self._unsaved: list[tuple[Entry, Reading]] = []
        self._saved_at = time.monotonic()

    def index(self, entries: Sequence[Entry]) -> None:
        try:
            done = self._recognise(entries)
            videos = []
            rest = [entry for entry in entries if entry.path not in done]
            for entry, reading in self._read(rest, self._choice, "Reading files"):
                if reading.parts:
                    videos.append((entry, reading))
                else:
                    self.read += reading.picture is not None
                    self._keep(entry, reading)
            if videos:
                self._search(videos)
        finally:  # after Ctrl-C too
            self._save()

    def _recognise(self, entries: Sequence[Entry]) -> set[str]:
        """Deal with the files that were only moved, copied, or given another sidecar."""
        store = self._store
        familiar = [
            entry
            for entry in entries
            if store.value(
                """SELECT 1 FROM files CROSS JOIN pictures ON id = picture
                WHERE size = ? AND model = ? LIMIT 1""",
                entry.size, self._choice.identity,
            )
        ]  # fmt: skip
        # All are looked up before any is saved, since files may have swapped their names.
        looked_up = [
            (entry, reading, picture_with_content(store, entry, reading.digest))
            for entry, reading in self._read(familiar, None, "Checking for moved files")
        ]
        done = {entry.path for entry in familiar}
        for entry, reading, known in looked_up:
            if known and known[1] == self._choice.identity:
                self._keep(entry, replace(reading, known_picture=known[0]))
            else:
                done.remove(entry.path)
        return done

    def _search(self, videos: Sequence[tuple[Entry, Reading]]) -> None:
        from mien.library.scan.videos import search_videos, with_tracks

        self._save()
        results = search_videos(
            [reading.parts for _, reading in videos],
            self._choice,
            self._choice.thresholds or SFACE_THRESHOLDS,
            self._workers,
            self._progress,
        )
        for (entry, reading), result in zip(videos, results, strict=True):
            if isinstance(result, str):
                self._skip(entry, result)
                continue
            if result.warning:
                logger.warning("%s: %s", entry.path, result.warning)
            self.read += 1
            self._keep(entry, with_tracks(reading, result.tracks))
            self._save()

    def _read(
        self, entries: Sequence[Entry], choice: ModelChoice | None, stage: str
    ) -> Iterator[tuple[Entry, Reading]]:
        task = partial(read_files, choice)
        most = min(_BATCH_FILES, len(entries) // (4 * self._workers.count) + 1)
        done = 0
        for batch, results in self._workers.map(task, _batches(entries, most)):
            if isinstance(results, Crashed):
                alone = (self._workers.run_alone(task, [entry]) for entry in batch)
                results = [one.reason if isinstance(one, Crashed) else one[0] for one in alone]
            for entry, result in zip(batch, results, strict=True):
                if isinstance(result, str):
                    self._skip(entry, result)
                else:
                    yield entry, result
            done += len(batch)
            self._progress(stage, done, len(entries))

    def _keep(self, entry: Entry, reading: Reading) -> None:
        for sidecar, reason in reading.tags.problems:
            if (problem := Skipped(Path(sidecar), reason)) not in self.skipped[-20:]:
                self.skipped.append(problem)
        self._unsaved.append((entry, reading))
        if time.monotonic() - self._saved_at > _COMMIT_EVERY:
            self._save()

    def _skip(self, entry: Entry, reason: str) -> None:
        """A known file that no longer opens counts as missing, and keeps its names."""
        self.skipped.append(Skipped(Path(entry.path), reason))
        with self._store.writing():
            self._store.run("UPDATE files SET missing = 1 WHERE path = ?", os.fsencode(entry.path))

    def _save(self) -> None:
        unsaved, self._unsaved = self._unsaved, []
        with self._store.writing():
            for entry, reading in unsaved:
                record_file(self._store, entry, reading, self._choice.identity)
        self._saved_at = time.monotonic()


def _batches(entries: Sequence[Entry], most: int) -> Iterator[list[Entry]]:
    batch: list[Entry] = []
    for entry in entries:
        batch.append(entry)
        if len(batch) == most or sum(one.size for one in batch) >= _BATCH_BYTES:
            yield batch
            batch = []
    if batch:
        yield batch
