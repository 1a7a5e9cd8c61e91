"""Sort faces into people, with no number to guess.

Good faces are clustered into looks. A person is one look, or several that the user joined. Poor
faces come last and only ever join a look, so they cannot link two.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from mien.models.base import GOOD_QUALITY, Vectors
from mien.models.thresholds import Thresholds
from mien.people.crowd import Crowd
from mien.people.hints import Hints, follow_hints
from mien.people.identities import Identities, Statements
from mien.people.linkage import Allowed, Clusters, Rows

_FIRST_PASS_MARGIN = 2.0  # this and the next are in units of `Thresholds.per_decade`
_LOYALTY = 2.0  # how much less alike a face may be, to stay with a person the user spoke of
_DOUBT = 2.5  # how far below the threshold two looks are still worth a question
_WELL_PHOTOGRAPHED = 5


@dataclass(frozen=True)
class Faces:
    """One row a face. A face with no embedding has a row of zeros and the quality 0."""

    vectors: Vectors
    quality: Rows
    scenes: Iterable[tuple[int, int]] = ()  # (face, scene), for faces seen with others
    previous: Rows | None = None  # each face's person until now, or 0
    said: Statements = field(default_factory=Statements)
    hints: Hints = field(default_factory=Hints)


@dataclass(frozen=True)
class Grouping:
    groups: Rows  # for each face a number that its person's faces share, or -1
    people: Rows  # for each face the person that statements or hints make it, or 0
    crowd: Crowd
    looks: Rows  # the best face of each look
    directions: Vectors  # one a look, to compare with centred vectors
    doubts: tuple[Rows, Rows, Rows]  # best faces of looks that may be one person; the likelihood


def group_faces(faces: Faces, thresholds: Thresholds, crowd: Crowd | None = None) -> Grouping:
    """Group `faces`. Pass the library's `crowd` if they are only a part of it."""
    count = len(faces.vectors)
    identities = Identities(count, faces.scenes, faces.said, thresholds.certain)
    good = np.flatnonzero(faces.quality >= GOOD_QUALITY)
    labels, measured = _first_pass(faces, good, thresholds, identities, crowd)
    crowd = crowd or measured
    threshold = thresholds.group_among(crowd.people)
    clusters = Clusters(crowd.centred(faces.vectors), labels)
    clusters.link(good, threshold, _wary_of_relatives(clusters, identities, thresholds, threshold))
    looks = np.unique(clusters.labels[good])
    slack = _LOYALTY * thresholds.per_decade
    _stay_with_previous(faces, clusters, looks, identities, threshold - slack)
    loose = _attach_poor(faces, clusters, looks, identities, thresholds, threshold)
    follow_hints(faces.hints, identities)

    groups = np.fromiter(map(identities.root, range(count)), np.int64, count)
    roots, inverse = np.unique(groups, return_inverse=True)
    people = np.fromiter(map(identities.person, roots.tolist()), np.int64, len(roots))[inverse]
    lone = np.bincount(inverse, minlength=1)[inverse[loose]] == 1
    groups[loose[lone & (people[loose] == 0)]] = -1

    best = _best_faces(clusters.labels, faces.quality)
    first, second, alike = clusters.neighbours(looks, looks, least_doubt(thresholds, crowd), k=4)
    likelihood = 1 / (1 + np.exp(np.minimum((threshold - alike) / thresholds.per_decade * 2.5, 50)))
    doubts = best[first], best[second], likelihood
    return Grouping(groups, people, crowd, best[looks], clusters.directions(looks), doubts)


def least_doubt(thresholds: Thresholds, crowd: Crowd) -> float:
    """The similarity below which two looks are surely different people."""
    return thresholds.group_among(crowd.people) - _DOUBT * thresholds.per_decade


def _first_pass(
    faces: Faces, good: Rows, thresholds: Thresholds, identities: Identities, crowd: Crowd | None
) -> tuple[Rows, Crowd]:
    """Join the plain cases, so that each person counts about once in the crowd."""
    at_most = max(len(good), crowd.people if crowd else 0)
    strict = thresholds.group_among(at_most) + _FIRST_PASS_MARGIN * thresholds.per_decade
    clusters = Clusters(faces.vectors, np.arange(len(faces.vectors)))
    # A rejected face waits, or it would take its nearest neighbours out of that person with it.
    settled = np.setdiff1d(good, [face for face, _ in faces.said.rejected])
    clusters.link(settled, strict, _wary_of_relatives(clusters, identities, thresholds, strict))
    found = np.unique(clusters.labels[good])
    return clusters.labels, Crowd.of(clusters.means(found))


def _wary_of_relatives(
    clusters: Clusters, identities: Identities, thresholds: Thresholds, threshold: float
) -> Allowed:
    """Two well-photographed looks that are only fairly alike are often kin, however few people."""
    firm = max(threshold, thresholds.group) - thresholds.per_decade / 2

    def allowed(a: int, b: int, cosine: float) -> bool:
        both_known = min(clusters.sizes[a], clusters.sizes[b]) >= _WELL_PHOTOGRAPHED
        return (cosine >= firm or not both_known) and identities.join(a, b, cosine)

    return allowed


def _stay_with_previous(
    faces: Faces, clusters: Clusters, looks: Rows, identities: Identities, floor: float
) -> None:
    """Keep a look with the person it was shown as, unless it has become clearly unlike them."""
    spoken_of = set(faces.said.owners.values())
    if faces.previous is None or not spoken_of:
        return
    rows = np.flatnonzero(
        np.isin(faces.previous, list(spoken_of)) & (faces.quality >= GOOD_QUALITY)
    )
    shares = Counter(
        zip(clusters.labels[rows].tolist(), faces.previous[rows].tolist(), strict=True)
    )
    wanted = {
        look: person
        for (look, person), share in shares.items()
        if 2 * share > clusters.sizes[look] and not identities.person(look)
    }
    owned = looks[np.isin(looks, clusters.labels[list(faces.said.owners)])]
    for look, other, similarity in _by_similarity(
        clusters.neighbours(np.array(list(wanted), int), owned, floor)
    ):
        if wanted[look] in identities.known(other).people and not identities.person(look):
            identities.join(look, other, similarity)


def _attach_poor(
    faces: Faces,
    clusters: Clusters,
    looks: Rows,
    identities: Identities,
    thresholds: Thresholds,
    threshold: float,
) -> Rows:
    """Give each poor face to one look at most. Returns the faces that found none."""
    poor = np.setdiff1d(np.flatnonzero(faces.quality < GOOD_QUALITY), list(faces.said.owners))
    loose = set(poor.tolist())
    floor = threshold - _LOYALTY * thresholds.per_decade
    for face, look, similarity in _by_similarity(clusters.neighbours(poor, looks, floor, k=3)):
        stays = faces.previous is not None and faces.previous[face] in identities.known(look).people
        if face in loose and (stays or similarity >= threshold):  # noqa: SIM102
            if identities.join(face, look, similarity):
                loose.remove(face)
    left = np.array(sorted(loose), int)
    # Poor faces of strangers look alike, so among themselves only near copies are joined.
    clusters.link(left, (1 + 2 * thresholds.certain) / 3, identities.join)
    return left


def _by_similarity(pairs: tuple[Rows, Rows, Rows]) -> Iterable[tuple[int, int, float]]:
    order = np.argsort(-pairs[2], kind="stable")
    return zip(*(column[order].tolist() for column in pairs), strict=True)


def _best_faces(labels: Rows, quality: Rows) -> Rows:
    """For each cluster label, its row of the highest quality."""
    order = np.argsort(-quality, kind="stable")
    clusters, first = np.unique(labels[order], return_index=True)
    best = np.arange(len(labels))
    best[clusters] = order[first]
    return best
