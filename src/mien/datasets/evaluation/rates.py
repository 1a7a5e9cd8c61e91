"""From the scores of true and false claims to rates and curves."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mien.datasets.evaluation.records import Curve, Result, SplitResult
from mien.numeric.arrays import Array

NEVER = -np.inf  # the score of a claim that no threshold accepts

_POINTS = 60


@dataclass(frozen=True)
class Claims:
    """The scores of claims that should pass, and of claims that should not."""

    true: Array = field(default_factory=lambda: np.empty(0))
    false: Array = field(default_factory=lambda: np.empty(0))

    @classmethod
    def pooled(cls, parts: Sequence["Claims"]) -> "Claims":
        return cls(np.hstack([part.true for part in parts]), np.hstack([p.false for p in parts]))

    def __bool__(self) -> bool:
        return bool(len(self.true) and len(self.false))

    def passed(self, rates: Any) -> Array:
        """The share of true claims that pass where at most each share of false ones does."""
        allowed = np.floor(np.multiply(rates, len(self.false)) + 1e-9).astype(int)
        thresholds = np.append(np.sort(self.false)[::-1], NEVER)[allowed]
        return 1 - np.searchsorted(np.sort(self.true), thresholds, "right") / len(self.true)

    def at(self, rates: Sequence[float], distinct: int) -> dict[float, float | None]:
        """None for a rate that `distinct` false claims are too few to measure."""
        shares = self.passed(rates).tolist() if self else [None] * len(rates)
        return {
            rate: share if rate * distinct >= 1 - 1e-9 else None
            for rate, share in zip(rates, shares, strict=True)
        }

    def curve(self, distinct: int) -> Curve | None:
        if not self:
            return None
        rates = np.unique(np.geomspace(1 / distinct, 1, _POINTS))
        return Curve(tuple(rates.tolist()), tuple(self.passed(rates).tolist()))

    def area(self) -> float | None:
        """How often a true claim beats a false one; a tie counts half."""
        if not self:
            return None
        false = np.sort(self.false)
        below, not_above = (np.searchsorted(false, self.true, side) for side in ("left", "right"))
        return float((below + not_above).mean() / (2 * len(false)))

    def errors(self) -> tuple[Array, Array, Array]:
        """Each telling threshold, with the true claims that fail it and the false that reach it."""
        thresholds = np.append(np.unique(self.true[self.true > NEVER]), np.inf)
        failed = np.searchsorted(np.sort(self.true), thresholds)
        return (
            thresholds,
            failed,
            len(self.false) - np.searchsorted(np.sort(self.false), thresholds),
        )

    def equal_error(self) -> float | None:
        if not self:
            return None
        _, failed, passed = self.errors()
        return float(np.maximum(failed / len(self.true), passed / len(self.false)).min())

    def best_threshold(self) -> float:
        """The one with the fewest errors, halfway down to the next false claim."""
        thresholds, failed, passed = self.errors()
        best = thresholds[(failed + passed).argmin()]
        below = self.false[(self.false < best) & (self.false > NEVER)]
        return float((best + below.max()) / 2 if len(below) else best)


@dataclass(frozen=True)
class Trial:
    """What one split gave. In `naming`, a true claim is a right name and a false one a stranger."""

    accuracy: float
    tested: int
    fit_s: float
    predict_s: float
    verifying: Claims = field(default_factory=Claims)
    naming: Claims = field(default_factory=Claims)

    def record(self, far: Sequence[float]) -> SplitResult:
        rates = (claims.at(far, len(claims.false)) for claims in (self.verifying, self.naming))
        return SplitResult(self.accuracy, self.fit_s, self.predict_s, self.tested, *rates)


def summary(
    method: str, trials: Sequence[Trial], far: Sequence[float], *, disjoint: bool, **facts: Any
) -> Result:
    """Pool the claims of all splits. Unless `disjoint`, they test the same photos again."""

    def pooled(parts: list[Claims]) -> tuple[Claims, int]:
        counts = [len(part.false) for part in parts]
        return Claims.pooled(parts), sum(counts) if disjoint else max(counts)

    verifying, claims = pooled([trial.verifying for trial in trials])
    naming, strangers = pooled([trial.naming for trial in trials])
    accuracies = [trial.accuracy for trial in trials]
    return Result(
        method,
        accuracy=float(np.mean(accuracies)),
        std=float(np.std(accuracies)),
        fit_s=float(np.mean([trial.fit_s for trial in trials])),
        predict_s=float(np.mean([trial.predict_s for trial in trials])),
        true_accepts=verifying.at(far, claims),
        identified=naming.at(far, strangers),
        auc=verifying.area(),
        equal_error=verifying.equal_error(),
        roc=verifying.curve(claims),
        open_set=naming.curve(strangers),
        splits=tuple(trial.record(far) for trial in trials),
        **facts,
    )
