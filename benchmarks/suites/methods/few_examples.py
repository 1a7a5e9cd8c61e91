"""Accuracy of the few-example classifiers on ORL and Extended Yale B."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.aligned_splits import AlignedSet
from benchmarks.report import Table
from mien.datasets.evaluation.contenders import CLASSIFIERS
from mien.datasets.evaluation.damage import DAMAGES
from mien.methods import (
    AdaptiveBlockClassifier,
    PyramidLBPClassifier,
    QuadTreeClassifier,
    QuadTreeEnsemble,
)

SPLITS, OTHER_SPLITS = range(10), range(10, 20)
_REPORTED = {
    QuadTreeEnsemble: ("", 87.1, 93.1, 98.1, 95.5, 98.9),
    AdaptiveBlockClassifier: ("", 79.1, 87.5, 96.0, 91.9, 98.7),
    QuadTreeClassifier: ("", "", "", 97.0, 92.9, ""),
}


def run(data: Path) -> Iterator[Table]:
    orl, yale = AlignedSet(data, "orl_32x32"), AlignedSet(data, "yaleb_32x32")
    yield _trees({**{f"ORL {n}": (orl, n) for n in (1, 2, 3, 5)},
                  **{f"Yale B {n}": (yale, n) for n in (5, 10)}})  # fmt: skip
    clean, dead = AlignedSet(data, "orl_64x64"), AlignedSet(data, "orl_64x64")
    dead.images = DAMAGES["dead-pixels"].apply(dead.images, 0.08, seed=0)
    yield _patterns({"Yale B 5": (yale, 5), "ORL 5": (clean, 5), "ORL 5, 8% dead": (dead, 5)})


def _means(classifier, columns, splits=SPLITS) -> list[str]:
    return [
        f"{100 * np.mean(faces.accuracies(classifier, photos, splits)):.1f}"
        for faces, photos in columns.values()
    ]


def _trees(columns) -> Table:
    rows = []
    for family, reported in _REPORTED.items():
        rows += [
            (f"`{family.__name__}`", "reported", *reported),
            ("", "as written", *_means(family(form="published"), columns)),
            ("", "**enhanced**", *_means(family(), columns)),
        ]
        if family is QuadTreeEnsemble:
            rows.append(("", "enhanced, splits 10 to 19", *_means(family(), columns, OTHER_SPLITS)))
        if family is not AdaptiveBlockClassifier:  # with no tree it equals the ensemble
            rows.append(("", "enhanced, no tree", *_means(family(tree=False), columns)))
    for name in "fisherfaces", "eigenfaces":
        rows.append((name.capitalize(), "baseline", *_means(CLASSIFIERS[name], columns)))
    return Table("few-examples-trees", ("Method", "Form", *columns), rows)


def _patterns(columns) -> Table:
    forms = {
        "as written, 1 level": PyramidLBPClassifier(form="published", levels=1),
        "as written, 3 levels": PyramidLBPClassifier(form="published"),
        "**enhanced**": PyramidLBPClassifier(),
        "baseline: Fisherfaces": CLASSIFIERS["fisherfaces"],
    }
    rows = [(name, *_means(classifier, columns)) for name, classifier in forms.items()]
    return Table(
        "few-examples-lbp", ("Form", *columns), [("reported", 93.14, 99.925, 98.65), *rows]
    )
