"""Turn a user's folder or file into aligned faces of one size."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from mien.datasets.evaluation.array_files import read_arrays
from mien.datasets.labelled_folder import photos_by_person
from mien.errors import MienError, UnreadableFileError
from mien.media.images import Image, as_rgb
from mien.media.photo.reader import PhotoSource, as_photo
from mien.models.base import Detection, FaceModel
from mien.models.pipeline.arcface import SIDE, TEMPLATE
from mien.models.pipeline.finder import View, detect_upright, find_faces
from mien.models.pipeline.geometry import cut, fit_similarity, resized
from mien.numeric.arrays import Array
from mien.people.enrolment import prominent_face
from mien.progress import Progress

logger = logging.getLogger(__name__)

MOST_IMAGES = 20_000

_SAMPLE = 24  # images that decide whether a set is aligned
_THUMBNAIL = 64  # images this small are taken to be face crops
_FILLS_THE_FRAME = 0.45  # of its area
_INNER_FACE = np.s_[:, 20:108, 16:96]  # of an ArcFace crop: brow to chin, without background
_TIGHT_CROP = np.array([(0.25, 0.2), (0.75, 0.2), (0.5, 0.52), (0.3, 0.78), (0.7, 0.78)])


@dataclass(frozen=True)
class FaceSet:
    images: Array  # uint8, (n_faces, height, width) or (n_faces, height, width, 3)
    labels: Array
    was_aligned: bool  # by its owner; otherwise these are ArcFace crops

    def grey_faces(self, images: Array) -> Array:
        """What the classifiers see of `images`, which are this set's, perhaps damaged."""
        if images.ndim == 4:
            images = np.array([cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in images])
        return images if self.was_aligned else images[_INNER_FACE]

    def detections(self, model: FaceModel) -> list[Detection]:
        """Where each face is. A crop that hides it from the detector is like the others."""
        height, width = self.images.shape[1:3]
        if self.was_aligned:
            found = [_landmarks_in_crop(model, image) for image in self.images]
            seen = [landmarks for landmarks in found if landmarks is not None]
            usual = np.median(seen, axis=0) if seen else _TIGHT_CROP * (width, height)
            places = [usual if landmarks is None else landmarks for landmarks in found]
        else:
            places = [TEMPLATE] * len(self.images)
        return [Detection((0, 0, width, height), landmarks, 1.0) for landmarks in places]


def list_images(
    path: Path, image_shape: tuple[int, int] | None
) -> tuple[Sequence[PhotoSource], Array]:
    """The images, as paths or arrays, and their labels."""
    if path.is_dir():
        people = photos_by_person(path)
        sources = [photo for photos in people.values() for photo in photos]
        labels = np.repeat(list(people), [len(photos) for photos in people.values()])
    elif not path.exists():
        raise MienError(f"{path} does not exist.")
    elif path.suffix.lower() in (".npz", ".mat"):
        images, labels = read_arrays(path, image_shape)
        sources = list(images)
    else:
        raise MienError(f"{path} is neither a folder of people's folders nor an .npz or .mat file.")
    if len(sources) > MOST_IMAGES:
        raise MienError(f"{path} has {len(sources):,} images; the limit is {MOST_IMAGES:,}.")
    return sources, labels


def load_face_set(
    sources: Sequence[PhotoSource],
    labels: Array,
    model: FaceModel,
    aligned: bool | None,
    progress: Progress,
) -> FaceSet:
    """Align the faces, unless they are `aligned`; None decides that from a sample."""
    if aligned is None:
        aligned = _look_aligned(sources[:: max(1, len(sources) // _SAMPLE)], model)
    logger.info("Taking the images as aligned faces." if aligned else "Aligning the faces.")
    faces = {}
    for row, view in _views(sources, warn=True):
        face = _reduced(view.pixels) if aligned else _aligned_subject(model, view)
        if face is not None:
            faces[row] = face
        progress("Reading", row + 1, len(sources))
    if not aligned and len(faces) < len(sources):
        logger.warning(
            "Left out %d of %d images, in which no one face stands out. If they are face crops "
            "already, add --aligned.",
            len(sources) - len(faces),
            len(sources),
        )
    if not faces:
        raise MienError("None of the images can be used.")
    ((size, _),) = Counter(face.shape[1::-1] for face in faces.values()).most_common(1)
    images = np.array(
        [cv2.resize(face, size, interpolation=cv2.INTER_AREA) for face in faces.values()]
    )
    is_grey = all((image == image[..., :1]).all() for image in images)
    return FaceSet(images[..., 0].copy() if is_grey else images, labels[list(faces)], aligned)


def _views(sources: Sequence[PhotoSource], *, warn: bool) -> Iterator[tuple[int, View]]:
    for row, source in enumerate(sources):
        try:
            yield row, View.of(as_photo(source))
        except UnreadableFileError as error:
            if warn:
                logger.warning("Left out %s: %s", source, error)


def _look_aligned(sample: Sequence[PhotoSource], model: FaceModel) -> bool:
    """Aligned faces are tiny, or have one size and leave no room around the face."""
    sizes, roomy = set(), []
    for _, view in _views(sample, warn=False):
        width, height = view.photo.size
        sizes.add((width, height))
        if max(width, height) > _THUMBNAIL and (faces := find_faces(model, view)):
            roomy.append(faces[0].box[2] * faces[0].box[3] < _FILLS_THE_FRAME * width * height)
    return not roomy or (len(sizes) == 1 and 2 * sum(roomy) <= len(roomy))


def _reduced(image: Image) -> Image:
    return resized(image, min(1, SIDE / max(image.shape[:2])))


def _aligned_subject(model: FaceModel, view: View) -> Image | None:
    faces = find_faces(model, view)
    if not faces:
        return None
    subject = prominent_face([face.box for face in faces], view.photo.size) if faces[1:] else 0
    if subject is None:
        return None
    landmarks = view.within(faces[subject]).landmarks
    return cut(view.pixels, fit_similarity(landmarks, TEMPLATE), SIDE)


def _landmarks_in_crop(model: FaceModel, crop: Array) -> Array | None:
    """Detectors need some room around a face."""
    scale, margin = _THUMBNAIL / max(crop.shape[:2]), _THUMBNAIL // 2
    framed = as_rgb(np.pad(as_rgb(resized(crop, scale)), [(margin, margin)] * 2 + [(0, 0)], "mean"))
    faces = detect_upright(model.detector, framed, _THUMBNAIL / 3)
    if not faces:
        return None
    return (max(faces, key=lambda face: face.score).landmarks - margin + 0.5) / scale - 0.5
