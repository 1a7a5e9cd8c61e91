"""Made-up face embeddings whose owners are known."""

import numpy as np
from sklearn.preprocessing import normalize

from mien.models.thresholds import Thresholds

WIDTH = 128
THRESHOLDS = Thresholds(verify=0.36, group=0.4, identify=0.45, certain=0.7, per_decade=0.04)


def strangers(random, count):
    rows = random.standard_normal((count, WIDTH), np.float32)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def photos_of(random, person, count, spread=0.7):
    """Faces around `person`; at the default spread two of them have a cosine of about 2/3."""
    return normalize(person + spread * strangers(random, count))


def someone(random, count, spread=0.7):
    return photos_of(random, strangers(random, 1), count, spread)
