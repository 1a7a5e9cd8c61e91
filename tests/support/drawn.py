"""Five people for tests: two public-domain portraits, and three drawings."""

from functools import cache

import cv2
import numpy as np

SIDE = 160
# Seeds whose drawings the real models detect, and take for different people.
_SEEDS = (360, 464, 333)
COUNT = 2 + len(_SEEDS)


def photo(*people, shot=0):
    """These people (numbers below COUNT) side by side. Each shot differs in pose and light."""
    return np.hstack([_posed(_model(person), shot + 100 * person) for person in people])


@cache
def _model(person):
    if person >= 2:
        return _drawing(_SEEDS[person - 2])
    from matplotlib.cbook import get_sample_data
    from skimage.data import astronaut

    hopper = cv2.imread(get_sample_data("grace_hopper.jpg", asfileobj=False), cv2.IMREAD_COLOR_RGB)
    square = (astronaut()[10:230, 115:335], hopper[20:440, 55:475])[person]
    return cv2.resize(square, (SIDE, SIDE), interpolation=cv2.INTER_AREA)


def _posed(drawing, seed):
    random = np.random.default_rng(seed)
    pose = cv2.getRotationMatrix2D(
        (SIDE / 2, SIDE / 2), random.uniform(-8, 8), random.uniform(0.9, 1.05)
    )
    pose[:, 2] += random.uniform(-6, 6, 2)
    posed = cv2.warpAffine(drawing, pose, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE)
    light = random.uniform(0.85, 1.05) + np.linspace(-1, 1, SIDE)[:, None] * random.uniform(
        -0.15, 0.15
    )
    return (posed * light).clip(0, 255).astype(np.uint8)


def _drawing(seed):
    vary = np.random.default_rng(seed).uniform
    canvas = np.full((4 * SIDE, 4 * SIDE, 3), vary(150, 240, 3), np.float32)

    def oval(x, y, wide, high, colour, tilt=0, soft=0.3, arc=(0, 360)):
        mask = np.zeros(canvas.shape[:2], np.uint8)
        centre, axes = (int(4 * (80 + x)), int(4 * y)), (int(4 * wide), int(4 * high))
        cv2.ellipse(mask, centre, axes, tilt, *arc, 255, -1)
        mask = cv2.blur(mask, (int(8 * soft) + 1,) * 2).astype(np.float32) / 255
        canvas[:] = cv2.blendLinear(canvas, np.full_like(canvas, colour), 1 - mask, mask)

    skin = np.array([245, 200, 170]) * vary(0.4, 1) + vary(-10, 10, 3)
    hair = np.array([200, 160, 110]) * vary(0.05, 1) ** 2 + vary(0, 30)
    wide, high, gap, eyes = vary(29, 42), vary(42, 52), vary(12, 18), vary(68, 76)
    nose, mouth, eye, brow = vary(12, 21), vary(27, 36), vary(2, 5), vary(5, 12)
    oval(0, 165, 60, 35, vary(20, 200, 3))
    oval(0, 72, wide + vary(2, 12), high + vary(0, 12), hair)
    oval(0, 125, 17, 22, skin * 0.75)
    oval(0, 80, wide, high, skin * 0.8)
    oval(0, 78, wide * 0.8, high * 0.85, skin, soft=5)
    oval(vary(-12, 12), 88 - high, wide * 0.9, vary(6, 20), hair, vary(-20, 20))
    if vary() < 0.3:
        oval(0, eyes + nose + 2, wide * 0.85, 78 + high - eyes - nose, hair, soft=2, arc=(0, 180))
    slant, arch, thick, length, iris = (
        vary(-14, 14),
        vary(-20, 20),
        vary(0.6, 3),
        vary(5, 8),
        vary(10, 110, 3),
    )
    socket, fold, nostril = vary(0.55, 0.95), vary(0.6, 1), vary(3, 8)
    for side in -1, 1:
        oval(side * gap, eyes, 10, 7, skin * socket, soft=2.5)
        oval(side * gap, eyes - 0.8, length + 0.6, eye + 0.4, skin * 0.2, side * slant)
        oval(side * gap, eyes, length, eye, (225, 220, 215), side * slant)
        oval(side * gap, eyes, 3.2, min(eye, 3.2), iris)
        oval(side * gap, eyes, 1.4, 1.4, (5, 5, 5))
        oval(side * gap, eyes - brow, 9, thick, hair * 0.6, side * arch, soft=0.6)
        oval(side * (nostril + 8), eyes + nose + 6, 1.5, 9, skin * fold, side * -30, soft=1.5)
        oval(
            side * nostril * 0.7, eyes + nose / 2, 1.5, nose / 2, skin * 0.78, side * -10, soft=1.5
        )
        oval(side * nostril * 0.7, eyes + nose, nostril / 2.5, 1.4, skin * 0.35, soft=0.6)
    lips = vary(8, 17)
    oval(0, eyes + mouth, lips, vary(2, 6), skin * (0.8, 0.5, 0.52), soft=0.6)
    oval(0, eyes + mouth, lips, 0.7, skin * 0.25)
    return cv2.resize(canvas, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
