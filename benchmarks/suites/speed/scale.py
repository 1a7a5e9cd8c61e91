"""Grouping at 100,000 and 1,000,000 synthetic faces."""

import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.report import Table
from benchmarks.scores import bcubed
from benchmarks.synthetic import synthetic_crowd
from benchmarks.timing import timed

_FACES_A_PERSON = 5
_DBSCAN_COSINE = 0.55  # its best on these faces, in steps of 0.05


def run(data: Path) -> Iterator[Table]:
    rows = []
    for method, faces in (
        ("mien", 10**5),
        ("mien, exact search", 10**5),
        ("DBSCAN", 10**5),
        ("mien", 10**6),
    ):
        measured = timed([sys.executable, "-m", __name__, method, faces])
        seconds, *scores = json.loads(measured.output)
        rows.append(
            (method, f"{faces:,}", f"{seconds:.1f} s", f"{measured.megabytes / 1024:.1f} GB",
             *(f"{score:.4f}" for score in scores))
        )  # fmt: skip
    yield Table("scale", ("Method", "Faces", "Time", "Memory", "Precision", "Recall", "F"), rows)


def _measure(method: str, faces: int) -> list[float]:
    from sklearn.cluster import DBSCAN

    from mien.models.thresholds import SFACE_THRESHOLDS
    from mien.numeric import neighbours
    from mien.people.grouping import Faces, group_faces

    crowd = synthetic_crowd(faces, faces // _FACES_A_PERSON)
    if "exact" in method:
        neighbours.EXACT_PRODUCTS = float("inf")
    start = time.perf_counter()
    if method == "DBSCAN":  # on unit vectors, Euclidean distance is its fast path
        radius = (2 - 2 * _DBSCAN_COSINE) ** 0.5
        groups = DBSCAN(radius, min_samples=2, n_jobs=-1).fit_predict(crowd.vectors)
    else:
        groups = group_faces(Faces(crowd.vectors, crowd.quality), SFACE_THRESHOLDS).groups
    seconds = time.perf_counter() - start
    return [
        seconds,
        *bcubed(crowd.people.tolist(), [None if g < 0 else g for g in groups.tolist()]),
    ]


if __name__ == "__main__":
    print(json.dumps(_measure(sys.argv[1], int(sys.argv[2]))))
