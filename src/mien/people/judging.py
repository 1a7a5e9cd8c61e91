"""Compare two embeddings of the same labelled faces."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr

from mien.models.base import Vectors
from mien.models.thresholds import Thresholds
from mien.people.linkage import Rows

_ONE_IN_A_THOUSAND = 3.3  # deviations above the strangers' mean; their tail is a little heavy
_SOFTNESS = 0.5  # in deviations
_THRESHOLDS_LIE_AT = 4.0  # deviations


@dataclass(frozen=True)
class Pairs:
    """The cosines between faces of one person, and between faces of two."""

    same: Rows
    strangers: Rows

    @classmethod
    def of(cls, vectors: Vectors, people: Rows, judged: Rows) -> "Pairs":
        """All pairs that hold at least one of the `judged` faces (a mask)."""
        cosines = vectors[judged] @ vectors.T
        once = ~judged | (np.flatnonzero(judged)[:, None] < np.arange(len(people)))
        same = people[judged, None] == people
        return cls(cosines[once & same], cosines[once & ~same])

    def tail(self, deviations: float) -> float:
        return float(self.strangers.mean() + deviations * self.strangers.std())

    def accepted(self) -> float:
        """The share of same-person pairs accepted where about 1 pair of strangers in 1,000 is.

        A few people give too few pairs to count that well, so the threshold comes from the
        strangers' spread, and a pair close to it counts in part.
        """
        softness = _SOFTNESS * self.strangers.std() + 1e-9
        return float(ndtr((self.same - self.tail(_ONE_IN_A_THOUSAND)) / softness).mean())


def rise_of_strangers(before: Pairs, after: Pairs) -> float:
    """How far thresholds must move to turn away as many of these strangers as before."""
    return after.tail(_THRESHOLDS_LIE_AT) - before.tail(_THRESHOLDS_LIE_AT)


def raised(thresholds: Thresholds, rise: float) -> Thresholds:
    moved = {
        name: min(getattr(thresholds, name) + rise, 0.99)
        for name in ("verify", "group", "identify")
    }
    return replace(thresholds, **moved, certain=min(thresholds.certain + max(rise, 0), 0.99))
