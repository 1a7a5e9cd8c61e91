"""Face recognition from the derivative-pyramid descriptor, by LDA and a linear classifier."""

import warnings
from typing import Literal

import numpy as np
from sklearn.svm import LinearSVC

from mien.methods.choices import check_choice
from mien.methods.face_arrays import Form
from mien.methods.few_shot.discriminants import shrunk_lda
from mien.methods.few_shot.face_classifier import FaceClassifier
from mien.methods.few_shot.pyramid_lbp import GRIDS, PyramidLBP
from mien.numeric.arrays import Array, class_means, unit_rows

_SHRINKAGE = 0.01
_FOLDS = 5
_MOST_TO_VALIDATE = 600  # images; more would hardly change the choice among three grids


class PyramidLBPClassifier(FaceClassifier):
    """Name aligned faces by `PyramidLBP`, shrunk LDA, and the nearest mean or a linear SVM.

    Parameters
    ----------
    form : {"enhanced", "published"}, default="enhanced"
        The form of the descriptor, which also decides `classifier`.
    classifier : {"auto", "cosine", "svm"}, default="auto"
        The nearest class mean by cosine, or a linear SVM. "auto" is the first in the enhanced
        form and the second in the published one.
    grid : {"auto", "robust", "mid", "fine"}, default="auto"
        Enhanced form only. "auto" chooses by cross-validation on the training images, and is
        "robust" where no one has two.
    levels : {1, 2, 3}, default=3
        Published form only: the height of the pyramid.
    image_shape : (int, int), default=None
        The height and width, if images come as flat rows. One of the two may be -1.

    Attributes
    ----------
    classes_ : array of shape (n_people,)
    descriptor_ : PyramidLBP
        With the grid that was chosen.

    See Also
    --------
    PyramidLBP : The descriptor alone.

    References
    ----------
    .. [1] "Exploring Directional and Local Features for Face Recognition", chapter 3 of a thesis
       on robust face recognition.

    Examples
    --------
    >>> faces = np.random.default_rng(0).random((2, 40, 30))
    >>> PyramidLBPClassifier().fit(faces, ["Ada", "Bo"]).predict(faces / 2).tolist()
    ['Ada', 'Bo']
    """

    def __init__(
        self,
        *,
        form: Form = "enhanced",
        classifier: Literal["auto", "cosine", "svm"] = "auto",
        grid: str = "auto",
        levels: int = 3,
        image_shape: tuple[int, int] | None = None,
    ) -> None:
        self.form = form
        self.classifier = classifier
        self.grid = grid
        self.levels = levels
        self.image_shape = image_shape

    def _fit(self, images: Array, labels: Array) -> None:
        check_choice("classifier", self.classifier, ("auto", "cosine", "svm"))
        check_choice("grid", self.grid, ("auto", *GRIDS))
        grid = self.grid
        if grid == "auto":
            grid = _best_grid(images, labels) if self.form == "enhanced" else "robust"
        self.descriptor_ = PyramidLBP(form=self.form, grid=grid, levels=self.levels).fit(images)
        features = self.descriptor_.transform(images)
        if self.classifier == "svm" or (self.classifier, self.form) == ("auto", "published"):
            self._head: NearestMean | _Svm = _Svm(features, labels)
        else:
            self._head = NearestMean(features, labels)

    def _score_classes(self, images: Array) -> Array:
        return self._head(self.descriptor_.transform(images))


class NearestMean:
    """The cosine to each person's mean, after shrunk LDA. Overwrites `features`."""

    def __init__(self, features: Array, labels: Array) -> None:
        means = class_means(features, labels)
        self._project = shrunk_lda(features, labels, _SHRINKAGE, overwrite=True)
        self._means = unit_rows(self._project(means))

    def __call__(self, features: Array) -> Array:
        return unit_rows(self._project(features)) @ self._means.T


class _Svm:
    """A linear SVM for each person, on LDA projections of deviation 1. Overwrites `features`."""

    def __init__(self, features: Array, labels: Array) -> None:
        means = class_means(features, labels)
        self._project = shrunk_lda(features, labels, _SHRINKAGE, overwrite=True)
        # What LDA left in `features` is each row less its person's mean.
        rows = features @ self._project.axes + self._project(means)[labels]
        self._scale = float(rows.std()) or 1.0
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The number of unique classes")  # few photos each
            self._svm = LinearSVC(dual=True, random_state=0, max_iter=10_000).fit(
                rows / self._scale, labels
            )

    def __call__(self, features: Array) -> Array:
        scores = self._svm.decision_function(self._project(features) / self._scale)
        return np.column_stack([-scores, scores]) / 2 if scores.ndim == 1 else scores


def _best_grid(images: Array, labels: Array) -> str:
    """The most accurate in cross-validation; of equals, the least particular about alignment."""
    order = np.argsort(labels, kind="stable")
    rank = np.arange(len(order)) - np.searchsorted(labels[order], labels[order])
    usable = (np.bincount(labels)[labels[order]] > 1) & (rank < 4 * _FOLDS)
    rows, folds = order[usable][:_MOST_TO_VALIDATE], rank[usable][:_MOST_TO_VALIDATE] % _FOLDS
    if len(np.unique(labels[rows])) < 2:
        return "robust"

    def hits(grid: str) -> int:
        features, people = PyramidLBP(grid=grid).transform(images[rows]), labels[rows]
        total = 0
        for tested in (folds == fold for fold in np.unique(folds)):
            known, train_labels = np.unique(people[~tested], return_inverse=True)
            scores = NearestMean(features[~tested], train_labels)(features[tested])
            total += int(np.sum(known[scores.argmax(axis=1)] == people[tested]))
        return total

    return max(GRIDS, key=hits)
