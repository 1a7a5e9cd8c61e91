"""A scan on two Dask workers beside one on two local workers."""

import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from distributed import LocalCluster

from benchmarks.large_photos import pasted_lfw
from benchmarks.report import Table
from benchmarks.timing import mien

_ROUNDS = 3


def run(data: Path) -> Iterator[Table]:
    rows = []
    with (
        tempfile.TemporaryDirectory() as name,
        LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster,
    ):
        scratch = Path(name)
        sets = {
            "400 snapshots, 12 MP": pasted_lfw(data, scratch / "snapshots", count=400, seed=1),
            "LFW, 250 x 250": data / "lfw",
        }
        options = ("--jobs", 2), ("--scheduler", cluster.scheduler_address)
        for label, folder in sets.items():
            rounds = [
                [
                    mien("scan", folder, *own, library=Path(tempfile.mkdtemp(dir=name), "a.mien"))
                    for own in options
                ]
                for _ in range(_ROUNDS)
            ]
            local, dask = (
                statistics.median(run.seconds for run in runs) for runs in zip(*rounds, strict=True)
            )
            rows.append((label, f"{local:.1f} s", f"{dask:.1f} s", f"{dask / local - 1:+.0%}"))
    yield Table("cluster", ("Photos", "Local", "Dask on loopback", "Difference"), rows)
