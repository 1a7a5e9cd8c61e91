"""OpenCV's YuNet and SFace, tuned: reduced decoding and one single-threaded process a core.

Runs in the peer's own environment: python opencv_peer.py FOLDER DETECTOR EMBEDDER
"""

import multiprocessing
import sys
from pathlib import Path

import cv2

_LARGE_FILE = 200_000  # bytes; tells the 12-megapixel photos from LFW's without a decode
_models = []


def start(detector: str, embedder: str) -> None:
    cv2.setNumThreads(1)
    _models.append(cv2.FaceDetectorYN.create(detector, "", (320, 320), 0.7))
    _models.append(cv2.FaceRecognizerSF.create(embedder, ""))


def embeddings(path: Path) -> list[object]:
    detector, embedder = _models
    large = path.stat().st_size > _LARGE_FILE
    image = cv2.imread(str(path), cv2.IMREAD_REDUCED_COLOR_4 if large else cv2.IMREAD_COLOR)
    detector.setInputSize(image.shape[1::-1])
    _, faces = detector.detect(image)
    return [] if faces is None else [embedder.feature(embedder.alignCrop(image, f)) for f in faces]


if __name__ == "__main__":
    with multiprocessing.Pool(initializer=start, initargs=sys.argv[2:]) as pool:
        print(sum(map(len, pool.imap(embeddings, sorted(Path(sys.argv[1]).rglob("*.jpg")), 4))))
