"""What the few-example face classifiers share: checking input, and scores to names."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import assert_all_finite, check_is_fitted, column_or_1d

from mien.methods.choices import check_choice
from mien.methods.face_arrays import FORMS, Form, check_images
from mien.numeric.arrays import Array, batches


class FaceClassifier(ClassifierMixin, BaseEstimator):
    """A subclass learns from images and labels counted from 0, and scores images by class."""

    form: Form

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from aligned grey faces.

        Parameters
        ----------
        X : array of shape (n_faces, height, width), or flat rows with `image_shape`
        y : array of shape (n_faces,)
            Whole numbers or strings.

        Returns
        -------
        self

        Raises
        ------
        ValueError
            If the images differ in size, are in colour, or show fewer than two people.
        """
        check_choice("form", self.form, FORMS)
        images = check_images(self, X, reset=True)
        self.classes_, labels = _checked_labels(y, len(images))
        self._fit(images, labels)
        return self

    def predict(self, X: ArrayLike) -> Array:
        """Name each face. The set is closed: strangers get a name too.

        Parameters
        ----------
        X : array of shape (n_faces, height, width), or flat rows with `image_shape`

        Returns
        -------
        array of shape (n_faces,)
        """
        best = [self._score_classes(batch).argmax(axis=1) for batch in self._query_batches(X)]
        return self.classes_[np.concatenate(best)]

    def decision_function(self, X: ArrayLike) -> Array:
        """Score each face for each person, higher for likelier. Scores are not probabilities.

        Parameters
        ----------
        X : array of shape (n_faces, height, width), or flat rows with `image_shape`

        Returns
        -------
        array of shape (n_faces, n_people), or (n_faces,) for two people
        """
        scores = np.vstack([self._score_classes(batch) for batch in self._query_batches(X)])
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def _query_batches(self, X: ArrayLike) -> list[Array]:
        check_is_fitted(self, "classes_")
        return batches(check_images(self, X, reset=False))

    def _fit(self, images: Array, labels: Array) -> None:
        raise NotImplementedError

    def _score_classes(self, images: Array) -> Array:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags


def _checked_labels(y: ArrayLike, n_images: int) -> tuple[Array, Array]:
    # scikit-learn's own check warns about one or two photos a person, which is the use here.
    names = column_or_1d(y, warn=True)
    assert_all_finite(names, input_name="y")
    if len(names) != n_images:
        raise ValueError(f"Each image needs one label; got {n_images} and {len(names)}.")
    if (kind := type_of_target(names, input_name="y")) not in ("binary", "multiclass"):
        raise ValueError(f"Unknown label type: {kind}. Labels are whole numbers or strings.")
    classes, labels = np.unique(names, return_inverse=True)
    if len(classes) < 2:
        raise ValueError(f"At least 2 people are needed; got 1 class, {classes.item()!r}.")
    return classes, labels
