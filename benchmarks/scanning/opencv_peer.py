"""OpenCV's YuNet and SFace, tuned: reduced decoding and one single-threaded process a core.

Runs in the peer's own environment, and prints each file's boxes as JSON:

    python opencv_peer.py FOLDER DETECTOR EMBEDDER
"""

import json
import multiprocessing
import sys
from pathlib import Path

import cv2
import numpy as np

_LARGE_FILE = 100_000  # bytes; tells the 12-megapixel photos from LFW's without a decode
_SHRINK = 4
_models = []


def start(detector: str, embedder: str) -> None:
    cv2.setNumThreads(1)
    _models.append(cv2.FaceDetectorYN.create(detector, "", (320, 320), 0.7))
    _models.append(cv2.FaceRecognizerSF.create(embedder, ""))


def read(path: Path) -> tuple[np.ndarray, int]:
    if path.suffix == ".heic":
        import pillow_heif

        pillow_heif.options.DECODE_THREADS = 1
        image = np.asarray(pillow_heif.open_heif(path, bgr_mode=True))
        for _ in range(_SHRINK // 2):  # halving is OpenCV's quickest way to average
            image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        return image, _SHRINK
    if path.stat().st_size > _LARGE_FILE:
        return cv2.imread(str(path), cv2.IMREAD_REDUCED_COLOR_4), _SHRINK
    return cv2.imread(str(path)), 1


def boxes(path: Path) -> tuple[str, list[list[float]]]:
    detector, embedder = _models
    image, shrink = read(path)
    detector.setInputSize(image.shape[1::-1])
    _, faces = detector.detect(image)
    if faces is None:
        return path.stem, []
    for face in faces:
        embedder.feature(embedder.alignCrop(image, face))
    return path.stem, (faces[:, :4] * shrink).tolist()


if __name__ == "__main__":
    with multiprocessing.Pool(initializer=start, initargs=sys.argv[2:]) as pool:
        print(json.dumps(dict(pool.imap(boxes, sorted(Path(sys.argv[1]).rglob("*.*")), 4))))
