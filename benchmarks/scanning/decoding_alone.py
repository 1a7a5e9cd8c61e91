"""Read and decode a folder as a scan does, on every core, and no more: the floor of a scan's time.

python -m benchmarks.scanning.decoding_alone FOLDER
"""

import multiprocessing
import sys
from pathlib import Path

import cv2

from mien.media.photo.reader import open_photo
from mien.models.pipeline.finder import View
from mien.parallel.local_workers import keep_buffers


def decode(path: Path) -> None:
    View.of(open_photo(path.read_bytes(), path.name))


if __name__ == "__main__":
    cv2.setNumThreads(1)
    keep_buffers()
    with multiprocessing.get_context("fork").Pool() as pool:
        pool.map(decode, sorted(Path(sys.argv[1]).rglob("*.*")), 4)
