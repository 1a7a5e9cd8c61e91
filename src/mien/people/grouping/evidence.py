"""What counts for and against joining two clusters, besides how alike their faces are."""

import numpy as np

from mien.models.thresholds import Thresholds
from mien.people.grouping.births import Births
from mien.people.linkage import Rows

# In units of `Thresholds.per_decade`:
_LONE_PAIR = 0.2  # two single faces meet by chance far more often than two groups do
_GROWTH = 1.4  # a child's face changes, so photos years apart are less alike
_A_NAT = 1.0  # of log-odds from the dates
# The threshold is low among few people, but those are often relatives. So these levels, above
# `Thresholds.group`, hold however few there are: for two single faces, and by the smaller group.
_LONE_PAIR_LEVEL = -0.4
_GROUP_SIZES, _GROUP_LEVELS = (3, 6, 24), (-0.5, -0.5, 2.0)

_GROWN_UP = 3.2  # log(1 + age), as guessed
_YEARS_APART = 0.6  # a difference in that guess


class Circumstances:
    """The evidence of clusters' sizes, their kinds of face and, where known, ages and dates."""

    def __init__(
        self,
        thresholds: Thresholds,
        people: int,
        spread: Rows,
        log_ages: Rows | None,
        births: Births | None,
    ) -> None:
        self._unit, self._births = thresholds.per_decade, births
        leniency = (thresholds.group - thresholds.group_among(people)) / self._unit
        self._lone = max(_LONE_PAIR, leniency + _LONE_PAIR_LEVEL)
        self._kin = [0.0, *(max(0, leniency + level) for level in _GROUP_LEVELS)]
        ones = np.ones(len(spread))
        log_ages = _GROWN_UP * ones if log_ages is None else log_ages
        dated = [births.traits] if births else []
        self.traits = np.column_stack([ones, thresholds.caution(spread), log_ages, *dated])

    def margins(self, first: Rows, second: Rows) -> Rows:
        sizes = np.maximum([first[:, 0], second[:, 0]], 1)
        cautions, log_ages = (np.array([first[:, n], second[:, n]]) / sizes for n in (1, 2))
        kin = np.interp(sizes.min(axis=0), (1, *_GROUP_SIZES), self._kin)
        youth = np.clip(_GROWN_UP - log_ages.min(axis=0), 0, 1)
        grown = np.minimum(abs(log_ages[0] - log_ages[1]) / _YEARS_APART, 1)
        margins = _GROWTH * youth * grown
        margins -= self._lone * (sizes.max(axis=0) < 2) + kin
        if self._births:
            margins += _A_NAT * self._births.log_odds(first[:, 3:], second[:, 3:])
        # Only faces that are both of a doubtful kind are alike by chance.
        return (self._unit * margins - np.sqrt(cautions.clip(0).prod(axis=0))).astype(np.float32)
