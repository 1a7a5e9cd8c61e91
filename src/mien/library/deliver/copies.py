"""Copy shots into folders, each once and under a lasting name."""

import errno
import os
from collections import defaultdict, deque
from collections.abc import Container, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple, Self

from mien.library.deliver.forms import Content, Form, dated_stem
from mien.library.deliver.ledger import Entry, Ledger
from mien.library.deliver.shots import Shot, has_original, shot_ids
from mien.library.records import Skipped
from mien.media.files.atomic import appearing
from mien.media.files.portable_names import folded, numbered
from mien.parallel.failures import Failed
from mien.progress import Progress

CHANGED = "it was changed after mien wrote it"
EDITED = "the photo has been edited since, and this may be the last copy of how it was"
LAST_COPY = "its original is not at hand, so it may be the last copy"
_MOST_LANES = 4
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


class Order(NamedTuple):
    """The shots that one folder or zip is to hold, and more pictures that may `stay` in a zip."""

    place: Path
    shots: Sequence[Shot]
    person: int | None = None
    stay: Container[int | None] = ()


class _Copy(NamedTuple):
    order: Order
    earlier: Path | None  # where the shot was delivered before, if it must be written anew


def copy_shots(ledger: Ledger, orders: Iterable[Order], form: Form, progress: Progress) -> None:
    """Add what is new. A shot that was delivered in another form is replaced."""
    shots: dict[int, Shot] = {}
    copies = defaultdict(list)  # by picture, so that a group photo is converted only once
    for order in orders:
        delivered = delivered_shots(ledger, order.place)
        for shot in order.shots:
            earlier = delivered.get(shot.id)
            if not (earlier and _is_settled(ledger, earlier, shot, form)):
                shots[shot.picture] = shot
                copies[shot.picture].append(_Copy(order, earlier))
    sizes = {key: form.likely_size(shot) * len(copies[key]) for key, shot in shots.items()}
    ledger.require_space(sizes.values())
    if shots:
        ledger.make_folder()
    folders = {copy.order.place for copy in chain(*copies.values())}
    names = {place: _Folder(ledger, place) for place in folders}
    done, total = 0, sum(sizes.values())
    # A dry run compares originals with what is there, but converts nothing.
    maker = Form() if ledger.dry_run else form
    with _Writer(ledger, _lanes(ledger, form, shots.values())) as writer:
        for shot, content in maker.contents(shots.values(), ledger.folder):
            progress("Copying", done, total)
            done += sizes[shot.picture]
            if isinstance(content, Failed):
                ledger.result.skipped.append(Skipped(shot.path, content.reason))
                continue
            for order, earlier in copies[shot.picture]:
                is_dated = earlier and ledger.inside(order.place)[earlier].kind == "copy"
                stem = earlier.stem if earlier and is_dated else dated_stem(shot)
                path, is_there = names[order.place].claim(stem, form.suffix(shot), content, earlier)
                entry = Entry("copy", shot.picture, order.person, form.name(shot))
                writer.add(_Job(shot.path, None if is_there else content, path, entry, earlier))


def delivered_shots(ledger: Ledger, place: Path) -> dict[int, Path]:
    """Where in a folder or zip each shot was put."""
    entries = {
        path: entry
        for path, entry in ledger.inside(place).items()
        if entry.kind in ("link", "copy", "member")
    }
    shots = shot_ids(ledger.store, (entry.picture for entry in entries.values()))
    return {shots[e.picture]: path for path, e in sorted(entries.items()) if e.picture in shots}


def obstacle(ledger: Ledger, path: Path) -> str | None:
    """Why a link or copy that mien wrote, and that is still there, must not be deleted."""
    entry = ledger.entry(path)
    if entry is None or not ledger.is_untouched(path):
        return CHANGED
    is_spare = path.is_symlink() or has_original(ledger.store, entry.picture, path)
    return None if is_spare else LAST_COPY


def withdraw(ledger: Ledger, path: Path, why: str = "it is out of date") -> None:
    """Delete a link or copy that no longer holds, or else say why it stays."""
    if os.path.lexists(path):
        if reason := obstacle(ledger, path):
            ledger.result.spared.append(Skipped(path, f"{why}, but {reason}"))
            return
        ledger.remove(path)
    ledger.strike(path)


def is_of_lost_version(ledger: Ledger, path: Path, shot: Shot) -> bool:
    """Whether a copy shows the shot as it was before an edit, which no other file does now."""
    entry = ledger.inside(path.parent)[path]
    is_other = entry.kind != "link" and entry.picture != shot.picture
    return is_other and not has_original(ledger.store, entry.picture, path)


def _is_settled(ledger: Ledger, path: Path, shot: Shot, form: Form) -> bool:
    """Whether an earlier delivery stays as it is. Notes that in the result."""
    entry = ledger.inside(path.parent)[path]
    if not os.path.lexists(path):
        return False
    if is_of_lost_version(ledger, path, shot):
        ledger.result.spared.append(Skipped(path, f"{EDITED}; delete it to get the new one"))
    elif entry.form == form.name(shot) and ledger.is_untouched(path):
        ledger.result.unchanged.append(path)
    elif not path.is_symlink() and (reason := obstacle(ledger, path)):
        ledger.result.spared.append(Skipped(path, reason))
    else:
        return False
    return True


def _lanes(ledger: Ledger, form: Form, shots: Iterable[Shot]) -> int:
    """Within one disk the processor limits copying; a stick is quickest with one file at a time."""
    first = next(iter(shots), None)
    if first is None or form.jpeg or ledger.dry_run:
        return 1
    with suppress(OSError):
        if first.path.stat().st_dev == ledger.folder.stat().st_dev:
            return min(os.cpu_count() or 1, _MOST_LANES)
    return 1


class _Job(NamedTuple):
    source: Path
    content: Content | None  # None if `path` holds it already
    path: Path
    entry: Entry
    earlier: Path | None


class _Writer:
    """Writes so many files at once, and notes each in the ledger once it is whole.

    One file's fault goes into the result; the folder's ends the export.
    """

    def __init__(self, ledger: Ledger, lanes: int) -> None:
        self._ledger = ledger
        self._ahead = 4 * (lanes - 1)  # with one lane, a file is whole when `add` returns
        self._pool = ThreadPoolExecutor(lanes)
        self._running: deque[tuple[_Job, Future[str | None]]] = deque()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        try:
            while self._running and kind is None:
                self._finish(*self._running.popleft())
        finally:
            self._pool.shutdown(cancel_futures=True)
            for job, future in self._running:  # so that the next run knows them for its own
                if not (future.cancelled() or future.exception()):
                    self._finish(job, future)

    def add(self, job: _Job) -> None:
        self._running.append((job, self._pool.submit(self._write, job)))
        while len(self._running) > self._ahead:
            self._finish(*self._running.popleft())

    def _finish(self, job: _Job, future: "Future[str | None]") -> None:
        ledger = self._ledger
        if reason := future.result():
            ledger.result.skipped.append(Skipped(job.source, reason))
            return
        if job.content is None:
            ledger.result.unchanged.append(job.path)
        else:
            ledger.note_written(job.path, job.entry)
        if job.earlier and job.earlier != job.path:
            withdraw(ledger, job.earlier)

    def _write(self, job: _Job) -> str | None:
        if job.content is None or self._ledger.dry_run:
            return None
        try:
            with appearing(job.path) as temporary:
                job.content.write_to(temporary)
        except OSError as error:
            if error.errno == errno.EFBIG:
                return "it is too large for that drive; FAT32 holds no file over 4 GB"
            source = job.content.data
            is_source = isinstance(source, Path) and str(error.filename) == str(source)
            if is_source and error.errno not in _NO_ROOM:
                return (error.strerror or str(error)).lower()
            raise OSError(error.errno, error.strerror, str(job.path)) from error
        return None


class _Folder:
    """The names in use in a folder: by any file, or by a shot that was once delivered there."""

    def __init__(self, ledger: Ledger, place: Path) -> None:
        if not ledger.dry_run:
            place.mkdir(exist_ok=True)
        self._place = place
        self._recorded = {folded(path.name) for path in ledger.inside(place)}
        there = place.iterdir() if place.is_dir() else ()
        self._files = {folded(path.name): path for path in there}

    def claim(
        self, stem: str, suffix: str, content: Content, earlier: Path | None
    ) -> tuple[Path, bool]:
        """A free path, or one that holds `content` already, and which of the two it is.

        The second is a copy of which there is no record: the stick has another drive letter now.
        """
        for name in numbered(stem, suffix):
            key = folded(name)
            if earlier and key == folded(earlier.name) and not earlier.is_symlink():
                return earlier, False
            if key in self._recorded:
                continue
            if key not in self._files:
                self._recorded.add(key)
                return self._place / name, False
            if content.is_in(self._files[key]):
                return self._files[key], True
        raise AssertionError
