"""The cosines at which a model's faces count as one person."""

import json
import math
from dataclasses import asdict, dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from mien.numeric.arrays import Array, unit_rows


@dataclass(frozen=True)
class Thresholds:
    """`group` and `identify` hold among 1,000 people, and move by `per_decade` for each tenfold."""

    verify: float  # two faces, with no crowd to confuse them with
    group: float  # the mean cosine between two groups, after centring
    identify: float  # after centring too; names at most 1% of strangers
    certain: float  # overrules even sharing a photo
    per_decade: float
    raw: bool = False  # the vectors hold much besides identity, which a gallery must learn away
    provisional: bool = False  # a guess, until a library has measured the network's strangers

    def fitted(self, embeddings: ArrayLike) -> Array:
        """Unit vectors, in the shape given, whose products are scores. Zeros stay zeros."""
        return unit_rows(np.asarray(embeddings, np.float32))

    def scores(self, first: ArrayLike, second: ArrayLike) -> Array:
        """The score of each embedding in `first` with each in `second`."""
        return np.minimum(self.fitted(first) @ self.fitted(second).T, 1)

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @staticmethod
    def from_json(text: str | None) -> "Thresholds":
        """Read what `to_json` wrote. A network that brings none gets provisional ones."""
        return Thresholds(**json.loads(text)) if text else _PROVISIONAL

    def maybe(self, threshold: float) -> float:
        """The score from which a face that misses `threshold` might still be the person."""
        return threshold - 2.5 * self.per_decade

    def group_among(self, people: int) -> float:
        return self.group + self.per_decade * math.log10(max(people, 30) / 1000)

    def identify_among(self, people: int) -> float:
        decades = math.log10(max(people, 1) / 1000)
        # A small gallery is hardly centred, which raises strangers' cosines again.
        return self.identify + self.per_decade * max(decades, decades / 2)


SFACE_THRESHOLDS = Thresholds(
    verify=0.355, group=0.415, identify=0.42, certain=0.62, per_decade=0.05
)
_PROVISIONAL = replace(SFACE_THRESHOLDS, provisional=True)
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
