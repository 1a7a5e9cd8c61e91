"""The methods that `evaluate` compares, and one timed trial of each kind."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from mien.media.images import as_rgb
from mien.methods.few_shot.adaptive_blocks import AdaptiveBlockClassifier
from mien.methods.few_shot.eigenfaces import Eigenfaces
from mien.methods.few_shot.pyramid_lbp_classifier import PyramidLBPClassifier
from mien.methods.few_shot.quadtree_ensemble import QuadTreeEnsemble
from mien.methods.few_shot.quadtree_hierarchy import QuadTreeClassifier
from mien.models.base import Detection, FaceModel
from mien.models.pipeline.noise import repaired
from mien.numeric.arrays import Array, in_batches
from mien.numeric.neighbours import nearest

_FAMILIES = {
    "ensemble": QuadTreeEnsemble,
    "adaptive-blocks": AdaptiveBlockClassifier,
    "quadtree": QuadTreeClassifier,
    "pyramid-lbp": PyramidLBPClassifier,
}
USUAL_CLASSIFIERS = {
    **{name: family() for name, family in _FAMILIES.items()},
    "no-tree": QuadTreeEnsemble(tree=False),
    "eigenfaces": Eigenfaces(),
    "fisherfaces": QuadTreeEnsemble(form="published", tree=False, shrinkage=0),
}
CLASSIFIERS = USUAL_CLASSIFIERS | {
    f"{name}-published": family(form="published") for name, family in _FAMILIES.items()
}


@dataclass(frozen=True)
class Trial:
    accuracy: float
    fit_s: float
    predict_s: float


def try_classifier(classifier: Any, faces: Array, labels: Array, train: Array) -> Trial:
    start = time.perf_counter()
    classifier.fit(faces[train], labels[train])
    fitted = time.perf_counter()
    accuracy = classifier.score(faces[~train], labels[~train])
    return Trial(accuracy, fitted - start, time.perf_counter() - fitted)


class Embedded:
    """The nearest neighbour among a model's vectors. All splits share one embedding of a face."""

    def __init__(self, model: FaceModel, images: Array, detections: list[Detection]) -> None:
        def embed(rows: Array) -> Array:
            pairs = ((repaired(as_rgb(images[row])), detections[row]) for row in rows)
            return model.embedder.embed([model.embedder.align(*pair) for pair in pairs])

        embed(np.arange(1))  # a model's first call sets it up
        start = time.perf_counter()
        self._vectors = in_batches(embed, np.arange(len(images)))
        self._seconds_each = (time.perf_counter() - start) / len(images)

    def trial(self, labels: Array, train: Array) -> Trial:
        start = time.perf_counter()
        _, closest = nearest(self._vectors[~train], self._vectors[train], 1)
        accuracy = np.mean(labels[train][closest[:, 0]] == labels[~train])
        predict_s = time.perf_counter() - start + self._seconds_each * len(closest)
        return Trial(accuracy, self._seconds_each * train.sum(), predict_s)
