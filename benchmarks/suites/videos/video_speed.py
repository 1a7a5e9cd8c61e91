"""The CPU time and memory of scanning a video, beside OpenCV with the same networks."""

import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np

from benchmarks.report import Table
from benchmarks.timing import Run, mien
from benchmarks.videos.composed_videos import compose, portrait_pairs, schedule
from mien.media.video.reader import open_video
from mien.models import downloads
from mien.models.catalogue import published_file
from mien.models.loading import load_model
from mien.models.runtime.graphs import load_float_graph
from mien.tracking.tracks import track_video

PEOPLE = 8
SIZE = (1280, 720)
STEP = 9  # frames from one of mien's detections to the next
SAME_PERSON = 0.363  # the cosine that OpenCV's documentation gives for SFace


class OpenCvPeer:
    """YuNet and SFace as OpenCV runs them, on one thread."""

    def __init__(self, folder: Path) -> None:
        paths = [folder / "yunet.onnx", folder / "sface.onnx"]
        for path, file in zip(paths, (downloads.YUNET, downloads.SFACE), strict=True):
            path.write_bytes(load_float_graph(published_file(file, None)).SerializeToString())
        self._detector = cv2.FaceDetectorYN.create(str(paths[0]), "", SIZE, 0.7)
        self._recogniser = cv2.FaceRecognizerSF.create(str(paths[1]), "")

    def embed(self, image: Any) -> list[Any]:
        self._detector.setInputSize(image.shape[1::-1])
        faces = self._detector.detect(image)[1]
        crops = [
            self._recogniser.alignCrop(image, face) for face in ([] if faces is None else faces)
        ]
        vectors = [self._recogniser.feature(crop)[0].copy() for crop in crops]
        return [vector / np.linalg.norm(vector) for vector in vectors]

    def search(self, path: Path, step: int) -> list[Any]:
        frames = islice(open_video(path).frames(), 0, None, step)
        return [v for f in frames for v in self.embed(cv2.cvtColor(f.rgb(), cv2.COLOR_RGB2BGR))]


def _timed(work: Callable[[], Any]) -> tuple[float, Any]:
    began = time.process_time()
    result = work()
    return time.process_time() - began, result


def scan_cost(video: Path, *options: str) -> Run:
    return mien("scan", video, *options, library=video.with_name(f"{time.monotonic_ns()}.mien"))


def repeated(source: Path, out: Path, seconds: float) -> Path:
    """The same packets again and again, which needs no encoding."""
    with av.open(str(source)) as reader, av.open(str(out), "w") as writer:
        original = reader.streams.video[0]
        stream = writer.add_stream_from_template(original)
        length = original.duration or 1
        for shift in range(0, round(seconds / original.time_base), length):
            reader.seek(0)
            for packet in reader.demux(original):
                if packet.pts is not None and packet.dts is not None:
                    packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                    packet.stream = stream
                    writer.mux(packet)
    return out


def run(data: Path) -> Iterator[Table]:
    cv2.setNumThreads(1)
    pairs, model = portrait_pairs(data, PEOPLE), load_model("sface")
    with tempfile.TemporaryDirectory() as name:
        path = compose(Path(name, "a.mp4"), schedule(list(pairs), "cut"), "cut", SIZE)
        peer = OpenCvPeer(Path(name))
        known = np.array([peer.embed(other[..., ::-1].copy())[0] for other in pairs.values()])
        decoding, _ = _timed(lambda: sum(1 for _ in open_video(path).frames()))
        every, vectors = _timed(lambda: peer.search(path, 1))
        theirs, sampled = _timed(lambda: peer.search(path, STEP))
        ours, result = _timed(lambda: track_video(model, path))
        command = scan_cost(path).cpu_seconds
        long = repeated(path, Path(name, "long.mp4"), 100)
        walls = [scan_cost(long, "--jobs", jobs).seconds for jobs in "12"]
        seconds, long_seconds = open_video(path).duration, open_video(long).duration

    def row(method: str, cpu: float, found: list[Any] | None) -> list[str]:
        people = (
            "" if found is None else ((known @ np.array(found).T).max(axis=1) > SAME_PERSON).sum()
        )
        return [method, f"{cpu:.2f}", f"{theirs / cpu:.1f}", f"{cpu / decoding:.1f}", str(people)]

    tracked = [track.face.embedding for track in result.tracks]
    yield Table(
        "video-cpu",
        [
            f"{seconds:.0f} s of 720p",
            "CPU s",
            "Times less than OpenCV at the same rate",
            "Times decoding",
            f"People of {PEOPLE}",
        ],
        [
            row("Decoding alone", decoding, None),
            row("`track_video`", ours, tracked),
            row("`mien scan`, with start-up", command, None),
            row(f"OpenCV at the same rate: every {STEP}th frame", theirs, sampled),
            row("OpenCV on every frame", every, vectors),
        ],
    )
    yield Table(
        "video-cores",
        [f"`mien scan` of {long_seconds:.0f} s of 720p", "Wall s", "Times real time"],
        [
            [f"`--jobs {n}`", f"{wall:.1f}", f"{long_seconds / wall:.0f}"]
            for n, wall in enumerate(walls, 1)
        ],
    )
