"""Name a whole set of images from a gallery of labelled sets (CSRGC)."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d

from mien.methods.choices import check_choice
from mien.methods.face_arrays import FORMS
from mien.numeric.arrays import Array, unit_rows

MAX_SETS = 10_000  # the fit solves an n x n system

_RIDGE = 1e-3  # added to a covariance, as a share of its trace
_ROUNDS = 10
_TINY = 1e-12


@dataclass(frozen=True)
class _Gaussians:
    """Sets as means, and as `log(C + rI) = floor I + RᵀR` with the thin factors R stacked."""

    means: Array  # (n_sets, n_features), of length 1
    factors: Array  # (n_rows, n_features)
    starts: Array  # (n_sets,): each set's first row
    floors: Array
    traces: Array  # of RᵀR
    norms: Array  # of the whole logarithm

    @classmethod
    def of(cls, sets: list[Array], keep_floor: bool) -> "_Gaussians":
        factors, floors = zip(*map(_log_covariance, sets), strict=True)
        floor = np.array(floors) * keep_floor
        logs = [np.square(factor).sum(axis=1) for factor in factors]
        traces = np.array([log.sum() for log in logs])
        squares = [log @ log for log in logs] + floor * (2 * traces + floor * sets[0].shape[1])
        return cls(
            means=unit_rows(np.array([rows.mean(axis=0) for rows in sets])),
            factors=np.concatenate(factors),
            starts=np.cumsum([0, *map(len, factors[:-1])]),
            floors=floor,
            traces=traces,
            norms=np.maximum(np.sqrt(squares), _TINY),
        )

    def cosines(self, others: "_Gaussians") -> Array:
        """Between the means and between the logarithms: (2, n_others, n_sets)."""
        products = np.array(
            [
                np.add.reduceat(np.square(self.factors @ factor.T).sum(axis=1), self.starts)
                for factor in np.split(others.factors, others.starts[1:])
            ]
        )
        products += np.outer(others.floors, self.traces + self.floors * self.means.shape[1])
        products += np.outer(others.traces, self.floors)
        return np.stack(
            [others.means @ self.means.T, products / np.outer(others.norms, self.norms)]
        )


def _log_covariance(rows: Array) -> tuple[Array, float]:
    """R with `RᵀR = log(I + C/r)`, and `log r`. A set that does not vary has zeros."""
    centred = (rows - rows.mean(axis=0)) / np.sqrt(max(len(rows) - 1, 1))
    _, spreads, axes = np.linalg.svd(centred, full_matrices=False)
    variances = spreads**2
    if variances.sum() <= _TINY * np.square(rows[0]).sum():
        return np.zeros((1, rows.shape[1])), 0.0
    ridge = _RIDGE * variances.sum()
    return np.sqrt(np.log1p(variances / ridge))[:, None] * axes, float(np.log(ridge))


class ImageSetClassifier(ClassifierMixin, BaseEstimator):
    """Classify sets of images or embeddings by collaborative representation of Gaussians.

    A set is its mean ``u`` and the logarithm ``v`` of its covariance. The published form codes a
    query over the gallery's ``U`` and ``V`` by minimising

    ``w₁²‖u - Ua‖² + w₂²‖v - Vb‖² + alpha (‖a‖² + ‖b‖²) + sparsity Σ √(aⱼ² + bⱼ²)``

    with ``w₁ + w₂ = 1``, and picks the class that rebuilds it best. The enhanced form drops the
    part of ``v`` that all sets share, fixes the weights, and uses one code for both, which is
    kernel ridge regression. Either always names a class: reject strangers by a threshold of yours.

    Parameters
    ----------
    form : {"enhanced", "published"}, default="enhanced"
    solver : {"shared", "iterative"} or None, default=None
        By default "shared" in the enhanced form and "iterative" in the published one.
    alpha : float, default=1e-3
    sparsity : float, default=1e-3
        Iterative solver: how strongly both codes must pick the same gallery sets.
    mean_weight : float, default=0.5
        ``w₁``. The published form starts from it and learns it for each query.
    max_frames : int, default=100
        A longer set is thinned evenly.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    n_features_in_ : int
        The number of values in one frame.

    References
    ----------
    L. Zhang, M. Yang and X. Feng, "Sparse Representation or Collaborative Representation: Which
    Helps Face Recognition?", ICCV 2011, for the classification rule.

    Examples
    --------
    >>> wide, tall = [[-2, 0], [2, 0], [0, 0.1]], [[0, -2], [0, 2], [0.1, 0]]
    >>> model = ImageSetClassifier().fit([wide, tall], ["wide", "tall"])
    >>> model.predict([[[0, -1], [0, 1]]]).tolist()
    ['tall']
    """

    def __init__(
        self,
        *,
        form: str = "enhanced",
        solver: str | None = None,
        alpha: float = 1e-3,
        sparsity: float = 1e-3,
        mean_weight: float = 0.5,
        max_frames: int = 100,
    ) -> None:
        self.form = form
        self.solver = solver
        self.alpha = alpha
        self.sparsity = sparsity
        self.mean_weight = mean_weight
        self.max_frames = max_frames

    def fit(self, sets: Iterable[ArrayLike], y: ArrayLike) -> Self:
        """Learn a gallery of labelled sets.

        Parameters
        ----------
        sets : iterable of arrays of shape (n_frames, n_features) or (n_frames, height, width)
            Their lengths may differ.
        y : array of shape (n_sets,)

        Returns
        -------
        self

        Raises
        ------
        ValueError
            If there is not one label a set, or there are more than 10,000 sets.
        """
        self._check_parameters()
        gallery, labels = self._as_sets(sets), column_or_1d(y)
        if len(labels) != len(gallery):
            raise ValueError(f"There are {len(gallery)} sets but {len(labels)} labels.")
        if len(gallery) > MAX_SETS:
            raise ValueError(f"A gallery holds at most {MAX_SETS} sets; got {len(gallery)}.")
        self.n_features_in_ = gallery[0].shape[1]
        self.classes_, indices = np.unique(labels, return_inverse=True)
        self._members = np.equal.outer(indices, np.arange(len(self.classes_))).astype(float)
        self._gallery = _Gaussians.of(gallery, self.form == "published")
        self._grams = self._gallery.cosines(self._gallery)
        self._coefficients = None
        if self.solver == "shared" or (self.solver is None and self.form == "enhanced"):
            kernel = np.tensordot(self._weights(), self._grams, 1)
            kernel[np.diag_indices_from(kernel)] += self.alpha
            self._coefficients = np.linalg.solve(kernel, self._members)
        return self

    def decision_function(self, sets: Iterable[ArrayLike]) -> Array:
        """Score each set for each class, higher for likelier. Scores are not probabilities.

        Parameters
        ----------
        sets : iterable of arrays of shape (n_frames, n_features) or (n_frames, height, width)
            Their lengths may differ.

        Returns
        -------
        array of shape (n_sets, n_classes)

        Raises
        ------
        ValueError
            If the frames differ in size from the gallery's.
        """
        check_is_fitted(self)
        queries = self._as_sets(sets)
        if queries[0].shape[1] != self.n_features_in_:
            raise ValueError(
                f"A frame has {queries[0].shape[1]} values, but those given to fit had "
                f"{self.n_features_in_}."
            )
        cosines = self._gallery.cosines(_Gaussians.of(queries, self.form == "published"))
        if self._coefficients is not None:
            return np.tensordot(self._weights(), cosines, 1) @ self._coefficients
        return -np.array([self._residuals(query) for query in cosines.swapaxes(0, 1)])

    def predict(self, sets: Iterable[ArrayLike]) -> Array:
        """Name each set. A stranger gets a name too.

        Parameters
        ----------
        sets : iterable of arrays of shape (n_frames, n_features) or (n_frames, height, width)
            Their lengths may differ.

        Returns
        -------
        array of shape (n_sets,)
        """
        best = self.decision_function(sets).argmax(axis=1)
        return self.classes_[best]

    def _weights(self) -> Array:
        return np.array([self.mean_weight, 1 - self.mean_weight])

    def _residuals(self, cosines: Array) -> Array:
        """The iterative solver, on Gram matrices: each class's error in rebuilding one query."""
        grams, weights = self._grams, self._weights()
        reweighting = np.ones(len(self._members))
        for _ in range(_ROUNDS):
            penalty = np.diag(self.alpha + self.sparsity * reweighting)
            systems = grams + penalty / np.maximum(weights**2, _TINY)[:, None, None]
            codes = np.linalg.solve(systems, cosines[..., None])
            reweighting = 1 / (2 * np.linalg.norm(codes[..., 0], axis=0) + _TINY)
            if self.form == "published":
                ease = 1 / np.maximum(_errors(codes, cosines, grams)[:, 0], _TINY)
                weights = ease / ease.sum()
        return weights @ _errors(codes * self._members, cosines, grams)

    def _check_parameters(self) -> None:
        check_choice("form", self.form, FORMS)
        check_choice("solver", self.solver, (None, "shared", "iterative"))
        for name, valid, rule in [
            ("alpha", self.alpha > 0, "above 0"),
            ("sparsity", self.sparsity >= 0, "at least 0"),
            ("mean_weight", 0 <= self.mean_weight <= 1, "from 0 to 1"),
            ("max_frames", self.max_frames >= 1, "at least 1"),
        ]:
            if not valid:
                raise ValueError(f"{name} must be {rule}; got {getattr(self, name)!r}.")

    def _as_sets(self, sets: Iterable[ArrayLike]) -> list[Array]:
        checked = []
        for number, frames in enumerate(map(np.asarray, sets)):
            if frames.ndim < 2 or frames.size == 0:
                raise ValueError(
                    "Each set is (n_frames, n_features) or (n_frames, height, width), with a "
                    f"frame or more; set {number} has the shape {frames.shape}."
                )
            count = min(len(frames), self.max_frames)
            chosen = frames[np.linspace(0, len(frames) - 1, count).round().astype(int)]
            checked.append(chosen.reshape(count, -1).astype(float))
            if not np.isfinite(checked[-1]).all():
                raise ValueError(f"Set {number} holds NaN or infinity.")
        if len(sizes := {rows.shape[1] for rows in checked}) != 1:
            raise ValueError(f"Give sets whose frames have one size; got sizes {sorted(sizes)}.")
        return checked


def _errors(codes: Array, cosines: Array, grams: Array) -> Array:
    """`‖query - gallery @ code‖²` for both parts and each column of codes."""
    return 1 + (codes * (grams @ codes - 2 * cosines[..., None])).sum(axis=1)
