"""Detection, and adults' faces in LFW: verification, grouping and identification."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from sklearn.cluster import DBSCAN

import mien
from benchmarks.faces import measures
from benchmarks.faces.embedded import face_set
from benchmarks.faces.measures import HELD_OUT, grouped, grouping_scores, held_out
from benchmarks.report import Table
from mien.media.images import iou
from mien.models.thresholds import SFACE_THRESHOLDS
from mien.parallel.workers import on_all_cores

_DAMAGED_PAIRS = 600  # the first two folds


def run(data: Path) -> Iterator[Table]:
    yield from (table(data) for table in (_detection, _verification, _grouping, _identification))


def _detection(data: Path) -> Table:
    boxes = json.loads((data / "wider/boxes.json").read_text())
    found = hits = large = large_hits = 0
    for name, truth in boxes.items():
        image = cv2.imread(str(data / "wider" / name), cv2.IMREAD_COLOR_RGB)
        faces = mien.detect(image)
        seen = [any(iou(face.box, box) > 0.3 for face in faces) for box in truth]
        in_range = [max(box[2:]) >= 0.025 * min(image.shape[:2]) for box in truth]
        found, hits = found + len(faces), hits + sum(seen)
        large, large_hits = large + sum(in_range), large_hits + sum(np.logical_and(seen, in_range))
    row = (sum(map(len, boxes.values())), hits, f"{large_hits} of {large}", found - hits)
    return Table("detection", ("Marked faces", "Found", "Of 2.5% or more", "Other boxes"), [row])


def _verification(data: Path) -> Table:
    pairs, faces = measures.lfw_pairs(data), held_out(data, face_set(data, "lfw"))
    right = measures.pairs_right(pairs, measures.vectors_by_file(faces), HELD_OUT)
    rows = [("None", len(right), f"{right.mean():.2%}")]
    pairs = pairs[:_DAMAGED_PAIRS]
    paths = list(enumerate(sorted({path for pair in pairs for path in pair})))
    for damage in "Noise of sigma 40", "8% dead pixels":
        found = on_all_cores(partial(_damaged_faces, damage), paths)
        vectors = {path: own for (_, path), own in found}
        right = measures.pairs_right(pairs, vectors, SFACE_THRESHOLDS)
        rows.append((damage, len(right), f"{right.mean():.2%}"))
    return Table("verification", ("Damage", "Pairs", "Judged rightly"), rows)


def _damaged_faces(damage: str, numbered: tuple[int, Path]) -> Any:
    random = np.random.default_rng(numbered[0])
    image = cv2.imread(str(numbered[1]), cv2.IMREAD_COLOR_RGB)
    if damage.startswith("Noise"):
        image = (image + random.normal(0, 40, image.shape)).clip(0, 255).astype(np.uint8)
    else:
        image[random.random(image.shape[:2]) < 0.08] = 0
    return np.array([face.embedding for face in mien.detect(image)])


def _grouping(data: Path) -> Table:
    plain = face_set(data, "lfw")
    faces, ours = held_out(data, plain), partial(grouped, thresholds=HELD_OUT)
    names, counts = np.unique(faces.labelled.people, return_counts=True)
    random = np.random.default_rng(0)
    few = [random.choice(names[counts >= 10], random.integers(3, 9), False) for _ in range(100)]

    def dbscan(radius: float) -> tuple[float, ...]:
        method = DBSCAN(radius, min_samples=1, metric="cosine")
        return grouping_scores(plain.labelled, lambda album: method.fit_predict(album.vectors))

    scores = {
        "LFW, mien": grouping_scores(faces, ours),
        "LFW, DBSCAN on the same embeddings, at its best radius": max(
            map(dbscan, np.arange(0.44, 0.55, 0.02)), key=lambda scores: scores[2]
        ),
        "100 libraries of 3 to 8 LFW people, 10 to 12 photos each": np.mean(
            [grouping_scores(faces[np.isin(faces.people, own)], ours) for own in few], axis=0
        ),
    }
    rows = [(label, *(f"{value:.3f}" for value in score)) for label, score in scores.items()]
    return Table("grouping", ("", "Precision", "Recall", "F"), rows)


def _identification(data: Path) -> Table:
    faces, rows = held_out(data, face_set(data, "lfw").labelled), []
    for size in 5, 50, 563, 1000:
        named, strangers = measures.naming_rates(faces, HELD_OUT, size, max(10, 500 // size))
        rows.append((size, f"{named:.1%}", f"{strangers:.2%}"))
    headings = "People known", "Their other photos named", "Strangers named"
    return Table("identification", headings, rows)
