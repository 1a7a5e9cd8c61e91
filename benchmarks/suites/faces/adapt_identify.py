"""What `identify` gains from the whole `adapt` command, when every photo is small and noisy."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.report import Table
from benchmarks.small_photos import SmallPhotos, small_photos
from mien import Library


def _named(library: Library, photos: SmallPhotos) -> list[str]:
    named = [(face.path, face.name) for face in library.identify(photos.unseen) if face.name]
    right = {path for path, name in named if path and name == path.parent.name}
    strangers = {face.path for face in library.identify(photos.strangers) if face.name}
    return [
        f"{len(right) / len(photos.unseen):.1%} of {len(photos.unseen)}",
        str(len(named) - len(right)),
        f"{len(strangers)} of {len(photos.strangers):,}",
    ]


def run(data: Path) -> Iterator[Table]:
    with tempfile.TemporaryDirectory() as root, Library(Path(root, "a.mien")) as library:
        photos = small_photos(data, Path(root), seed=2)  # 0 and 1 chose the settings
        library.enroll(photos.known)
        rows = [["Before", *_named(library, photos)]]
        library.adapt(photos.hard)
        rows.append(["After `adapt`", *_named(library, photos)])
    headings = ["", "Photos named rightly", "Wrong names", "Strangers named"]
    yield Table("adapt-identify", headings, rows)
