"""The `classic` model on LFW and the ORL photos: verifying, grouping and naming."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.report import Table
from benchmarks.scores import bcubed
from mien.media.photo.reader import as_photo
from mien.methods import QuadTreeEnsemble
from mien.models.classic import THRESHOLDS
from mien.models.loading import load_model
from mien.models.pipeline.finder import find_faces
from mien.people.gallery import Gallery
from mien.people.grouping import Faces, group_faces

_GALLERIES = (("LFW", 5, 5), ("LFW", 50, 5), ("LFW", 500, 1), ("ORL", 5, 1), ("ORL", 20, 3))
_DRAWS = 5


class _Photos:
    """The faces in some photos; `subjects` holds each photo's central face's row, or -1."""

    def __init__(self, sources: Sequence, names: Sequence) -> None:
        model, faces, self.scenes, crops = load_model("classic"), [], [], []
        self.people = np.unique(names, return_inverse=True)[1]
        self.subjects = np.full(len(sources), -1)
        for index, photo in enumerate(map(as_photo, sources)):
            found = find_faces(model, photo)
            boxes = np.reshape([face.box for face in found], (-1, 4))
            offsets = abs((boxes[:, :2] + boxes[:, 2:] / 2) / photo.size - 0.5).max(axis=1)
            if min(offsets, default=1) < 0.2:
                central = int(np.argmin(offsets))
                self.subjects[index] = len(faces) + central
                crops.append(model.embedder.align(photo.pixels(), found[central])[..., 1])
            faces += found
            self.scenes += [index] * len(found)
        self.crops = np.array(crops)
        self.vectors = np.array([face.embedding for face in faces])
        self.quality = np.array([face.quality for face in faces])

    def grouping(self) -> tuple[float, ...]:
        faces = Faces(self.vectors, self.quality, list(enumerate(self.scenes)))
        groups = np.append(group_faces(faces, THRESHOLDS).groups, -1)[self.subjects]
        return bcubed(self.people.tolist(), [group if group >= 0 else None for group in groups])


def run(data: Path) -> Iterator[Table]:
    paths = sorted(data.glob("lfw/*/*.jpg"))
    lfw = _Photos(paths, [path.parent.name for path in paths])
    with np.load(data / "aligned" / "orl_112x92.npz") as arrays:
        orl = _Photos(arrays["images"], arrays["labels"])
    correct = _verify(lfw, [path.stem for path in paths], data / "lfw-pairs.txt")
    nothing = bcubed(lfw.people.tolist(), [None] * len(paths))
    groupings = {"ORL": orl.grouping(), "LFW": lfw.grouping(), "LFW with nothing grouped": nothing}
    yield Table(
        "classic",
        ("Measure", "Result"),
        [
            (
                "Central face found: ORL, LFW",
                ", ".join(f"{np.mean(p.subjects >= 0):.1%}" for p in (orl, lfw)),
            ),
            ("LFW pairs verified, all ten folds", f"{correct.mean():.1%}"),
            ("The same, last five folds", f"{correct[len(correct) // 2 :].mean():.1%}"),
            *(
                (f"BCubed precision, recall, F: {name}", ", ".join(f"{x:.3f}" for x in scores))
                for name, scores in groupings.items()
            ),
        ],
    )
    rows = [
        (f"{name}, {people} x {photos}", *_naming({"LFW": lfw, "ORL": orl}[name], people, photos))
        for name, people, photos in _GALLERIES
    ]
    headings = (
        "Gallery: people x photos",
        "Nearest look",
        "`QuadTreeEnsemble` on the crops",
        "Ridge on the vectors",
        "`identify`: named",
        "`identify`: strangers named",
    )
    yield Table("classic-naming", headings, rows)


def _verify(lfw: _Photos, stems: list[str], pairs: Path) -> np.ndarray:
    """Whether each pair is judged rightly; a photo with no face matches nothing."""
    scene_stems = np.array(stems)[lfw.scenes]
    correct = []
    for words in map(str.split, pairs.read_text().splitlines()[1:]):
        sides = (words[0], words[1]), (words[0 if len(words) == 3 else 2], words[-1])
        a, b = (lfw.vectors[scene_stems == f"{name}_{number:0>4}"] for name, number in sides)
        correct.append(((a @ b.T).max(initial=-1) >= THRESHOLDS.verify) == (len(words) == 3))
    return np.array(correct)


def _naming(photos: _Photos, n_people: int, n_photos: int) -> list[str]:
    found = photos.subjects >= 0
    people, rows = photos.people[found], photos.subjects[found]
    vectors, quality = photos.vectors[rows], photos.quality[rows]
    random, draws = np.random.default_rng(1), []
    for _ in range(_DRAWS if n_people < 100 else 1):
        known = random.choice(np.flatnonzero(np.bincount(people) > n_photos), n_people, False)
        train = np.ravel(
            [random.choice(np.flatnonzero(people == k), n_photos, False) for k in known]
        )
        test = np.setdiff1d(np.arange(len(people)), train)
        nearest, ridge = (
            Gallery(vectors[train], people[train], replace(THRESHOLDS, raw=raw))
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
                *nearest.closest(vectors[test]),
                *(ensemble.classes_[scores.argmax(1)], scores.max(1)),
                *ridge.closest(vectors[test]),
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
