"""When a face's owner was born, going by the photo's date and by how young the face looks.

Two babies photographed five years apart are two people, and a baby and a schoolchild seven years
apart may be one. The guess of age lasts for one grouping, and is never shown or stored.
"""

import numpy as np

from mien.numeric.arrays import class_sums
from mien.people.linkage import Rows

_ERROR = 0.4  # of one face's guess of log(1 + age)
_SHARED_ERROR = 0.25  # the part that more photos of the same person do not average away
_OLDEST = 3.7  # log(1 + age); beyond it the guess no longer follows the age
_ALWAYS_POSSIBLE = 0.03  # that two clusters are one person although their births disagree
_IMPOSSIBLE = -2.0  # log-odds
_CONFLICT = 2.5  # deviations
_MATES = 4  # faces of its own cluster that each face's date is checked against
_MOST_CONFLICTS = 0.25  # of a month's checks; right dates have a few in a hundred
_LEAST_EXCESS = 2.0  # conflicts above that share, for a month to be distrusted
_LEAST_KEPT = 0.4
_TELLING = 12  # years; an error of birth above this contradicts no date


class Births:
    """Evidence from dates. `dates` are in years, or NaN; `log_ages` guess log(1 + age).

    `labels` are clusters found without dates. A month whose dates they contradict, such as the
    one in which an album was scanned, counts as undated.
    """

    def __init__(self, dates: Rows, log_ages: Rows, labels: Rows) -> None:
        years = np.exp(log_ages.clip(0, _OLDEST))
        dates = dates - np.nanmedian(dates).round()
        births = dates - years
        trusted = _trusted(dates, births, _ERROR * years, labels)
        weights = trusted / years**2
        dates, births = np.where(trusted, dates, 0), np.where(trusted, births, 0)
        parts = [np.ones(len(dates)), births, years, dates, dates**2]
        self.traits = weights[:, None] * np.column_stack(parts)
        self._variety = _variety(self.traits, labels)

    @classmethod
    def of(cls, dates: Rows, log_ages: Rows, labels: Rows) -> "Births | None":
        """None where no face has a date."""
        return None if np.isnan(dates).all() else cls(dates, log_ages, labels)

    def in_mixed_clusters(self, labels: Rows) -> Rows:
        """The faces of clusters in which one cannot have been born when the others were."""
        odds = self.log_odds(self.traits, class_sums(self.traits, labels)[labels] - self.traits)
        return np.flatnonzero(np.isin(labels, labels[odds < _IMPOSSIBLE]))

    def log_odds(self, first: Rows, second: Rows) -> Rows:
        """For one person over two, from the traits of each pair of clusters."""
        (born, error, when, span), (born_2, error_2, when_2, span_2) = map(_read, (first, second))
        squared, variance = (born - born_2) ** 2, error + error_2
        anyone = variance + 2 * self._variety
        log_ratio = (np.log(anyone / variance) + squared / anyone - squared / variance) / 2
        odds = np.log(_ALWAYS_POSSIBLE + (1 - _ALWAYS_POSSIBLE) * np.exp(log_ratio))
        # Dates within a year of each other may all be the day of a scan, and only repeat the ages.
        apart = np.clip((when - when_2) ** 2 + span + span_2 - 0.5, 0, 1)
        return odds * apart * (np.minimum(first[:, 0], second[:, 0]) > 1e-6)


def _read(traits: Rows) -> tuple[Rows, Rows, Rows, Rows]:
    """Each cluster's birth and that estimate's variance; its mean date and its dates' variance."""
    weight = np.maximum(traits[:, 0], 1e-9)
    born, years, when, squares = traits[:, 1:].T / weight
    variance = (_ERROR**2 - _SHARED_ERROR**2) / weight + (_SHARED_ERROR * years) ** 2
    return born, variance, when, np.maximum(squares - when**2, 0)


def _variety(traits: Rows, labels: Rows) -> float:
    """The variance of births in the library. In one school class, equal births say nothing."""
    sums = class_sums(traits, labels)
    born, variance, _, _ = _read(sums[sums[:, 0] > 0])
    if not len(born):
        return 0.0
    weights = 1 / (variance + _TELLING**2 / 4)
    deviations = (born - np.average(born, weights=weights)) ** 2
    return max(float(np.average(deviations - variance, weights=weights)), 0.0)


def _trusted(dates: Rows, births: Rows, errors: Rows, labels: Rows) -> Rows:
    """Mask the faces whose dates nothing speaks against."""
    trusted = ~np.isnan(dates)
    (rows,) = np.nonzero(trusted)
    rows = np.random.default_rng(0).permutation(rows)
    rows = rows[np.argsort(labels[rows], kind="stable")]
    face, mate = (
        np.tile(rows, _MATES),
        np.concatenate([np.roll(rows, n + 1) for n in range(_MATES)]),
    )
    month = np.unique(np.nan_to_num(dates * 12) // 1, return_inverse=True)[1]
    error = np.hypot(errors[face], errors[mate])
    gap = abs(dates[face] - dates[mate])
    telling = (labels[face] == labels[mate]) & (gap > 1) & (error < np.maximum(gap / 2, _TELLING))
    conflict = np.tile((abs(births[face] - births[mate]) > _CONFLICT * error)[telling], 2)
    face, mate = np.r_[face[telling], mate[telling]], np.r_[mate[telling], face[telling]]
    # A wrong month also contradicts the right ones that it meets, so the worst go first.
    while True:
        live = trusted[face] & trusted[mate]
        excess = np.bincount(month[face], live * (conflict - _MOST_CONFLICTS), month.max() + 1)
        if excess.max() < _LEAST_EXCESS:
            break
        trusted &= excess[month] < max(0.8 * excess.max(), _LEAST_EXCESS)
    # Where most dates had to go, the rest are no better, only unchecked.
    return trusted & (not conflict.any() or np.mean(trusted[face]) > _LEAST_KEPT)
