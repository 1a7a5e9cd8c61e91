"""face_recognition as its own command uses it, one process a core: python dlib_peer.py FOLDER"""

import multiprocessing
import sys
from pathlib import Path

import face_recognition


def embeddings(path: Path) -> list[object]:
    return face_recognition.face_encodings(face_recognition.load_image_file(path))


if __name__ == "__main__":
    with multiprocessing.Pool() as pool:
        print(sum(map(len, pool.imap(embeddings, sorted(Path(sys.argv[1]).rglob("*.jpg"))))))
