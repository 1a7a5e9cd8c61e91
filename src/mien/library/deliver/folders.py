"""A folder of links for each name."""

from collections import defaultdict
from functools import partial
from pathlib import Path

from mien.library.db.folders import exclude_from_scans, holds
from mien.library.db.store import NAMED, Store
from mien.library.records import Exported
from mien.library.search.listing import face_records
from mien.media.files.links import plan_links, write_links
from mien.media.files.walk import walk


def export_folders(store: Store, folder: Path, dry_run: bool) -> Exported:
    files = defaultdict(list)
    for face in face_records(store, f"{NAMED} AND path NOT NULL"):
        files[str(face.name)].append(Path(face.path or ""))
    links = plan_links(folder, files)
    if not dry_run:
        is_new = not folder.exists() or not any(walk(folder))
        folder.mkdir(parents=True, exist_ok=True)
        write_links(folder, links, partial(_is_own_target, store))
        if is_new:  # or a scan would take the links for copies
            exclude_from_scans(store, folder)
    return Exported(list(links), [])


def _is_own_target(store: Store, target: Path) -> bool:
    """mien links by absolute path, to files that are indexed or have since moved."""
    return target.is_absolute() and (not target.exists() or holds(store, target))
