"""Names out: XMP sidecars, a CSV table, and folders of links."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mien.errors import UnreadableFileError
from mien.library.db.folders import remembered_folders, stamp_of
from mien.library.db.naming import name_key
from mien.library.db.places import Place, forgotten_places, places_of
from mien.library.db.store import CONFIRMED, LIST, NAMED, Store, listed
from mien.library.metadata.stale_tags import Echoes, note_export
from mien.library.records import Exported, Skipped
from mien.media.files.walk import Entry, walk
from mien.media.metadata.reader import Region
from mien.media.metadata.sidecar import write_sidecar
from mien.progress import Progress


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
            is_in_step = stamp == stamp_of(entry)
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


def _entries(store: Store) -> dict[str, Entry]:
    return {
        entry.path: entry
        for folder, excludes in remembered_folders(store).items()
        for entry in walk(folder, excludes, lambda *_: None)
    }


def _regions(store: Store, picture: int) -> list[Region]:
    rows = store.rows(
        f"""SELECT name, x, y, w, h, {CONFIRMED} FROM faces JOIN people USING (person)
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
            SELECT picture FROM faces WHERE {NAMED} OR id IN (SELECT face FROM tags)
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
            [(stamp_of(entries[path]), os.fsencode(path)) for path in paths if path in entries],
        )
