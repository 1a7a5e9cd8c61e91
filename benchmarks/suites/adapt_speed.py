"""The whole `adapt` command on small, noisy photos: what `identify` gains, and the time."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.report import Table
from benchmarks.small_photos import SmallPhotos, small_photos
from mien import Library


def _named(library: Library, photos: SmallPhotos) -> list[str]:
    right = {
        f.path for f in library.identify(photos.unseen) if f.path and f.name == f.path.parent.name
    }
    wrong = {f.path for f in library.identify(photos.strangers) if f.name}
    return [
        f"{len(right) / len(photos.unseen):.1%} of {len(photos.unseen)}",
        f"{len(wrong)} of {len(photos.strangers)}",
    ]


def run(data: Path) -> Iterator[Table]:
    with tempfile.TemporaryDirectory() as root, Library(Path(root, "a.mien")) as library:
        photos = small_photos(data, Path(root), seed=0)
        library.enroll(photos.known)
        rows = [["Before", *_named(library, photos), ""]]
        start = time.perf_counter()
        library.adapt(photos.hard, general=photos.general)
        seconds = time.perf_counter() - start
        rows.append(["After `adapt`", *_named(library, photos), f"{seconds:.0f} s"])
    yield Table("adapt-identify", ["", "Known people named", "Strangers named", "Time"], rows)
