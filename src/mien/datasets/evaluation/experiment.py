"""Try methods on one set of faces: by naming test photos, or by judging pairs."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.base import clone

from mien.datasets.evaluation.contenders import Contender, unit_features
from mien.datasets.evaluation.face_sets import Inputs
from mien.datasets.evaluation.pair_lists import PairList
from mien.datasets.evaluation.rates import NEVER, Claims, Trial
from mien.datasets.evaluation.splits import Split
from mien.errors import MienError
from mien.numeric.arrays import Array, batches

_MOST_FALSE_CLAIMS = 5_000_000  # in all splits; past this, an even sample is kept


def naming_trials(
    contender: Contender, inputs: Inputs, labels: Array, splits: Sequence[Split]
) -> Iterator[Trial]:
    """A test photo of someone who is not in training is a stranger's."""
    X, seconds_each = inputs
    for number, split in enumerate(splits):
        train, test = map(np.flatnonzero, split)
        known = np.isin(labels[test], labels[train])
        if len(np.unique(labels[train])) < 2 or not known.any():
            raise MienError(f"Split {number} must train on 2 people, and test on one of them.")
        with _blaming(contender):
            classifier = clone(contender.classifier(), safe=False)
            start = time.perf_counter()
            classifier.fit(X[train], labels[train])
            fitted = time.perf_counter()
            named = np.hstack([classifier.predict(X[rows]) for rows in batches(test, 1024)])
            right, predicted = named == labels[test], time.perf_counter()
            claims = _claims(classifier, X, labels, test, right, _MOST_FALSE_CLAIMS // len(splits))
        yield Trial(
            float(right[known].mean()),
            int(known.sum()),
            fitted - start + seconds_each * len(train),
            predicted - fitted + seconds_each * len(test),
            *claims,
        )


def _claims(
    classifier: Any, X: Array, labels: Array, test: Array, right: Array, most: int
) -> tuple[Claims, ...]:
    """Each test photo claims to be each enrolled person; and then, to be the best of them."""
    score = getattr(classifier, "decision_function", getattr(classifier, "predict_proba", None))
    if score is None or not hasattr(classifier, "classes_"):
        return ()
    people, random = np.asarray(classifier.classes_), np.random.default_rng(0)
    kept = most / (len(test) * len(people))
    verifying, best = [], []
    for rows in batches(test, 1024):
        scores = np.asarray(score(X[rows]), float)
        scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        if scores.shape[1] != len(people):  # one against one
            return ()
        scores[np.isnan(scores)] = NEVER
        own = labels[rows, None] == people
        false = scores[~own]
        verifying.append(Claims(scores[own], false[random.random(len(false)) < kept]))
        best.append(scores.max(axis=1))
    top, known = np.hstack(best), np.isin(labels[test], people)
    return Claims.pooled(verifying), Claims(np.where(right, top, NEVER)[known], top[~known])


def pair_trials(
    contender: Contender, inputs: Inputs, pairs: PairList, usable: Array
) -> Iterator[Trial]:
    """Each fold is judged with features and a threshold that were learnt on the others.

    `usable` has the list's row for each input. A pair that lacks a face counts as rejected.
    """
    X, seconds_each = inputs
    place = np.full(len(pairs.labels), -1)
    place[usable] = np.arange(len(usable))
    rows, labels, same = place[pairs.rows], pairs.labels[usable], pairs.same
    for fold in np.unique(pairs.folds):
        own = pairs.folds == fold
        tested = np.isin(usable, pairs.rows[own])
        train = np.flatnonzero(~np.isin(labels, labels[tested]))
        with _blaming(contender):
            start = time.perf_counter()
            describer = (
                None if contender.estimator is None else clone(contender.estimator, safe=False)
            )
            if describer is not None:
                if not len(train):
                    raise MienError("every person of one fold is in another too")
                describer.fit(X[train], labels[train])
            fitted = time.perf_counter()
            features = unit_features(X if describer is None else describer.transform(X))
        seconds_each_now = seconds_each + (time.perf_counter() - fitted) / len(X)
        scores = np.hstack([(features[a] * features[b]).sum(axis=1) for a, b in _ends(rows)])
        scores[(rows < 0).any(axis=1) | np.isnan(scores)] = NEVER
        threshold = Claims(scores[~own & same], scores[~own & ~same]).best_threshold()
        yield Trial(
            float(np.mean((scores[own] >= threshold) == same[own])),
            int(own.sum()),
            fitted - start,
            seconds_each_now * int(tested.sum()),
            Claims(scores[own & same], scores[own & ~same]),
        )


def _ends(rows: Array) -> list[Array]:
    return [batch.T for batch in batches(rows, 1024)]


@contextmanager
def _blaming(contender: Contender) -> Iterator[None]:
    try:
        yield
    except (ValueError, MienError) as error:
        raise MienError(f"The method {contender.name} failed: {error}") from error
