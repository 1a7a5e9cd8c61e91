"""What the library asks of a worker about one file, and the answers that it can get."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from mien.media.files.walk import Entry

if TYPE_CHECKING:
    from mien.library.db.pictures.faces import StoredFace
    from mien.media.metadata.reader import Tags
    from mien.models.catalogue import ModelChoice
    from mien.parallel.failures import Failed
    from mien.tracking.tracks import Part

THUMBNAIL_SIDE = 12  # enough to know a picture again, and too little to show a face
PREVIEW_SIDE = 96


@dataclass(frozen=True)
class Request:
    """A file to read."""

    entry: Entry
    searched: tuple[bytes, ...] = ()  # digests of files that it may be a copy of
    digest: bytes | None = None  # its own, if only its sidecars have changed
    raw: str | None = None  # a RAW file named like it, whose sidecars it has been given


@dataclass(frozen=True)
class FileFacts:
    """What belongs to a file, and not to the picture in it."""

    digest: bytes
    orientation: int
    taken: str | None
    tags: "Tags"


@dataclass(frozen=True)
class Picture:
    """What a file shows. `hash` does not change when only metadata does."""

    hash: bytes
    kind: str
    size: tuple[int, int]
    faces: "list[StoredFace]"
    thumbnail: bytes | None = None
    preview: bytes | None = None  # a finer thumbnail, which is compared and never stored
    duration: float | None = None
    track_paths: Sequence[bytes] = ()  # for each face of a video
    partial: bool = False  # a part of the video could not be searched


@dataclass(frozen=True)
class Half:
    """A RAW file or a Live Photo's motion, which the photo named like it stands for."""


@dataclass(frozen=True)
class Copy:
    """Bytes that were searched before, so nothing was decoded."""

    facts: FileFacts


@dataclass(frozen=True)
class Searched:
    facts: FileFacts
    picture: Picture
    device: str
    damage: str | None = None  # why some of a video is left out


@dataclass(frozen=True)
class Unsearched:
    """A video whose parts are still to be searched."""

    facts: FileFacts
    picture: Picture
    parts: "Sequence[Part]"


Reading: TypeAlias = Half | Copy | Searched | Unsearched


def read_batch(choice: "ModelChoice", requests: Sequence[Request]) -> "list[Reading | Failed]":
    """The workers' task. It is named here so that only they import the decoders."""
    from mien.library.scan.reading import read_files

    return read_files(choice, requests)
