"""Keep people's ids the same from one grouping to the next."""

from collections.abc import Collection

import numpy as np

from mien.people.grouping.records import Grouping
from mien.people.linkage import Rows


def number_people(
    grouping: Grouping, previous: Rows, reserved: Collection[int], next_id: int
) -> Rows:
    """Each face's person id, or 0. An old id goes to the group that has most of its faces.

    Ids in `reserved` belong to people the user spoke of, and pass to no one else.
    """
    people = grouping.people.copy()
    (free,) = np.nonzero((people == 0) & (grouping.groups >= 0))
    _, first_rows, groups = np.unique(grouping.groups[free], return_index=True, return_inverse=True)
    ids = np.zeros(len(first_rows), np.int64)
    pairs, shared = np.unique(groups * next_id + previous[free], return_counts=True)
    taken = {0, *reserved}
    for pair in pairs[np.argsort(-shared, kind="stable")].tolist():
        group, old = divmod(pair, next_id)
        if old not in taken and not ids[group]:
            ids[group] = old
            taken.add(old)
    largest_first = np.lexsort((first_rows, -np.bincount(groups, minlength=len(ids))))
    new = largest_first[ids[largest_first] == 0]
    ids[new] = next_id + np.arange(len(new))
    people[free] = ids[groups]
    return people
