"""From a photo to its faces: choose the resolution, repair, detect, align and embed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from mien.errors import MienError
from mien.media.images import Box, Image, iou
from mien.media.photo.reader import SHRINKS, Photo
from mien.models.base import Detection, Detector, Face, FaceModel
from mien.models.pipeline.arcface import SIDE
from mien.models.pipeline.geometry import moved, similarity
from mien.models.pipeline.noise import repaired
from mien.models.pipeline.quality import rate_quality, sharpness
from mien.models.pipeline.turned_faces import with_turned_faces

LEAST_SCORE = 0.7

_SMALLEST_SHARE = 0.023  # of the short side, with a margin under the promised 2.5%
_ALWAYS_FOUND = 75  # pixels, with a margin under the promised 100; matters in panoramas
_TOO_FEW_PIXELS = 9
_NATIVE_SMALLEST = 18
_DECODED_SMALLEST = 25  # pixels that the smallest face keeps in a reduced decode
_ENOUGH_TO_EMBED = 44
_SHARP_AT = (0.17, 0.011)  # the sharpness of a crisp face rises with its width like this


@dataclass(frozen=True)
class View:
    """A photo decoded at some scale."""

    photo: Photo
    pixels: Image

    @classmethod
    def of(cls, photo: Photo, min_size: float | None = None) -> "View":
        """Decode no more pixels than the smallest face sought needs."""
        smallest = min(smallest_face(photo.size, min_size), smallest_face(photo.size))
        # A large `min_size` allows a coarser decode only while its faces still fill a crop.
        limit = max(smallest / _DECODED_SMALLEST, (min_size or 0) / SIDE)
        fitting = [shrink for shrink in SHRINKS if shrink <= limit]
        photo = photo.for_searching()
        return cls(photo, photo.pixels(max(fitting, default=1)))

    @property
    def scale(self) -> float:
        return max(self.pixels.shape[:2]) / max(self.photo.size)

    def within(self, detection: Detection) -> Detection:
        """A detection in the photo's pixels, moved into this view's."""
        return moved(detection, similarity(self.scale, 0))

    def box_within(self, box: Box) -> Box:
        x, y, width, height = (side * self.scale for side in box)
        return x, y, width, height


def smallest_face(size: Sequence[int], min_size: float | None = None) -> float:
    """The size in pixels from which faces are sought in a picture of this size."""
    if min_size is not None:
        if not 0 < min_size < math.inf:
            raise MienError(f"min_size is a number of pixels above 0; got {min_size}.")
        # Faces just over the limit are found more surely by a search that starts under it.
        return max(0.75 * min(min_size, min(size) / 4), _TOO_FEW_PIXELS)
    smallest = min(_SMALLEST_SHARE * min(size), _ALWAYS_FOUND)
    # Enlarging a thumbnail would only find faces that no one could recognise.
    return smallest if smallest >= _TOO_FEW_PIXELS else _NATIVE_SMALLEST


def detect_faces(
    model: FaceModel, source: Photo | View, *, min_size: float | None = None
) -> list[Detection]:
    """As `find_faces`, without embedding or rating the faces."""
    view = source if isinstance(source, View) else View.of(source, min_size)
    found = _search(model.detector, view, repaired(view.pixels), min_size)
    placed = (moved(face, similarity(1 / view.scale, 0)) for face in found)
    return [replace(face, box=_inside(face.box, view.photo.size)) for face in placed]


def _search(
    detector: Detector, view: View, image: Image, min_size: float | None
) -> list[Detection]:
    smallest = smallest_face(view.photo.size, min_size) * view.scale
    found = detect_any_way_up(detector, image, smallest)
    large = (face for face in found if max(face.box[2:]) >= (min_size or 0) * view.scale)
    return sorted(large, key=lambda face: -face.box[2] * face.box[3])


def find_faces(
    model: FaceModel, source: Photo | View, *, min_size: float | None = None
) -> list[Face]:
    """Detect, embed and rate every face in a photo.

    Parameters
    ----------
    model : FaceModel
    source : Photo or View
    min_size : float, optional
        Seek faces from this many pixels on their longer side, and drop smaller ones. By default
        they are sought from 2.5% of the photo's short side, and none that is found is dropped.

    Returns
    -------
    list of Face
        The largest first, in the photo's upright pixels.

    Raises
    ------
    UnreadableFileError
        If the photo cannot be decoded.
    """
    model.start_loading()
    view = source if isinstance(source, View) else View.of(source, min_size)
    image = repaired(view.pixels)
    found = _search(model.detector, view, image, min_size)
    crops = cut_faces(model, view.pixels, found, image)
    small = [i for i, face in enumerate(found) if view.scale < 1 and _lacks_pixels(face, crops[i])]
    found = [moved(face, similarity(1 / view.scale, 0)) for face in found]
    if small:
        finer = _cut_at_full_size(model, view.photo, [found[i] for i in small])
        for i, crop in zip(small, finer, strict=True):
            crops[i] = crop
    return _faces(model, found, crops, view.photo.size, twice=image is not view.pixels)


def _cut_at_full_size(model: FaceModel, photo: Photo, found: Sequence[Detection]) -> list[Image]:
    boxes = (face.box for face in found)
    regions = [_inside((x - w, y - h, 3 * w, 3 * h), photo.size) for x, y, w, h in boxes]
    return [
        cut_faces(model, part, [moved(face, similarity(1, -complex(*region[:2])))])[0]
        for face, region, part in zip(found, regions, photo.regions(regions), strict=True)
    ]


def cut_faces(
    model: FaceModel, pixels: Image, found: Sequence[Detection], cleaned: Image | None = None
) -> list[Image]:
    """Align faces for embedding. `cleaned` is `repaired(pixels)`, if that is at hand."""
    cleaned = repaired(pixels) if cleaned is None else cleaned
    # The smoothing that helps a large face is wider than a small one's features.
    is_small = [cleaned is not pixels and face.box[2] < _ENOUGH_TO_EMBED for face in found]
    detailed = repaired(pixels, gently=True) if any(is_small) else cleaned
    return [
        model.embedder.align(detailed if small else cleaned, face)
        for face, small in zip(found, is_small, strict=True)
    ]


def embed_faces(model: FaceModel, image: Image, detections: Sequence[Detection]) -> list[Face]:
    """Embed and rate faces that were already found in `image`."""
    crops = [model.embedder.align(image, face) for face in detections]
    return _faces(model, detections, crops, (image.shape[1], image.shape[0]))


def find_face_in(model: FaceModel, view: View, box: Box) -> Face | None:
    """Look harder where someone says that there is a face."""
    x, y, width, height = view.box_within(box)
    left, top = int(max(0, x - width / 2)), int(max(0, y - height / 2))
    region = view.pixels[top : int(y + 1.5 * height) + 1, left : int(x + 1.5 * width) + 1]
    if min(region.shape[:2]) < _TOO_FEW_PIXELS:
        return None
    region = repaired(region.copy())
    back = similarity(1 / view.scale, complex(left, top) / view.scale)
    smallest = max(min(width, height) / 4, 3)
    hints = model.detector.detect(region, smallest)
    upright = [face for face in hints if face.score >= LEAST_SCORE]
    for face in *with_turned_faces(model.detector, region, upright, smallest, LEAST_SCORE), *hints:
        if iou((placed := moved(face, back)).box, box) > 0.25:
            return _faces(model, [placed], [model.embedder.align(region, face)], view.photo.size)[0]
    return None


def detect_upright(detector: Detector, image: Image, smallest: float) -> list[Detection]:
    return [face for face in detector.detect(image, smallest) if face.score >= LEAST_SCORE]


def detect_any_way_up(detector: Detector, image: Image, smallest: float) -> list[Detection]:
    """Also find the faces that lie on their side or upside down, with no tag to say so."""
    upright = detect_upright(detector, image, smallest)
    return with_turned_faces(detector, image, upright, smallest, LEAST_SCORE)


def _lacks_pixels(face: Detection, crop: Image) -> bool:
    """Whether a face is small here, yet as sharp as its few pixels allow."""
    width = face.box[2]
    return width < _ENOUGH_TO_EMBED and sharpness(crop) > _SHARP_AT[0] + _SHARP_AT[1] * width


def _faces(
    model: FaceModel,
    found: Sequence[Detection],
    crops: Sequence[Image],
    size: Sequence[int],
    *,
    twice: bool = False,
) -> list[Face]:
    """`twice` adds each face's mirror image, which is worth its cost on damaged photos only."""
    if not found:
        return []
    vectors = model.embedder.embed(crops)
    if twice:
        vectors += model.embedder.embed([cv2.flip(crop, 1) for crop in crops])
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return [
        Face(_inside(face.box, size), face.landmarks, face.score, vector,
             rate_quality(face, crop), model.identity)
        for face, crop, vector in zip(found, crops, vectors, strict=True)
    ]  # fmt: skip


def _inside(box: Box, size: Sequence[int]) -> tuple[int, int, int, int]:
    """Whole pixels, cut at the picture's edge."""
    left, top = (min(max(round(box[i]), 0), size[i] - 1) for i in (0, 1))
    right, bottom = (min(round(box[i] + box[i + 2]), size[i]) for i in (0, 1))
    return left, top, max(right - left, 1), max(bottom - top, 1)
