"""Have workers read files, and save their results as they come."""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from mien.library.db.store import Store
from mien.library.scan.inventory import Changes
from mien.library.scan.readings import Reading, Request, Searched, Unsearched, read_batch
from mien.library.scan.recording import Recorder
from mien.library.scan.skipping import SkippedFiles
from mien.media.files.walk import Entry
from mien.models.catalogue import ModelChoice
from mien.parallel.failures import Failed
from mien.parallel.workers import Workers
from mien.progress import Progress

_COMMIT_EVERY = 0.5  # seconds
# Files travel together: a worker reads ahead within a batch, and a task on a cluster is costly.
_BATCH_FILES, _BATCH_BYTES = 64, 2**26
_MOST_DIGESTS = 64  # sent along with one file; uncompressed scans all have one size


class Indexer:
    """Saves in the order of the files, so that a resumed scan numbers faces as an unbroken one.

    `after_saving` is called after each commit but the last.
    """

    def __init__(
        self,
        recorder: Recorder,
        workers: Workers,
        skipped: SkippedFiles,
        progress: Progress,
        after_saving: Callable[[], None],
    ) -> None:
        self.read = 0
        self.devices: set[str] = set()
        self._recorder, self._store, self._choice = recorder, recorder.store, recorder.choice
        self._workers, self._skipped = workers, skipped
        self._progress, self._after_saving = progress, after_saving
        self._unsaved: list[tuple[Entry, Reading | Failed]] = []
        self._saved_at = time.monotonic()

    def index(self, changes: Changes) -> None:
        # All are looked up before any is saved, since files may have swapped their names.
        requests = _requests(self._store, changes, self._choice, self._recorder.searched)
        videos = []
        try:
            for entry, reading in self._read(requests):
                if isinstance(reading, Unsearched):
                    videos.append((entry, reading))
                else:
                    self._keep(entry, reading)
            if videos:
                self._search(videos)
        finally:  # after Ctrl-C too
            self._save()

    def _read(self, requests: Sequence[Request]) -> Iterator[tuple[Entry, Reading | Failed]]:
        task, done = partial(read_batch, self._choice), 0
        for batch, results in self._workers.map(task, _batches(requests, self._workers.count)):
            if isinstance(results, Failed):
                alone = self._workers.map(task, [[request] for request in batch])
                results = [one if isinstance(one, Failed) else one[0] for _, one in alone]
            yield from zip((request.entry for request in batch), results, strict=True)
            done += len(batch)
            self._progress("Reading files", done, len(requests))

    def _search(self, videos: Sequence[tuple[Entry, Unsearched]]) -> None:
        from mien.library.scan.videos import search_videos, with_tracks

        self._save()
        # Copies of one video are searched once.
        distinct = {video.picture.hash: video for _, video in videos}
        entries = defaultdict(list)
        for entry, video in videos:
            entries[video.picture.hash].append((entry, video.facts))
        parts = [video.parts for video in distinct.values()]
        results = search_videos(parts, self._choice, self._workers, self._progress)
        for video, result in zip(distinct.values(), results, strict=True):
            for entry, facts in entries[video.picture.hash]:
                if isinstance(result, Failed):
                    self._keep(entry, result)
                else:
                    picture = with_tracks(video.picture, result.tracks, result.partial)
                    self._keep(entry, Searched(facts, picture, result.device, result.warning))

    def _keep(self, entry: Entry, reading: Reading | Failed) -> None:
        self._unsaved.append((entry, reading))
        if time.monotonic() - self._saved_at > _COMMIT_EVERY:
            self._save()
            self._after_saving()

    def _save(self) -> None:
        unsaved, self._unsaved = self._unsaved, []
        with self._store.writing():
            for entry, reading in unsaved:
                if isinstance(reading, Failed):
                    self._skip(entry, reading)
                    continue
                for problem in self._recorder.record(entry, reading):
                    self._skipped.mention(problem)
                if isinstance(reading, Searched):
                    self.read += 1
                    self.devices.add(reading.device)
                    if reading.damage:
                        lasting = None if reading.picture.partial else entry
                        self._skipped.add(entry.path, reading.damage, lasting)
        self._saved_at = time.monotonic()

    def _skip(self, entry: Entry, failure: Failed) -> None:
        """A known file that no longer opens counts as missing, and keeps its names."""
        self._skipped.add(entry.path, failure.reason, entry if failure.lasting else None)
        self._store.run("UPDATE files SET missing = 1 WHERE path = ?", os.fsencode(entry.path))


def _requests(
    store: Store, changes: Changes, choice: ModelChoice, searched: dict[bytes, int]
) -> list[Request]:
    """Tell workers which bytes need no search. `searched` gets the picture of each."""

    @cache
    def of_size(size: int) -> dict[int, list[bytes]]:
        by_time = defaultdict(list)
        for mtime_ns, digest, picture in store.rows(
            """SELECT mtime_ns, digest, picture FROM files CROSS JOIN pictures ON id = picture
            WHERE size = ? AND model = ? AND NOT partial""",
            size, choice.identity,
        ):  # fmt: skip
            by_time[mtime_ns].append(digest)
            searched[digest] = picture
        return by_time

    requests = []
    for entry in changes.entries:
        by_time, own = of_size(entry.size), None
        if entry.mtime_ns in by_time:
            own = store.value(
                "SELECT digest FROM files WHERE (path, size, mtime_ns) = (?, ?, ?)",
                os.fsencode(entry.path), entry.size, entry.mtime_ns,
            )  # fmt: skip
        digests = by_time.get(entry.mtime_ns, [])[:_MOST_DIGESTS]
        if own in searched:
            digests = [own]
        elif len(by_time) <= _MOST_DIGESTS:
            digests += [digest for same in by_time.values() for digest in same[:_MOST_DIGESTS]]
        own = own if own in searched else None
        requests.append(Request(entry, tuple(digests), own, changes.raws.get(entry.path)))
    return requests


def _batches(requests: Sequence[Request], workers: int) -> Iterator[list[Request]]:
    """Batches shrink towards the end, so that the workers finish together."""
    batch: list[Request] = []
    size = 0
    for done, request in enumerate(requests, 1):
        batch.append(request)
        size += request.entry.size
        most = min(_BATCH_FILES, (len(requests) - done) // (3 * workers) + 1)
        if len(batch) >= most or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
