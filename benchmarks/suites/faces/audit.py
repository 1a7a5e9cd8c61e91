"""Finding planted wrong photos, beside the published form, a plain baseline and cleanlab."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import cleanlab_audit
from benchmarks.label_noise import Planted, f1, planted
from benchmarks.lfw_faces import central_faces
from benchmarks.peers import peer_python
from benchmarks.report import Table
from mien.methods import OneClassFilter
from mien.models.thresholds import SFACE_THRESHOLDS
from mien.people.audit import audit_labels

CASES = {
    "Clean: photos flagged": (0, "strangers"),
    "10% intruders": (0.1, "strangers"),
    "30%": (0.3, "strangers"),
    "60%": (0.6, "strangers"),
    "40%, all one person": (0.4, "one person"),
}
SEEDS = range(3)
CLEANLAB = "2.9.0"


def _audit(folders: Planted) -> Any:
    rows = np.arange(len(folders.labels))
    audit = audit_labels(folders.vectors, rows, folders.labels.tolist(), SFACE_THRESHOLDS)
    return np.isin(rows, [flag.row for flag in audit.flags])


def _by_folder(judge: Callable[[Any], Any]) -> Callable[[Planted], Any]:
    def flag(folders: Planted) -> Any:
        flagged = np.zeros(len(folders.labels), bool)
        for label in np.unique(folders.labels):
            flagged[folders.labels == label] = judge(folders.vectors[folders.labels == label])
        return flagged

    return flag


def _far_from_medoid(vectors: Any) -> Any:
    cosines = vectors @ vectors.T
    return cosines[cosines.sum(axis=1).argmax()] < 0.3


def _cleanlab(draws: list[Planted]) -> dict[str, list[Any]]:
    python = peer_python("cleanlab", [f"cleanlab[datalab]=={CLEANLAB}"])
    arrays = {
        f"{name}{number}": getattr(draw, name)
        for number, draw in enumerate(draws)
        for name in ("vectors", "labels")
    }
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "in.npz"), Path(folder, "out.npz")
        np.savez(source, **arrays)
        command = [python, "-P", cleanlab_audit.__file__, source, target]
        subprocess.run(command, check=True, stdout=sys.stderr)
        with np.load(target) as found:
            return {
                f"cleanlab {CLEANLAB}, {way}": [
                    found[f"{way}{number}"] for number in range(len(draws))
                ]
                for way in cleanlab_audit.WAYS
            }


METHODS = {
    "`mien audit`": _audit,
    "Published form": _by_folder(lambda X: OneClassFilter(form="published").fit_predict(X) < 0),
    "Cosine to the medoid under 0.3": _by_folder(_far_from_medoid),
}


def _cells(flags: list[Any], draws: list[Planted]) -> Iterator[str]:
    for start in range(0, len(draws), len(SEEDS)):
        case = slice(start, start + len(SEEDS))
        flagged, wrong = np.concatenate(flags[case]), np.concatenate([d.wrong for d in draws[case]])
        yield f"{f1(flagged, wrong):.3f}" if wrong.any() else f"{flagged.mean():.1%}"


def run(data: Path) -> Iterator[Table]:
    lfw = central_faces(data)
    draws = [
        planted(lfw.vectors, lfw.people, share, seed, source)
        for share, source in CASES.values()
        for seed in SEEDS
    ]
    flags = {name: list(map(method, draws)) for name, method in METHODS.items()}
    flags |= _cleanlab(draws)
    yield Table("audit", ["", *CASES], [[name, *_cells(f, draws)] for name, f in flags.items()])
