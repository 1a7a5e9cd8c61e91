"""What a worker does with files. Workers never open the library."""

import hashlib
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import cv2
import xxhash

from mien.library.db.pictures.faces import StoredFace
from mien.library.scan.readings import (
    PREVIEW_SIDE,
    THUMBNAIL_SIDE,
    Copy,
    FileFacts,
    Half,
    Picture,
    Reading,
    Request,
    Searched,
    Unsearched,
)
from mien.media.files.companions import fold
from mien.media.files.kinds import suffix_of
from mien.media.files.pairs import is_half_of
from mien.media.metadata.reader import read_tags
from mien.media.photo.reader import Photo, open_photo
from mien.models.base import Face
from mien.models.catalogue import ModelChoice
from mien.models.loading import load
from mien.models.pipeline.finder import View, find_faces
from mien.models.pipeline.portrait import portrait
from mien.parallel.failures import Failed, attempt

_ROWS_HASHED = 256  # at least; enough to tell any two shots apart
_LARGEST_IN_MEMORY = 2**24  # bytes; filling more fresh memory is slower than reading again
# So much is read ahead of the photo being searched, which keeps a core busy on a slow disk.
_FILES_AHEAD, _BYTES_AHEAD = 12, 2**24


class _Opened(NamedTuple):
    facts: FileFacts
    photo: Photo


def read_files(choice: ModelChoice, requests: Sequence[Request]) -> list[Reading | Failed]:
    """Each file's reading, or why there is none."""
    if not all(request.searched for request in requests):
        load(choice).start_loading()
    readings: list[Reading | Failed] = []
    ahead: deque[tuple[int, Future[Reading | _Opened | Failed]]] = deque()
    with ThreadPoolExecutor(_FILES_AHEAD) as threads:
        while len(readings) < len(requests):
            for request in requests[len(readings) + len(ahead) :]:
                if len(ahead) >= _FILES_AHEAD or sum(size for size, _ in ahead) > _BYTES_AHEAD:
                    break
                ahead.append((request.entry.size, threads.submit(attempt, _open, request)))
            found = ahead.popleft()[1].result()
            readings.append(
                attempt(_search, choice, found) if isinstance(found, _Opened) else found
            )
    return readings


def analyse_photo(choice: ModelChoice, photo: Photo, kind: str = "photo") -> Picture:
    """Find a photo's faces, and describe it for the library."""
    view = View.of(photo)
    return picture_of(view, find_faces(load(choice), view), kind)


def picture_of(view: View, faces: Sequence[Face], kind: str = "photo") -> Picture:
    """Describe a photo whose faces have been found, so that the library can know it again."""
    rows = view.pixels[:: max(1, len(view.pixels) // _ROWS_HASHED)].copy()
    digest = xxhash.xxh3_128(repr((view.photo.size, view.photo.orientation)).encode())
    digest.update(rows.data)
    grey = cv2.cvtColor(cv2.resize(view.pixels, (2 * PREVIEW_SIDE,) * 2), cv2.COLOR_RGB2GRAY)
    preview = cv2.resize(grey, (PREVIEW_SIDE,) * 2, interpolation=cv2.INTER_AREA)
    thumbnail = cv2.resize(preview, (THUMBNAIL_SIDE,) * 2, interpolation=cv2.INTER_AREA)
    stored = [StoredFace.of(face, portrait(view.pixels, view.within(face))) for face in faces]
    return Picture(
        digest.digest(), kind, view.photo.size, stored, thumbnail.tobytes(), preview.tobytes()
    )


def _search(choice: ModelChoice, opened: _Opened) -> Searched:
    return Searched(opened.facts, analyse_photo(choice, opened.photo), load(choice).device)


def _open(request: Request) -> Reading | _Opened:
    """All that waits for the disk."""
    entry = request.entry
    if entry.twin and is_half_of(entry.path, entry.twin):
        return Half()
    if entry.kind == "video":
        return _open_video(request)
    path = Path(entry.path)
    if request.digest or entry.size > _LARGEST_IN_MEMORY:
        digest, photo = request.digest or _digest_of(path), open_photo(path)
    else:
        content = path.read_bytes()
        digest, photo = xxhash.xxh3_128_digest(content), open_photo(content, name=path.name)
    tags = read_tags(entry.path, _own_sidecars(request), photo)
    facts = FileFacts(digest, photo.orientation, photo.taken, tags)
    return Copy(facts) if digest in request.searched else _Opened(facts, photo)


def _digest_of(path: Path) -> bytes:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, xxhash.xxh3_128).digest()


def _own_sidecars(request: Request) -> Sequence[str]:
    """Leave out those of a RAW file that only shares the name; `NAME.xmp` is the RAW file's."""
    entry = request.entry
    if not (request.raw and entry.sidecars) or is_half_of(request.raw, entry.path):
        return entry.sidecars
    own = fold(entry.path)
    return [s for s in entry.sidecars if fold(s).startswith(own) or suffix_of(s) == ".ini"]


def _open_video(request: Request) -> Copy | Unsearched:
    from mien.media.video.reader import open_video
    from mien.media.video.survey import survey_video

    entry = request.entry
    if request.digest:
        video, digest, picture_hash = open_video(entry.path), request.digest, b""
    else:
        survey = survey_video(entry.path)
        video, digest, picture_hash = survey.video, survey.digest, survey.picture_hash
    taken = video.recorded and video.recorded.replace(tzinfo=None).isoformat(timespec="seconds")
    facts = FileFacts(digest, 1, taken or None, read_tags(entry.path, entry.sidecars, None))
    if digest in request.searched:
        return Copy(facts)
    from mien.tracking.tracks import plan_parts

    picture = Picture(picture_hash, "video", video.size, [], duration=video.duration)
    return Unsearched(facts, picture, plan_parts(video))
