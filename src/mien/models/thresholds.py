"""The cosines at which a model's faces count as one person."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Thresholds:
    """`group` and `identify` hold among 1,000 people, and move by `per_decade` for each tenfold."""

    verify: float  # two faces, with no crowd to confuse them with
    group: float  # the mean cosine between two groups, after centring
    identify: float  # after centring too; names at most 1% of strangers
    certain: float  # overrules even sharing a photo
    per_decade: float
    raw: bool = False  # the vectors hold much besides identity, which a gallery must learn away

    def group_among(self, people: int) -> float:
        return self.group + self.per_decade * math.log10(max(people, 30) / 1000)

    def identify_among(self, people: int) -> float:
        decades = math.log10(max(people, 1) / 1000)
        # A small gallery is hardly centred, which raises strangers' cosines again.
        return self.identify + self.per_decade * max(decades, decades / 2)


SFACE_THRESHOLDS = Thresholds(
    verify=0.355, group=0.415, identify=0.42, certain=0.62, per_decade=0.05
)
_SFACE_STRANGERS = (0.097, 0.0875)  # the mean and deviation of the cosine between strangers


def thresholds_for(mean: float, deviation: float) -> Thresholds:
    """Place another network's thresholds as far out among its strangers as SFace's are."""
    sface, (sface_mean, sface_deviation) = SFACE_THRESHOLDS, _SFACE_STRANGERS
    stretch = deviation / sface_deviation

    def placed(cosine: float) -> float:
        return min(mean + (cosine - sface_mean) * stretch, 0.99)

    def centred(cosine: float) -> float:
        return min(cosine * stretch * (1 - sface_mean) / (1 - mean), 0.99)

    return Thresholds(
        verify=placed(sface.verify),
        group=centred(sface.group),
        identify=centred(sface.identify),
        certain=min(max(placed(sface.certain), sface.certain), 0.99),
        per_decade=sface.per_decade * stretch,
    )
