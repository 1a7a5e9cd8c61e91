"""Synthetic faces, with the spread and the long tail of SFace's vectors of real ones.

Strangers have a cosine of 0.10 +- 0.09 and one person's faces 0.66 +- 0.10, as on LFW. People's
sizes follow Zipf's law, so a few have thousands of faces and most have one or two.
"""

import os
import shutil
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path

import cv2
import numpy as np

from benchmarks.peers import HOME
from mien.library import db
from mien.library.db.opening import open_store
from mien.library.db.pictures.vectors import packed
from mien.library.db.session import store_thresholds
from mien.library.grouping.regrouping import regroup
from mien.models.thresholds import SFACE_THRESHOLDS

DIMENSIONS = 128
_SCHEMA = Path(db.__file__).with_name("schema")
_COMMON = 0.098  # the share of a face's energy that all faces have
_OWN_MEAN, _OWN_SPREAD = 0.81, 0.085  # the cosine between a face and its person's centre
_ZIPF = 0.85
_POOR_SHARE = 0.05


@dataclass(frozen=True)
class Synthetic:
    vectors: np.ndarray
    people: np.ndarray
    quality: np.ndarray


def synthetic_crowd(faces: int, people: int, seed: int = 0) -> Synthetic:
    random = np.random.default_rng(seed)
    weights = np.arange(1, people + 1) ** -_ZIPF
    extra = random.choice(people, faces - people, p=weights / weights.sum())
    labels = random.permutation(np.concatenate([np.arange(people), extra]))
    centres = _directions(random, people)
    quality = random.uniform(0.55, 1, faces)
    poor = random.random(faces) < _POOR_SHARE
    quality[poor] = random.uniform(0.1, 0.45, poor.sum())
    own = _OWN_MEAN + _OWN_SPREAD * (2 - random.gamma(4, 0.5, faces)) - 0.2 * poor
    own = own.clip(0.05, 0.98).astype(np.float32)[:, None]
    vectors = _directions(random, faces)
    vectors *= np.sqrt(1 - own**2)
    vectors += own * centres[labels]
    vectors *= np.sqrt(1 - _COMMON)
    vectors += np.sqrt(_COMMON) * _directions(np.random.default_rng(0), 1)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return Synthetic(vectors, labels, quality.astype(np.float32))


def fill_library(path: Path, faces: int, people: int, *, portraits: bool = True) -> Synthetic:
    """Write a grouped `sface` library with one face a file. The files themselves do not exist."""
    crowd = synthetic_crowd(faces, people)
    dates = list(map(_date, range(1, faces + 1)))
    write_library(path, crowd.vectors, crowd.quality, np.arange(faces), dates, portraits=portraits)
    return crowd


def copy_large_library(path: Path, faces: int, people: int) -> None:
    """As `fill_library`. Grouping a million faces takes minutes, so suites share one result."""
    schema = b"".join(file.read_bytes() for file in sorted(_SCHEMA.glob("*.sql")))
    kept = HOME / f"{faces}-{people}-{zlib.crc32(schema):x}.mien"
    if not kept.exists():
        (unfinished := kept.with_suffix(".new")).unlink(missing_ok=True)
        fill_library(unfinished, faces, people)
        unfinished.rename(kept)
    path.parent.mkdir(exist_ok=True)
    shutil.copy(kept, path)
    os.sync()  # or the first timed command would wait for the copy


def write_library(
    path: Path,
    vectors: np.ndarray,
    quality: np.ndarray,
    photos: np.ndarray,
    dates: Sequence[str] | None = None,
    *,
    portraits: bool = False,
) -> None:
    """Write and group a library of these faces, with ids from 1. `dates` has one for each photo."""
    numbers, pictures = np.unique(photos, return_inverse=True)
    ids = range(1, len(numbers) + 1)
    store = open_store(path)
    with store.writing():
        store.set("model", "sface")
        store.set("identity", "sface")
        store_thresholds(store, SFACE_THRESHOLDS)
        store.run_many(
            """INSERT INTO pictures (id, hash, kind, width, height, model)
            VALUES (?, ?, 'photo', 4000, 3000, 'sface')""",
            ((i, i.to_bytes(16)) for i in ids),
        )
        store.run_many(
            """INSERT INTO files (path, picture, digest, size, mtime_ns, sidecars, orientation,
                taken, date, date_source) VALUES (?, ?, ?, ?, 0, '', 1, ?5, ifnull(?5, '1970'),
                iif(?5 IS NULL, 'file', 'metadata'))""",
            (
                (os.fsencode(f"/synthetic/{i:07}.jpg"), i, i.to_bytes(16), 10**9 + i, date)
                for i, date in zip(ids, dates or repeat(None), strict=False)
            ),
        )
        store.run_many(
            "INSERT INTO faces (picture, x, y, w, h, quality) VALUES (?, 900, 700, 300, 400, ?)",
            zip((pictures + 1).tolist(), quality.tolist(), strict=True),
        )
        store.run_many(
            """INSERT INTO embeddings (face, vector, landmarks, score)
            VALUES (?, ?, zeroblob(40), 0.9)""",
            enumerate(map(packed, vectors), 1),
        )
        if portraits:
            noise = np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8)
            jpeg = cv2.imencode(
                ".jpg", cv2.resize(noise, (128, 128)), [cv2.IMWRITE_JPEG_QUALITY, 60]
            )[1]
            store.run("INSERT INTO portraits (face, jpeg) SELECT id, ? FROM faces", jpeg.tobytes())
        regroup(store)
    store.close()


def _date(number: int) -> str:
    return f"{2001 + number % 20}-{1 + number // 20 % 12:02}-{1 + number // 240 % 28:02}T12:00:00"


def _directions(random: np.random.Generator, count: int) -> np.ndarray:
    vectors = random.standard_normal((count, DIMENSIONS), np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors
