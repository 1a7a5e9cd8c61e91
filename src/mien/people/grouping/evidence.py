"""What counts for and against joining two clusters, besides how alike their faces are."""

import numpy as np

from mien.models.thresholds import Thresholds
from mien.people.grouping.births import Births
from mien.people.linkage import Rows

# In units of `Thresholds.per_decade`:
_LONE_PAIR = 0.1  # two single faces meet by chance far more often than two groups do
_GROWTH = 1.4  # a child's face changes, so photos years apart are less alike
_A_NAT = 1.1  # of log-odds from the dates
# The threshold is low among few people, but those are often relatives. So these levels, above
# `Thresholds.group`, hold however few there are: for two single faces, and by the smaller group.
_LONE_PAIR_LEVEL = -0.4
_ADULTS_LEVEL = 0.7  # for two groups of adults, whose own photos agree well
_GROUP_SIZES, _GROUP_LEVELS = (3, 6, 24), (-0.3, 0.3, 2.0)

# How far each holds, by guesses of log(1 + age). A child and a mature adult who are fairly alike
# are more often child and parent than one person.
_YOUNG = (2.2, 3.2), (1, 0)
_GROWN_UP = (2.8, 3.2), (0, 1)
_NO_PARENT = (3.1, 3.6), (1, 0)
_YEARS_APART = (0, 0.6), (0, 1)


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
        self._adults = leniency + _ADULTS_LEVEL
        ones = np.ones(len(spread))
        log_ages = ones if log_ages is None else log_ages
        dated = [births.traits] if births else []
        self.traits = np.column_stack([ones, thresholds.caution(spread), log_ages, *dated])

    def margins(self, first: Rows, second: Rows) -> Rows:
        sizes = np.maximum([first[:, 0], second[:, 0]], 1)
        cautions, log_ages = (np.array([first[:, n], second[:, n]]) / sizes for n in (1, 2))
        kin = np.interp(sizes.min(axis=0), (1, *_GROUP_SIZES), self._kin)
        younger, older = np.sort(log_ages, axis=0)
        is_young, is_no_parent = np.interp(younger, *_YOUNG), np.interp(older, *_NO_PARENT)
        margins = _GROWTH * is_young * is_no_parent * np.interp(older - younger, *_YEARS_APART)
        are_adults = np.interp(younger, *_GROWN_UP) * (sizes.min(axis=0) >= _GROUP_SIZES[0])
        kin = np.maximum(kin, self._adults * are_adults)
        margins -= self._lone * (sizes.max(axis=0) < 2) + kin
        if self._births:
            margins += _A_NAT * self._births.log_odds(first[:, 3:], second[:, 3:])
        # Only faces that are both of a widely spread kind are alike by chance.
        return (self._unit * margins - np.sqrt(cautions.clip(0).prod(axis=0))).astype(np.float32)
