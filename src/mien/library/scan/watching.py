"""Keep a library up to date while files arrive."""

import os
import threading
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import watchfiles

from mien.errors import MienError
from mien.library.db.folders import as_remembered, holds, remembered_folders
from mien.library.db.session import Session
from mien.library.records import Skipped
from mien.library.scan import inventory
from mien.library.scan.folders.scope import Scope
from mien.library.scan.records import ScanReport
from mien.library.scan.scanning import Scan, start_scan
from mien.library.scan.shots.finder import ShotFinder
from mien.media.files.companions import SIDECAR_SUFFIXES
from mien.media.files.kinds import KINDS, suffix_of
from mien.parallel.workers import Workers
from mien.progress import Progress

_TICK_MS = 250
# Seconds:
_QUIET = 0.7  # without a write, before a file is read
_STALLED = 30.0  # without a write, before a file that does not open is called unreadable
_CHECK_DRIVES_EVERY = 5.0
# Network drives report no changes that other computers make, so all is listed again now and then.
_SOONEST_RELISTING, _SHARE_FOR_RELISTING = 60.0, 0.004


class Watch:
    """Scans once, and then each folder in which something has changed."""

    def __init__(
        self,
        session: Session,
        workers: Callable[[], Workers],
        progress: Progress,
        on_scan: Callable[[ScanReport], None],
    ) -> None:
        self._session, self._store = session, session.store
        self._workers, self._progress, self._on_scan = workers, progress, on_scan
        self._given: list[Path] = []
        self._written: dict[str, float] = {}  # when each path last changed, for a while
        self._due: dict[str, float] = {}  # when to look at each of them
        self._relist_at = 0.0
        self._finder: tuple[str, ShotFinder] | None = None  # with its model's identity
        self._told: set[Skipped] = set()
        self._last: ScanReport | None = None

    def run(
        self, paths: Sequence[Path], exclude: Sequence[str], stop: threading.Event
    ) -> ScanReport:
        """Go on until `stop` is set, and return the last scan's report."""
        self._given = as_remembered(self._store, paths)
        folders = inventory.folders_to_scan(self._store, self._given, exclude)
        inventory.remember_folders(self._store, folders)
        while self._last is None or not stop.is_set():
            self._follow(self._present(), stop)
        return self._last

    def _follow(self, present: list[Path], stop: threading.Event) -> None:
        """Return when a folder comes or goes, since the system's watches go with it."""
        self._relist_at, check_at = 0.0, time.monotonic() + _CHECK_DRIVES_EVERY
        with closing(_changes(present, stop)) as changes:
            for paths in changes:  # the first scan follows the first tick, so nothing is missed
                now = time.monotonic()
                self._written |= dict.fromkeys(paths, now)
                self._due |= dict.fromkeys(paths, now + _QUIET)
                if now >= self._relist_at:
                    self._scan(None, now)
                elif starts := self._starts(now):
                    self._scan(starts, now)
                if now >= check_at:
                    check_at = now + _CHECK_DRIVES_EVERY
                    self._written = {p: t for p, t in self._written.items() if now < t + _STALLED}
                    if self._present() != present:
                        return

    def _roots(self) -> dict[Path, list[str]]:
        roots = remembered_folders(self._store)
        return {root: roots[root] for root in self._given or roots if root in roots}

    def _present(self) -> list[Path]:
        roots = self._roots()
        return [
            root
            for root in roots
            if roots.keys().isdisjoint(root.parents)
            and os.path.exists(root)  # noqa: PTH110
            and not inventory.is_away(self._store, root)
        ]

    def _starts(self, now: float) -> dict[Path, bool]:
        """The folders with a change that has come to rest."""
        ripe = [path for path, due in self._due.items() if due <= now]
        starts: dict[Path, bool] = {}
        for name in ripe:
            del self._due[name]
            path, suffix = Path(name), suffix_of(name)
            if os.path.isdir(path):  # noqa: PTH112
                starts[path] = True
            elif suffix in KINDS or suffix in SIDECAR_SUFFIXES:
                starts.setdefault(path.parent, False)
            elif holds(self._store, path):  # a folder that has gone
                starts[path] = True
        if not starts:
            return starts
        scope = Scope(self._store)
        singles = {Path(name): True for name in ripe if Path(name) in scope.roots}
        return {start: deep for start, deep in starts.items() if scope.admits(start)} | singles

    def _scan(self, starts: dict[Path, bool] | None, now: float) -> None:
        busy = {path for path in self._due if now < self._written.get(path, 0) + _QUIET}
        workers = self._workers()
        workers.is_optional = False  # no file may crash a process that is meant to last
        with start_scan(self._session, workers, self._progress, patience=-1) as scan:
            finder = self._lend_finder(scan)
            began = time.monotonic()
            if starts is None or scan.is_changing_model():
                scan.index(self._roots(), busy)
                pause = (scan.changes.listed_at - began) / _SHARE_FOR_RELISTING
                self._relist_at = time.monotonic() + max(pause, _SOONEST_RELISTING)
            else:
                scan.update(starts, busy)
            scan.group()
            report = self._news(scan.report(), now)
            finder.prepare()  # now, and not when the next photo waits
        changes, last = scan.changes, self._last
        is_news = report.read or report.skipped or changes.gone or changes.returned
        self._last = report
        if is_news or last is None or last.files != report.files:
            self._on_scan(report)

    def _lend_finder(self, scan: Scan) -> ShotFinder:
        if self._finder is None or self._finder[0] != scan.choice.identity:
            self._finder = scan.choice.identity, ShotFinder(self._store)
        scan.finder = self._finder[1]
        scan.finder.forget_statements()
        return scan.finder

    def _news(self, report: ScanReport, now: float) -> ScanReport:
        """Tell of each skipped file once, and not while its copy may only have stalled."""
        skipped = []
        for one in report.skipped:
            if now < (stalled := self._written.get(str(one.path), -_STALLED) + _STALLED):
                self._due.setdefault(str(one.path), stalled)
            elif one not in self._told:
                self._told.add(one)
                skipped.append(one)
        return replace(report, skipped=skipped)


def _changes(folders: list[Path], stop: threading.Event) -> Generator[list[str], None, None]:
    """The changed paths, a few times a second. The first list comes once all is watched."""
    if not folders:
        yield []
        while not stop.wait(_TICK_MS / 1000):
            yield []
        return
    try:
        for changes in watchfiles.watch(
            *folders, watch_filter=None, debounce=_TICK_MS, step=_TICK_MS // 2,
            rust_timeout=_TICK_MS, yield_on_timeout=True, ignore_permission_denied=True,
        ):  # fmt: skip
            yield [path for _, path in changes]
            if stop.is_set():
                return
    except OSError as error:
        raise MienError(f"Cannot watch {folders[0]} for new files: {error}") from error
