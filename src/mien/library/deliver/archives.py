"""Put shots into zip files, or into a zip that is sent as it is made."""

import io
import os
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path

from mien.library.db.guard import is_indexed
from mien.library.deliver.copies import CHANGED, EDITED, Order, delivered_shots, is_of_lost_version
from mien.library.deliver.forms import Form, dated_stem
from mien.library.deliver.ledger import Entry, Ledger
from mien.library.deliver.shots import Shot, has_original
from mien.library.records import Skipped
from mien.media.files.atomic import replacing
from mien.media.files.portable_names import Names
from mien.media.files.zips import Member, write_zip, zip_chunks
from mien.parallel.failures import Failed, attempt
from mien.progress import Progress
from mien.wording import counted

_LIST_OF_SKIPPED = "Not included.txt"


def zip_shots(ledger: Ledger, orders: Iterable[Order], form: Form, progress: Progress) -> None:
    """Make each zip hold its order, and drop what may not stay. Members keep their first names."""
    plans = []
    for order in orders:
        plan = _Plan(ledger, order, form)
        if reason := obstacle(ledger, order.place, plan.dropped):
            ledger.result.skipped.append(Skipped(order.place, reason))
        elif plan.new or plan.dropped:
            plans.append(plan)
        elif plan.kept:
            ledger.result.unchanged.append(order.place)
    old = [plan.order.place.stat().st_size if plan.is_there else 0 for plan in plans]
    new = sum(form.likely_size(shot) for plan in plans for shot in plan.new)
    ledger.require_space([new, max(old, default=0)])  # an old zip goes once its successor is whole
    done, total = 0, sum(old) + new

    def advance(size: int) -> None:
        nonlocal done
        progress("Zipping", min(done, total), total)
        done += size

    for plan in plans:
        if not ledger.dry_run:
            ledger.folder.mkdir(parents=True, exist_ok=True)
        plan.carry_out(advance)


def obstacle(ledger: Ledger, archive: Path, dropped: Iterable[Path]) -> str | None:
    """Why a zip must not be replaced by one that lacks the members `dropped`."""
    if not os.path.lexists(archive):
        return None
    if ledger.entry(archive) is None or is_indexed(ledger.store, archive):
        return "it exists, and mien has no record of writing it"
    if not ledger.is_untouched(archive):
        return CHANGED
    pictures = [ledger.inside(archive)[member].picture for member in dropped]
    if last := sum(not has_original(ledger.store, picture, archive) for picture in pictures):
        return f"it may hold the last copy of {counted(last, 'picture')}, not at hand now"
    return None


def withdraw(ledger: Ledger, archive: Path, why: str) -> None:
    """Delete a zip that no longer holds, or else say why it stays."""
    members = list(ledger.inside(archive))
    if reason := obstacle(ledger, archive, members):
        ledger.result.spared.append(Skipped(archive, f"{why}, but {reason}"))
        return
    if os.path.lexists(archive):
        ledger.remove(archive)
    for path in archive, *members:
        ledger.strike(path)


def stream(shots: Sequence[Shot], form: Form) -> Iterator[bytes]:
    """The bytes of a zip. Its reader sees no result, so it lists in itself what was skipped."""
    names, skipped = Names([_LIST_OF_SKIPPED]), list[Skipped]()

    def members() -> Iterator[Member]:
        def name_of(shot: Shot) -> str:
            return names.claim(dated_stem(shot), form.suffix(shot))

        yield from (member for _, member in _members(shots, form, name_of, skipped))
        if skipped:
            lines = "".join(f"{Path(one.path or '').name}: {one.reason}\r\n" for one in skipped)
            text = lines.encode(errors="replace")
            yield Member(_LIST_OF_SKIPPED, io.BytesIO(text), len(text), time.time())

    return zip_chunks(members())


def _members(
    shots: Iterable[Shot],
    form: Form,
    name_of: Callable[[Shot], str],
    skipped: list[Skipped],
    scratch: Path | None = None,
) -> Iterator[tuple[Shot, Member]]:
    for shot, content in form.contents(shots, scratch):
        file = content if isinstance(content, Failed) else attempt(content.open)
        if isinstance(file, Failed):
            skipped.append(Skipped(shot.path, file.reason))
        elif not isinstance(content, Failed):
            yield shot, Member(name_of(shot), file, content.size, content.mtime_ns / 1e9)


class _Plan:
    """Which members of one zip are `kept`, `new` and `dropped`."""

    def __init__(self, ledger: Ledger, order: Order, form: Form) -> None:
        self.order, self._ledger, self._form = order, ledger, form
        self.is_there = order.place.is_file()
        self._entries = dict(ledger.inside(order.place))
        self._earlier = delivered_shots(ledger, order.place)
        self._names = Names(path.name for path in self._entries)
        self.new: list[Shot] = []
        renewed = set()
        for shot in order.shots:
            member = self._earlier.get(shot.id)
            if not (member and self.is_there and self._entries[member].form == form.name(shot)):
                self.new.append(shot)
                renewed.add(member)
            elif is_of_lost_version(ledger, member, shot):
                ledger.result.spared.append(
                    Skipped(member, f"{EDITED}; delete the zip to renew it")
                )
        wanted = {self._earlier.get(shot.id) for shot in order.shots}
        self.kept = {
            path
            for path, entry in self._entries.items()
            if self.is_there and path not in renewed
            if path in wanted or (entry.picture in order.stay and form.allows(entry.form))
        }
        self.dropped = [path for path in self._entries if path not in self.kept and self.is_there]

    def carry_out(self, advance: Callable[[int], None]) -> None:
        ledger, archive = self._ledger, self.order.place
        if not (self.kept or self.new):
            withdraw(ledger, archive, "nothing belongs in it any more")
            return
        if ledger.dry_run:
            added = {archive / self._name_of(shot): shot for shot in self.new}
        else:
            added = self._write(advance)
        gone = [path for path in self._entries if path not in self.kept and path not in added]
        ledger.result.removed.extend(gone if self.is_there else ())
        for path in gone:
            ledger.strike(path)
        for path, shot in added.items():
            entry = Entry("member", shot.picture, self.order.person, self._form.name(shot))
            ledger.note(path, entry)
        ledger.note_written(archive, Entry("zip", person=self.order.person))

    def _write(self, advance: Callable[[int], None]) -> dict[Path, Shot]:
        archive, skipped = self.order.place, self._ledger.result.skipped
        added = {}

        def members() -> Iterator[Member]:
            with zipfile.ZipFile(archive) if self.kept else nullcontext() as old:
                for path in sorted(self.kept):
                    assert old is not None
                    info = old.getinfo(path.name)
                    advance(info.file_size)
                    mtime = time.mktime((*info.date_time, 0, 0, -1))
                    yield Member(path.name, old.open(info), info.file_size, mtime)
            fresh = _members(self.new, self._form, self._name_of, skipped, archive.parent)
            for shot, member in fresh:
                advance(self._form.likely_size(shot))
                added[archive / member.name] = shot
                yield member

        with replacing(archive) as temporary, temporary.open("r+b") as file:
            write_zip(file, members())
        return added

    def _name_of(self, shot: Shot) -> str:
        earlier, suffix = self._earlier.get(shot.id), self._form.suffix(shot)
        if earlier and earlier.suffix.lower() == suffix.lower():
            return earlier.name
        return self._names.claim(earlier.stem if earlier else dated_stem(shot), suffix)
