"""Give the faces that no cluster took, poor ones and hard ones, to the cluster that they fit."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from mien.people.grouping.identities import Identities
from mien.people.linkage import Clusters, Rows, by_similarity

# In units of `Thresholds.per_decade`:
_REACH = 2.0  # below the threshold
_LEAD = 0.4  # over the next person, for a face that joins below the threshold
_DEVIATION = 1.75  # of strangers' scores

_CHANCE_SHARE = 0.2  # of the faces that join below the threshold
_WELL_PHOTOGRAPHED = 6  # faces


@dataclass(frozen=True)
class LooseFaces:
    """A face that joins here leaves the cluster's direction as it is, so it draws in no others."""

    clusters: Clusters
    identities: Identities
    previous: Rows | None
    threshold: float
    unit: float
    is_whole: bool  # else these faces are a part of a library, and say nothing of its strangers

    def attach(self, loose: Rows, poor: Rows, found: Rows, loyalty: float) -> Rows:
        """Join `loose` faces, of which some are `poor`, to `found` clusters; return who joined."""
        clusters, identities = self.clusters, self.identities
        groups, singles = found[clusters.sizes[found] > 1], found[clusters.sizes[found] == 1]
        floor = self.threshold - max(_REACH + _LEAD, loyalty) * self.unit
        near = clusters.neighbours(loose, groups, floor, k=3)
        to_singles = clusters.neighbours(poor, singles, self.threshold - loyalty * self.unit, k=2)
        ranked = list(by_similarity(tuple(map(np.concatenate, zip(near, to_singles, strict=True)))))
        choices = defaultdict(list)
        for face, cluster, score in ranked:
            choices[face].append((cluster, score))
        least = self._least([own[0][1] for own in choices.values()], len(loose), len(groups))
        attached: set[int] = set()
        for face, cluster, score in ranked:
            needed = self.threshold - loyalty * self.unit * self._was_with(face, cluster)
            if least <= score < needed and clusters.sizes[cluster] >= _WELL_PHOTOGRAPHED:
                rivals = (s for c, s in choices[face] if identities.is_rival(face, cluster, c))
                needed = max(rivals, default=0) + _LEAD * self.unit
            if score >= needed and face not in attached and identities.join(face, cluster, score):
                attached.add(face)
        return np.array(sorted(attached), int)

    def _was_with(self, face: int, cluster: int) -> bool:
        if self.previous is None or not (person := self.previous[face]):
            return False
        is_spoken_of = person in self.identities.known(cluster).people
        return is_spoken_of or (not self.is_whole and person == self.previous[cluster])

    def _least(self, best_scores: list[float], loose: int, groups: int) -> float:
        """The lowest score down to which chance explains few of the loose faces' best matches.

        That is Benjamini and Hochberg's rule. Where most loose faces are hard photos of known
        people it goes low, and where most are passers-by it stays at the threshold.
        """
        least = self.threshold
        below = sorted((score for score in best_scores if score < least), reverse=True)
        comparisons = (loose - len(best_scores) + len(below)) * groups
        for count, score in enumerate(below if self.is_whole else (), 1):
            by_chance = comparisons * math.erfc(score / (_DEVIATION * self.unit * math.sqrt(2))) / 2
            if by_chance <= _CHANCE_SHARE * count:
                least = score
        return max(least, self.threshold - _REACH * self.unit)
