"""Detection, verification, grouping, identification and questions, all at default settings."""

import json
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from sklearn.cluster import DBSCAN

import mien
from benchmarks.report import Table
from benchmarks.scores import bcubed
from mien.library.db.store import Store
from mien.library.db.vectors import load_faces
from mien.library.records import FaceRecord
from mien.media.images import iou
from mien.models.thresholds import SFACE_THRESHOLDS
from mien.parallel.workers import Workers
from mien.people.gallery import Gallery
from mien.people.grouping import Faces, group_faces

_MIDDLE = 125
_ANSWERS = (0, 10, 20, 30, 40, 50)


def run(data: Path) -> Iterator[Table]:
    yield _detection(data)
    yield _verification(data)
    with tempfile.TemporaryDirectory() as name:
        path = Path(name, "lfw.mien")
        with mien.Library(path) as library:
            library.scan(data / "lfw")
            central = _central(library)
        store = Store(path)
        table = load_faces(store, "1")
        store.close()
        rows = table.rows_of([face.id for face in central])
        truth = np.array([face.path.parent.name for face in central])
        yield _grouping(central, truth, table.vectors[rows], table.quality[rows])
        yield _identification(truth, table.vectors[rows], table.quality[rows])
        yield _questions(path)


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
    pairs = []
    for line in (data / "lfw-pairs.txt").read_text().splitlines()[1:]:
        words = line.split()
        sides = (words[:2], words[::2]) if len(words) == 3 else (words[:2], words[2:])
        pairs.append([data / f"lfw/{name}/{name}_{int(n):04}.jpg" for name, n in sides])
    paths = sorted({path for pair in pairs for path in pair})
    rows = []
    with Workers.local() as workers:
        for damage in "None", "Noise of sigma 40", "8% dead pixels":
            found = workers.map(partial(_damaged_faces, damage), list(enumerate(paths)))
            faces = {path: own for (_, path), own in found}
            right = [
                any(mien.compare(x, y).same for x in faces[a] for y in faces[b])
                == (a.parent == b.parent)
                for a, b in pairs
            ]
            rows.append(
                (damage, f"{np.mean(right):.2%}", f"{np.mean([*map(bool, faces.values())]):.1%}")
            )
    return Table(
        "verification", ("Damage", "Pairs judged rightly", "Photos with a face found"), rows
    )


def _damaged_faces(damage: str, numbered: tuple[int, Path]) -> list[mien.Face]:
    random = np.random.default_rng(numbered[0])
    image = cv2.imread(str(numbered[1]), cv2.IMREAD_COLOR_RGB)
    if damage.startswith("Noise"):
        image = (image + random.normal(0, 40, image.shape)).clip(0, 255).astype(np.uint8)
    elif damage != "None":
        image[random.random(image.shape[:2]) < 0.08] = 0
    return mien.detect(image)


def _central(library: mien.Library) -> list[FaceRecord]:
    def offset(face: FaceRecord) -> float:
        x, y, width, height = face.box
        return np.hypot(x + width / 2 - _MIDDLE, y + height / 2 - _MIDDLE)

    nearest_last = sorted(library.faces(), key=offset, reverse=True)
    return [face for _, face in sorted({face.path: face for face in nearest_last}.items())]


def _grouping(
    central: list[FaceRecord], truth: np.ndarray, vectors: np.ndarray, quality: np.ndarray
) -> Table:
    dbscan = [DBSCAN(eps, min_samples=1, metric="cosine") for eps in np.arange(0.4, 0.56, 0.01)]
    names, counts = np.unique(truth, return_counts=True)
    random, families = np.random.default_rng(0), []
    for _ in range(100):
        own = np.isin(
            truth, random.choice(names[counts >= 10], random.integers(3, 9), replace=False)
        )
        groups = group_faces(Faces(vectors[own], quality[own]), SFACE_THRESHOLDS).groups
        families.append(bcubed(truth[own], [None if group < 0 else group for group in groups]))
    scores = {
        "LFW, `mien scan`": bcubed(truth, [face.person for face in central]),
        "LFW, DBSCAN on the same vectors, at its best threshold": max(
            (bcubed(truth, method.fit_predict(vectors)) for method in dbscan), key=lambda s: s[2]
        ),
        "100 families of 3 to 8 LFW people, 10 to 12 photos each": np.mean(families, axis=0),
    }
    rows = [(label, *(f"{value:.3f}" for value in score)) for label, score in scores.items()]
    return Table("grouping", ("", "Precision", "Recall", "F"), rows)


def _identification(truth: np.ndarray, vectors: np.ndarray, quality: np.ndarray) -> Table:
    _, people, counts = np.unique(truth, return_inverse=True, return_counts=True)
    random, rows = np.random.default_rng(0), []
    for size in 5, 50, 563, 1000:
        named, strangers = [], []
        for _ in range(max(10, 1000 // size)):
            known = np.lexsort((random.random(len(counts)), counts == 1))[:size]
            enrolled = [random.choice(np.flatnonzero(people == person)) for person in known]
            matches = Gallery(vectors[enrolled], known + 1, SFACE_THRESHOLDS).match(
                vectors, quality
            )
            answers = np.array([match.person or 0 for match in matches]) - 1
            is_known = np.isin(people, known)
            named += np.delete((answers == people), enrolled)[
                np.delete(is_known, enrolled)
            ].tolist()
            strangers += (answers >= 0)[~is_known].tolist()
        rows.append((size, f"{np.mean(named):.1%}", f"{np.mean(strangers):.2%}"))
    return Table(
        "identification", ("People known", "Their other photos named", "Strangers named"), rows
    )


def _questions(path: Path) -> Table:
    curves = defaultdict(list)
    for seed in None, 0, 1, 2, 3, 4:
        with mien.Library(shutil.copy(path, path.with_name("answered.mien"))) as library:
            curves[seed is None].append(_errors_while_answering(library, seed))
    rows = [
        (label, *(f"{errors:.0f}" for errors in np.mean(curves[ranked], axis=0)))
        for label, ranked in (("Ranked", True), ("At random, mean of 5", False))
    ]
    return Table("questions", ("Answers", *map(str, _ANSWERS)), rows)


def _errors_while_answering(library: mien.Library, seed: int | None) -> list[int]:
    """Errors are pairs of central faces that are wrongly together or wrongly apart."""
    truth = {face.id: face.path.parent.name for face in _central(library)}
    random, curve = np.random.default_rng(seed), []
    for answered in range(max(_ANSWERS) + 1):
        if answered in _ANSWERS:
            faces = _central(library)
            people = np.array([face.person or -face.id for face in faces])
            _, labels = np.unique([truth[face.id] for face in faces], return_inverse=True)
            curve.append(
                int(((people[:, None] == people) != (labels[:, None] == labels)).sum()) // 2
            )
        candidates = library.questions(limit=1 if seed is None else None)
        question = candidates[random.integers(len(candidates))]
        # LFW does not name the people in the background, so the answer for them is "no".
        labels = [truth.get(face, face) for face in (question.face, question.other_face)]
        library.answer(question.person, question.other, same=labels[0] == labels[1])
    return curve
