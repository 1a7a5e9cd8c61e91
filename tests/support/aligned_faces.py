"""Made-up aligned faces whose labels are known."""

import cv2
import numpy as np


def people(counts, shape=(32, 32), seed=0):
    """Each person is a smooth random picture; each photo adds a gain and noise to it."""
    random = np.random.default_rng(seed)
    looks = [cv2.resize(random.uniform(40, 200, (8, 8)), shape[::-1]) for _ in counts]
    labels = np.repeat(np.arange(len(counts)), counts)
    images = [looks[k] * random.uniform(0.8, 1.1) + random.normal(0, 3, shape) for k in labels]
    return np.clip(images, 0, 255).astype(np.uint8), labels
