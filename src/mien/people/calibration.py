"""Find a network's thresholds from faces that share a photo, which are known strangers."""

import numpy as np

from mien.models.base import Vectors
from mien.models.thresholds import Thresholds, thresholds_for
from mien.people.linkage import Rows

_ENOUGH_PAIRS = 50
_MAD_TO_DEVIATION = 1.4826


def calibrate(vectors: Vectors, photos: Rows) -> Thresholds | None:
    """None until enough of these faces share a photo."""
    order = np.argsort(photos, kind="stable")
    together = photos[order[1:]] == photos[order[:-1]]
    cosines = np.einsum("ij,ij->i", vectors[order[1:][together]], vectors[order[:-1][together]])
    if len(cosines) < _ENOUGH_PAIRS:
        return None
    middle = float(np.median(cosines))  # robust, because of mirrors and collages
    return thresholds_for(middle, _MAD_TO_DEVIATION * float(np.median(np.abs(cosines - middle))))
