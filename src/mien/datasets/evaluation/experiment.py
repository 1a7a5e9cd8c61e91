"""Repeated random splits of one set of faces."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import astuple, dataclass, replace
from functools import partial

import numpy as np
from sklearn.base import clone

from mien.datasets.evaluation.contenders import CLASSIFIERS, Embedded, try_classifier
from mien.datasets.evaluation.damage import Damage
from mien.datasets.evaluation.face_sets import FaceSet
from mien.errors import MienError
from mien.models.base import FaceModel
from mien.numeric.arrays import Array

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Result:
    """Means over the splits. `accuracy` and its deviation `std` are shares, from 0 to 1."""

    method: str
    accuracy: float
    std: float
    fit_s: float
    predict_s: float
    train: int  # photos a person
    level: float  # of damage


def people_to_test(labels: Array, train: int) -> Array:
    """Which faces belong to someone with a photo left over after `train`."""
    _, person, counts = np.unique(labels, return_inverse=True, return_counts=True)
    enough = counts > train
    if enough.sum() < 2:
        raise MienError(
            f"Training on {train} needs 2 people with at least {train + 1} usable photos each; "
            f"{enough.sum()} of {len(counts)} have that many."
        )
    if not enough.all():
        logger.warning("Left out %d people with under %d photos.", (~enough).sum(), train + 1)
    return enough[person]


class Experiment:
    """Every method meets the same splits and the same damage."""

    def __init__(
        self,
        faces: FaceSet,
        models: Mapping[str, FaceModel],
        most_train: int,
        splits: int,
        seed: int,
    ) -> None:
        kept = people_to_test(faces.labels, most_train)
        labels = np.unique(faces.labels[kept], return_inverse=True)[1]
        self.faces = replace(faces, images=faces.images[kept], labels=labels)
        self._models = {name: (m, self.faces.detections(m)) for name, m in models.items()}
        self._seed = seed
        random = np.random.default_rng(seed)
        self._ranks = [_random_ranks(labels, random) for _ in range(splits)]
        logger.info("Comparing on %d faces of %d people.", len(labels), labels.max() + 1)

    def results(
        self, methods: list[str], sizes: list[int], damage: Damage | None, level: float
    ) -> Iterator[Result]:
        images, labels = self.faces.images, self.faces.labels
        if damage:
            images = damage.apply(images, level, self._seed)
        grey = self.faces.grey_faces(images)
        for method in methods:
            if method in self._models:
                model, detections = self._models[method]
                trial = Embedded(model, images, detections).trial
            else:
                trial = partial(try_classifier, clone(CLASSIFIERS[method]), grey)
            for size in sizes:
                trials = np.array([astuple(trial(labels, ranks < size)) for ranks in self._ranks])
                accuracy, fit_s, predict_s = trials.mean(axis=0).tolist()
                yield Result(
                    method, accuracy, float(trials[:, 0].std()), fit_s, predict_s, size, level
                )


def _random_ranks(labels: Array, random: np.random.Generator) -> Array:
    """Each face's place in a shuffle of its person's faces."""
    order = np.lexsort((random.random(len(labels)), labels))
    ranks = np.empty(len(labels), int)
    ranks[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return ranks
