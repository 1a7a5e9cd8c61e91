"""Videos of the two public-domain portraits, with known times."""

import cv2
import numpy as np

from tests.support.videos import write_video

RATE = 15
SIDE = 110


def heads(collins, hopper):
    """Both faces, cut to lie in the same place."""
    crops = {"collins": collins[30:210, 135:315], "hopper": hopper[60:380, 105:425]}
    return {
        name: cv2.resize(crop, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
        for name, crop in crops.items()
    }


def scene(*placed, seed=0):
    """A 320 x 180 room with each (head, x) in it."""
    blotches = np.random.default_rng(seed).integers(40, 200, (9, 16, 3), np.uint8)
    frame = cv2.resize(blotches, (320, 180), interpolation=cv2.INTER_CUBIC)
    for head, x in placed:
        frame[35 : 35 + SIDE, round(x) : round(x) + SIDE] = head
    return frame


def turned(head, degrees):
    """A square picture of a face, wrapped round a ball that has hair behind, and turned.

    Returns the pixels, and the mask of the ball.
    """
    side = len(head)
    down, across = np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j].astype(np.float32)
    radius = 0.8 * np.sqrt(np.maximum(1 - down**4, 1e-6))
    longitude = np.arcsin((across / radius).clip(-1, 1)) + np.float32(np.radians(degrees))
    source = [((axis + 1) / 2 * (side - 1)) for axis in (radius * np.sin(longitude), down)]
    front = cv2.remap(head, *source, cv2.INTER_LINEAR)
    strands = np.random.default_rng(0).uniform(0.6, 1.4, 64)
    hair = np.interp(longitude, np.linspace(0, 2 * np.pi, 64), strands, period=2 * np.pi)
    behind = (hair * (1.2 - across**2))[..., None] * (70, 50, 35)
    share = (4 * np.cos(longitude) - 0.6).clip(0, 1)[..., None]
    return (share * front + (1 - share) * behind).astype(np.uint8), np.abs(across) < radius


def pasted(frame, head, x, y, degrees=0):
    """Put a turned head into a frame, over whose edges it may hang."""
    pixels, mask = turned(head, degrees)
    move, size = np.array([[1, 0, x], [0, 1, y]], np.float32), frame.shape[1::-1]
    inside = cv2.warpAffine(mask.astype(np.uint8), move, size)[..., None] > 0
    return np.where(inside, cv2.warpAffine(pixels, move, size), frame)


def film(path, seconds, frame_at, **settings):
    frames = (frame_at(number / RATE) for number in range(round(seconds * RATE)))
    options = {"preset": "ultrafast", "crf": "18", "g": str(RATE)}
    return write_video(path, frames, rate=RATE, options=options, **settings)
