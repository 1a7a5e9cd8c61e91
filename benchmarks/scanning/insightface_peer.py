"""insightface with its small detector and network, one single-threaded process a core.

Runs in the peer's own environment, and prints each file's boxes as JSON:

    python insightface_peer.py FOLDER DETECTOR EMBEDDER
"""

import json
import multiprocessing
import sys
from pathlib import Path

import cv2
import onnxruntime
from insightface.app.common import Face
from insightface.model_zoo import SCRFD, ArcFaceONNX

_models = []


def start(detector: str, embedder: str) -> None:
    cv2.setNumThreads(1)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    for kind, file in (SCRFD, detector), (ArcFaceONNX, embedder):
        _models.append(kind(file, onnxruntime.InferenceSession(file, options)))


def boxes(path: Path) -> tuple[str, list[list[float]]]:
    """What `FaceAnalysis.get` does with these two models, at its usual size of 640."""
    detector, embedder = _models
    image = cv2.imread(str(path))
    found, landmarks = detector.detect(image, input_size=(640, 640))
    for points in landmarks:
        embedder.get(image, Face(kps=points))
    return path.stem, [[x, y, right - x, bottom - y] for x, y, right, bottom, _ in found.tolist()]


if __name__ == "__main__":
    with multiprocessing.Pool(initializer=start, initargs=sys.argv[2:]) as pool:
        print(json.dumps(dict(pool.imap(boxes, sorted(Path(sys.argv[1]).rglob("*.*")), 4))))
