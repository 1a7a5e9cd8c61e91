"""When a face's owner was born, going by the photo's date and by how young the face looks.

Two babies photographed five years apart are two people, and a baby and a schoolchild seven years
apart may be one. The guess of age lasts for one grouping, and is never shown or stored.
"""

import numpy as np

from mien.models.base import Vectors
from mien.numeric.arrays import class_sums
from mien.people.linkage import Rows, paired_products

_ERROR = 0.4  # of one face's guess of log(1 + age)
_SHARED_ERROR = 0.25  # the part that more photos of the same person do not average away
_OLDEST = 3.7  # log(1 + age); beyond it the guess no longer follows the age
_ALWAYS_POSSIBLE = 0.03  # that two clusters are one person although their births disagree
_IMPOSSIBLE = -2.0  # log-odds
_FAMILY_VARIETY = 25  # the variance of births among siblings and cousins
_TELLING = 12  # years; a birth that is less certain than this says little

# Dates are checked on pairs of faces that are surely one person.
_MATES = 6  # for each face
_CONFLICT = 2.5  # deviations between their births
_MOST_CONFLICTS = 0.25  # of a month's checks
_LEAST_EXCESS = 2.0  # conflicts above that share, for a month to be distrusted
_ALBUM_SHARE = 0.05  # of all conflicts, likewise
_TRUST = (0.03, 0.15), (1, 0)  # by the share of conflicts that remain
_ASSUMED_CHECKS = 10  # checks that are taken to have passed


class Births:
    """Evidence from dates, as far as the library bears them out.

    A month whose dates the faces contradict, such as the one in which an album was scanned,
    counts as undated. Where conflicts are spread over all months, no date counts.

    Parameters
    ----------
    dates : ndarray of shape (n_faces,)
        In years, or NaN; at least one is known.
    log_ages : ndarray of shape (n_faces,)
        Guesses of log(1 + age).
    labels : ndarray of shape (n_faces,)
        Clusters that were found without dates.
    vectors : ndarray of shape (n_faces, n_dimensions)
    certain : float
        The score from which two faces of a cluster are surely one person.
    """

    def __init__(
        self, dates: Rows, log_ages: Rows, labels: Rows, vectors: Vectors, certain: float
    ) -> None:
        years = np.exp(log_ages.clip(0, _OLDEST))
        dates = dates - np.nanmedian(dates).round()
        births = dates - years
        face, mate = _mates(dates, _ERROR * years, labels)
        sure = paired_products(vectors, face, vectors, mate) >= certain
        trusted, self._trust = _checked(dates, births, _ERROR * years, face[sure], mate[sure])
        dates, births = np.where(trusted, dates, 0), np.where(trusted, births, 0)
        parts = [np.ones(len(dates)), births, years, dates, dates**2]
        self.traits = (trusted / years**2)[:, None] * np.column_stack(parts)
        self._sums = class_sums(self.traits, labels)
        self._labels, self._variety = labels, _variety(self._sums)

    def in_mixed_clusters(self) -> Rows:
        """The faces of clusters in which one cannot have been born when the others were."""
        odds = self.log_odds(self.traits, self._sums[self._labels] - self.traits)
        return np.flatnonzero(np.isin(self._labels, self._labels[odds < _IMPOSSIBLE]))

    def log_odds(self, first: Rows, second: Rows) -> Rows:
        """For one person over two, from the traits of each pair of clusters."""
        (born, error, when, span), (born_2, error_2, when_2, span_2) = map(_read, (first, second))
        squared, variance = (born - born_2) ** 2, error + error_2
        # Equal births count only as far as this library's differ; unequal ones always count.
        anyone = variance + 2 * np.array([[self._variety], [max(self._variety, _FAMILY_VARIETY)]])
        log_ratio = (np.log(anyone / variance) + squared / anyone - squared / variance).min(0) / 2
        odds = np.log(_ALWAYS_POSSIBLE + (1 - _ALWAYS_POSSIBLE) * np.exp(log_ratio))
        # Dates within a year of each other may all be the day of a scan, and only repeat the ages.
        apart = np.clip((when - when_2) ** 2 + span + span_2 - 0.5, 0, 1)
        return self._trust * odds * apart * (np.minimum(first[:, 0], second[:, 0]) > 1e-6)


def _read(traits: Rows) -> tuple[Rows, Rows, Rows, Rows]:
    """Each cluster's birth and that estimate's variance; its mean date and its dates' variance."""
    weight = np.maximum(traits[:, 0], 1e-9)
    born, years, when, squares = traits[:, 1:].T / weight
    variance = (_ERROR**2 - _SHARED_ERROR**2) / weight + (_SHARED_ERROR * years) ** 2
    return born, variance, when, np.maximum(squares - when**2, 0)


def _variety(clusters: Rows) -> float:
    """The variance of births in the library. In one school class, equal births say nothing."""
    born, variance, _, _ = _read(clusters[clusters[:, 0] > 0])
    if not len(born):
        return 0.0
    weights = 1 / (variance + _TELLING**2 / 4)
    deviations = (born - np.average(born, weights=weights)) ** 2
    return max(float(np.average(deviations - variance, weights=weights)), 0.0)


def _mates(dates: Rows, errors: Rows, labels: Rows) -> tuple[Rows, Rows]:
    """Pairs of faces in one cluster whose dates could contradict their ages."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(dates)))
    rows = rows[np.argsort(labels[rows], kind="stable")]
    face = np.concatenate([rows[:-step] for step in range(1, _MATES + 1)])
    mate = np.concatenate([rows[step:] for step in range(1, _MATES + 1)])
    gap, error = abs(dates[face] - dates[mate]), np.hypot(errors[face], errors[mate])
    telling = (labels[face] == labels[mate]) & (gap > 1) & (error < np.maximum(gap / 2, _TELLING))
    return face[telling], mate[telling]


def _checked(dates: Rows, births: Rows, errors: Rows, face: Rows, mate: Rows) -> tuple[Rows, float]:
    """Mask the faces whose date nothing speaks against, and rate those dates from 0 to 1."""
    face, mate = np.concatenate([face, mate]), np.concatenate([mate, face])
    conflict = abs(births[face] - births[mate]) > _CONFLICT * np.hypot(errors[face], errors[mate])
    month = np.unique(np.nan_to_num(dates * 12) // 1, return_inverse=True)[1]
    trusted = ~np.isnan(dates)
    # A wrong month also contradicts the right ones that it meets, so the worst go first.
    while True:
        live = trusted[face] & trusted[mate]
        excess = np.bincount(month[face], live * (conflict - _MOST_CONFLICTS), month.max() + 1)
        # A date that is wrong by itself is one of many; an album is a good part of all conflicts.
        if excess.max() < max(_LEAST_EXCESS, _ALBUM_SHARE * conflict.sum()):
            break
        trusted &= excess[month] < 0.8 * excess.max()
    share = conflict[live].sum() / (live.sum() + _ASSUMED_CHECKS)
    wrong = np.bincount(face, live * (2 * conflict - 1), len(dates)) >= _LEAST_EXCESS
    return trusted & ~wrong, float(np.interp(share, *_TRUST))
