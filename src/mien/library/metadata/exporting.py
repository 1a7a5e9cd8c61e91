"""Names out: XMP sidecars, a CSV table, and folders of links."""

import csv
import os
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from mien.errors import MienError, UnreadableFileError
from mien.library.browse.listing import face_records
from mien.library.db.naming import name_key
from mien.library.db.places import Place, forgotten_places, places_of
from mien.library.db.store import CONFIRMED, LIST, Store, listed
from mien.library.metadata.stale_tags import Echoes, note_export
from mien.library.records import Exported, Skipped
from mien.library.scan import inventory
from mien.media.files.atomic import replacing
from mien.media.files.links import plan_links, write_links
from mien.media.files.walk import Entry, walk
from mien.media.metadata.reader import Region
from mien.media.metadata.sidecar import write_sidecar
from mien.progress import Progress

_CSV_COLUMNS = ("path", "name", "person", "face", "confirmed", "x", "y", "w", "h", "start", "end")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NAMED = "person IN (SELECT person FROM names)"


def export_xmp(store: Store, dry_run: bool, progress: Progress) -> Exported:
    entries = _entries(store)
    photos = _photos_to_export(store, entries)
    result = Exported([], [])
    in_step: list[str] = []
    exported: dict[int, list[Region]] = {}
    try:
        for done, (raw_path, picture, *size, turn, length, mtime, stamp) in enumerate(photos):
            progress("Writing sidecars", done, len(photos))
            path, regions = Path(os.fsdecode(raw_path)), _regions(store, picture)
            entry = entries.get(str(path))
            if entry is None or (entry.size, entry.mtime_ns) != (length, mtime):
                if regions:
                    result.skipped.append(Skipped(path, "changed or gone since the last scan"))
                continue
            is_in_step = stamp == inventory.stamp_of(entry)
            known = _recogniser(store, picture, is_in_step)
            try:
                sidecar = write_sidecar(
                    path, (size[0], size[1]), turn, regions, known=known, dry_run=dry_run
                )
            except (UnreadableFileError, OSError) as error:
                result.skipped.append(Skipped(path, getattr(error, "strerror", None) or str(error)))
                continue
            if sidecar:
                result.written.append(sidecar)
                exported[picture] = regions
                in_step += [str(path)] * is_in_step
    finally:  # after Ctrl-C too
        if exported and not dry_run and os.access(store.path, os.W_OK):
            _note_own_writing(store, exported, in_step)
    return result


def export_csv(store: Store, path: Path, dry_run: bool) -> Exported:
    if path.exists() and not _is_own_table(path):
        raise MienError(f"{path} exists and is not a table from mien. Choose another name.")
    if not path.parent.is_dir():
        raise MienError(f"Cannot write {path}: there is no folder {path.parent}.")
    if not dry_run:
        # Excel reads UTF-8 only after a byte order mark.
        with (
            replacing(path) as temporary,
            temporary.open(
                "w", encoding="utf-8-sig", errors="backslashreplace", newline=""
            ) as stream,
        ):
            table = csv.writer(stream)
            table.writerow(_CSV_COLUMNS)
            table.writerows(
                (_inert(f.path), _inert(f.name), f.person, f.id, f.confirmed, *f.box,
                 f.start, f.end)
                for f in face_records(store, "1")
            )  # fmt: skip
    return Exported([path], [])


def export_folders(store: Store, folder: Path, dry_run: bool) -> Exported:
    files = defaultdict(list)
    for face in face_records(store, f"{_NAMED} AND path NOT NULL"):
        files[str(face.name)].append(Path(face.path or ""))
    links = plan_links(folder, files)
    if not dry_run:
        is_new = not folder.exists() or not any(walk(folder))
        folder.mkdir(parents=True, exist_ok=True)
        write_links(folder, links, partial(_is_own_target, store))
        if is_new:  # or a scan would take the links for copies
            inventory.exclude_from_scans(store, folder)
    return Exported(list(links), [])


def _entries(store: Store) -> dict[str, Entry]:
    return {
        entry.path: entry
        for folder, excludes in inventory.remembered_folders(store).items()
        for entry in walk(folder, excludes, lambda *_: None)
    }


def _regions(store: Store, picture: int) -> list[Region]:
    rows = store.rows(
        f"""SELECT name, x, y, w, h, {CONFIRMED} FROM faces JOIN names USING (person)
        WHERE picture = ? ORDER BY id""",
        picture,
    )
    return [Region(row[0], row[1:5], guessed=not row[5]) for row in rows]


def _photos_to_export(store: Store, entries: dict[str, Entry]) -> list[Any]:
    """Those with a name, and those whose metadata may hold one that was taken back."""
    with_sidecars = [
        store.value(
            "SELECT picture FROM files JOIN faces USING (picture) WHERE path = ? LIMIT 1",
            os.fsencode(path),
        )
        for path, entry in entries.items()
        if entry.sidecars
    ]
    return store.rows(
        f"""SELECT path, id, width, height, orientation, size, mtime_ns, sidecars
        FROM files JOIN pictures ON id = picture WHERE kind = 'photo' AND NOT missing AND id IN (
            SELECT picture FROM faces WHERE {_NAMED} OR id IN (SELECT face FROM tags)
            UNION SELECT picture FROM echoes
            UNION SELECT id FROM forgotten JOIN pictures USING (hash)
            UNION SELECT value FROM {LIST})
        ORDER BY path""",
        listed(filter(None, with_sidecars)),
    )


def _recogniser(store: Store, picture: int, is_in_step: bool) -> Callable[[Region], bool]:
    """Tell the regions that the library has taken into account from another program's news."""
    places = [*places_of(store, picture).values(), *forgotten_places(store, picture)]
    echoes = Echoes(store, picture)

    def known(region: Region) -> bool:
        if echoes.has_region(region):
            return True
        is_ours = region.guessed or store.value(
            "SELECT 1 FROM spellings WHERE key = ?", name_key(region.name)
        )
        return bool(is_in_step or is_ours) and any(map(Place(region.box).likeness, places))

    return known


def _note_own_writing(store: Store, exported: dict[int, list[Region]], paths: list[str]) -> None:
    """Keep later scans from importing the export, and the next from reading these files again."""
    entries = _entries(store)
    with store.writing():
        for picture, regions in exported.items():
            note_export(store, picture, regions)
        store.run_many(
            "UPDATE files SET sidecars = ? WHERE path = ?",
            [
                (inventory.stamp_of(entries[path]), os.fsencode(path))
                for path in paths
                if path in entries
            ],
        )


def _is_own_target(store: Store, target: Path) -> bool:
    """mien links by absolute path, to files that are indexed or have since moved."""
    return target.is_absolute() and (not target.exists() or inventory.holds(store, target))


def _is_own_table(path: Path) -> bool:
    with path.open(encoding="utf-8-sig", errors="replace") as stream:
        return stream.readline(1000) in ("", ",".join(_CSV_COLUMNS) + "\n")


def _inert(text: object) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    cell = "" if text is None else str(text)
    return f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell
