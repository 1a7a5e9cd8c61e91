"""How a model's embeddings are scored, and the scores at which faces count as one person."""

import json
import math
from dataclasses import asdict, dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from mien.models.fitted.kinds import Fitted, plainly, read_kinds
from mien.numeric.arrays import Array

_CAUTION = 7.0  # about where the thresholds lie, in units of `per_decade`


@dataclass(frozen=True)
class Thresholds:
    """A model's score and its limits. A score is the cosine between two `fitted` embeddings.

    `group` and `identify` hold among 1,000 people, and move by `per_decade` for each tenfold.
    """

    verify: float  # two faces, with no crowd to confuse them with
    group: float  # between two clusters
    identify: float  # names at most 1% of strangers
    certain: float  # overrules even sharing a photo
    per_decade: float
    raw: bool = False  # the vectors hold much besides identity, which a gallery must learn away
    provisional: bool = False  # the network brought none, so a library measures its own
    kinds: str = field(default="", repr=False)  # for `read_kinds`; without, the plain cosine

    def fitted(self, embeddings: ArrayLike) -> Array:
        """Unit vectors, in the shape given, whose products are scores. Zeros stay zeros."""
        rows = np.asarray(embeddings, np.float32)
        return self.fit(np.atleast_2d(rows)).vectors.reshape(rows.shape)

    def fit(self, embeddings: Array) -> Fitted:
        """The `fitted` rows, with what their kinds say of how far they can be trusted."""
        rows = np.asarray(embeddings, np.float32)
        return read_kinds(self.kinds).fit(rows) if self.kinds else plainly(rows)

    def scores(self, first: ArrayLike, second: ArrayLike) -> Array:
        """The score of each embedding in `first` with each in `second`."""
        return np.minimum(self.fitted(first) @ self.fitted(second).T, 1)

    def log_ages(self, embeddings: Array) -> Array | None:
        """A rough guess of log(1 + age), for weighing dates. None if the model has none."""
        ageing = read_kinds(self.kinds).ageing if self.kinds else np.zeros(0)
        fits = len(ageing) == embeddings.shape[1] + 1
        return embeddings @ ageing[:-1] + ageing[-1] if fits else None

    @property
    def unlikely(self) -> float:
        """The score under which hardly a true face falls, even in profile or years later."""
        return self.verify - 2.8 * self.per_decade

    @property
    def copy(self) -> float:
        """The score from which even faces that say little are one: near copies of a picture."""
        return (2 + 3 * self.certain) / 5

    def caution(self, spread: Array) -> Array:
        """How much more a kind of face needs, whose strangers' scores are spread this widely."""
        return _CAUTION * self.per_decade * (spread - 1)

    def maybe(self, threshold: float) -> float:
        """The score from which a face that misses `threshold` might still be the person."""
        return threshold - 2.5 * self.per_decade

    def group_among(self, people: int) -> float:
        return self.group + self.per_decade * math.log10(max(people, 30) / 1000)

    def identify_among(self, people: int) -> float:
        decades = math.log10(max(people, 1) / 1000)
        # The few people of a small gallery are often kin, and so are the strangers that it meets.
        return max(self.identify + self.per_decade * max(decades, decades * 0.58), self.verify)

    def worth_asking(self, people: int) -> float:
        """The score under which two clusters are not worth a question."""
        return self.group_among(people) - 3 * self.per_decade

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @staticmethod
    def from_json(text: str | None) -> "Thresholds":
        """Read what `to_json` wrote. A network that brings none gets provisional ones."""
        return Thresholds(**json.loads(text)) if text else _PROVISIONAL


SFACE_THRESHOLDS = Thresholds(
    verify=0.28, group=0.39, identify=0.388, certain=0.55, per_decade=0.05, kinds="sface"
)
CLASSIC_THRESHOLDS = Thresholds(
    verify=0.07,
    group=0.255,
    identify=0.27,
    certain=0.45,
    per_decade=0.02,
    raw=True,
    kinds="classic",
)
BUILT_IN = {"sface": SFACE_THRESHOLDS, "classic": CLASSIC_THRESHOLDS}  # by the model's identity
# What suits SFace's plain cosine, whose strangers are spread wider than most networks'.
_PROVISIONAL = Thresholds(
    verify=0.355, group=0.415, identify=0.44, certain=0.62, per_decade=0.05, provisional=True
)
_SFACE_STRANGERS = (0.008, 0.091)  # the mean and deviation of the score between strangers


def thresholds_for(mean: float, deviation: float, kinds: str = "") -> Thresholds:
    """Place another network's thresholds as far out among its strangers as SFace's are."""
    sface, (sface_mean, sface_deviation) = SFACE_THRESHOLDS, _SFACE_STRANGERS
    stretch = deviation / sface_deviation

    def placed(score: float) -> float:
        return min(mean + (score - sface_mean) * stretch, 0.99)

    return Thresholds(
        verify=placed(sface.verify),
        group=placed(sface.group),
        identify=placed(sface.identify),
        certain=max(placed(sface.certain), sface.certain),
        per_decade=sface.per_decade * stretch,
        provisional=True,
        kinds=kinds,
    )
