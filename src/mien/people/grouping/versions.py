"""Let one face stand for all its versions: ten edits of a photo are not ten photos."""

from dataclasses import replace

import numpy as np

from mien.people.grouping.hints import Hints
from mien.people.grouping.records import Faces, Grouping
from mien.people.linkage import Rows


class Versions:
    """Of each face's versions, one that a statement names stands for the rest, else the best.

    A version of which something else was said stands for itself.
    """

    def __init__(self, faces: Faces, numbers: Rows) -> None:
        assigned = np.zeros(len(numbers), np.int64)
        assigned[list(faces.said.assigned)] = list(faces.said.assigned.values())
        order = np.lexsort((-faces.quality, assigned == 0, numbers))
        chosen = order[np.searchsorted(numbers[order], numbers)]
        differs = (assigned != 0) & (assigned != assigned[chosen])
        for face, person in faces.said.rejected:
            differs[face] |= assigned[chosen[face]] == person
        chosen[differs] = np.flatnonzero(differs)
        self._faces = faces
        self._rows, self._places = np.unique(chosen, return_inverse=True)

    def reduced(self) -> Faces:
        faces, rows, place = self._faces, self._rows, self._places.tolist()
        said = replace(
            faces.said,
            assigned={place[face]: person for face, person in faces.said.assigned.items()},
            rejected=sorted({(place[face], person) for face, person in faces.said.rejected}),
        )
        hints = Hints(
            [(place[face], person) for face, person in faces.hints.guesses],
            [([place[face] for face in seen], listed) for seen, listed in faces.hints.photos],
        )
        # Versions of a shot show the same faces together, which is one meeting and not several.
        companies: dict[int, set[int]] = {}
        for face, scene in faces.scenes:
            companies.setdefault(scene, set()).add(place[face])
        distinct = {frozenset(company): scene for scene, company in companies.items()}
        scenes = [(face, scene) for company, scene in distinct.items() for face in company]
        previous, dates = (None if a is None else a[rows] for a in (faces.previous, faces.dates))
        return Faces(faces.vectors[rows], faces.quality[rows], scenes, previous, said, hints, dates)

    def expanded(self, grouping: Grouping) -> Grouping:
        rows, (first, second, scores) = self._rows, grouping.candidates
        return replace(
            grouping,
            groups=grouping.groups[self._places],
            people=grouping.people[self._places],
            clusters=rows[grouping.clusters],
            candidates=(rows[first], rows[second], scores),
        )
