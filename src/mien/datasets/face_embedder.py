"""A face model as a scikit-learn transformer."""

import os
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from mien.datasets.subjects import landmarks_in_crop, subject_among, usual_landmarks
from mien.errors import NoFaceError, UnreadableFileError
from mien.media.photo.reader import PhotoSource, as_photo
from mien.methods.choices import check_choice
from mien.models.base import Detection, FaceModel
from mien.models.loading import load_model
from mien.models.pipeline.arcface import SIDE
from mien.models.pipeline.finder import View, embed_faces, find_faces
from mien.models.pipeline.noise import repaired
from mien.numeric.arrays import Array
from mien.numeric.threads import in_threads


class FaceEmbedder(TransformerMixin, BaseEstimator):
    """Turn photos into face embeddings, one row a photo. It learns nothing, so `fit` is optional.

    Parameters
    ----------
    aligned : bool, default=False
        False finds each photo's most prominent face, and gives its `Face.embedding`. True takes
        each image as one face that fills it. Crops of 112 x 112 are then used as they are, as
        ArcFace's; others are aligned by their landmarks where these can be found.
    missing : {"error", "nan", "zeros"}, default="error"
        What a photo without a face gives.
    image_shape : (int, int), default=None
        The height and width, if grey images come as flat rows.
    model, models : str or path, default=None
        As for `mien.detect`.

    See Also
    --------
    mien.evaluate : Compare a pipeline with the built-in methods.

    Examples
    --------
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from sklearn.pipeline import make_pipeline
    >>> namer = make_pipeline(FaceEmbedder(), KNeighborsClassifier(1))
    >>> namer.fit(["a.jpg", "known/Grace Hopper/1.jpg"], ["Ada", "Grace"]).predict(["b.heic"])
    array(['Ada'], dtype='<U5')
    """

    def __init__(
        self,
        aligned: bool = False,
        *,
        missing: Literal["error", "nan", "zeros"] = "error",
        image_shape: tuple[int, int] | None = None,
        model: str | os.PathLike[str] | None = None,
        models: str | os.PathLike[str] | None = None,
    ) -> None:
        self.aligned = aligned
        self.missing = missing
        self.image_shape = image_shape
        self.model = model
        self.models = models

    def fit(self, X: Any, y: Any = None) -> Self:
        """Do nothing.

        Parameters
        ----------
        X, y : ignored

        Returns
        -------
        self
        """
        return self

    def transform(self, X: Any) -> Array:
        """Embed one face of each photo.

        Parameters
        ----------
        X : sequence of photos, or array of shape (n_photos, height, width[, 3])
            A photo is anything that `mien.detect` takes. A table's single column serves too.

        Returns
        -------
        float32 array of shape (n_photos, n_dimensions)
            Rows of length 1.

        Raises
        ------
        NoFaceError
            If a photo shows no face, and `missing` is "error".
        UnreadableFileError
            If a file is no photo.
        ValueError
            If `X` is one photo, or flat rows that do not fit `image_shape`.
        """
        check_choice("missing", self.missing, ("error", "nan", "zeros"))
        photos, model = self._photos(X), load_model(self.model, self.models)
        blank = np.nan if self.missing == "nan" else 0
        rows = np.full((len(photos), _dimensions(model)), blank, np.float32)
        found = in_threads(lambda numbered: self._embed(model, *numbered), enumerate(photos))
        for row, embedding in zip(rows, found, strict=True):
            if embedding is not None:
                row[:] = embedding
        return rows

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Name the columns, for `set_output`.

        Parameters
        ----------
        input_features : ignored

        Returns
        -------
        array of str
            `faceembedder0`, `faceembedder1` and so on.
        """
        count = _dimensions(load_model(self.model, self.models))
        return np.array([f"faceembedder{column}" for column in range(count)], object)

    def _photos(self, X: Any) -> list[PhotoSource]:
        if isinstance(X, str | bytes | os.PathLike) or not hasattr(X, "__iter__"):
            raise ValueError(f"X is a sequence of photos; got one {type(X).__name__}.")
        if not hasattr(X, "shape"):
            return list(X)
        array = np.asarray(X)
        if array.dtype.kind in "OUS":
            if array.shape[1:] not in ((), (1,)):
                raise ValueError(f"X has one column of photos; got the shape {array.shape}.")
            return array.ravel().tolist()
        if array.ndim == 2 and np.prod(self.image_shape or 0) == array.shape[1]:
            array = array.reshape(len(array), *self.image_shape or ())
        # A last axis of 3 after only two others is one colour photo, not many narrow grey ones.
        if array.ndim < 3 or (array.ndim == 3 and array.shape[2] <= 4):
            raise ValueError(
                "X is (n_photos, height, width[, 3]), or flat rows with an image_shape that fits "
                f"them; got the shape {array.shape} and image_shape={self.image_shape!r}."
            )
        # Grey levels from 0 to 255 often come as floats or wide integers, from tables and scalers.
        if array.dtype not in (np.uint8, np.uint16) and 2 < array.max(initial=0) <= 255:
            array = np.rint(array).clip(0).astype(np.uint8)
        return list(array)

    def _embed(self, model: FaceModel, row: int, source: PhotoSource) -> Array | None:
        name = os.fspath(source) if isinstance(source, str | os.PathLike) else f"photo {row} of X"
        try:
            view = View.of(as_photo(source))
            if self.aligned:
                return _embed_crop(model, view.pixels)
            faces = find_faces(model, view)
        except UnreadableFileError as error:
            raise UnreadableFileError(f"Cannot read {name}: {error}") from None
        subject = subject_among([face.box for face in faces], view.photo.size, guess=True)
        if subject is None and self.missing == "error":
            raise NoFaceError(
                f'Found no face in {name}. Set aligned=True for face crops, or missing="nan".'
            )
        return None if subject is None else faces[subject].embedding

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.three_d_array = tags.input_tags.one_d_array = tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def _embed_crop(model: FaceModel, crop: Array) -> Array:
    height, width = crop.shape[:2]
    found = None if height == width == SIDE else landmarks_in_crop(model, crop)
    landmarks = usual_landmarks(height, width) if found is None else found
    detection = Detection((0, 0, width, height), landmarks, 1.0)
    return embed_faces(model, repaired(crop), [detection])[0].embedding


def _dimensions(model: FaceModel) -> int:
    return len(_embed_crop(model, np.zeros((SIDE, SIDE, 3), np.uint8)))
