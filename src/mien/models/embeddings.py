"""Take faces and embeddings in the forms that callers keep them in."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mien.errors import MienError
from mien.models.base import Detection, Face, FaceModel, Vectors
from mien.models.catalogue import SFACE

FaceLike: TypeAlias = Face | ArrayLike

_UNIT_SLACK = 0.01  # float16 storage leaves a vector this far from length 1


@dataclass(frozen=True)
class Embeddings:
    """Vectors of length 1 with their quality, and the models of any `Face` among them."""

    vectors: Vectors
    quality: NDArray[Any]  # 1 for a bare vector, of which nothing more is known
    models: frozenset[str]

    @classmethod
    def of(cls, given: FaceLike | Iterable[FaceLike]) -> "Embeddings":
        """From one face or vector, an `(n, d)` array, or any collection of faces and vectors."""
        if is_face(given) or not isinstance(given, Iterable):
            given = [given]  # type: ignore[list-item]
        rows: Any = given if isinstance(given, np.ndarray) else list(given)
        quality, models = np.ones(len(rows), np.float32), frozenset[str]()
        if isinstance(rows, list):
            if any(type(row) is Detection for row in rows):
                raise MienError(
                    "These faces have no embedding; call `detect` without `embed=False`."
                )
            quality[:] = [row.quality if isinstance(row, Face) else 1 for row in rows]
            models = frozenset(row.model for row in rows if isinstance(row, Face))
            rows = [row.embedding if isinstance(row, Face) else row for row in rows]
        return cls(_unit_vectors(rows), quality, models)

    def check_model(self, model: FaceModel) -> None:
        """Raise `MienError` if `model` cannot have made these."""
        if others := self.models - {model.identity}:
            raise MienError(
                f"These faces come from the model {min(others)}, and cannot be compared with those "
                f"of {model.identity}."
            )
        if len(self.vectors) and self.vectors.shape[1] != (length := embedding_length(model)):
            raise MienError(
                f"The model {model.identity} makes embeddings of one length, {length}; got "
                f"{self.vectors.shape[1]}. Those of another network cannot be used."
            )


def is_face(value: object) -> bool:
    """Whether a value is one `Face` or one embedding, and not a photo or a collection."""
    if isinstance(value, np.ndarray):
        return value.ndim == 1 and value.dtype.kind == "f"
    if isinstance(value, list | tuple):
        return bool(value) and isinstance(value[0], Real)
    return isinstance(value, Detection)


def are_embeddings(value: object) -> bool:
    """Whether a value is an `(n, d)` array of embeddings. A grey photo has no negative pixel."""
    return (
        isinstance(value, np.ndarray)
        and value.ndim == 2
        and value.dtype.kind == "f"
        and bool((np.abs(np.linalg.norm(value, axis=1) - 1) < _UNIT_SLACK).all())
        and (not value.size or value.min() < 0)
    )


_lengths = {SFACE: 128}  # known, so that `match` need not load the network


def embedding_length(model: FaceModel) -> int:
    """Learnt once, by embedding a blank picture."""
    if model.identity not in _lengths:
        marks = np.array([(22, 26), (42, 26), (32, 37), (24, 47), (40, 47)], np.float32)
        crop = model.embedder.align(
            np.zeros((64, 64, 3), np.uint8), Detection((8, 8, 48, 48), marks, 1)
        )
        _lengths[model.identity] = model.embedder.embed([crop]).shape[1]
    return _lengths[model.identity]


def _unit_vectors(rows: Any) -> Vectors:
    if not len(rows):
        return np.zeros((0, 0), np.float32)
    try:
        vectors = np.asarray(rows, np.float32)
    except (TypeError, ValueError):
        raise MienError("Give faces from `detect`, or embeddings of one length.") from None
    if vectors.ndim != 2:
        raise MienError(f"Embeddings have the shape (n, d); got {vectors.shape}.")
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    if len(bad := np.flatnonzero(~(np.isfinite(lengths) & (lengths > 0)))):
        raise MienError(f"Embedding {bad[0]} is all zeros, or holds a value that is not finite.")
    return vectors / lengths[:, None]
