"""The stages of a grouping, in their order."""

from collections import Counter

import numpy as np

from mien.models.base import GOOD_QUALITY
from mien.models.thresholds import Thresholds
from mien.people.crowd import Crowd
from mien.people.grouping.births import Births
from mien.people.grouping.evidence import Circumstances
from mien.people.grouping.hints import follow_hints
from mien.people.grouping.identities import Identities
from mien.people.grouping.loose_faces import LooseFaces
from mien.people.grouping.records import Faces, Grouping
from mien.people.grouping.settling import better_places
from mien.people.grouping.versions import Versions
from mien.people.linkage import Clusters, Rows, best_faces, by_similarity, labels_by_row

# In units of `Thresholds.per_decade`:
_FIRST_PASS_MARGIN = 2.0
_LOYALTY = 2.0  # how much less alike a face may be, to stay with a person the user spoke of
_CLEARLY_BETTER = 0.1  # to move a face from one cluster to another
_RIVAL_REACH = 2.0  # below the threshold, for two clusters to compete for faces

_SETTLING_ROUNDS = 3
_LARGE = 8  # faces


def group_faces(faces: Faces, thresholds: Thresholds, crowd: Crowd | None = None) -> Grouping:
    """Group `faces`. Pass the library's `crowd` if they are only a part of it."""
    if faces.versions is not None:
        versions = Versions(faces, faces.versions)
        return versions.expanded(group_faces(versions.reduced(), thresholds, crowd))
    stages = _Stages(faces, thresholds, crowd)
    stages.link()
    for _ in range(_SETTLING_ROUNDS):
        if not stages.settle():
            break
    stages.stay_with_previous()
    attached = stages.attach_loose(is_whole=crowd is None)
    follow_hints(faces.hints, stages.identities)
    return stages.result(attached)


class _Stages:
    """`clusters` holds who looks alike; `identities` holds who is taken to be one person."""

    def __init__(self, faces: Faces, thresholds: Thresholds, crowd: Crowd | None) -> None:
        self._faces, self._thresholds, self._unit = faces, thresholds, thresholds.per_decade
        self._vectors, spread, self._blank = thresholds.fit(faces.vectors)
        self._is_good = (faces.quality >= GOOD_QUALITY) & ~self._blank
        self._good = np.flatnonzero(self._is_good)
        self._assigned = np.array(list(faces.said.assigned), int)
        self._start_from(np.arange(len(self._vectors)))
        labels, measured = self._first_pass(crowd.people if crowd else 0)
        crowd = crowd or measured
        crowd.centred(self._vectors, in_place=True)
        self._people = crowd.people
        self._threshold = thresholds.group_among(crowd.people)
        log_ages, births = thresholds.log_ages(faces.vectors), None
        dates = np.where(self._is_good, np.nan if faces.dates is None else faces.dates, np.nan)
        if log_ages is not None and not np.isnan(dates).all():
            births = Births(dates, log_ages, labels, self._vectors, thresholds.certain)
        if births and len(mixed := births.in_mixed_clusters()):
            labels[mixed] = mixed
            self._start_from(labels)
        self._evidence = Circumstances(thresholds, crowd.people, spread, log_ages, births)
        self._clusters = Clusters(self._vectors, labels, self._evidence)

    def _start_from(self, labels: Rows) -> None:
        """Joins cannot be taken back, so taking a face out of a cluster means starting anew."""
        faces, certain = self._faces, self._thresholds.certain
        self.identities = Identities(len(labels), faces.scenes, faces.said, certain)
        self.identities.unite_all(labels.tolist())

    def _first_pass(self, others: int) -> tuple[Rows, Crowd]:
        """Join the plain cases, so that each person counts about once in the crowd."""
        at_most = max(len(self._good), others)
        strict = self._thresholds.group_among(at_most) + _FIRST_PASS_MARGIN * self._unit
        clusters = Clusters(self._vectors, np.arange(len(self._vectors)))
        # A rejected face waits, or it would take its nearest neighbours out of that person with it.
        settled = np.setdiff1d(self._good, [face for face, _ in self._faces.said.rejected])

        def allowed(a: int, b: int, cosine: float) -> bool:
            # Two large clusters that are only fairly alike may be kin; the next pass weighs that.
            is_plain = cosine >= strict or min(clusters.sizes[a], clusters.sizes[b]) < _LARGE
            return is_plain and self.identities.join(a, b, cosine)

        clusters.link(settled, strict, allowed)
        return clusters.labels, Crowd.of(clusters.means(np.unique(clusters.labels[self._good])))

    def _found(self) -> Rows:
        return np.unique(self._clusters.labels[self._good])

    def link(self) -> None:
        self._clusters.link(self._good, self._threshold, self.identities.join)

    def settle(self) -> bool:
        """Move the faces that fit another person's cluster better. Returns whether any moved."""
        clusters, found, before = self._clusters, self._found(), self._clusters.labels
        found = found[(clusters.sizes[found] > 1) | np.isin(found, before[self._assigned])]
        reach = self._threshold - _RIVAL_REACH * self._unit
        first, second, _ = clusters.neighbours(found, found, reach, k=4)
        differ = self.identities.roots(first) != self.identities.roots(second)
        moves = better_places(
            self._vectors,
            clusters,
            self._evidence,
            np.setdiff1d(self._good[clusters.sizes[before[self._good]] > 1], self._assigned),
            self._faces.scenes,
            (first[differ], second[differ]),
            self._threshold,
            _CLEARLY_BETTER * self._unit,
        )
        if not len(moves[0]):
            return False
        labels = before.copy()
        labels[moves[0]] = len(labels) + moves[0]  # each in a cluster of its own, for now
        members = dict(zip(labels.tolist(), range(len(labels)), strict=True))
        self._start_from(labels_by_row(labels))
        for face, cluster, score in by_similarity(moves):
            # Where the move is not allowed after all, the face goes back as it was.
            for place, alike in (cluster, score), (int(before[face]), 1.0):
                if place in members and self.identities.join(face, members[place], alike):
                    labels[face] = place
                    break
        self._clusters = Clusters(self._vectors, labels_by_row(labels), self._evidence)
        return not np.array_equal(labels, before)

    def stay_with_previous(self) -> None:
        """Keep a cluster with the person it was shown as, unless it is now clearly unlike them."""
        faces, clusters, identities = self._faces, self._clusters, self.identities
        spoken_of = set(faces.said.assigned.values())
        if faces.previous is None or not spoken_of:
            return
        rows = np.flatnonzero(np.isin(faces.previous, list(spoken_of)) & self._is_good)
        shares = Counter(
            zip(clusters.labels[rows].tolist(), faces.previous[rows].tolist(), strict=True)
        )
        wanted = {
            cluster: person
            for (cluster, person), share in shares.items()
            if 2 * share > clusters.sizes[cluster] and not identities.person(cluster)
        }
        assigned_clusters = np.intersect1d(self._found(), clusters.labels[self._assigned])
        floor = self._threshold - _LOYALTY * self._unit
        near = clusters.neighbours(np.array(list(wanted), int), assigned_clusters, floor)
        for cluster, other, similarity in by_similarity(near):
            if wanted[cluster] in identities.known(other).people and not identities.person(cluster):
                identities.join(cluster, other, similarity)

    def attach_loose(self, is_whole: bool) -> Rows:
        """Give each poor or lone face to one cluster at most. Returns those that found one."""
        clusters, identities = self._clusters, self.identities
        is_free = (clusters.sizes[clusters.labels] == 1) & ~self._blank
        free = np.setdiff1d(np.flatnonzero(is_free), self._assigned)
        loose = free[[identities.size(face) == 1 for face in free.tolist()]]
        attached = LooseFaces(
            clusters, identities, self._faces.previous, self._threshold, self._unit, is_whole
        ).attach(loose, loose[~self._is_good[loose]], self._found(), _LOYALTY)
        # Poor faces of strangers look alike, so among themselves only near copies are joined.
        left = np.setdiff1d(loose[~self._is_good[loose]], attached)
        clusters.link(left, self._thresholds.copy, identities.join)
        return attached

    def result(self, attached: Rows) -> Grouping:
        identities, clusters = self.identities, self._clusters
        groups = identities.roots(np.arange(len(self._vectors)))
        roots, inverse = np.unique(groups, return_inverse=True)
        people = np.fromiter(map(identities.person, roots.tolist()), np.int64, len(roots))[inverse]
        is_no_one = (np.bincount(inverse)[inverse] == 1) & ~self._is_good & (people == 0)
        groups[is_no_one] = -1

        found, labels = np.setdiff1d(self._found(), attached), clusters.labels
        best = best_faces(labels, self._faces.quality)
        floor = self._thresholds.worth_asking(self._people)
        first, second, scores = map(
            np.concatenate,
            zip(
                clusters.neighbours(found, found, floor, k=4),
                clusters.neighbours(np.flatnonzero(is_no_one & ~self._blank), found, floor, k=1),
                strict=True,
            ),
        )
        del clusters, self._clusters, self._vectors
        # Directions are kept, so the crowd's centre, which holds a little of everyone, stays out.
        plain = Clusters(self._thresholds.fitted(self._faces.vectors), labels)
        candidates = best[first], best[second], scores
        return Grouping(
            groups, people, best[found], plain.directions(found), candidates, self._threshold
        )
