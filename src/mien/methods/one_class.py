"""Unsupervised one-class learning (UOCL): find the rows that do not belong with the rest."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.preprocessing import normalize
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data

from mien.methods.choices import check_choice
from mien.methods.face_arrays import FORMS, Form
from mien.numeric.arrays import Array

MIN_ROWS = 3  # of two rows that disagree, nobody can say which is wrong
_MAX_ROUNDS = 30
_GUARD_ROUNDS = 5
_MAX_PUBLISHED_ROWS = 10_000  # it decomposes an n x n matrix
_TINY = 1e-12


@dataclass(frozen=True)
class Core:
    """What UOCL finds: its positives, all scores, their coefficients, each round's objective."""

    members: Array
    scores: Array
    coefficients: Array
    objective: list[float]


class OneClassFilter(OutlierMixin, BaseEstimator):
    """Tell the main class of an unlabelled set from the strays mixed into it.

    UOCL learns scores ``f = Ka`` and soft labels ``y`` with ``m`` positives together, by
    minimising ``‖f - y‖² + g₁ fᵀLf - (2g₂/m) Σ_{y>0} f`` with ``‖a‖ = 1``. It always cuts the set
    in two, even a clean one. The enhanced form therefore takes the positives only as a core, and
    keeps every row that points the way the core does. It assumes that unrelated rows have a
    cosine near 0, as face embeddings do; centre other features on a background set first.

    Parameters
    ----------
    form : {"enhanced", "published"}, default="enhanced"
    smoothness : float, default=1.0
        g₁: how much neighbours must agree.
    margin : float, default=1.0
        g₂: the reward for high scores among the positives.
    n_neighbors : int, default=6
    support_ratio : float, default=0.5
        Enhanced form: a row stays if its support reaches this share of the median support.
    min_coherence : float, default=0.45
        Enhanced form: under this median support there is no main class, and no row is flagged.
    max_samples : int, default=300
        Enhanced form: the core of a larger set is found on a random sample of this size.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        1 for a row that stays, -1 for a stray.
    scores_ : ndarray of shape (n_samples,)
        Lower is stranger. Enhanced: the support, which is the cosine to the mean of the other
        rows that stay. Published: ``f``.
    coherence_ : float
        The median support in the main class, or in the best candidate for one.
    has_main_class_ : bool
    n_features_in_ : int

    References
    ----------
    W. Liu, G. Hua and J. R. Smith, "Unsupervised One-Class Learning for Automatic Outlier
    Removal", CVPR 2014.

    Examples
    --------
    >>> X = [[1, 0.1, 0], [1, 0, 0.1], [1, -0.1, 0], [1, 0, -0.1], [0, 1, 0]]
    >>> OneClassFilter().fit_predict(X).tolist()
    [1, 1, 1, 1, -1]
    """

    def __init__(
        self,
        *,
        form: Form = "enhanced",
        smoothness: float = 1.0,
        margin: float = 1.0,
        n_neighbors: int = 6,
        support_ratio: float = 0.5,
        min_coherence: float = 0.45,
        max_samples: int = 300,
        random_state: Any = 0,
    ) -> None:
        self.form = form
        self.smoothness = smoothness
        self.margin = margin
        self.n_neighbors = n_neighbors
        self.support_ratio = support_ratio
        self.min_coherence = min_coherence
        self.max_samples = max_samples
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Judge the rows.

        Parameters
        ----------
        X : array of shape (n_samples, n_features)
        y : ignored

        Returns
        -------
        self

        Raises
        ------
        ValueError
            If a setting is out of range, or the published form gets more than 10,000 rows.
        """
        rows = validate_data(self, X, dtype=np.float64)
        self._check_settings(len(rows))
        directions = normalize(rows)
        kept = np.ones(len(rows), bool)
        published = self.form == "published"
        if len(rows) < MIN_ROWS or not np.ptp(rows, axis=0).any():
            self.scores_ = support(directions, kept)
        elif published:
            core = find_core(rows, self.smoothness, self.margin, self.n_neighbors)
            kept, self.scores_ = core.members, core.scores
        else:
            kept = self._largest_class(directions)
            self.scores_ = support(directions, kept)
        self.coherence_ = _coherence(directions[kept])
        self.has_main_class_ = published or self.coherence_ >= self.min_coherence
        self.labels_ = np.where(kept | (not self.has_main_class_), 1, -1)
        return self

    def fit_predict(self, X: ArrayLike, y: None = None) -> Array:
        """Fit, and return `labels_`.

        Parameters
        ----------
        X : array of shape (n_samples, n_features)
        y : ignored

        Returns
        -------
        array of shape (n_samples,)
            1 for each row of the main class, and -1 for each stray.
        """
        return self.fit(X).labels_

    def _check_settings(self, n_rows: int) -> None:
        check_choice("form", self.form, FORMS)
        for name, least in ("smoothness", 0), ("margin", 0), ("n_neighbors", 1), ("max_samples", 3):
            if not getattr(self, name) >= least:
                raise ValueError(f"{name} is at least {least}; got {getattr(self, name)}.")
        if not 0 < self.support_ratio < 1:
            raise ValueError(f"support_ratio lies between 0 and 1; got {self.support_ratio}.")
        if self.form == "published" and n_rows > _MAX_PUBLISHED_ROWS:
            raise ValueError(
                f"The published form takes at most {_MAX_PUBLISHED_ROWS:,} rows; got {n_rows:,}."
            )

    def _largest_class(self, directions: Array) -> Array:
        """UOCL favours the tightest class, so look among the rest for a larger one."""
        first = self._guard(directions, self._seed(directions))
        rest = directions[~first]
        if len(rest) <= first.sum():
            return first
        second = ~first
        second[~first] = self._guard(rest, self._seed(rest))
        if second.sum() > first.sum() and _coherence(directions[second]) >= self.min_coherence:
            return self._grow(directions, second)
        return first

    def _seed(self, directions: Array) -> Array:
        """At least two rows that surely belong to the main class."""
        sample = np.arange(len(directions))
        if len(sample) > self.max_samples:
            sample = check_random_state(self.random_state).permutation(sample)[: self.max_samples]
        core = find_core(directions[sample], self.smoothness, self.margin, self.n_neighbors)
        seed = np.zeros(len(directions), bool)
        seed[sample[core.members]] = True
        if seed.sum() == 1:
            seed[np.where(seed, -np.inf, directions @ directions[seed][0]).argmax()] = True
        return seed

    def _guard(self, directions: Array, seed: Array) -> Array:
        """Grow the seed into the whole class, and make sure that it is one class."""
        kept = self._grow(directions, seed)
        # Two classes of like size both lie near their common mean, and would both be kept.
        larger, smaller = _halves(directions, kept)
        if larger.sum() < 2 or not smaller.any():
            return kept
        fit = support(directions, larger)
        if np.median(fit[smaller]) >= self.support_ratio * np.median(fit[larger]):
            return kept
        return self._grow(directions, larger)

    def _grow(self, directions: Array, kept: Array) -> Array:
        for _ in range(_GUARD_ROUNDS):
            fit = support(directions, kept)
            passing = fit >= self.support_ratio * np.median(fit[kept])
            if passing.sum() < 2 or np.array_equal(passing, kept):
                break
            kept = passing
        return kept


def support(directions: Array, members: Array) -> Array:
    """Each unit row's cosine to the mean of the members, leaving that row out of the mean."""
    total = directions[members].sum(axis=0)
    along = directions @ total
    own = members * np.einsum("ij,ij->i", directions, directions)
    squared_length = total @ total - members * 2 * along + own
    return ((along - own) / np.sqrt(np.maximum(squared_length, _TINY))).clip(-1, 1)


def _coherence(directions: Array) -> float:
    return float(np.median(support(directions, np.ones(len(directions), bool))))


def _halves(directions: Array, members: Array) -> tuple[Array, Array]:
    """Cut the members across the line from their mean to the far side; the larger part first."""
    offsets = directions[members] - directions[members].mean(axis=0)
    axis = offsets[np.einsum("ij,ij->i", offsets, offsets).argmax()]
    for _ in range(_GUARD_ROUNDS):  # power iteration towards the first principal axis
        axis = offsets.T @ (offsets @ axis)
        axis /= np.linalg.norm(axis) + _TINY
    far = members.copy()
    far[members] = offsets @ axis > 0
    near = members & ~far
    return (far, near) if far.sum() > near.sum() else (near, far)


def find_core(rows: Array, smoothness: float, margin: float, n_neighbors: int) -> Core:
    """Alternate between the best labels for the scores and the best scores for the labels."""
    n = len(rows)
    centred = rows - rows.mean(axis=0)
    lengths = np.einsum("ij,ij->i", centred, centred)
    distances = np.maximum(lengths[:, None] + lengths - 2 * centred @ centred.T, 0)
    kernel = np.exp(-distances / (2 * distances.mean() or 1))
    penalty = np.eye(n) + smoothness * _laplacian(distances, min(n_neighbors, n - 1))
    eigenvalues, basis = np.linalg.eigh(kernel @ penalty @ kernel)
    coefficients = np.full(n, n**-0.5)
    scores = kernel @ coefficients
    labels = _best_labels(scores, margin)
    objective = []
    for _ in range(_MAX_ROUNDS):
        coefficients = basis @ _unit_minimiser(eigenvalues, basis.T @ (kernel @ labels))
        scores = kernel @ coefficients
        previous, labels = labels, _best_labels(scores, margin)
        objective.append(float(scores @ penalty @ scores - 2 * scores @ labels + n))  # ‖y‖² = n
        if np.array_equal(labels, previous):
            break
    return Core(labels > 0, scores, coefficients, objective)


def _laplacian(distances: Array, k: int) -> Array:
    others = distances + np.diag(np.full(len(distances), np.inf))
    nearest = np.partition(others, k - 1, axis=1)[:, :k]
    linked = others <= nearest.max(axis=1, keepdims=True)
    weights = (linked | linked.T) * np.exp(-distances / (nearest.mean() or 1))
    return np.diag(weights.sum(axis=1)) - weights


def _best_labels(scores: Array, margin: float) -> Array:
    """Of the n - 1 ways to cut the sorted scores, the labels that agree with them most."""
    n = len(scores)
    order = np.argsort(-scores)
    m = np.arange(1, n)
    high, low = np.sqrt((n - m) / m) + margin / m, -np.sqrt(m / (n - m))
    top = np.cumsum(scores[order])[:-1]
    best = np.argmax(high * top + low * (scores.sum() - top))
    labels = np.full(n, low[best])
    labels[order[: best + 1]] = high[best]
    return labels


def _unit_minimiser(eigenvalues: Array, b: Array) -> Array:
    """Minimise aᵀTa - 2bᵀa on the unit sphere, all in the eigenbasis of T."""
    gaps = eigenvalues - eigenvalues[0]

    def excess(log_shift: float) -> float:
        solution = b / (gaps + np.exp(log_shift))
        return float(np.log(solution @ solution + _TINY))

    least = np.log(_TINY)
    if excess(least) > 0:
        return b / (gaps + np.exp(brentq(excess, least, np.log(2 * np.linalg.norm(b)))))
    # b has no part along the least eigenvector, which then supplies the missing length.
    solution = b / (gaps + _TINY)
    solution[0] = np.sqrt(max(1 - solution[1:] @ solution[1:], 0))
    return solution
