"""One folder of links or copies, or one zip, for each name."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from mien.library.db.folders import holds
from mien.library.db.store import Store
from mien.library.deliver import archives
from mien.library.deliver.copies import Order, copy_shots, delivered_shots, obstacle, withdraw
from mien.library.deliver.forms import Form
from mien.library.deliver.ledger import Entry, Ledger
from mien.library.deliver.shots import Enrolled, Shot, shots_of
from mien.library.records import Skipped
from mien.library.search.query import Query
from mien.media.files.links import link
from mien.media.files.portable_names import Names, folded, portable
from mien.parallel.failures import Failed, attempt
from mien.progress import Progress

Mode = Literal["link", "copy", "zip"]

_NOT_THEIRS = "it no longer belongs under that name"


def export_folders(
    ledger: Ledger, mode: Mode, form: Form, within: Sequence[Path], progress: Progress
) -> None:
    """Add what is new, and take away what has been corrected since the last export."""
    store, result = ledger.store, ledger.result
    suffix = ".zip" if mode == "zip" else ""
    kinds = ("member",) if mode == "zip" else ("link", "copy")
    earlier = {
        place: entry.person
        for place in ledger.places()
        for entry in ledger.inside(place).values()
        if entry.person and entry.kind in kinds  # what a search copied there has no person
    }
    places = places_of_people(store, ledger.folder, suffix, earlier)
    enrolled = None if mode == "link" else Enrolled(store)
    orders = []
    for place, person in places.items():
        shots, left_out = shots_of(store, Query(((person,),), within=tuple(within)), enrolled)
        result.left_out.extend(left_out)
        orders.append(Order(place, shots, person, _pictures_showing(store, person)))
    if mode == "zip":
        archives.zip_shots(ledger, orders, form, progress)
        for place in sorted(earlier.keys() - places.keys()):
            archives.withdraw(ledger, place, _NOT_THEIRS)
        return
    for place in sorted(earlier):
        _withdraw_corrected(ledger, place, places.get(place))
    if mode == "copy":
        copy_shots(ledger, orders, form, progress)
    else:
        ledger.make_folder()
        removed = set(result.removed)
        for done, order in enumerate(orders):
            progress("Linking", done, len(orders))
            _link_shots(ledger, order, removed)
        result.removed[:] = sorted(set(result.removed) - set(result.written))  # led elsewhere now
    _mention_unrecorded_links(ledger, places)
    if not ledger.dry_run:
        for place in {path.parent for path in result.removed} & earlier.keys():
            with suppress(OSError):  # unless it is empty
                place.rmdir()


def places_of_people(
    store: Store, folder: Path, suffix: str, earlier: Mapping[Path, int | None]
) -> dict[Path, int]:
    """A path for each named person. They keep the one that they had, while it fits their name.

    Namesakes are told apart by their ids in the class list, or else numbered.
    """
    people = store.rows(
        """SELECT person, name, iif(count(*) OVER (PARTITION BY key) > 1, label, NULL)
        FROM people ORDER BY name, person"""
    )
    had = {person: path for path, person in sorted(earlier.items(), reverse=True)}
    places = {}
    for person, name, _ in people:
        fitting = rf"{re.escape(portable(name))}( \(.+\))?{re.escape(suffix)}"
        if person in had and re.fullmatch(fitting, had[person].name, re.IGNORECASE):
            places[had[person]] = person
    names, placed = Names(path.name for path in places), set(places.values())
    for person, name, label in people:
        if person not in placed:
            stem = portable(name) + (f" ({portable(label)})" if label else "")
            places[folder / names.claim(stem, suffix)] = person
    return places


def _withdraw_corrected(ledger: Ledger, place: Path, person: int | None) -> None:
    shown = _files_showing(ledger.store, person)
    pictures = _pictures_showing(ledger.store, person)
    for path, entry in sorted(ledger.inside(place).items()):
        if not entry.person or entry.kind not in ("link", "copy"):
            continue
        if entry.picture not in pictures:
            withdraw(ledger, path, _NOT_THEIRS)
        elif path.is_symlink() and ledger.is_untouched(path) and _target(path) not in shown:
            ledger.remove(path)  # its entry keeps the name for when the file turns up


def _link_shots(ledger: Ledger, order: Order, removed: set[Path]) -> None:
    """`removed` are links that have been withdrawn; in a dry run they are still there."""
    result, place = ledger.result, order.place
    there = [path for path in place.iterdir() if path not in removed] if place.is_dir() else []
    unrecorded = {_identity(path): path for path in there if not ledger.is_untouched(path)}
    delivered, present = delivered_shots(ledger, place), {folded(path.name) for path in there}
    names = Names(path.name for path in (*there, *ledger.inside(place)))
    for shot in order.shots:
        path = delivered.get(shot.id)
        is_taken = path is not None and folded(path.name) in present
        if path and is_taken and _is_current(ledger, path, shot):
            result.unchanged.append(path)
            continue
        if same := unrecorded and _linked_already(shot, unrecorded):
            result.unchanged.append(same)
            continue
        if isinstance(source := attempt(shot.source), Failed):
            result.skipped.append(Skipped(shot.path, source.reason))
            continue
        if path and is_taken and (reason := obstacle(ledger, path)):
            result.spared.append(Skipped(path, reason))
            continue
        if path and path.suffix.lower() != source.path.suffix.lower():
            withdraw(ledger, path)
            path = None
        path = path or place / names.claim(portable(source.path.stem), source.path.suffix)
        if not ledger.dry_run:
            place.mkdir(exist_ok=True)
            path.unlink(missing_ok=True)
            link(path, source.path)
        ledger.note_written(path, Entry("link", shot.picture, order.person))


def _is_current(ledger: Ledger, path: Path, shot: Shot) -> bool:
    """A copy that was asked for serves as a link too."""
    entry = ledger.inside(path.parent)[path]
    return ledger.is_untouched(path) and (entry.kind == "copy" or entry.picture == shot.picture)


def _linked_already(shot: Shot, unrecorded: dict[object, Path]) -> Path | None:
    identities = filter(None, (_identity(source.path) for source in shot.sources))
    return next((unrecorded[one] for one in identities if one in unrecorded), None)


def _mention_unrecorded_links(ledger: Ledger, places: dict[Path, int]) -> None:
    """Such a link may be the user's own, or from a release that kept no record; so it stays."""
    removed = set(ledger.result.removed)  # in a dry run they are still there
    for place in sorted(ledger.folder.glob("*/")):
        there = sorted(set(place.iterdir()) - removed)
        links = [path for path in there if path.is_symlink() and not ledger.entry(path)]
        shown = _files_showing(ledger.store, places.get(place)) if links else set()
        for path in links:
            target = _target(path)
            is_like_ours = target.is_absolute() and (
                not path.exists() or holds(ledger.store, target)
            )
            if is_like_ours and target not in shown:
                why = "does not belong under that name" if path.exists() else "leads nowhere"
                reason = f"it {why}, but mien has no record of making it"
                ledger.result.spared.append(Skipped(path, reason))


def _pictures_showing(store: Store, person: int | None) -> set[int]:
    return set(store.column("SELECT picture FROM faces WHERE person = ?", person))


def _files_showing(store: Store, person: int | None) -> set[Path]:
    paths = store.column(
        "SELECT path FROM faces JOIN files USING (picture) WHERE person = ? AND NOT missing", person
    )
    return {Path(os.fsdecode(path)) for path in paths}


def _target(path: Path) -> Path:
    return Path(str(path.readlink()).removeprefix("\\\\?\\"))  # as Windows spells it


def _identity(path: Path) -> object:
    """The same for all links to one file; None for a broken one."""
    with suppress(OSError):
        status = path.stat()
        return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()
    return None
