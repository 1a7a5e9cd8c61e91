"""Detect, compare and verify faces, with no library."""

import os
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from mien.errors import MienError, NoFaceError, UnreadableFileError
from mien.media.photo.reader import PhotoSource, as_photo
from mien.models.base import Face, FaceModel
from mien.models.catalogue import requested_model
from mien.models.loading import load_model
from mien.models.pipeline.finder import find_faces

StrPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Comparison:
    """`score` is a cosine, and `same` says whether it reaches `threshold`."""

    same: bool
    score: float
    threshold: float
    faces: tuple[int, int] = field(default=(1, 1), repr=False)  # how many each side had

    def __bool__(self) -> bool:
        return self.same


def detect(
    photo: PhotoSource, *, model: StrPath | None = None, models: StrPath | None = None
) -> list[Face]:
    """The faces in a path, a PIL image or an array, the largest first; none is an empty list."""
    return faces_in(_model(model, models), photo)


def verify(
    a: PhotoSource, b: PhotoSource, *, model: StrPath | None = None, models: StrPath | None = None
) -> Comparison:
    """Do two photos show one person? Compares their best-matching faces.

    Raises `NoFaceError` if either shows none.
    """
    loaded = _model(model, models)
    sides = [required_faces(loaded, photo) for photo in (a, b)]
    first, second = (np.array([face.embedding for face in faces]) for faces in sides)
    return _judged(float((first @ second.T).max()), loaded, (len(first), len(second)))


def compare(
    a: Face | ArrayLike,
    b: Face | ArrayLike,
    *,
    model: StrPath | None = None,
    models: StrPath | None = None,
) -> Comparison:
    """Compare faces from `detect`, or embeddings made by `model`."""
    identities = {face.model for face in (a, b) if isinstance(face, Face)}
    if len(identities) > 1:
        raise MienError(
            f"Cannot compare faces from different models: {' and '.join(sorted(identities))}."
        )
    loaded = _seen.get(next(iter(identities), "")) or _model(model, models)
    if identities - {loaded.identity}:
        raise MienError(f"These faces come from the model {identities.pop()}; pass it as `model`.")
    try:
        first, second = (np.asarray(getattr(f, "embedding", f), np.float32) for f in (a, b))
    except (TypeError, ValueError):
        raise MienError("Give one face or embedding on each side; `detect` lists faces.") from None
    if first.ndim != 1 or first.shape != second.shape:
        raise MienError(
            f"Embeddings are vectors of one length; got {first.shape} and {second.shape}."
        )
    lengths = float(np.linalg.norm(first) * np.linalg.norm(second))
    if not 0 < lengths < np.inf:
        raise MienError("An embedding is all zeros, or holds a value that is not finite.")
    return _judged(float(first @ second) / lengths, loaded, (1, 1))


def faces_in(model: FaceModel, photo: PhotoSource) -> list[Face]:
    """As `find_faces`, with the file's name in any error."""
    try:
        return find_faces(model, as_photo(photo))
    except UnreadableFileError as error:
        raise UnreadableFileError(f"Cannot read {describe(photo)}: {error}") from error


def required_faces(model: FaceModel, photo: PhotoSource) -> list[Face]:
    if faces := faces_in(model, photo):
        return faces
    raise NoFaceError(f"Found no face in {describe(photo)}.")


def describe(photo: PhotoSource) -> str:
    return os.fspath(photo) if isinstance(photo, str | os.PathLike) else "the image"


def _judged(score: float, model: FaceModel, faces: tuple[int, int]) -> Comparison:
    return Comparison(
        score >= model.thresholds.verify, min(score, 1.0), model.thresholds.verify, faces
    )


_seen: dict[str, FaceModel] = {}  # so that `compare` knows the thresholds of any face from `detect`


def _model(name: StrPath | None, folder: StrPath | None) -> FaceModel:
    return _checked_once(
        requested_model(name), os.fspath(folder or os.environ.get("MIEN_MODELS", ""))
    )


@lru_cache(maxsize=8)
def _checked_once(name: str | None, folder: str) -> FaceModel:
    model = load_model(name, folder)
    _seen[model.identity] = model
    return model
