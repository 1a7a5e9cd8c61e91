"""Drawn, aligned, grey faces for the examples."""

import cv2
import numpy as np


def drawn_faces(people, photos, side=64, seed=0):
    """`(images, labels)`. A person's photos differ in light, place, expression and noise."""
    random = np.random.default_rng(seed)
    builds = random.uniform(-1, 1, (people, 10))
    labels = np.repeat(np.arange(people), photos)
    return np.array([_photo(builds[label], side, random) for label in labels]), labels


def _photo(build, side, random):
    jaw, hair, shade, gap, eye, brow, slant, nose, lips, chin = build + random.normal(0, 0.15, 10)
    face = np.full((128, 128), 90, np.uint8)

    def oval(x, y, wide, high, grey, tilt=0):
        box = (64 + x, y), (2 * wide, 2 * high), tilt
        cv2.ellipse(face, box, (grey,), cv2.FILLED, cv2.LINE_AA)

    oval(0, 62, 54 + 4 * jaw, 68, 180)
    oval(0, 0, 62, 17 + 5 * hair, 60 + 25 * shade)
    for sign in -1, 1:
        x = sign * (24 + 4 * gap)
        oval(x, 50, 10 + 2 * eye, 5 + eye, 240)
        oval(x + random.normal(), 50, 4, 4, 30)
        oval(x, 37 + 3 * brow, 13, 2.5, 60 + 25 * shade, sign * 14 * slant)
        oval(sign * 6, 77 + 5 * nose, 4, 2.5, 90)
    oval(0, 100 + 4 * chin, 18 + 6 * lips, random.uniform(2.5, 6), 95)
    moved = np.column_stack([np.eye(2), random.normal(0, 1.5, 2)])
    face = cv2.warpAffine(face, moved, (128, 128), borderMode=cv2.BORDER_REPLICATE)
    face = cv2.resize(face, (side, side), interpolation=cv2.INTER_AREA)
    light = random.uniform(0.7, 1) + random.normal(0, 0.2) * np.linspace(-1, 1, side)
    return (face * light + random.normal(0, 4, face.shape)).clip(1, 255).astype(np.uint8)
