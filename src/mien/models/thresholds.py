"""The cosines at which a model's faces count as one person."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Thresholds:
    """`group` and `identify` hold among 1,000 people, and move by `per_decade` for each tenfold."""

    verify: float  # two faces, with no crowd to confuse them with
    group: float  # the mean cosine between two groups, after centring
    identify: float  # names at most 1% of strangers
    certain: float  # overrules even sharing a photo
    per_decade: float
