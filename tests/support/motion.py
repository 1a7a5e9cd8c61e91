"""Scenes in which the camera's motion and the objects' are known."""

import itertools

import cv2
import numpy as np

WIDTH, HEIGHT = 320, 180
MARGIN = 120


def texture(seed, height=HEIGHT + 2 * MARGIN, width=WIDTH + 2 * MARGIN, colour=(110, 130, 110)):
    random = np.random.default_rng(seed)
    layers = [
        sigma * cv2.GaussianBlur(random.normal(size=(height, width)), (0, 0), sigma)
        for sigma in (1.5, 4)
    ]
    return (70 * sum(layers)[..., None] + colour).clip(0, 255).astype(np.uint8)


def film(views, squares=(), seed=0):
    """Frames and true masks. A view is the camera's (x, y); a square is (side, corner by frame)."""
    scene, frames, masks = texture(seed), [], []
    patches = [texture(90 + i, side, side, (170, 90, 80)) for i, (side, _) in enumerate(squares)]
    for number, (x, y) in enumerate(np.asarray(views, int) + MARGIN):
        frame = scene[y : y + HEIGHT, x : x + WIDTH].copy()
        mask = np.zeros((HEIGHT, WIDTH), bool)
        for patch, (side, corners) in zip(patches, squares, strict=True):
            left, top = corners[number]
            window = np.s_[top : top + side, left : left + side]
            frame[window], mask[window] = patch, True
        frames.append(frame)
        masks.append(mask)
    return np.array(frames), np.array(masks)


def line(count, step, start=(0, 0)):
    return np.arange(count)[:, None] * step + start


def shake(count, size=4, seed=1):
    return np.random.default_rng(seed).integers(-size, size + 1, (count, 2))


def jaccard(found, true):
    return (found & true).sum() / (found | true).sum()


def shifts(frames, window=np.s_[:, :]):
    """How far the picture moves from each frame to the next, by phase correlation."""
    greys = [np.float32(frame[window].mean(axis=2)) for frame in frames]
    taper = cv2.createHanningWindow(greys[0].shape[::-1], cv2.CV_32F)
    pairs = itertools.pairwise(greys)
    return np.array([cv2.phaseCorrelate(a.copy(), b.copy(), taper)[0] for a, b in pairs])
