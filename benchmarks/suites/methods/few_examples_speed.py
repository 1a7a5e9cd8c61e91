"""The ensemble's single solve, beside one scikit-learn model for each tree."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from sklearn.linear_model import RidgeClassifier

from benchmarks.aligned_splits import AlignedSet
from benchmarks.report import Table
from benchmarks.timing import thrice
from mien.methods import QuadTreeEnsemble
from mien.methods.few_shot.face_maps import detail_maps, shape_maps, small_faces
from mien.methods.few_shot.tree_encoding import encode, fine_cells

_CASES = (("ORL", "orl_32x32", 2), ("ORL", "orl_32x32", 5), ("Yale B", "yaleb_32x32", 5))


def run(data: Path) -> Iterator[Table]:
    rows = []
    for title, name, photos in _CASES:
        faces = AlignedSet(data, name)
        train = faces.training_rows(photos, 0)
        images, labels, ensemble = faces.images[train], faces.labels[train], QuadTreeEnsemble()
        ours = min(thrice(partial(ensemble.fit, images, labels)))
        theirs = min(thrice(partial(_fit_each_tree, ensemble.partitions_, images, labels)))
        rows.append((f"{title} {photos}", f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}"))
    headings = "Data", "`QuadTreeEnsemble.fit`, s", "`RidgeClassifier` for each tree, s", "Ratio"
    yield Table("few-examples-speed", headings, rows)


def _fit_each_tree(partitions, images, labels) -> None:
    faces = small_faces(images)
    for maps in shape_maps(faces, augment=True), detail_maps(faces):
        row_labels = labels.repeat(maps.shape[1])
        for partition in partitions:
            rows = encode(maps, fine_cells(partition)).reshape(len(row_labels), -1)
            RidgeClassifier().fit(rows, row_labels)
