"""The oldest baseline for aligned faces."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin

from mien.methods.few_shot.discriminants import Neighbours, principal_axes
from mien.methods.few_shot.face_classifier import FaceClassifier
from mien.methods.few_shot.face_maps import pixel_faces, small_faces
from mien.numeric.arrays import Array


class Eigenfaces(TransformerMixin, FaceClassifier):
    """The nearest neighbour after PCA of equalised 32 x 32 pixels (Turk and Pentland, 1991)."""

    form = "published"

    def __init__(
        self, *, n_components: int = 150, image_shape: tuple[int, int] | None = None
    ) -> None:
        self.n_components = n_components
        self.image_shape = image_shape

    def transform(self, X: ArrayLike) -> Array:
        """Each face's place along the principal axes: `(n_faces, n_components)`."""
        return np.vstack([self._project(_rows(batch)) for batch in self._query_batches(X)])

    def _fit(self, images: Array, labels: Array) -> None:
        rows = _rows(images)
        self._project = principal_axes(rows, self.n_components)
        self._nearest = Neighbours(self._project(rows), labels)

    def _score_classes(self, images: Array) -> Array:
        return self._nearest(self._project(_rows(images)))


def _rows(images: Array) -> Array:
    return pixel_faces(small_faces(images), equalize=True).reshape(len(images), -1)
