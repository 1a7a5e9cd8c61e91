"""The faces in a folder for each person, found on every core."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from mien.errors import MienError, UnreadableFileError
from mien.media.images import Image
from mien.media.photo.reader import open_photo
from mien.models.base import Detection, Face
from mien.models.catalogue import ModelChoice
from mien.models.loading import load
from mien.models.pipeline.finder import View, cut_faces, find_faces
from mien.models.pipeline.portrait import portrait
from mien.parallel.failures import Failed
from mien.parallel.workers import on_all_cores
from mien.progress import Progress, silent

logger = logging.getLogger(__name__)

FEW_PHOTOS = 32  # are read sooner than a pool starts


@dataclass(frozen=True)
class Place:
    """Where a face is; `moment` is the time of its frame in a video."""

    path: Path
    detection: Detection
    moment: float | None = None


@dataclass(frozen=True)
class LabelledFace:
    """A face in a photo that is said to show `label`, who may be another face in it."""

    path: Path
    label: str
    face: Face

    @property
    def place(self) -> Place:
        return Place(self.path, self.face)


def read_labelled(
    photos: Mapping[str, Sequence[Path]], choice: ModelChoice, progress: Progress = silent
) -> list[LabelledFace]:
    """Find every face. Photos that are unreadable or show none are left out, with a message."""
    label_of = {path: label for label, paths in photos.items() for path in paths}
    found = []
    read = partial(_read, choice)
    for path, faces in on_all_cores(
        read, list(label_of), "Reading", progress, choice=choice, few=FEW_PHOTOS
    ):
        if isinstance(faces, Failed) or not faces:
            logger.warning("Skipped %s: %s", path, getattr(faces, "reason", "no face found"))
        else:
            found += [LabelledFace(path, label_of[path], face) for face in faces]
    if not found:
        raise MienError(f"Found no face in any of the {len(label_of)} photos.")
    return found


def aligned_crop(choice: ModelChoice, place: Place) -> Image:
    """Cut a face out of its file as a scan does for embedding it."""
    pixels, detection = _pixels_around(place)
    return cut_faces(load(choice), pixels, [detection])[0]


def portrait_at(place: Place) -> bytes:
    return portrait(*_pixels_around(place))


def _pixels_around(place: Place) -> tuple[Image, Detection]:
    if place.moment is None:
        view = View.of(open_photo(place.path))
        return view.pixels, view.within(place.detection)
    from mien.media.video.reader import open_video

    for frame in open_video(place.path).frames(place.moment):
        return frame.rgb(), place.detection
    raise UnreadableFileError(f"it has no frame at {place.moment:.2f} s")


def _read(choice: ModelChoice, path: Path) -> list[Face]:
    return find_faces(load(choice), open_photo(path))
