"""The audit and multi-view clustering at scale, on generated data."""

import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from benchmarks.label_noise import f1
from benchmarks.report import Table
from mien.methods import MultiViewClustering
from mien.models.thresholds import SFACE_THRESHOLDS
from mien.numeric.arrays import unit_rows
from mien.people.audit import audit_labels

_FACES, _ROWS = 100_000, 50_000


def _timed(work: Callable[[], Any]) -> tuple[Any, str]:
    start = time.perf_counter()
    return work(), f"{time.perf_counter() - start:.1f} s"


def _audit(folder_size: int) -> list[str]:
    random = np.random.default_rng(0)
    people, noise = (unit_rows(random.standard_normal((_FACES, 128), np.float32)) for _ in range(2))
    labels, wrong = np.arange(_FACES) // folder_size, random.random(_FACES) < 0.1
    vectors = unit_rows(np.where(wrong[:, None], 0, people[labels]) + 0.7 * noise)
    photos, names = np.arange(_FACES), list(map(str, labels))
    audit, seconds = _timed(partial(audit_labels, vectors, photos, names, SFACE_THRESHOLDS))
    flagged = np.isin(photos, [flag.row for flag in audit.flags])
    return [f"{folder_size:,}", seconds, f"{f1(flagged, wrong):.3f}"]


def _multiview() -> list[str]:
    rows, truth = make_blobs(_ROWS, 3 * 64, centers=20, cluster_std=12, random_state=0)
    tracemalloc.start()
    labels, seconds = _timed(partial(MultiViewClustering(20, 0).fit_predict, np.hsplit(rows, 3)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return [
        f"{_ROWS:,}",
        seconds,
        f"{peak / 1e6:.0f} MB",
        f"{adjusted_rand_score(truth, labels):.3f}",
    ]


def run(data: Path) -> Iterator[Table]:
    yield Table("audit-speed", ["Photos a person", "Time", "F1"], [_audit(n) for n in (10, 1000)])
    yield Table(
        "multiview-speed", ["Rows", "Time", "Arrays at peak", "Adjusted Rand index"], [_multiview()]
    )
