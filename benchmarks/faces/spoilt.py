"""LFW faces behind drawn sunglasses and masks, small or turned, and things that are no face."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks.faces.embedded import FaceSet, cached, central, face_set
from mien.media.images import Image
from mien.media.photo.reader import as_photo
from mien.models.loading import load_model
from mien.models.pipeline.arcface import SIDE
from mien.models.pipeline.finder import find_faces

_PHOTOS_A_PERSON = 3
_MASK_COLOURS = ((165, 200, 225), (235, 235, 235), (25, 25, 28))

Random = np.random.Generator


def sunglasses(image: Image, landmarks: Any, random: Random) -> Image:
    eyes = landmarks[:2].round().astype(int)
    radius = random.uniform(0.36, 0.5) * np.linalg.norm(eyes[1] - eyes[0])
    axes = round(radius), round(random.uniform(0.65, 0.85) * radius)
    colour = (random.uniform(5, 45) + random.uniform(0, 15, 3)).tolist()
    image = cv2.line(image.copy(), *eyes.tolist(), colour, 3)
    for eye in eyes.tolist():
        cv2.ellipse(image, eye, axes, 0, 0, 360, colour, -1)
    return image


def mask(image: Image, landmarks: Any, random: Random) -> Image:
    (x, eyes), nose, mouth = landmarks[:2].mean(0), landmarks[2], landmarks[3:, 1].mean()
    gap = np.linalg.norm(landmarks[1] - landmarks[0])
    top, chin = nose[1] - random.uniform(0.3, 0.6) * (nose[1] - eyes), mouth + 0.85 * gap
    edge = [(1.08 * gap, top + 0.2 * gap), (0.75 * gap, chin - 0.3 * gap)]
    right, left = ([(x + side * across, y) for across, y in edge] for side in (1, -1))
    outline = [(nose[0], top), *right, (x, chin), *left[::-1]]
    colour = [*_MASK_COLOURS, random.integers(0, 256, 3).tolist()][random.integers(4)]
    return cv2.fillPoly(image.copy(), [np.round(outline).astype(np.int32)], colour)


def small(image: Image, _: Any, random: Random) -> Image:
    side = int(random.integers(36, 70))
    reduced = cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA)
    return cv2.resize(reduced, image.shape[1::-1], interpolation=cv2.INTER_CUBIC)


def _turned(image: Image, random: Random) -> Image:
    middle = len(image) / 2
    turn = cv2.getRotationMatrix2D((middle, middle), *random.uniform((70, 0.7), (290, 1.1)))
    turn[:, 2] += random.uniform(-10, 10, 2) - middle + SIDE / 2
    return cv2.warpAffine(image, turn, (SIDE, SIDE))


def _background(image: Image, random: Random) -> Image:
    side = random.integers(40, 75)
    left, top = random.choice([0, len(image) - side]), random.integers(len(image) - side)
    return cv2.resize(image[top : top + side, left : left + side], (SIDE, SIDE))


@cache
def spoilt(data: Path, spoil: Callable[[Image, Any, Random], Image]) -> FaceSet:
    """Three spoilt photos of each person who has as many."""
    lfw = face_set(data, "lfw").labelled
    _, first, counts = np.unique(lfw.people, return_index=True, return_counts=True)
    chosen = lfw[np.ravel(first[counts >= _PHOTOS_A_PERSON, None] + np.arange(_PHOTOS_A_PERSON))]

    def embed() -> dict[str, Any]:
        model, random = load_model("sface"), np.random.default_rng(0)
        vectors, quality = np.zeros_like(chosen.vectors), np.zeros(len(chosen))
        for row, (file, landmarks) in enumerate(zip(chosen.files, chosen.landmarks, strict=True)):
            image = spoil(cv2.imread(file, cv2.IMREAD_COLOR_RGB), landmarks, random)
            if face := central(find_faces(model, as_photo(image)), (0, 0, *image.shape[1::-1])):
                vectors[row], quality[row] = face.embedding, face.quality
        return {"vectors": vectors, "quality": quality}

    return FaceSet(**vars(chosen) | cached(spoil.__name__, "sface", embed))


@cache
def no_faces(data: Path) -> FaceSet:
    """What a wrong detection gives the network: a face that is not upright, or the background."""
    chosen = face_set(data, "lfw").labelled[::3]

    def embed() -> dict[str, Any]:
        random = np.random.default_rng(0)
        crops = [
            (_turned if row % 2 else _background)(cv2.imread(file, cv2.IMREAD_COLOR_RGB), random)
            for row, file in enumerate(chosen.files)
        ]
        return {"vectors": load_model("sface").embedder.embed(crops)}

    return FaceSet(**vars(chosen) | cached("no-faces", "sface", embed))
