"""What lies between the published forms and their sources' figures, one step at a time."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

import cv2
import numpy as np

from benchmarks.aligned_splits import AlignedSet
from benchmarks.report import Table
from benchmarks.videos.motion_scores import SETS, mask_score, true_masks
from mien.media.video.reader import open_video
from mien.methods import AdaptiveBlockClassifier, QuadTreeClassifier, QuadTreeEnsemble
from mien.methods.few_shot import quadtree_hierarchy
from mien.methods.few_shot.discriminants import pca_lda
from mien.methods.motion import published
from mien.methods.motion.flow import as_complex, optical_flow, resized, working_size

_SPLITS = range(10)
_FOLDS = 5
_MOST_FRAMES = 8  # labelled frames of each sequence
_THRESHOLDS = np.geomspace(0.2, 20, 16)


def _mean(faces: AlignedSet, classifier: Any, photos: int) -> str:
    return f"{100 * np.mean(faces.accuracies(classifier, photos, _SPLITS)):.1f}"


def _among_four_fifths(faces: AlignedSet, classifier: Any, photos: int) -> str:
    """As in the source's section 5.4, a fifth of the people sit out each trial."""
    scores = []
    for split in _SPLITS:
        present = faces.labels % _FOLDS != split % _FOLDS
        train = np.isin(np.arange(len(present)), faces.training_rows(photos, split))
        classifier.fit(faces.images[train & present], faces.labels[train & present])
        scores.append(
            classifier.score(faces.images[~train & present], faces.labels[~train & present])
        )
    return f"{100 * np.mean(scores):.1f}"


def _vote_and_best_tree(faces: AlignedSet, photos: int) -> list[str]:
    """The source's figure 4.6 tries each tree on the test faces, and its table has the best."""
    votes, bests = [], []
    for split in _SPLITS:
        train = np.isin(np.arange(len(faces.labels)), faces.training_rows(photos, split))
        model = QuadTreeClassifier(form="published").fit(faces.images[train], faces.labels[train])
        images, labels = faces.images[~train], faces.labels[~train]
        trees = zip(model._neighbours, model._roots(images), strict=True)
        bests.append(max(np.mean(near(root).argmax(axis=1) == labels) for near, root in trees))
        votes.append(model.score(images, labels))
    return [f"{100 * np.mean(each):.1f}" for each in (votes, bests)]


def _faces(data: Path) -> Iterator[Table]:
    orl, yale = AlignedSet(data, "orl_32x32"), AlignedSet(data, "yaleb_32x32")
    with patch.object(quadtree_hierarchy, "discriminant_basis", pca_lda):
        plain = [_vote_and_best_tree(faces, 5) for faces in (orl, yale)]
    ours = [_vote_and_best_tree(faces, 5) for faces in (orl, yale)]
    rows = [
        (f"{nodes}; {choice}", *(cells[column] for cells in found))
        for nodes, found in (("Fisherfaces at each node", plain), ("Orthonormal axes", ours))
        for column, choice in enumerate(("the trees vote", "the tree that is best on the test"))
    ]
    yield Table(
        "gap-hierarchy", ("Reading", "ORL 5", "Yale B 5"), [*rows, ("Reported", 97.0, 92.9)]
    )

    def ensemble(**settings: Any) -> Any:
        return QuadTreeEnsemble(form="published", **settings)

    def blocks(**settings: Any) -> Any:
        return AdaptiveBlockClassifier(form="published", **settings)

    steps = [
        ("Ensemble of Fisherfaces (`shrinkage=0`)", _mean, ensemble(shrinkage=0)),
        ("and `equalize=False`", _mean, ensemble(shrinkage=0, equalize=False)),
        ("and 32 of the 40 people", _among_four_fifths, ensemble(shrinkage=0, equalize=False)),
        ("Ensemble of shrunk LDA", _mean, ensemble()),
        ("and 32 of the 40 people", _among_four_fifths, ensemble()),
        ("Adaptive blocks", _mean, blocks()),
        ("and `equalize=False`", _mean, blocks(equalize=False)),
    ]
    rows = [(name, *(measure(orl, each, n) for n in (2, 3, 5))) for name, measure, each in steps]
    rows.insert(5, ("Reported for the ensemble", 87.1, 93.1, 98.1))
    rows.append(("Reported for adaptive blocks", 79.1, 87.5, 96.0))
    yield Table("gap-ensemble", ("Reading", "ORL 2", "ORL 3", "ORL 5"), rows)


def _deep_flow(grey: Any, other: Any) -> Any:
    return as_complex(cv2.optflow.createOptFlow_DeepFlow().calc(grey, other, None))


def _motion_steps(sequence: Path) -> dict[str, float]:
    frames, truth = list(open_video(sequence / "video.mp4").frames()), true_masks(sequence)
    numbers = list(truth)[:: -(-len(truth) // _MOST_FRAMES)]
    kind, size = sequence.parent.name, working_size(truth[numbers[0]].shape[::-1])
    masks = [resized(np.float32(truth[number]), size) > 0.5 for number in numbers]
    others = [*frames[1:], frames[-2]]
    pairs = [(frames[number].grey(size), others[number].grey(size)) for number in numbers]

    def speeds(flow_of: Any, left_over: Any = published.object_speeds) -> list[Any]:
        flows = (flow_of(*pair) for pair in pairs)
        return [left_over(flow, published.published_camera_flow(flow)) for flow in flows]

    def by_otsu(maps: list[Any]) -> float:
        return mask_score(kind, (published.otsu_mask(each) > 0 for each in maps), masks)

    def by_masks(each: Any, mask: Any) -> float:
        return max(mask_score(kind, [each > threshold], [mask]) for threshold in _THRESHOLDS)

    ours, deep = speeds(published.variational_flow), speeds(_deep_flow)
    better = max(ours, deep, key=by_otsu)
    return {
        "Dense inverse search, with no border rule": by_otsu(
            speeds(optical_flow, lambda flow, camera: abs(flow - camera))
        ),
        "Published form: refined flow, faded border": by_otsu(ours),
        "and the better of that flow and DeepFlow, for each sequence": by_otsu(better),
        "and the best threshold, for each frame": float(
            np.mean(list(map(by_masks, better, masks)))
        ),
    }


def _motion(data: Path) -> Table:
    kinds, rows = ("bms", "segtrack"), defaultdict(list)
    for kind in kinds:
        found = [_motion_steps(each) for each in sorted((data / "motion" / kind).glob("*/"))]
        for step in found[0]:
            rows[step].append(f"{np.mean([each[step] for each in found]):.1f}")
    lines = [*([step, *cells] for step, cells in rows.items()), ["Reported", 81.7, 60.6]]
    return Table("gap-motion", ["Reading", *(SETS[kind] for kind in kinds)], lines)


def run(data: Path) -> Iterator[Table]:
    yield from _faces(data)
    yield _motion(data)
