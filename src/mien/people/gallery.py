"""Name faces from a gallery of known people, or say that they are unknown."""

from dataclasses import dataclass

import numpy as np

from mien.methods.neighbours import nearest
from mien.models.base import GOOD_QUALITY, Vectors
from mien.models.thresholds import Thresholds
from mien.people.crowd import Crowd
from mien.people.linkage import Clusters, Rows


@dataclass(frozen=True)
class Match:
    person: int | None  # None: no one known is alike enough
    score: float  # the similarity to the nearest known look


class Gallery:
    """Known people, each summed up in a few looks. `people` holds an id for each vector."""

    def __init__(self, vectors: Vectors, people: Rows, thresholds: Thresholds) -> None:
        _, first_rows, person_of = np.unique(people, return_index=True, return_inverse=True)
        self._crowd = Crowd.of(Clusters(vectors, first_rows[person_of]).means(first_rows))
        clusters = Clusters(self._crowd.centred(vectors), np.arange(len(vectors)))
        (several,) = np.nonzero(np.bincount(person_of)[person_of] > 1)
        clusters.link(several, thresholds.identify, lambda a, b, _: people[a] == people[b])
        looks = np.unique(clusters.labels)
        self._directions, self._people = clusters.directions(looks), people[looks]
        self.thresholds = thresholds

    def match(self, vectors: Vectors, quality: Rows) -> list[Match]:
        if not len(self._people):
            return [Match(None, 0.0)] * len(vectors)
        # Each look is one more chance for a stranger to match, and a poor face matches anyone more.
        least = self.thresholds.identify_among(len(self._people))
        least += np.where(quality < GOOD_QUALITY, self.thresholds.per_decade, 0)
        found = nearest(self._crowd.centred(vectors), self._directions, 1)
        scores, looks = (column[:, 0] for column in found)
        return [
            Match(int(person) if sure else None, min(float(score), 1.0))
            for person, score, sure in zip(
                self._people[looks], scores, scores >= least, strict=True
            )
        ]
