"""Whole scans beside the peers: wall time on all cores, start-up and grouping included."""

import json
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.large_photos import enlarged_wider, pasted_lfw
from benchmarks.peers import peer_python
from benchmarks.report import Table
from benchmarks.timing import mien, timed
from mien.models import downloads
from mien.models.catalogue import published_file
from mien.models.runtime.graphs import free_axes, load_float_graph

HERE = Path(__file__).parent.parent
_ROUNDS = 3
_DLIB_PHOTOS = 8


def run(data: Path) -> Iterator[Table]:
    opencv = peer_python("opencv", ["opencv-python-headless"])
    dlib = peer_python(
        "face_recognition",
        ["dlib-bin", "face-recognition-models", "setuptools<81", "numpy", "pillow"],
        ["--no-deps", "face-recognition"],
    )
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        graphs = _graphs_for_opencv(scratch)
        sets = {
            "Crowds, 12 MP": enlarged_wider(data, scratch / "crowds", rounds=8),
            "Snapshots, 12 MP": pasted_lfw(data, scratch / "snapshots", count=400, seed=1),
            "LFW, 250 x 250": data / "lfw",
        }
        rows = []
        for number, (label, folder) in enumerate(sets.items()):
            ours, theirs = [], []
            for round_ in range(_ROUNDS):  # in turns, so that both meet the same conditions
                theirs.append(timed([opencv, HERE / "opencv_peer.py", folder, *graphs]))
                ours.append(
                    mien("scan", folder, "--json", library=scratch / f"{number}-{round_}.mien")
                )
            report = json.loads(ours[0].output)
            own, peer = (statistics.median(run.seconds for run in runs) for runs in (ours, theirs))
            slow = _dlib_seconds(dlib, folder, scratch / f"few-{number}") * report["files"]
            rows.append(
                (label, report["files"], f"{own:.1f} s", f"{peer:.1f} s", f"**{peer / own:.1f}x**",
                 f"{report['faces']} / {theirs[0].output.strip()}", f"{slow / own:.0f}x",
                 f"{ours[0].megabytes:.0f} MB")
            )  # fmt: skip
    headings = ("Photos", "Files", "mien", "Tuned OpenCV", "Ratio", "Faces, mien / OpenCV",
                "Ratio to face_recognition", "Largest process")  # fmt: skip
    yield Table("scan-speed", headings, rows)


def _graphs_for_opencv(folder: Path) -> list[Path]:
    """OpenCV cannot load the published files either."""
    yunet, sface = (
        load_float_graph(published_file(f, None)) for f in (downloads.YUNET, downloads.SFACE)
    )
    (folder / "yunet.onnx").write_bytes(free_axes(yunet, height=2, width=3).SerializeToString())
    (folder / "sface.onnx").write_bytes(sface.SerializeToString())
    return [folder / "yunet.onnx", folder / "sface.onnx"]


def _dlib_seconds(python: Path, folder: Path, sample: Path) -> float:
    """For one photo, without start-up, from a sample: a whole folder would take an hour."""
    sample.mkdir()
    start_up = timed([python, HERE / "dlib_peer.py", sample]).seconds
    photos = sorted(folder.rglob("*.jpg"))
    count = _DLIB_PHOTOS * (1 if photos[0].stat().st_size > 200_000 else 10)
    for photo in photos[:count]:
        (sample / photo.name).symlink_to(photo)
    return (timed([python, HERE / "dlib_peer.py", sample]).seconds - start_up) / count
