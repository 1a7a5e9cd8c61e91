"""Adapting to small faces and to harsh light, judged on people whom training never saw."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from benchmarks.hard_faces import Faces, Problem, problems
from benchmarks.lfw_faces import central_faces
from benchmarks.report import Table
from mien.datasets.adapt import embed_with
from mien.methods import MultiTaskTransfer
from mien.models.catalogue import SFACE, cache_folder, choose_model
from mien.people.judging import Pairs

SEEDS = (0, 1)


def _true_accepts(vectors: Any, people: Any) -> float:
    """In percent, at the threshold that accepts exactly 1 pair of strangers in 1,000."""
    pairs = Pairs.of(vectors, people)
    return 100 * float(np.mean(pairs.same > np.quantile(pairs.strangers, 0.999)))


def _frozen(network: Any, problem: Problem) -> Any:
    return network


def _whitened(network: Any, problem: Problem) -> Any:
    (vectors,) = embed_with(network, [problem.hard.crops])
    return MultiTaskTransfer(network).fit(vectors, problem.hard.people).network_


def _tuned(network: Any, problem: Problem) -> Any:
    hard, general = problem.hard, problem.general
    method = MultiTaskTransfer(network)
    return method.fit(hard.crops, hard.people, general.crops, general.people).network_


METHODS: dict[str, Callable[[Any, Problem], Any]] = {
    "SFace as it is": _frozen,
    "Whitening alone (no PyTorch)": _whitened,
    "Enhanced": _tuned,
}


def run(data: Path) -> Iterator[Table]:
    lfw = central_faces(data)
    sface = onnx.load(cache_folder() / str(choose_model(SFACE).embedder))
    scores: dict[str, dict[str, list[Any]]] = {name: defaultdict(list) for name in METHODS}
    for seed in SEEDS:
        for kind, problem in problems(data, Faces(lfw.crops, lfw.people), seed).items():
            tests = problem.unseen, problem.ordinary
            for name, method in METHODS.items():
                vectors = embed_with(method(sface, problem), [faces.crops for faces in tests])
                scores[name][kind].append(
                    list(map(_true_accepts, vectors, (t.people for t in tests)))
                )
    kinds = list(scores["Enhanced"])
    headings = [*kinds, *(f"Ordinary faces, after {kind.lower()}" for kind in kinds)]
    rows = [
        [name, *(f"{cell:.1f}" for cell in np.mean(list(found.values()), axis=1).T.ravel())]
        for name, found in scores.items()
    ]
    yield Table("adapt", ["True accepts at 0.1% false, in %", *headings], rows)
