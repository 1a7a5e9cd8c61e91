"""Multi-task transfer: adapt an embedding to hard faces without losing the ordinary ones."""

from importlib.util import find_spec
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from onnx import ModelProto
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from mien.methods.choices import check_choice
from mien.methods.face_arrays import FORMS, Form
from mien.numeric.arrays import Array, class_means, unit_rows
from mien.numeric.whitening import fit_whitening, with_matrix
from mien.progress import Progress, silent

Labelled = tuple[Array, Array]  # faces, and their people numbered from 0

HOW_TO_TRAIN = 'In mien\'s folder, run: pip install ".[train]"'


def can_train() -> bool:
    """Whether PyTorch is installed."""
    return find_spec("torch") is not None


class MultiTaskTransfer(ClassifierMixin, TransformerMixin, BaseEstimator):
    """Learn an embedding for a hard set B with few labels, helped by an ordinary set A.

    The layers are shared, each set has a softmax head, and each step adds the heads' gradients.
    What is trained depends on what `fit` is given:

    - Embeddings, ``(n_faces, n_features)``: no layers, only the closed-form whitening (WCCN).
      This needs no PyTorch, and does not use A.
    - RGB faces and a `network`: its first layers.
    - Faces and no `network`: a small one, from scratch, on A and then on both.

    Parameters
    ----------
    network : onnx.ModelProto, default=None
        A trained network that takes ``(n, 3, height, width)``, RGB from 0 to 255. It is copied.
    form : {"enhanced", "published"}, default="enhanced"
        The published form has the two heads alone. The enhanced form whitens the result; with a
        `network` it also keeps A's embeddings where they were, and teaches it to give faces of A,
        spoiled to look like B, the embeddings of their clean originals.
    n_steps : int, default=400
        Steps on both sets together.
    n_pretraining_steps : int, default=1500
        Steps on A alone, for the small network only.
    learning_rate : float, default=3e-3
        At its peak.
    shrinkage : float, default=10.0
        The larger, the gentler the whitening.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    classes_ : ndarray of shape (n_people,)
        The people of B.
    centres_ : ndarray of shape (n_people, n_dimensions)
    whitening_ : ndarray of shape (n_dimensions, n_dimensions)
    network_, layers_ : onnx.ModelProto or None
        The adapted `network`, with the whitening and without.

    References
    ----------
    .. [1] Multi-task deep learning, chapter 7 of a thesis on robust face recognition.
    .. [2] A. O. Hatch, S. Kajarekar and A. Stolcke, "Within-Class Covariance Normalization for
       SVM-based Speaker Recognition", Interspeech 2006.

    Examples
    --------
    >>> X = [[1, 0, 0.9], [1, 0, -0.9], [0, 1, 0.9], [0, 1, -0.9]]
    >>> MultiTaskTransfer().fit(X, ["Ada", "Ada", "Bob", "Bob"]).predict([[0.9, 0.2, 2]]).tolist()
    ['Ada']
    """

    _trainer: Any

    def __init__(
        self,
        network: ModelProto | None = None,
        *,
        form: Form = "enhanced",
        n_steps: int = 400,
        n_pretraining_steps: int = 1500,
        learning_rate: float = 3e-3,
        shrinkage: float = 10.0,
        random_state: Any = 0,
    ) -> None:
        self.network = network
        self.form = form
        self.n_steps = n_steps
        self.n_pretraining_steps = n_pretraining_steps
        self.learning_rate = learning_rate
        self.shrinkage = shrinkage
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        X_general: ArrayLike | None = None,
        y_general: ArrayLike | None = None,
        *,
        progress: Progress = silent,
    ) -> Self:
        """Learn from the hard set B and, if it is given, from the ordinary set A.

        Parameters
        ----------
        X : array of shape (n_faces, n_features) or (n_faces, height, width[, 3])
            The embeddings or aligned faces of B.
        y : array of shape (n_faces,)
        X_general, y_general : arrays, optional
            The faces and labels of A.
        progress : callable, optional

        Returns
        -------
        self

        Raises
        ------
        ValueError
            If the faces do not suit the network, or there is not one label a face.
        ImportError
            If faces are given and PyTorch is not installed.
        """
        self._check_settings()
        if (X_general is None) != (y_general is None):
            raise ValueError("Give X_general and y_general together.")
        self._trainer = None
        network = self.network
        if _holds_images(X):
            faces = self._faces(X)
            self.classes_, people = _numbered(y, len(faces))
            general = None
            if X_general is not None:
                others = self._faces(X_general)
                general = others, _numbered(y_general, len(others))[1]
            network = self._train((faces, people), general, progress)
            vectors = self._trainer.embed(faces)
        else:
            vectors, y = validate_data(self, X, y)
            self.classes_, people = _numbered(y, len(vectors))
        self.whitening_ = np.eye(vectors.shape[1], dtype=np.float32)
        if self.form == "enhanced":
            self.whitening_ = fit_whitening(vectors, people, self.shrinkage)
        self.centres_ = unit_rows(class_means(unit_rows(vectors @ self.whitening_), people))
        self.layers_: Any = network
        self.network_: Any = None if network is None else with_matrix(network, self.whitening_)
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Give adapted embeddings of length 1.

        Parameters
        ----------
        X : array
            Embeddings or faces, as `fit` took.

        Returns
        -------
        array of shape (n_faces, n_dimensions)
        """
        check_is_fitted(self)
        if self._trainer is None:
            return unit_rows(validate_data(self, X, reset=False) @ self.whitening_)
        return unit_rows(self._trainer.embed(self._faces(X), exact=True) @ self.whitening_)

    def predict(self, X: ArrayLike) -> Array:
        """Name each face as the person of B with the nearest centre.

        Parameters
        ----------
        X : array
            Embeddings or faces, as `fit` took.

        Returns
        -------
        array of shape (n_faces,)
        """
        nearest = (self.transform(X) @ self.centres_.T).argmax(axis=1)
        return self.classes_[nearest]

    def _check_settings(self) -> None:
        check_choice("form", self.form, FORMS)
        for name in "learning_rate", "shrinkage":
            if not getattr(self, name) > 0:
                raise ValueError(f"{name} is above 0; got {getattr(self, name)}.")
        for name in "n_steps", "n_pretraining_steps":
            if not getattr(self, name) >= 0:
                raise ValueError(f"{name} is at least 0; got {getattr(self, name)}.")

    def _faces(self, X: ArrayLike) -> Array:
        """As `(n_faces, height, width, channels)`, in the form that the network takes."""
        if not can_train():
            raise ImportError(f"Training on faces needs PyTorch. {HOW_TO_TRAIN}")
        from mien.methods.transfer.recipes import as_input

        return as_input(check_array(X, allow_nd=True), self.network)

    def _train(self, hard: Labelled, general: Labelled | None, progress: Progress) -> Any:
        from mien.methods.transfer.recipes import Schedule, from_scratch, tuned

        random = check_random_state(self.random_state)
        schedule = Schedule(self.n_steps, self.learning_rate, random, progress)
        if self.network is None:
            self._trainer = from_scratch(hard, general, schedule, self.n_pretraining_steps)
            return None
        self._trainer = tuned(self.network, hard, general, schedule, self.form == "enhanced")
        return self._trainer.network.export()


def _holds_images(X: Any) -> bool:
    return (X.ndim if hasattr(X, "ndim") else np.asarray(X).ndim) > 2


def _numbered(y: Any, count: int) -> tuple[Array, Array]:
    labels = column_or_1d(y)
    check_classification_targets(labels[:1] if labels.dtype.kind in "iuU" else labels)
    if len(labels) != count:
        raise ValueError(f"Each face needs one label; got {count} faces and {len(labels)} labels.")
    return np.unique(labels, return_inverse=True)
