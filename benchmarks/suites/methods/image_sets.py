"""Image-set classification on ETH-80, and on sets of degraded LFW faces."""

import tempfile
from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks.report import Table
from benchmarks.videos.composed_videos import compose, schedule
from mien.media.photo.reader import as_photo
from mien.methods import ImageSetClassifier
from mien.models.base import FaceModel
from mien.models.loading import load_model
from mien.models.pipeline.finder import find_faces
from mien.numeric.arrays import unit_rows
from mien.tracking.tracks import track_video

METHODS = {
    "Enhanced": ImageSetClassifier(),
    "Enhanced, iterative solver": ImageSetClassifier(solver="iterative"),
    "Published form": ImageSetClassifier(form="published"),
    "Ridge on the covariance alone": ImageSetClassifier(mean_weight=0),
    "Nearest mean": None,
}
Split = tuple[Any, Any, Any, Any]  # gallery sets and labels, probe sets and labels


def accuracy(model: ImageSetClassifier | None, split: Split) -> float:
    gallery, labels, probes, truth = split
    if model is not None:
        return 100 * float(model.fit(gallery, labels).score(probes, truth))
    known, asked = (
        unit_rows(np.array([np.mean(frames, axis=0).ravel() for frames in sets]))
        for sets in (gallery, probes)
    )
    return 100 * float(np.mean(np.array(labels)[(asked @ known.T).argmax(axis=1)] == truth))


def eth80_splits(data: Path) -> Iterator[Split]:
    with np.load(data / "sets/eth80.npz") as file:
        images, labels = file["images"], file["labels"]
    small = [
        [cv2.resize(view, (20, 20), interpolation=cv2.INTER_AREA) for view in views]
        for views in images
    ]
    sets = np.array(small) / 255
    for seed in range(10):
        random = np.random.default_rng(seed)
        order = np.array(
            [random.permutation(np.flatnonzero(labels == c)) for c in np.unique(labels)]
        )
        gallery, probes = order[:, :5].ravel(), order[:, 5:].ravel()
        yield sets[gallery], labels[gallery], sets[probes], labels[probes]


def _face_splits(data: Path) -> tuple[Split, Split]:
    """Four clean photos of each person, against three degraded others and against video tracks."""
    model, random = load_model("sface"), np.random.default_rng(0)
    people = [sorted(folder.glob("*.jpg"))[:7] for folder in sorted((data / "lfw").iterdir())]
    people = [photos for photos in people if len(photos) == 7]
    gallery, probes = [], []
    for photos in people:
        crops = [_central_crop(model, photo) for photo in photos]
        gallery.append(model.embedder.embed(crops[:4]))
        probes.append(model.embedder.embed([_degraded(crop, random) for crop in crops[4:]]))
    labels = np.arange(len(gallery))
    return (gallery, labels, probes, labels), (gallery, labels, *_tracks(model, people))


def _central_crop(model: FaceModel, path: Path) -> Any:
    photo = as_photo(path)
    face = min(find_faces(model, photo), key=lambda face: np.abs(face.landmarks[2] - 125).sum())
    return model.embedder.align(photo.pixels(), face)


def _tracks(model: FaceModel, people: list[list[Path]]) -> tuple[list[Any], list[int]]:
    """The longest track of each showing, in a video so small that faces are 20 pixels wide."""
    showings = schedule([photos[4] for photos in people], "cut")
    with tempfile.TemporaryDirectory() as folder:
        video = compose(Path(folder, "a.mp4"), showings, "cut", (120, 68))
        tracks = sorted(track_video(model, video).tracks, key=lambda t: t.end - t.start)
    starts = [showing.start for showing in showings]
    longest = {bisect_right(starts, (t.start + t.end) / 2) - 1: t.embeddings for t in tracks}
    return list(longest.values()), list(longest)


def _degraded(crop: Any, random: np.random.Generator) -> Any:
    small = cv2.resize(crop, (16, 16), interpolation=cv2.INTER_AREA)
    noisy = cv2.resize(small, crop.shape[1::-1]) + random.normal(0, 12, crop.shape)
    return noisy.clip(0, 255).astype(np.uint8)


def run(data: Path) -> Iterator[Table]:
    objects, faces = list(eth80_splits(data)), _face_splits(data)
    rows = []
    for name, model in METHODS.items():
        scores = [accuracy(model, split) for split in objects]
        eth80 = f"{np.mean(scores):.1f} ± {np.std(scores):.1f}"
        rows.append([name, eth80, *(f"{accuracy(model, split):.1f}" for split in faces)])
    yield Table("image-sets", ["Method", "ETH-80", "Degraded photos", "Video tracks"], rows)
