"""Answer a library's questions from the labels, and watch its recall grow."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import mien
from benchmarks.faces.embedded import FaceSet
from benchmarks.scores import bcubed
from benchmarks.synthetic import write_library


def recall_by_answers(faces: FaceSet) -> Iterator[tuple[float, int]]:
    """BCubed recall over all albums, and the count of "yes", before each answer and at the end.

    Each album is a library. The next question is the most useful one of any of them.
    """
    albums = faces.by_album()
    curves = [list(_answered(album)) for album in albums]
    weights = [len(album.labelled) / len(faces.labelled) for album in albums]
    places, agreed = [0] * len(albums), 0
    while True:
        now = [curve[place] for curve, place in zip(curves, places, strict=True)]
        yield sum(weight * step[0] for weight, step in zip(weights, now, strict=True)), agreed
        album = max(range(len(albums)), key=lambda album: now[album][1])
        if now[album][1] < 0:
            return
        agreed += now[album][2]
        places[album] += 1


def _answered(album: FaceSet) -> Iterator[tuple[float, float, bool]]:
    """The recall, the worth of the next question or -1, and the answer to it."""
    with tempfile.TemporaryDirectory() as folder:
        write_library(path := Path(folder, "a.mien"), album.vectors, album.quality, album.photos)
        with mien.Library(path) as library:
            while True:
                shown = {face.id - 1: face.person for face in library.faces()}
                known = [row for row in range(len(album)) if album.people[row]]
                recall = bcubed(album.people[known], [shown.get(row) for row in known])[1]
                if not (asked := library.questions(1)):
                    yield recall, -1, False
                    return
                labels = defaultdict(Counter)
                for row, person in shown.items():
                    labels[person][album.people[row] or row] += 1
                pair = asked[0].person, asked[0].other
                same = len({labels[person].most_common(1)[0][0] for person in pair}) == 1
                yield recall, asked[0].likelihood * asked[0].settles, same
                library.answer(*pair, same=same)
