"""Choose between people who look alike, and settle the faces of one photo together."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from mien.models.base import Vectors
from mien.people.linkage import Clusters, Evidence, Pairs, Rows, paired_products, scales


def assign_together(merits: Rows) -> Rows:
    """Give each row of `(n_faces, n_people)` a column of its own, or -1, for the highest sum.

    A merit of 0 or less is never chosen.
    """
    best = np.where(merits.max(axis=1) > 0, merits.argmax(axis=1), -1)
    if len(np.unique(best[best >= 0])) == np.count_nonzero(best >= 0):
        return best
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(merits.clip(0), maximize=True)
    best[:] = -1
    best[rows] = np.where(merits[rows, columns] > 0, columns, -1)
    return best


def better_places(
    vectors: Vectors,
    clusters: Clusters,
    evidence: Evidence,
    free: Rows,
    scenes: Collection[tuple[int, int]],
    rivals: tuple[Rows, Rows],
    floor: float,
    loyalty: float,
) -> Pairs:
    """The `free` faces that fit a rival of their cluster better: face, cluster and score.

    Linkage joins a face to whatever is nearest at the time, which may be a photo of a sibling.
    Here it is held against the finished clusters, so that what two of them share cancels out.
    The faces of one scene are shared out among the clusters together.
    """
    face, cluster = _choices(clusters.labels, free, *rivals)
    is_own = clusters.labels[face] == cluster
    # A face is left out of its own cluster's mean, or it would vouch for itself.
    products = paired_products(vectors, face, clusters.sums, cluster) - is_own
    squares = np.einsum("ij,ij->i", clusters.sums, clusters.sums)[cluster]
    scores = products * scales(
        squares - is_own * (2 * products + 1), clusters.sizes[cluster] - is_own
    )
    own_traits = evidence.traits[face]
    scores += evidence.margins(own_traits, clusters.traits[cluster] - is_own[:, None] * own_traits)
    merits = np.where(is_own, np.maximum(scores - floor, 0) + loyalty, scores - floor)
    staying = np.zeros(len(vectors))
    staying[face[is_own]] = merits[is_own]
    scene = _scene_numbers(scenes, len(vectors))[face]
    choices = defaultdict(list)
    for row in np.flatnonzero(np.isin(scene, scene[merits > staying[face]])).tolist():
        choices[scene[row]].append(row)
    chosen = []
    for rows in map(np.array, choices.values()):
        places = [np.unique(side[rows], return_inverse=True)[1] for side in (face, cluster)]
        table = np.zeros([side.max() + 1 for side in places])
        table[*places] = merits[rows]
        chosen += rows[assign_together(table)[places[0]] == places[1]].tolist()
    moves = np.array(chosen, int)
    moves = moves[~is_own[moves]]
    return face[moves], cluster[moves], scores[moves]


def _scene_numbers(scenes: Collection[tuple[int, int]], count: int) -> Rows:
    """One scene for each face; a face seen with no one gets a scene of its own."""
    faces, shared = np.array(list(scenes), np.int64).reshape(-1, 2).T
    numbers = np.arange(count)
    numbers[faces] = count + np.unique(shared, return_inverse=True)[1]
    return numbers


def _choices(labels: Rows, free: Rows, first: Rows, second: Rows) -> tuple[Rows, Rows]:
    """Pair each free face whose cluster has rivals with that cluster and with each rival."""
    contested = np.unique(first)
    first, second = np.r_[first, contested], np.r_[second, contested]
    faces = free[np.argsort(labels[free], kind="stable")]
    starts, ends = (np.searchsorted(labels[faces], first, side) for side in ("left", "right"))
    counts = ends - starts
    places = np.arange(counts.sum()) + np.repeat(starts - counts.cumsum() + counts, counts)
    return faces[places], np.repeat(second, counts)
