"""The `classic` model on LFW and the ORL photos: verifying, grouping and naming."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks.faces import measures
from benchmarks.faces.embedded import FaceSet, face_set
from benchmarks.faces.fitting import fit_classic
from benchmarks.report import Table
from benchmarks.scores import bcubed
from mien.media.photo.reader import as_photo
from mien.methods import QuadTreeEnsemble
from mien.models.base import Detection
from mien.models.classic import THRESHOLDS
from mien.models.loading import load_model
from mien.models.pipeline.finder import find_faces
from mien.models.thresholds import Thresholds
from mien.people.gallery import Gallery
from mien.people.grouping import Faces, group_faces

_GALLERIES = (("LFW", 5, 5), ("LFW", 25, 5), ("LFW", 250, 1), ("ORL", 5, 1), ("ORL", 20, 3))
_DRAWS = 3


@dataclass(frozen=True)
class _Subjects:
    """The labelled faces that were found, with a score that was not fitted on them."""

    people: Any
    vectors: Any
    quality: Any
    crops: Any
    thresholds: Thresholds

    def grouping(self) -> tuple[float, ...]:
        groups = group_faces(Faces(self.vectors, self.quality), self.thresholds).groups
        return bcubed(self.people.tolist(), [group if group >= 0 else None for group in groups])


def run(data: Path) -> Iterator[Table]:
    faces, pairs = face_set(data, "lfw", "classic"), measures.lfw_pairs(data)
    vectors, right = measures.vectors_by_file(faces), []
    for half in pairs[: len(pairs) // 2], pairs[len(pairs) // 2 :]:
        without = _fitted_without(data, {path.parent.name for pair in half for path in pair})
        right += list(measures.pairs_right(half, vectors, without))
    known = faces.labelled
    tested = known[np.isin(known.people, np.unique(known.people)[::2]) & (known.quality > 0)]
    lfw, (orl, found) = _lfw(tested, _fitted_without(data, set(tested.people))), _orl(data)
    groupings = {
        "ORL": orl.grouping(),
        "half of LFW": lfw.grouping(),
        "that half with nothing grouped": bcubed(lfw.people.tolist(), [None] * len(tested)),
    }
    rows = [
        ("Central face found: ORL, LFW", f"{found:.1%}, {np.mean(known.quality > 0):.1%}"),
        ("LFW pairs verified", f"{np.mean(right):.1%}"),
        *(
            (f"BCubed precision, recall, F: {name}", ", ".join(f"{x:.3f}" for x in scores))
            for name, scores in groupings.items()
        ),
    ]
    yield Table("classic", ("Measure", "Result"), rows)
    rows = [
        (f"{name}, {people} x {photos}", *_naming({"LFW": lfw, "ORL": orl}[name], people, photos))
        for name, people, photos in _GALLERIES
    ]
    headings = (
        "Gallery: people x photos",
        "Nearest cluster",
        "`QuadTreeEnsemble` on the crops",
        "Ridge on the vectors",
        "`identify`: named",
        "`identify`: strangers named",
    )
    yield Table("classic-naming", headings, rows)


def _fitted_without(data: Path, people: set[str]) -> Thresholds:
    return replace(THRESHOLDS, kinds=fit_classic(data, people).to_text())


def _crop(image: Any, landmarks: Any) -> Any:
    return load_model("classic").embedder.align(image, Detection((0, 0, 0, 0), landmarks, 1))[
        ..., 1
    ]


def _lfw(faces: FaceSet, thresholds: Thresholds) -> _Subjects:
    images = (cv2.imread(file, cv2.IMREAD_COLOR_RGB) for file in faces.files)
    crops = np.array(list(map(_crop, images, faces.landmarks)))
    people = np.unique(faces.people, return_inverse=True)[1]
    return _Subjects(people, faces.vectors, faces.quality, crops, thresholds)


def _orl(data: Path) -> tuple[_Subjects, float]:
    """Also the share of photos in which the face was found."""
    with np.load(data / "aligned" / "orl_112x92.npz") as arrays:
        photos, labels = list(map(as_photo, arrays["images"])), arrays["labels"]
    rows = [
        (label, face.embedding, face.quality, _crop(photo.pixels(), face.landmarks))
        for photo, label in zip(photos, labels, strict=True)
        for face in find_faces(load_model("classic"), photo)[:1]
    ]
    return _Subjects(*map(np.array, zip(*rows, strict=True)), THRESHOLDS), len(rows) / len(photos)


def _naming(photos: _Subjects, n_people: int, n_photos: int) -> list[str]:
    people, vectors, quality = photos.people, photos.vectors, photos.quality
    random, draws = np.random.default_rng(1), []
    for _ in range(_DRAWS if n_people < 100 else 1):
        known = random.choice(np.flatnonzero(np.bincount(people) > n_photos), n_people, False)
        train = np.ravel(
            [random.choice(np.flatnonzero(people == k), n_photos, False) for k in known]
        )
        test = np.setdiff1d(np.arange(len(people)), train)
        nearest, ridge = (
            Gallery(vectors[train], people[train], replace(photos.thresholds, raw=raw))
            for raw in (False, True)
        )
        ensemble = QuadTreeEnsemble().fit(photos.crops[train], people[train])
        scores = ensemble.decision_function(photos.crops[test])
        draws.append(
            [
                np.where(np.isin(people[test], known), people[test], -1),
                [
                    -1 if m.person is None else m.person
                    for m in ridge.match(vectors[test], quality[test])
                ],
                *_best(nearest.ids, nearest.scores(vectors[test])),
                *_best(ensemble.classes_, scores),
                *_best(ridge.ids, ridge.scores(vectors[test])),
            ]
        )
    truth, said, *answers = np.hstack(draws)
    stranger = truth < 0
    shares = [
        np.mean(((names == truth) & (scores > np.quantile(scores[stranger], 0.99)))[~stranger])
        for names, scores in zip(answers[::2], answers[1::2], strict=True)
    ]
    shares += [np.mean((said == truth)[~stranger]), np.mean(said[stranger] >= 0)]
    return [f"{share:.1%}" for share in shares]


def _best(people: Any, scores: Any) -> tuple[Any, Any]:
    return people[scores.argmax(axis=1)], scores.max(axis=1)
