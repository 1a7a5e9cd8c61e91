"""Multi-view clustering by predictability and graph smoothness (MVP)."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize
from sklearn.utils import check_array, check_random_state

from mien.methods.choices import check_choice
from mien.methods.face_arrays import FORMS, Form
from mien.methods.multiview import terms as terms
from mien.numeric.arrays import Array
from mien.numeric.eigen import leading_eigenvectors

_WEIGHT_TOLERANCE = 0.01
_SPARE_VECTORS = 6
_COUNTING_ROWS = 2000  # clusters are counted on a sample of this size
_SMALLEST_COUNTED = 4  # rows in an average cluster
_CLEAR_JUMP = 5  # along a chain, the hardest connected case, no eigenvalue is over 4 times the last
_MAX_PUBLISHED_CELLS = 10**8  # it decomposes each view whole


class MultiViewClustering(ClusterMixin, BaseEstimator):
    """Group items that are described by several sets of features, and learn which sets to trust.

    Finds an orthonormal embedding ``U`` that every view predicts linearly and that is smooth on
    each view's neighbour graph, by minimising ``Σ tr(Uᵀ (Δᵢ + alpha wᵢʳ Lᵢ) U)`` over ``U`` and
    the view weights ``w``; k-means then runs on ``U``. The published ``Δᵢ`` vanishes for a view
    with more features than items. The enhanced form predicts by ridge regression instead, compares
    rows by direction, tunes the graph's width at each row, and needs no n x n matrix.

    Parameters
    ----------
    n_clusters : int or None, default=None
        None estimates it from the gap in the graphs' spectrum.
    random_state : int, RandomState or None, default=None
    form : {"enhanced", "published"}, default="enhanced"
    n_components : int or None, default=None
        The width of `embedding_`; None means the number of clusters.
    n_neighbors : int, default=10
        The enhanced form takes fewer where the average cluster is smaller than this.
    alpha : float, default=1.0
        The weight of the graphs against predictability.
    exponent : float, default=2.0
        r, above 1. The larger it is, the more even the view weights.
    max_iter : int, default=10

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
    embedding_ : ndarray of shape (n_samples, n_components)
        Orthonormal columns, the most telling first.
    weights_ : ndarray of shape (n_views,)
        Not negative; they sum to 1.
    n_clusters_ : int
    objective_ : list of float
        Its value after each round.

    References
    ----------
    "Multi-View Predictive Latent Space Learning", section 4.3 of a thesis on robust face
    recognition. The graph widths are those of L. Zelnik-Manor and P. Perona, "Self-Tuning Spectral
    Clustering", NIPS 2004.

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> X, _ = make_blobs(90, n_features=40, centers=3, random_state=0)
    >>> MultiViewClustering(random_state=0).fit([X[:, :25], X[:, 25:]]).n_clusters_
    3
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        random_state: Any = None,
        *,
        form: Form = "enhanced",
        n_components: int | None = None,
        n_neighbors: int = 10,
        alpha: float = 1.0,
        exponent: float = 2.0,
        max_iter: int = 10,
    ) -> None:
        self.n_clusters = n_clusters
        self.random_state = random_state
        self.form = form
        self.n_components = n_components
        self.n_neighbors = n_neighbors
        self.alpha = alpha
        self.exponent = exponent
        self.max_iter = max_iter

    def fit(self, X: Any, y: None = None) -> Self:
        """Cluster the items.

        Parameters
        ----------
        X : list of dense or sparse matrices of shape (n_samples, any width)
            The views. A single matrix is taken as one view.
        y : ignored

        Returns
        -------
        self

        Raises
        ------
        ValueError
            If the views differ in their number of rows, or a setting does not suit them.
        """
        views = _checked_views(X)
        self._check_settings(views)
        random = check_random_state(self.random_state)
        self.n_clusters_ = self.n_clusters or _count_clusters(views, self.n_neighbors, random)
        graphs, factors = zip(*map(self._terms, views), strict=True)
        vectors = self._alternate(graphs, np.hstack(factors) / np.sqrt(len(views)), random)
        self.embedding_ = vectors[:, : self.n_components or self.n_clusters_].copy()
        points = vectors[:, : self.n_clusters_]
        if self.form == "enhanced":
            points = normalize(points)
        self.labels_ = KMeans(self.n_clusters_, n_init=10, random_state=random).fit_predict(points)
        return self

    def fit_transform(self, X: Any, y: None = None) -> Array:
        """Fit, and return `embedding_`.

        Parameters
        ----------
        X : list of dense or sparse matrices of shape (n_samples, any width)
            The views. A single matrix is taken as one view.
        y : ignored

        Returns
        -------
        array of shape (n_samples, n_components)
        """
        return self.fit(X).embedding_

    def _check_settings(self, views: list[Any]) -> None:
        n = views[0].shape[0]
        check_choice("form", self.form, FORMS)
        for name in "n_clusters", "n_components":
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Integral) and 1 <= int(value) <= n):
                raise ValueError(f"{name} is a whole number from 1 to n_samples={n}; got {value}.")
        for name, bound in ("n_neighbors", 0), ("alpha", 0), ("exponent", 1), ("max_iter", 0):
            if not getattr(self, name) > bound:
                raise ValueError(f"{name} is above {bound}; got {getattr(self, name)}.")
        cells = n * max(view.shape[1] for view in views)
        if self.form == "published" and cells > _MAX_PUBLISHED_CELLS:
            raise ValueError(
                f"The published form takes views of up to {_MAX_PUBLISHED_CELLS:,} cells; "
                f"got {cells:,}."
            )

    def _terms(self, view: Any) -> tuple[sparse.csr_array, Array]:
        n = view.shape[0]
        k = min(self.n_neighbors, n - 1)
        if self.form == "published":
            rows = terms.dense(view).astype(np.float64)
            return terms.heat_graph(rows, k), terms.projection_factor(rows)
        directions = terms.Directions.of(view)
        graph = terms.self_tuned_graph(directions, min(k, max(2, n // self.n_clusters_)))
        return graph, terms.ridge_factor(directions, self.n_clusters_)

    def _alternate(self, graphs: Sequence[sparse.csr_array], factor: Array, random: Any) -> Array:
        """Find the best embedding for the weights and the best weights for it, in turn."""
        n, c = len(factor), self.n_clusters_
        wanted = max(c, self.n_components or c)
        vectors = random.standard_normal((n, min(n, wanted + _SPARE_VECTORS)))
        self.weights_ = np.full(len(graphs), 1 / len(graphs))
        self.objective_: list[float] = []
        for _ in range(self.max_iter):
            vectors = _smoothest(graphs, self._graph_shares(), factor, vectors, wanted)
            top = vectors[:, :c]
            roughness = np.array([max(c - np.sum(top * (g @ top)), 1e-9) for g in graphs])
            weights = (roughness.min() / roughness) ** (1 / (self.exponent - 1))
            previous, self.weights_ = self.weights_, weights / weights.sum()
            unpredicted = c - np.sum((factor.T @ top) ** 2)
            self.objective_.append(float(unpredicted + self._graph_shares() @ roughness))
            if np.abs(self.weights_ - previous).max() < _WEIGHT_TOLERANCE:
                break
        return vectors

    def _graph_shares(self) -> Array:
        """Each graph's weight beside the mean predictability."""
        if self.form == "published":
            return self.alpha * self.weights_**self.exponent / len(self.weights_)
        shares = (self.weights_ / self.weights_.max()) ** self.exponent
        return self.alpha * shares / shares.sum()  # the same balance for any number of views


def _smoothest(
    graphs: Sequence[sparse.csr_array],
    shares: Array,
    factor: Array,
    start: Array,
    count: int,
) -> Array:
    graph = sum(share * graph for share, graph in zip(shares, graphs, strict=True))
    bound = 1 + shares.sum()
    return leading_eigenvectors(
        lambda block: (factor @ (factor.T @ block) + graph @ block) / bound, start, count
    )


def _checked_views(X: Any) -> list[Any]:
    single = sparse.issparse(X) or getattr(X, "ndim", None) == 2
    views = [
        check_array(view, accept_sparse="csr", dtype=[np.float64, np.float32], ensure_min_samples=2)
        for view in ([X] if single else X)
    ]
    if len({view.shape[0] for view in views}) != 1:
        shapes = [view.shape for view in views]
        raise ValueError(f"Give one or more views with the same number of rows; got {shapes}.")
    return views


def _count_clusters(views: list[Any], n_neighbors: int, random: Any) -> int:
    """The place of the clearest gap among the eigenvalues of the mean graph's Laplacian."""
    sample = random.permutation(views[0].shape[0])[:_COUNTING_ROWS]
    most = len(sample) // _SMALLEST_COUNTED
    if most < 2:
        return 1
    k = min(n_neighbors, most)
    graph = sum(terms.self_tuned_graph(terms.Directions.of(view[sample]), k) for view in views)
    spectrum = 1 - np.linalg.eigvalsh(terms.dense(graph) / len(views))[::-1][: most + 1]
    jumps = np.flatnonzero(spectrum[2:] > _CLEAR_JUMP * spectrum[1:-1] + 1e-3)
    if len(jumps):
        return int(jumps[-1]) + 2
    # Eigenvalues crowd together further up, where a gap of the same size means more.
    return int(np.argmax(np.diff(spectrum) * np.sqrt(np.arange(1, most + 1)))) + 1
