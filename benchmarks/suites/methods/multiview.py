"""Multi-view clustering on four public sets, beside concatenation baselines."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.preprocessing import normalize

from benchmarks.report import Table
from mien.methods import MultiViewClustering
from mien.methods.multiview.terms import Directions, self_tuned_graph

SETS = {"ORL": "orl_4view", "BBCSport": "bbcsport", "MSRC": "msrc_v5", "3Sources": "3sources"}
SEEDS = range(5)


def _joined(views: list[Any]) -> Any:
    return np.hstack([Directions.of(view).rows for view in views]) / np.sqrt(len(views))


def _k_means(points: Any, count: int, seed: int) -> Any:
    return KMeans(count, n_init=10, random_state=seed).fit_predict(points)


def _spectral(views: list[Any], count: int, seed: int) -> Any:
    graph = self_tuned_graph(Directions.of(_joined(views)), 10)
    return _k_means(normalize(np.linalg.eigh(graph.toarray())[1][:, -count:]), count, seed)


METHODS: dict[str, Callable[[list[Any], int, int], Any]] = {
    "Enhanced": lambda views, c, seed: MultiViewClustering(c, seed).fit_predict(views),
    "Published form": lambda views, c, seed: MultiViewClustering(
        c, seed, form="published"
    ).fit_predict(views),
    "Concatenation, spectral clustering": _spectral,
    "Concatenation, k-means": lambda views, c, seed: _k_means(_joined(views), c, seed),
}


def _shuffled(file: Path, seed: int) -> tuple[list[Any], Any]:
    """The files are sorted by class, which ties among neighbours would leak."""
    with np.load(file) as arrays:
        order = np.random.default_rng(seed).permutation(len(arrays["labels"]))
        views = [arrays[key][order] for key in sorted(arrays) if key.startswith("view")]
        return views, arrays["labels"][order]


def _scores(method: Callable[..., Any], file: Path, seed: int) -> tuple[float, float]:
    views, truth = _shuffled(file, seed)
    labels = method(views, len(set(truth)), seed)
    purity = contingency_matrix(truth, labels).max(axis=0).sum() / len(truth)
    return purity, normalized_mutual_info_score(truth, labels)


def run(data: Path) -> Iterator[Table]:
    files = [data / "multiview" / f"{stem}.npz" for stem in SETS.values()]
    rows = []
    for name, method in METHODS.items():
        scores = np.mean([[_scores(method, file, seed) for file in files] for seed in SEEDS], 0)
        rows.append([name, *(f"{p:.3f} / {n:.3f}" for p, n in [*scores, scores.mean(axis=0)])])
    yield Table("multiview", ["Purity / NMI", *SETS, "Mean"], rows)

    sets = [_shuffled(file, 0) for file in files]
    counts = [
        ["True", *(len(set(truth)) for _, truth in sets)],
        ["Estimated", *(MultiViewClustering(None, 0).fit(views).n_clusters_ for views, _ in sets)],
    ]
    yield Table("multiview-counts", ["Clusters", *SETS], counts)
