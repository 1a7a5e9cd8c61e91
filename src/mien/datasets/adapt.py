"""Adapt a model to hard faces, and judge the result on people whom it did not learn from."""

import json
import logging
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import onnx

from mien.datasets.adapt_examples import Examples
from mien.errors import MienError
from mien.methods.transfer.estimator import HOW_TO_TRAIN, MultiTaskTransfer, can_train
from mien.models.catalogue import THRESHOLDS_KEY, ModelChoice, cache_folder
from mien.models.loading import load
from mien.models.pipeline.arcface import ArcFaceEmbedder
from mien.models.runtime.network import best_network
from mien.models.thresholds import Thresholds
from mien.numeric.arrays import Array, class_means, unit_rows
from mien.people.judging import Pairs, recalibrated
from mien.progress import Progress, silent

logger = logging.getLogger(__name__)

_LEAST_PEOPLE = 6
_LEAST_HELD_OUT = 3
_HELD_OUT_SHARE = 0.25
_LEAST_GENERAL, _LEAST_GENERAL_PEOPLE = 50, 10
_LEAST_GAIN = 0.01
_LOSS_ALLOWED = 0.02  # on ordinary faces; about what a hundred pairs can tell from chance
_PAIRS_TO_TELL_A_LOSS = 30


@dataclass(frozen=True)
class Trial:
    """`before` and `after` are true-accept rates; `network` is None unless it is the better."""

    before: float
    after: float
    network: onnx.ModelProto | None


@dataclass(frozen=True)
class _Set:
    examples: Examples
    vectors: Array  # by the present model
    held_out: Array  # a mask

    def for_training(self) -> tuple[Array, Array]:
        return self.examples.crops[~self.held_out], self.examples.labels[~self.held_out]

    def before_and_after(self, new_vectors: Array) -> tuple[Pairs, Pairs]:
        """Among the held-out faces, given their vectors by the new model."""
        people = self.examples.labels[self.held_out]
        return Pairs.of(self.vectors[self.held_out], people), Pairs.of(new_vectors, people)


def check_adaptable(choice: ModelChoice) -> None:
    if choice.embedder is None:
        raise MienError("The classic model has no network to adapt. Scan with sface first.")


def check_enough_people(labels: Sequence[str] | Array) -> None:
    count = len(_people_with_pairs(labels))
    if count < _LEAST_PEOPLE:
        raise MienError(
            f"Adapting needs at least {_LEAST_PEOPLE} people with two or more faces each, since "
            f"some are held out to judge the result; there are {count}. Twenty people do better."
        )


def try_adapting(
    choice: ModelChoice,
    hard: Examples,
    general: Examples | None,
    *,
    steps: int | None = None,
    progress: Progress = silent,
) -> Trial:
    """Learn from most people, and compare the two models on the others."""
    check_enough_people(hard.labels)
    model = load(choice)
    sets = [_held_out(hard, model.embedder.embed(list(hard.crops)))]
    if general and len(general.labels) >= _LEAST_GENERAL:
        vectors = model.embedder.embed(list(general.crops))
        unknown = ~_are_held_out(general, vectors, sets[0], model.thresholds)
        rest = general.part(unknown)
        if len(rest.labels) >= _LEAST_GENERAL and len(set(rest.labels)) >= _LEAST_GENERAL_PEOPLE:
            sets.append(_held_out(rest, vectors[unknown]))
    if len(sets) == 1:
        logger.info("There are too few ordinary faces to learn from; see --general.")
    network = _trained(choice, sets, steps, progress)
    embeddings = embed_with(network, [faces.examples.crops[faces.held_out] for faces in sets])
    pairs = [faces.before_and_after(new) for faces, new in zip(sets, embeddings, strict=True)]
    before, after = (found.accepted() for found in pairs[0])
    if not after >= before + _LEAST_GAIN or any(_is_harmed(*ordinary) for ordinary in pairs[1:]):
        return Trial(before, after, None)
    return Trial(before, after, _as_model_file(network, recalibrated(model.thresholds, pairs)))


def _people_with_pairs(labels: Sequence[str] | Array) -> Array:
    names, counts = np.unique(labels, return_counts=True)
    return names[counts >= 2]


def _held_out(examples: Examples, vectors: Array) -> _Set:
    """Set aside a share of the people with several faces, and of those with one."""
    random = np.random.default_rng(0)
    several = _people_with_pairs(examples.labels)
    single = np.setdiff1d(examples.labels, several)
    count = max(round(_HELD_OUT_SHARE * len(several)), min(_LEAST_HELD_OUT, len(several) // 2))
    chosen = [
        *random.permutation(several)[:count],
        *random.permutation(single)[: round(_HELD_OUT_SHARE * len(single))],
    ]
    return _Set(examples, vectors, np.isin(examples.labels, chosen))


def _are_held_out(general: Examples, vectors: Array, hard: _Set, thresholds: Thresholds) -> Array:
    """The ordinary set may show the same people, under their names or under others."""
    names, people = np.unique(hard.examples.labels[hard.held_out], return_inverse=True)
    centres = unit_rows(class_means(hard.vectors[hard.held_out], people))
    alike = (vectors @ centres.T).max(axis=1) >= (thresholds.identify + thresholds.certain) / 2
    return np.isin(general.labels, [*names, *general.labels[alike]])


def _trained(
    choice: ModelChoice, sets: list[_Set], steps: int | None, progress: Progress
) -> onnx.ModelProto:
    method = MultiTaskTransfer(onnx.load(cache_folder() / str(choice.embedder)))
    if steps is not None:
        method.set_params(n_steps=steps)
    if not can_train():
        logger.info("Learning the last step only; PyTorch would gain more. %s", HOW_TO_TRAIN)
    elif method.n_steps:
        from mien.methods.transfer.networks import UnsupportedNetworkError

        try:
            arrays = (array for faces in sets for array in faces.for_training())
            return method.fit(*arrays, progress=progress).network_
        except UnsupportedNetworkError as error:
            logger.warning("%s Learning the last step only.", error)
    hard = sets[0]
    return method.fit(hard.vectors[~hard.held_out], hard.for_training()[1]).network_


def embed_with(network: onnx.ModelProto, crops: list[Array]) -> list[Array]:
    """Through the runtime that scans use, so that what is judged is what would be kept."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        onnx.save(network, file := Path(folder, "candidate.onnx"))
        embedder = ArcFaceEmbedder(best_network(file), batch=1)
        return [embedder.embed(list(faces)) for faces in crops]


def _is_harmed(before: Pairs, after: Pairs) -> bool:
    if len(before.same) < _PAIRS_TO_TELL_A_LOSS:
        return False
    old, new = before.accepted(), after.accepted()
    logger.info("On ordinary faces: %.1f%% before, %.1f%% after.", 100 * old, 100 * new)
    return new < old - _LOSS_ALLOWED


def _as_model_file(network: onnx.ModelProto, thresholds: Thresholds) -> onnx.ModelProto:
    # Loading a file puts a scaling in front, whose names an adapted file may hold already.
    model = onnx.compose.add_prefix(network, "adapted_")
    facts = {"input_mean": "0", "input_std": "1", THRESHOLDS_KEY: json.dumps(asdict(thresholds))}
    onnx.helper.set_model_props(model, facts)
    return model
