"""Made-up embeddings of relatives, and a score whose only kind is "child"."""

from dataclasses import replace

import numpy as np

from mien.models.fitted.kinds import Kinds
from mien.models.thresholds import SFACE_THRESHOLDS
from mien.numeric.arrays import unit_rows

_AGE_AXIS = 127  # holds a hundredth of log(1 + age)
_ONE = np.ones(1, np.float32)
_KINDS = Kinds(
    0.1 * np.eye(1, 128, 126), _ONE, np.zeros((1, 0, 128)), _ONE, 0 * _ONE, 100 * np.eye(129)[127]
)
AGEING = replace(SFACE_THRESHOLDS, kinds=_KINDS.to_text())


def family(*sizes, kinship=0.0, seed=0):
    """Faces with a cosine of 0.7 within a person, and `kinship` between people."""
    random = np.random.default_rng(seed)
    labels = np.repeat(np.arange(len(sizes)), sizes)
    vectors = np.sqrt(0.3) * unit_rows(random.normal(size=(len(labels), 128)))
    vectors[:, 0] += np.sqrt(kinship)
    vectors[np.arange(len(labels)), 1 + labels] += np.sqrt(0.7 - kinship)
    return unit_rows(vectors).astype(np.float32), labels


def aged(vectors, ages):
    """The same faces, looking this old to `AGEING`."""
    vectors = vectors.copy()
    vectors[:, _AGE_AXIS] = np.log1p(ages) / 100
    return vectors
