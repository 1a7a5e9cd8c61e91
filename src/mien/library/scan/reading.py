"""What a worker does with one file. Workers never open the library."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import cv2
import xxhash

from mien.errors import UnreadableFileError
from mien.library.db.faces import StoredFace
from mien.media.files.walk import Entry
from mien.media.metadata.reader import Tags, read_tags
from mien.media.photo.reader import Photo, open_photo
from mien.models.catalogue import ModelChoice
from mien.models.loading import load
from mien.models.pipeline.finder import View, find_faces
from mien.models.pipeline.portrait import portrait

if TYPE_CHECKING:
    from mien.media.video.reader import Video
    from mien.tracking.tracks import Part

Result = TypeVar("Result")

THUMBNAIL_SIDE = 12  # enough to know a picture again, and too little to show a face
_ROWS_HASHED = 256  # at least; enough to tell any two shots apart
_LONGEST_LIVE_PHOTO = 4.0  # seconds


@dataclass(frozen=True)
class Picture:
    """What a file shows. `hash` does not change when only metadata does."""

    hash: bytes
    kind: str
    size: tuple[int, int]
    faces: list[StoredFace]
    thumbnail: bytes | None = None
    duration: float | None = None


@dataclass(frozen=True)
class Reading:
    """What was learnt of a file; `picture` is None if it was not decoded."""

    digest: bytes
    orientation: int = 1
    taken: str | None = None
    tags: Tags = field(default_factory=Tags)
    picture: Picture | None = None
    known_picture: int | None = None  # filled in by the library, for bytes it has seen
    parts: Sequence["Part"] = ()  # of a video, still to be searched
    is_live_half: bool = False  # the motion of a Live Photo, which its still stands for


def read_files(choice: ModelChoice | None, entries: Sequence[Entry]) -> list[Reading | str]:
    """Each file's reading, or why there is none. With no model, nothing is decoded."""
    return [attempt(partial(_read, choice, entry)) for entry in entries]


def attempt(work: Callable[[], Result]) -> Result | str:
    """One odd file must not end a scan, whatever it does to a decoder."""
    try:
        return work()
    except UnreadableFileError as error:
        return str(error)
    except OSError as error:
        return (error.strerror or str(error)).lower()
    except (MemoryError, cv2.error, ValueError, ArithmeticError) as error:
        return f"processing failed ({type(error).__name__}: {error})"


def analyse_photo(choice: ModelChoice, photo: Photo, kind: str = "photo") -> Picture:
    view = View.of(photo)
    faces = [
        StoredFace.of(face, portrait(view.pixels, view.within(face)))
        for face in find_faces(load(choice), view)
    ]
    rows = view.pixels[:: max(1, len(view.pixels) // _ROWS_HASHED)].copy()
    digest = xxhash.xxh3_128(repr((photo.size, photo.orientation)).encode())
    digest.update(rows.data)
    sparse = cv2.resize(rows, (8 * THUMBNAIL_SIDE, 8 * THUMBNAIL_SIDE))
    small = cv2.resize(sparse, (THUMBNAIL_SIDE, THUMBNAIL_SIDE), interpolation=cv2.INTER_AREA)
    thumbnail = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY).tobytes()
    return Picture(digest.digest(), kind, photo.size, faces, thumbnail)


def _read(choice: ModelChoice | None, entry: Entry) -> Reading:
    with open(entry.path, "rb") as stream:  # noqa: PTH123
        digest = hashlib.file_digest(stream, xxhash.xxh3_128).digest()
    if entry.kind == "video":
        return _read_video(entry, digest, plan=choice is not None)
    photo = open_photo(Path(entry.path))
    tags = read_tags(entry.path, entry.sidecars, photo)
    picture = analyse_photo(choice, photo) if choice else None
    return Reading(digest, photo.orientation, photo.taken, tags, picture)


def _read_video(entry: Entry, digest: bytes, *, plan: bool) -> Reading:
    from mien.media.video.reader import open_video, packets_of

    video = open_video(entry.path)
    if entry.twin and _is_live_half(video, entry.twin):
        return Reading(digest, is_live_half=True)
    taken = video.recorded and video.recorded.replace(tzinfo=None).isoformat(timespec="seconds")
    reading = Reading(digest, 1, taken or None, read_tags(entry.path, entry.sidecars, None))
    if not plan:
        return reading
    from mien.tracking.tracks import plan_parts

    coded = xxhash.xxh3_128(repr((video.size, video.orientation, round(video.duration))).encode())
    for packet in packets_of(video.path):
        coded.update(memoryview(packet))
    unsearched = Picture(coded.digest(), "video", video.size, [], duration=video.duration)
    return replace(reading, picture=unsearched, parts=plan_parts(video))


def _is_live_half(video: "Video", still: str) -> bool:
    """Ids decide where both files kept theirs; exports often strip them."""
    photo = attempt(lambda: open_photo(Path(still)))
    if isinstance(photo, str):
        return False
    if photo.live_id and video.live_photo_id:
        return photo.live_id == video.live_photo_id
    return video.duration <= _LONGEST_LIVE_PHOTO
