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


def film(path, seconds, frame_at, **settings):
    frames = (frame_at(number / RATE) for number in range(round(seconds * RATE)))
    options = {"preset": "ultrafast", "crf": "18", "g": str(RATE)}
    return write_video(path, frames, rate=RATE, options=options, **settings)
