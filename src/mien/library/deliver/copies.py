"""Copy shots into folders, each once and under a lasting name."""

import errno
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from mien.library.deliver.forms import Content, Form, dated_stem
from mien.library.deliver.ledger import Entry, Ledger
from mien.library.deliver.shots import Shot, has_original, shot_ids
from mien.library.records import Skipped
from mien.media.files.atomic import appearing
from mien.media.files.portable_names import folded, numbered
from mien.parallel.failures import Failed
from mien.progress import Progress

CHANGED = "it was changed after mien wrote it"
LAST_COPY = "its original is not at hand, so it may be the last copy"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


class Order(NamedTuple):
    """The shots that one folder or zip is to hold."""

    place: Path
    shots: Sequence[Shot]
    person: int | None = None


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
            if not (earlier and _is_settled(ledger, earlier, form.name(shot))):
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
    for shot, content in maker.contents(shots.values(), ledger.folder):
        progress("Copying", done, total)
        done += sizes[shot.picture]
        if isinstance(content, Failed):
            ledger.result.skipped.append(Skipped(shot.path, content.reason))
            continue
        for order, earlier in copies[shot.picture]:
            entry = Entry("copy", shot.picture, order.person, form.name(shot))
            is_dated = earlier and ledger.inside(order.place)[earlier].kind == "copy"
            stem = earlier.stem if earlier and is_dated else dated_stem(shot)
            path, is_there = names[order.place].claim(stem, form.suffix(shot), content, earlier)
            if is_there:
                ledger.result.unchanged.append(path)
            elif _write(ledger, shot, content, path):
                ledger.note_written(path, entry)
            else:
                continue
            if earlier and earlier != path:
                withdraw(ledger, earlier)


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


def _is_settled(ledger: Ledger, path: Path, form: str) -> bool:
    """Whether an earlier delivery stays as it is. Notes that in the result."""
    entry = ledger.inside(path.parent)[path]
    if not os.path.lexists(path):
        return False
    if entry.form == form and ledger.is_untouched(path):
        ledger.result.unchanged.append(path)
    elif not path.is_symlink() and (reason := obstacle(ledger, path)):
        ledger.result.spared.append(Skipped(path, reason))
    else:
        return False
    return True


def _write(ledger: Ledger, shot: Shot, content: Content, path: Path) -> bool:
    """One file's fault is noted in the result; the folder's ends the export."""
    if ledger.dry_run:
        return True
    try:
        with appearing(path) as temporary:
            content.write_to(temporary)
    except OSError as error:
        is_source = isinstance(content.data, Path) and str(error.filename) == str(content.data)
        if error.errno == errno.EFBIG:
            reason = "it is too large for that drive; FAT32 holds no file over 4 GB"
        elif is_source and error.errno not in _NO_ROOM:
            reason = (error.strerror or str(error)).lower()
        else:
            raise OSError(error.errno, error.strerror, str(path)) from error
        ledger.result.skipped.append(Skipped(shot.path, reason))
        return False
    return True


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
