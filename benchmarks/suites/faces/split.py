"""Separating look-alikes: the embedding alone against several views."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from sklearn.metrics import adjusted_rand_score

from benchmarks.hard_faces import small_face
from benchmarks.lfw_faces import central_faces
from benchmarks.report import Table
from mien.datasets.labelled_faces import LabelledFace
from mien.media.photo.reader import open_photo
from mien.methods import MultiViewClustering, PyramidLBP
from mien.models.catalogue import SFACE
from mien.models.loading import load_model
from mien.numeric.arrays import unit_rows
from mien.people.splitting import split_faces

_LEAST_PHOTOS = 6
# The most photos taken of a person and of their nearest look-alikes.
MIXTURES = {"Two people": (12, 12), "Three people": (12, 12, 12), "One with 2 photos": (12, 2)}
METHODS: dict[str, Callable[[list[Any], int], Any]] = {
    "`split --into N` (embedding; Ward, then k-means)": lambda views, n: split_faces(views[0], n),
    "`split`, not told N": lambda views, _: split_faces(views[0]),
    "MVP on the embedding": lambda views, n: MultiViewClustering(n, 0).fit_predict(views[:1]),
    "MVP on embedding, descriptor and clothing": lambda views, n: MultiViewClustering(
        n, 0
    ).fit_predict(views),
}


def _clothing(found: LabelledFace) -> Any:
    """A colour histogram of the region below the face."""
    x, y, width, height = found.face.box
    pixels = open_photo(found.path).pixels()
    top = min(int(y + 1.1 * height), len(pixels) - 5)
    region = pixels[top : top + int(height), max(0, int(x - width / 2)) : int(x + 1.5 * width)]
    hsv = cv2.cvtColor(region, cv2.COLOR_RGB2HSV)
    return np.sqrt(
        cv2.calcHist([hsv], [0, 1, 2], None, [8, 4, 4], [0, 180, 0, 256, 0, 256])
    ).ravel()


def _descriptors(crops: Any) -> Any:
    grey = (cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY) for crop in crops)
    small = [cv2.resize(face, (64, 64), interpolation=cv2.INTER_AREA) for face in grey]
    return PyramidLBP().fit_transform(np.stack(small))


def _mixed_groups(vectors: Any, people: Any, sizes: tuple[int, ...]) -> Iterator[Any]:
    """The rows of each person together with those of the people most like them."""
    random = np.random.default_rng(0)
    rows = [np.flatnonzero(people == name) for name in np.unique(people)]
    centres = unit_rows(np.array([vectors[own].mean(axis=0) for own in rows]))
    for ranked in np.argsort(-centres @ centres.T, axis=1):
        parts = [rows[person][:size] for person, size in zip(ranked, sizes, strict=False)]
        yield random.permutation(np.concatenate(parts))


def run(data: Path) -> Iterator[Table]:
    lfw = central_faces(data)
    names, counts = np.unique(lfw.people, return_counts=True)
    (rows,) = np.nonzero(np.isin(lfw.people, names[counts >= _LEAST_PHOTOS]))
    people, random = lfw.people[rows], np.random.default_rng(0)
    clothing = np.array([_clothing(lfw.faces[row]) for row in rows])
    scores: dict[str, list[list[float]]] = {name: [[] for _ in MIXTURES] for name in METHODS}
    for crops in list(lfw.crops[rows]), [small_face(crop, random) for crop in lfw.crops[rows]]:
        views = [load_model(SFACE).embedder.embed(crops), _descriptors(crops), clothing]
        for column, sizes in enumerate(MIXTURES.values()):
            groups = list(_mixed_groups(lfw.vectors[rows], people, sizes))
            for name, method in METHODS.items():
                found = (method([view[group] for view in views], len(sizes)) for group in groups)
                indices = map(adjusted_rand_score, (people[group] for group in groups), found)
                scores[name][column].append(float(np.mean(list(indices))))
    table = [[name, *(f"{a:.3f} / {b:.3f}" for a, b in cells)] for name, cells in scores.items()]
    yield Table("split", ["Adjusted Rand index: clean / small faces", *MIXTURES], table)
