"""Turn a user's folder, file or arrays into aligned faces of one size."""

import logging
import os
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from mien.datasets.evaluation.array_files import as_images, read_arrays
from mien.datasets.evaluation.contenders import Contender
from mien.datasets.labelled_folder import photos_by_person
from mien.datasets.subjects import THUMBNAIL, landmarks_in_crop, subject_among, usual_landmarks
from mien.errors import MienError
from mien.media.images import Image, as_rgb
from mien.media.photo.reader import PhotoSource, as_photo
from mien.models.base import Detection
from mien.models.catalogue import ModelChoice
from mien.models.loading import load
from mien.models.pipeline.arcface import SIDE, TEMPLATE
from mien.models.pipeline.finder import View, detect_faces
from mien.models.pipeline.geometry import cut, fit_similarity, resized
from mien.models.pipeline.noise import repaired
from mien.numeric.arrays import Array, in_batches
from mien.parallel.failures import Failed, attempt
from mien.parallel.workers import on_all_cores
from mien.progress import Progress

logger = logging.getLogger(__name__)

MOST_IMAGES = 20_000

_SAMPLE = 24  # images that decide whether a set is aligned
_WORTH_A_POOL = 300  # photos
_FILLS_THE_FRAME = 0.45  # of its area
_INNER_FACE = np.s_[:, 20:108, 16:96]  # of an ArcFace crop: brow to chin, without background


class Labelled(NamedTuple):
    """The data as the user gave it."""

    sources: Sequence[PhotoSource]  # empty if `values` are no images
    labels: Array
    values: Array | None = None  # a row for each label, if the data is an array in memory


class Inputs(NamedTuple):
    """What one method gets."""

    X: Array
    seconds_each: float = 0.0  # that making a row took


@dataclass(frozen=True)
class FaceSet:
    images: Array  # uint8, (n_faces, height, width) or (n_faces, height, width, 3)
    rows: Array  # of the data, from which the faces come
    was_aligned: bool  # by its owner; otherwise these are ArcFace crops
    values: Array | None = None  # the user's own numbers, where the images only restate them
    _landmarks: dict[ModelChoice, list[Array]] = field(default_factory=dict)

    def part(self, mask: Array) -> "FaceSet":
        values = None if self.values is None else self.values[mask]
        return FaceSet(self.images[mask], self.rows[mask], self.was_aligned, values)

    def without_values(self) -> "FaceSet":
        return replace(self, values=None)

    def grey(self, images: Array) -> Array:
        """What the classifiers see of `images`, which are this set's, perhaps damaged."""
        if images.ndim == 4:
            images = np.array([cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in images])
        return images if self.was_aligned else images[_INNER_FACE]

    def inputs(self, contender: Contender, images: Array) -> Inputs:
        if isinstance(contender.sees, ModelChoice):
            return self._embedded(contender.sees, images, fitted=contender.estimator is None)
        if contender.sees != "rows":
            return Inputs(self.grey(images) if contender.sees == "grey" else images)
        rows = self.grey(images) / np.float32(255) if self.values is None else self.values
        return Inputs(rows.reshape(len(rows), -1))

    def _embedded(self, choice: ModelChoice, images: Array, *, fitted: bool) -> Inputs:
        model, box = load(choice), (0, 0, images.shape[2], images.shape[1])
        if choice not in self._landmarks:
            self._landmarks[choice] = self._find_landmarks(choice)
        detections = [Detection(box, landmarks, 1.0) for landmarks in self._landmarks[choice]]

        def embed(rows: Array) -> Array:
            pairs = ((repaired(as_rgb(images[row])), detections[row]) for row in rows)
            return model.embedder.embed([model.embedder.align(*pair) for pair in pairs])

        embed(np.arange(1))  # a model's first call sets it up
        start = time.perf_counter()
        vectors = in_batches(embed, np.arange(len(images)))
        vectors = model.thresholds.fitted(vectors) if fitted else vectors
        return Inputs(vectors, (time.perf_counter() - start) / len(images))

    def _find_landmarks(self, choice: ModelChoice) -> list[Array]:
        """In the undamaged images. A crop that hides its face is taken to be like the others."""
        if not self.was_aligned:
            return [TEMPLATE] * len(self.images)
        found = [landmarks_in_crop(load(choice), image) for image in self.images]
        seen = [landmarks for landmarks in found if landmarks is not None]
        usual = np.median(seen, axis=0) if seen else usual_landmarks(*self.images.shape[1:3])
        return [usual if landmarks is None else landmarks for landmarks in found]


def list_images(data: Any, image_shape: tuple[int, int] | None, *, needs_images: bool) -> Labelled:
    """Unless the methods `needs_images`, flat rows in memory may hold any features."""
    if not isinstance(data, str | os.PathLike):
        labelled = _in_memory(data, image_shape, needs_images)
    elif (path := Path(data).expanduser()).is_dir():
        people = photos_by_person(path)
        sources = [photo for photos in people.values() for photo in photos]
        labelled = Labelled(sources, np.repeat(list(people), list(map(len, people.values()))))
    elif not path.exists():
        raise MienError(f"{path} does not exist.")
    elif path.suffix.lower() in (".npz", ".mat"):
        images, labels = read_arrays(path, image_shape)
        labelled = Labelled(list(images), labels)
    else:
        raise MienError(f"{path} is neither a folder of people's folders nor an .npz or .mat file.")
    check_count(len(labelled.labels))
    return labelled


def check_count(images: int) -> None:
    if images > MOST_IMAGES:
        raise MienError(f"The data has {images:,} images; the limit is {MOST_IMAGES:,}.")


def _in_memory(data: Any, image_shape: tuple[int, int] | None, needs_images: bool) -> Labelled:
    if not (isinstance(data, tuple | list) and len(data) == 2 and hasattr(data[0], "__len__")):
        raise MienError("`data` is a folder, an .npz or .mat file, or a pair (images, labels).")
    given, labels = data[0], np.ravel(data[1])
    labels = labels.astype(str) if labels.dtype == object else labels
    if len(given) != len(labels) or not len(labels):
        raise MienError(f"Each image needs one label; got {len(given)} and {len(labels)}.")
    check_count(len(labels))
    items = np.asarray(given) if hasattr(given, "shape") else given
    if not all(isinstance(item, np.ndarray | list) for item in items):
        if isinstance(items[0], np.number | float | int):
            raise MienError("Each image is an array or a photo; got a single number.")
        return Labelled(list(items), labels)
    if len({np.shape(item) for item in items}) > 1:
        return Labelled([np.asarray(item) for item in items], labels)
    values = np.asarray(items)
    if values.ndim == 2 and not needs_images:
        return Labelled([], labels, values)
    return Labelled(list(as_images(values, image_shape)), labels, values)


def load_face_set(
    labelled: Labelled,
    rows: Array,
    finder: Callable[[], ModelChoice],
    aligned: bool | None,
    progress: Progress,
    *,
    guess: bool,
) -> FaceSet:
    """Align the faces of these `rows`, unless they are `aligned`; None decides from a sample.

    With `guess`, a photo in which no face stands out gives its most central one.
    """
    if not labelled.sources and labelled.values is not None:
        return FaceSet(np.empty((len(rows), 0, 0), np.uint8), rows, True, labelled.values[rows])
    sources = [labelled.sources[row] for row in rows.tolist()]
    if aligned is None:
        aligned = _seem_aligned(sources[:: max(1, len(sources) // _SAMPLE)], finder)
    logger.info("Taking the images as aligned faces." if aligned else "Aligning the faces.")
    choice = None if aligned else finder()
    are_files = all(isinstance(source, str | os.PathLike) for source in sources)
    few = _WORTH_A_POOL if choice and are_files else len(sources)
    read = partial(_aligned_subject, choice, guess) if choice else _reduced
    faces = {}
    outcomes = on_all_cores(read, sources, "Reading", progress, choice=choice, few=few)
    for row, (source, face) in zip(rows.tolist(), outcomes, strict=True):
        if isinstance(face, Failed):
            logger.warning("Left out %s: %s", source if are_files else f"image {row}", face.reason)
        elif face is not None:
            faces[row] = face
    if not aligned and len(faces) < len(sources):
        logger.warning(
            "Left out %d of %d images, in which no one face stands out. If they are face crops "
            "already, set `aligned`.",
            len(sources) - len(faces),
            len(sources),
        )
    if not faces:
        raise MienError("None of the images can be used.")
    found = FaceSet(_of_one_size(list(faces.values())), np.array(list(faces)), aligned)
    if aligned and labelled.values is not None:
        return replace(found, values=labelled.values[found.rows])
    return found


def _of_one_size(faces: list[Image]) -> Array:
    ((size, _),) = Counter(face.shape[1::-1] for face in faces).most_common(1)
    images = np.array([cv2.resize(face, size, interpolation=cv2.INTER_AREA) for face in faces])
    is_grey = all((image == image[..., :1]).all() for image in images)
    return images[..., 0].copy() if is_grey else images


def _seem_aligned(sample: Sequence[PhotoSource], finder: Callable[[], ModelChoice]) -> bool:
    """Aligned faces are tiny, or have one size and leave no room around the face."""

    def size_and_face(source: PhotoSource) -> tuple[tuple[int, int], float | None]:
        photo = as_photo(source)
        faces = detect_faces(load(finder()), photo) if max(photo.size) > THUMBNAIL else []
        return photo.size, np.prod(faces[0].box[2:]) / np.prod(photo.size) if faces else None

    seen = [attempt(size_and_face, source) for source in sample]
    readable = [each for each in seen if not isinstance(each, Failed)]
    roomy = [share < _FILLS_THE_FRAME for _, share in readable if share]
    return not roomy or (len({size for size, _ in readable}) == 1 and 2 * sum(roomy) <= len(roomy))


def _reduced(source: PhotoSource) -> Image:
    image = View.of(as_photo(source)).pixels
    return resized(image, min(1, SIDE / max(image.shape[:2])))


def _aligned_subject(choice: ModelChoice, guess: bool, source: PhotoSource) -> Image | None:
    view = View.of(as_photo(source))
    faces = detect_faces(load(choice), view)
    subject = subject_among([face.box for face in faces], view.photo.size, guess=guess)
    if subject is None:
        return None
    return cut(view.pixels, fit_similarity(view.within(faces[subject]).landmarks, TEMPLATE), SIDE)
