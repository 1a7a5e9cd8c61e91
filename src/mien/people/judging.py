"""Fit the score to an adapted network, and compare it with the old one on labelled faces."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr

from mien.models.base import Vectors
from mien.models.fitted.kinds import read_kinds
from mien.models.thresholds import Thresholds
from mien.numeric.arrays import class_means, unit_rows
from mien.people.linkage import Rows

_ONE_IN_A_THOUSAND = 3.3  # deviations above the strangers' mean; their tail is a little heavy
_SOFTNESS = 0.5  # in deviations
_THRESHOLDS_LIE_AT = 4.0  # deviations
_HIGHEST = 0.99
_PEOPLE_FOR_HALF_A_CENTRE = 6  # the mean of a few is largely those people, so it is shrunk
# Enough to win most hard faces from the ordinary kinds. Toddlers, covered faces and things that are
# not faces lie so far out that they stay with their own.
_OWN_SHARE = 100


@dataclass(frozen=True)
class Pairs:
    """The scores between faces of one person, and between faces of two."""

    same: Rows
    strangers: Rows

    @classmethod
    def of(cls, vectors: Vectors, people: Rows) -> "Pairs":
        first, second = np.triu_indices(len(people), 1)
        cosines, same = (vectors @ vectors.T)[first, second], people[first] == people[second]
        return cls(cosines[same], cosines[~same])

    @classmethod
    def scored(cls, embeddings: Vectors, people: Rows, thresholds: Thresholds) -> "Pairs":
        """By the fitted score, less the caution that `identify` asks of these kinds of face."""
        fitted = thresholds.fit(embeddings)
        pairs, caution = cls.of(fitted.vectors, people), thresholds.caution(fitted.spread).mean()
        return cls(pairs.same - caution, pairs.strangers - caution)

    @classmethod
    def pooled(cls, parts: Sequence["Pairs"]) -> "Pairs":
        return cls(np.hstack([p.same for p in parts]), np.hstack([p.strangers for p in parts]))

    def tail(self, deviations: float) -> float:
        return float(self.strangers.mean() + deviations * self.strangers.std())

    def centred_tail(self, deviations: float) -> float:
        """The same, once a large library has taken away what all its faces have in common."""
        return float(deviations * self.strangers.std() / max(1 - self.strangers.mean(), 1e-6))

    def accepted(self) -> float:
        """The share of same-person pairs accepted where about 1 pair of strangers in 1,000 is.

        A few people give too few pairs to count that well, so the threshold comes from the
        strangers' spread, and a pair close to it counts in part.
        """
        softness = _SOFTNESS * self.strangers.std() + 1e-9
        return float(ndtr((self.same - self.tail(_ONE_IN_A_THOUSAND)) / softness).mean())


def carried_over(thresholds: Thresholds, matrix: Rows) -> Thresholds:
    """Move the fitted kinds along with embeddings that are multiplied by `matrix`."""
    if not thresholds.kinds:
        return thresholds
    kinds = read_kinds(thresholds.kinds)
    move = matrix / np.sqrt((matrix**2).sum() / len(matrix))  # embeddings keep their length
    axes = []
    for own in kinds.axes:
        # An axis that the matrix has turned down needs less damping.
        basis, triangle = np.linalg.qr((unit_rows(own) @ move).T)
        variances = (np.diag(triangle) / (1 - (own**2).sum(axis=1))) ** 2
        axes.append((basis * np.sqrt(1 - variances.clip(1) ** -0.5)).T)
    ageing = kinds.ageing
    if len(ageing):
        ageing = np.append(np.linalg.solve(move, ageing[:-1]), ageing[-1])
    moved = replace(kinds, centres=kinds.centres @ move, axes=np.array(axes), ageing=ageing)
    return replace(thresholds, kinds=moved.to_text())


def with_own_kind(thresholds: Thresholds, embeddings: Vectors, people: Rows) -> Thresholds:
    """Make these hard faces, of people numbered from 0, a kind of their own.

    Their embeddings are too noisy to tell which ordinary kind each is of, so two photos of one
    person would have different centres taken away.
    """
    if not thresholds.kinds:
        return thresholds
    kinds, means = read_kinds(thresholds.kinds), class_means(unit_rows(embeddings), people)
    grown = replace(
        kinds,
        centres=np.vstack([kinds.centres, means.sum(0) / (len(means) + _PEOPLE_FOR_HALF_A_CENTRE)]),
        shares=np.append(kinds.shares, _OWN_SHARE),
        axes=np.pad(kinds.axes, ((0, 1), (0, 0), (0, 0))),
        spreads=np.append(kinds.spreads, 1),
        blank=np.append(kinds.blank, 0),
    )
    return replace(thresholds, kinds=grown.to_text())


def recalibrated(thresholds: Thresholds, sets: Sequence[tuple[Pairs, Pairs]]) -> Thresholds:
    """Move the thresholds with the strangers of whichever (before, after) set rose most.

    The second set is that of ordinary faces. Without it nothing is lowered, since they would then
    be at risk unseen.
    """

    def rise(tail: Callable[[Pairs, float], float]) -> float:
        rises = [tail(new, _THRESHOLDS_LIE_AT) - tail(old, _THRESHOLDS_LIE_AT) for old, new in sets]
        return max(rises if len(sets) > 1 else [*rises, 0])

    plain = rise(Pairs.tail)
    centred = plain if thresholds.kinds else rise(Pairs.centred_tail)  # kinds leave no common part
    return replace(
        thresholds,
        verify=min(thresholds.verify + plain, _HIGHEST),
        group=min(thresholds.group + max(plain, centred), _HIGHEST),
        identify=min(thresholds.identify + max(plain, centred), _HIGHEST),
        certain=min(thresholds.certain + max(plain, 0), _HIGHEST),
    )
