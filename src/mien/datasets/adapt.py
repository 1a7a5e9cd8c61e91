"""Adapt a model to hard faces, and judge the result on people whom it did not learn from."""

import logging
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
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
from mien.numeric.arrays import Array, class_means
from mien.numeric.whitening import with_matrix
from mien.people.judging import Pairs, carried_over, recalibrated, with_own_kind
from mien.progress import Progress, silent

logger = logging.getLogger(__name__)

_LEAST_PEOPLE = 6
_LEAST_HELD_OUT = 3
_HELD_OUT_SHARE = 0.25
_LEAST_GENERAL, _LEAST_GENERAL_PEOPLE = 50, 10
_LEAST_GAIN = 0.01
_LOSS_ALLOWED = 0.02  # on ordinary faces; about what a hundred pairs can tell from chance
_PAIRS_TO_TELL_A_LOSS = 30
_FOLDS = 4
_LEARNT_BY_HEART = 0.004  # tuned layers score new strangers this much higher than those they saw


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

    def pairs(self, vectors: Array, thresholds: Thresholds) -> Pairs:
        """Given the vectors of the held-out faces."""
        return Pairs.scored(vectors, self.examples.labels[self.held_out], thresholds)


@dataclass(frozen=True)
class _Candidate:
    network: onnx.ModelProto
    thresholds: Thresholds
    pairs: list[Pairs]  # for each set
    vectors: Array  # of all hard faces, before the last step
    is_tuned: bool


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
    model, thresholds = load(choice), choice.thresholds or Thresholds.from_json(None)
    sets = [_held_out(hard, model.embedder.embed(list(hard.crops)))]
    if general and len(general.labels) >= _LEAST_GENERAL:
        vectors = model.embedder.embed(list(general.crops))
        unknown = ~_are_held_out(general, vectors, sets[0], thresholds)
        rest = general.part(unknown)
        if len(rest.labels) >= _LEAST_GENERAL and len(set(rest.labels)) >= _LEAST_GENERAL_PEOPLE:
            sets.append(_held_out(rest, vectors[unknown]))
    if len(sets) == 1:
        logger.info("There are too few ordinary faces to learn from; `general` can give some.")
    old = [faces.pairs(faces.vectors[faces.held_out], thresholds) for faces in sets]
    candidates = (
        _candidate(layers, sets, thresholds, is_tuned=is_tuned)
        for layers, is_tuned in _layers(choice, sets, steps, progress)
    )

    def merit(candidate: _Candidate) -> tuple[bool, float]:
        is_harmless = not any(map(_is_harmed, old[1:], candidate.pairs[1:]))
        return is_harmless, candidate.pairs[0].accepted()

    best = max(candidates, key=merit)
    before, (is_harmless, after) = old[0].accepted(), merit(best)
    for ordinary in zip(old[1:], best.pairs[1:], strict=True):
        if len(ordinary[0].same) >= _PAIRS_TO_TELL_A_LOSS:
            rates = (100 * pairs.accepted() for pairs in ordinary)
            logger.info("On ordinary faces: %.1f%% before, %.1f%% after.", *rates)
    if not (is_harmless and after >= before + _LEAST_GAIN):
        return Trial(before, after, None)
    changes = [
        _over_all_people(best, sets[0], thresholds),
        *zip(old[1:], best.pairs[1:], strict=True),
    ]
    thresholds = recalibrated(best.thresholds, changes)
    return Trial(before, after, _as_model_file(best.network, thresholds))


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
    centres = class_means(hard.vectors[hard.held_out], people)
    alike = (
        thresholds.scores(vectors, centres).max(axis=1)
        >= (thresholds.identify + thresholds.certain) / 2
    )
    return np.isin(general.labels, [*names, *general.labels[alike]])


def _layers(
    choice: ModelChoice, sets: list[_Set], steps: int | None, progress: Progress
) -> Iterator[tuple[onnx.ModelProto, bool]]:
    """The network as it is, tuned, and halfway between; each with whether it was tuned.

    Tuning on a few people also learns those people. Going halfway keeps more of what generalises.
    """
    original = onnx.load(cache_folder() / str(choice.embedder))
    yield original, False
    method = MultiTaskTransfer(original)
    if steps is not None:
        method.set_params(n_steps=steps)
    if not can_train():
        logger.info("Learning the last step only; PyTorch may gain more. %s", HOW_TO_TRAIN)
    elif method.n_steps:
        from mien.methods.transfer.networks import UnsupportedNetworkError, halfway

        try:
            arrays = (array for faces in sets for array in faces.for_training())
            tuned = method.fit(*arrays, progress=progress).layers_
        except UnsupportedNetworkError as error:
            logger.warning("%s Learning the last step only.", error)
        else:
            yield tuned, True
            yield halfway(original, tuned), True


def _candidate(
    layers: onnx.ModelProto, sets: list[_Set], thresholds: Thresholds, *, is_tuned: bool
) -> _Candidate:
    """Learn the last step and the score on top of these layers, and try them."""
    hard, *general = sets
    if is_tuned:
        crops = [hard.examples.crops, *(faces.examples.crops[faces.held_out] for faces in general)]
        vectors, *ordinary = embed_with(layers, crops)
    else:
        vectors, ordinary = hard.vectors, [faces.vectors[faces.held_out] for faces in general]
    last_step, thresholds = _last_step(vectors[~hard.held_out], hard.for_training()[1], thresholds)
    tried = zip(sets, [vectors[hard.held_out], *ordinary], strict=True)
    pairs = [faces.pairs(last_step.transform(rows), thresholds) for faces, rows in tried]
    logger.debug("A candidate accepts %.1f%%.", 100 * pairs[0].accepted())
    return _Candidate(
        with_matrix(layers, last_step.whitening_), thresholds, pairs, vectors, is_tuned
    )


def _last_step(
    vectors: Array, labels: Array, thresholds: Thresholds
) -> tuple[MultiTaskTransfer, Thresholds]:
    """The whitening, and the score for what it gives."""
    people = np.unique(labels, return_inverse=True)[1]
    step = MultiTaskTransfer().fit(vectors, people)
    moved = carried_over(thresholds, step.whitening_)
    return step, with_own_kind(moved, step.transform(vectors), people)


def _over_all_people(new: _Candidate, hard: _Set, old: Thresholds) -> tuple[Pairs, Pairs]:
    """The pairs before and after, with each fold of the people left out of the last step in turn.

    The held-out people alone place the thresholds so roughly that half of the gain can be lost.
    """
    people = np.unique(hard.examples.labels, return_inverse=True)[1]
    folds = people % min(_FOLDS, (people.max() + 1) // _LEAST_HELD_OUT)
    before, after = [], []
    for rows in (folds == fold for fold in np.unique(folds)):
        step, thresholds = _last_step(new.vectors[~rows], people[~rows], old)
        before.append(Pairs.scored(hard.vectors[rows], people[rows], old))
        after.append(Pairs.scored(step.transform(new.vectors[rows]), people[rows], thresholds))
    pooled = Pairs.pooled(after)
    unseen = replace(pooled, strangers=pooled.strangers + _LEARNT_BY_HEART * new.is_tuned)
    return Pairs.pooled(before), unseen


def embed_with(network: onnx.ModelProto, crops: list[Array]) -> list[Array]:
    """Through the runtime that scans use, so that what is judged is what would be kept."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        onnx.save(network, file := Path(folder, "candidate.onnx"))
        embedder = ArcFaceEmbedder(best_network(file), batch=1)
        return [embedder.embed(list(faces)) for faces in crops]


def _is_harmed(before: Pairs, after: Pairs) -> bool:
    can_tell = len(before.same) >= _PAIRS_TO_TELL_A_LOSS
    return can_tell and after.accepted() < before.accepted() - _LOSS_ALLOWED


def _as_model_file(network: onnx.ModelProto, thresholds: Thresholds) -> onnx.ModelProto:
    # Loading a file puts a scaling in front, whose names an adapted file may hold already.
    model = onnx.compose.add_prefix(network, "adapted_")
    measured = replace(thresholds, provisional=False)
    facts = {"input_mean": "0", "input_std": "1", THRESHOLDS_KEY: measured.to_json()}
    onnx.helper.set_model_props(model, facts)
    return model
