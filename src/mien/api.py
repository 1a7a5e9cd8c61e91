"""Detect, compare, match and track faces, with no library. Threads may share every call."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, overload

import numpy as np

from mien.errors import MienError, NoFaceError, UnreadableFileError
from mien.media.images import Box
from mien.media.photo.reader import PhotoSource, as_photo
from mien.models.base import Detection, Face, FaceModel
from mien.models.embeddings import Embeddings, FaceLike
from mien.models.loading import load_model
from mien.models.pipeline.finder import detect_faces, find_faces
from mien.tracking.live import TrackedFace, track_frames

StrPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Comparison:
    """Whether two faces are one person. It is true when `same` is.

    Attributes
    ----------
    same : bool
        Whether `score` reaches `threshold`.
    score : float
        The fitted cosine, up to 1; higher is more alike.
    threshold : float
    faces : tuple of two int
        How many faces each side had.
    boxes : tuple of two boxes, or None
        From `verify`: where the face that gave the score is in each photo.
    """

    same: bool
    score: float
    threshold: float
    faces: tuple[int, int] = field(default=(1, 1), repr=False)
    boxes: tuple[Box, Box] | None = field(default=None, repr=False, compare=False)

    def __bool__(self) -> bool:
        return self.same


@dataclass(frozen=True)
class Match:
    """Which of the known faces one face is. It is true unless that is a stranger.

    Attributes
    ----------
    index : int or None
        The row of `known`, or None for a stranger.
    score : float
        The fitted cosine to the nearest row, also for a stranger.
    threshold : float
        The score from which this face is matched, among this many rows.
    """

    index: int | None
    score: float
    threshold: float

    def __bool__(self) -> bool:
        return self.index is not None


@overload
def detect(
    photo: PhotoSource,
    *,
    embed: Literal[True] = True,
    min_size: float | None = None,
    model: StrPath | None = None,
    models: StrPath | None = None,
) -> list[Face]: ...
@overload
def detect(
    photo: PhotoSource,
    *,
    embed: bool,
    min_size: float | None = None,
    model: StrPath | None = None,
    models: StrPath | None = None,
) -> list[Detection]: ...
def detect(
    photo: PhotoSource,
    *,
    embed: bool = True,
    min_size: float | None = None,
    model: StrPath | None = None,
    models: StrPath | None = None,
) -> list[Face] | list[Detection]:
    """Find the faces in a photo.

    Parameters
    ----------
    photo : path, bytes, open binary file, PIL image or RGB array
    embed : bool, default True
        If False, only say where the faces are, which is quicker.
    min_size : float, optional
        Seek faces whose longer side has at least this many pixels. By default from about a fortieth
        of the photo's short side. A larger size is quicker.
    model : str or path, optional
        `sface`, `classic` or an ONNX file. By default `MIEN_MODEL`, and else `sface`.
    models : path, optional
        A folder that holds the model files. By default `MIEN_MODELS`, and else a download.

    Returns
    -------
    list of Face, or of Detection if `embed` is False
        The largest first; empty if there is none.

    Raises
    ------
    UnreadableFileError
        If the content is no photo.

    Examples
    --------
    >>> detect(np.zeros((100, 100, 3), np.uint8))
    []
    """
    loaded = _model(model, models)
    with _naming(photo):
        return (find_faces if embed else detect_faces)(loaded, as_photo(photo), min_size=min_size)


def verify(
    a: PhotoSource, b: PhotoSource, *, model: StrPath | None = None, models: StrPath | None = None
) -> Comparison:
    """Say whether two photos show one person, by their best-matching pair of faces.

    Parameters
    ----------
    a, b : path, bytes, open binary file, PIL image or RGB array
    model, models : optional
        As for `detect`.

    Returns
    -------
    Comparison
        Its `boxes` say where the two faces are.

    Raises
    ------
    NoFaceError
        If either photo shows no face.
    UnreadableFileError
        If either is no photo.
    """
    loaded = _model(model, models)
    first, second = (required_faces(loaded, photo) for photo in (a, b))
    scores = loaded.thresholds.scores(Embeddings.of(first).vectors, Embeddings.of(second).vectors)
    row, column = divmod(int(scores.argmax()), len(second))
    score, threshold = float(scores.max()), loaded.thresholds.verify
    counts, boxes = (len(first), len(second)), (first[row].box, second[column].box)
    return Comparison(score >= threshold, score, threshold, counts, boxes)


def compare(
    a: FaceLike, b: FaceLike, *, model: StrPath | None = None, models: StrPath | None = None
) -> Comparison:
    """Say whether two faces are one person.

    The threshold is meant for one pair. To look a face up among many, call `match`: in a loop over
    `compare`, each known person is one more chance to accept a stranger.

    Parameters
    ----------
    a, b : Face or embedding
    model, models : optional
        The model that made the embeddings, as for `detect`.

    Returns
    -------
    Comparison

    Raises
    ------
    MienError
        If a side is not one face, or was made by another model.
    """
    if any(isinstance(side, list) and any(isinstance(f, Face) for f in side) for side in (a, b)):
        raise MienError("Give one face or embedding on each side; `detect` lists faces.")
    both = Embeddings.of([a, b])
    thresholds = _maker_of([both], model, models).thresholds
    score = float(thresholds.scores(*both.vectors))
    return Comparison(score >= thresholds.verify, score, thresholds.verify)


def match(
    faces: FaceLike | Iterable[FaceLike],
    known: FaceLike | Iterable[FaceLike],
    *,
    model: StrPath | None = None,
    models: StrPath | None = None,
) -> list[Match]:
    """Look faces up among embeddings that you keep yourself.

    The threshold rises with the number of rows in `known`, so that at most 1% of strangers are
    matched however many there are. Each face is judged by itself.

    Parameters
    ----------
    faces : Face, embedding, a list of either, or an array of shape (n_faces, n_dimensions)
    known : list of Face or of embeddings, or an array of shape (n_known, n_dimensions)
        A person may have several rows.
    model, models : optional
        The model that made the embeddings, as for `detect`.

    Returns
    -------
    list of Match
        One for each face, in their order.

    Raises
    ------
    MienError
        If the embeddings were made by another model, or one is zero or not finite.

    Examples
    --------
    >>> known = np.random.default_rng(0).normal(size=(50, 128))
    >>> [found.index for found in match([known[7], -known[7]], known)]
    [7, None]
    """
    from mien.people.gallery import Gallery

    sought, rows = Embeddings.of(faces), Embeddings.of(known)
    thresholds = _maker_of([sought, rows], model, models).thresholds
    if not len(rows.vectors) or not len(sought.vectors):
        return [Match(None, 0.0, thresholds.identify_among(1))] * len(sought.vectors)
    gallery = Gallery(rows.vectors, np.arange(len(rows.vectors)), thresholds)
    return [
        Match(found.person, found.score, found.threshold)
        for found in gallery.match(sought.vectors, sought.quality)
    ]


def track(
    frames: Iterable[PhotoSource],
    *,
    rate: float = 30.0,
    model: StrPath | None = None,
    models: StrPath | None = None,
) -> Iterator[list[TrackedFace]]:
    """Follow the faces in a stream of frames, such as a camera's.

    Each frame is answered before the next is asked for. `Library.track` also gives names.

    Parameters
    ----------
    frames : iterable of RGB arrays, or of photos in any other form
    rate : float, default 30
        About how many frames make a second. Faces are detected six times a second, and tracked in
        between; at a rate of 6 or less, every frame is searched.
    model, models : optional
        As for `detect`.

    Returns
    -------
    iterator of list of TrackedFace
        One list for each frame, by rising `track`.

    Raises
    ------
    MienError
        If `frames` is one image or a path.

    Examples
    --------
    >>> list(track([np.zeros((100, 100, 3), np.uint8)] * 2))
    [[], []]
    """
    return track_frames(_model(model, models), frames, rate)


def required_faces(model: FaceModel, photo: PhotoSource) -> list[Face]:
    """As `find_faces`, but no face is an error, and errors name the file."""
    with _naming(photo):
        faces = find_faces(model, as_photo(photo))
    if not faces:
        raise NoFaceError(f"Found no face in {describe(photo)}.")
    return faces


def describe(photo: object) -> str:
    """What a message calls a photo."""
    return os.fspath(photo) if isinstance(photo, str | os.PathLike) else "the image"


@contextmanager
def _naming(photo: PhotoSource) -> Iterator[None]:
    try:
        yield
    except UnreadableFileError as error:
        raise UnreadableFileError(f"Cannot read {describe(photo)}: {error}") from error


_seen: dict[str, FaceModel] = {}  # so that faces from `detect` need not be given their model again


def _model(name: StrPath | None, folder: StrPath | None) -> FaceModel:
    model = load_model(name, folder)
    _seen[model.identity] = model
    return model


def _maker_of(sides: list[Embeddings], name: StrPath | None, folder: StrPath | None) -> FaceModel:
    identities = sorted({identity for side in sides for identity in side.models})
    if len(identities) > 1:
        raise MienError(f"Cannot compare faces from different models: {' and '.join(identities)}.")
    model = _seen.get("".join(identities)) or _model(name, folder)
    if identities not in ([], [model.identity]):
        raise MienError(f"These faces come from the model {identities[0]}; pass it as `model`.")
    for side in sides:
        side.check_model(model)
    return model
