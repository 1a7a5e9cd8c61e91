"""The model that needs no download: a Haar cascade, a drawn head and binary patterns."""

from mien.models.base import FaceModel
from mien.models.thresholds import CLASSIC_THRESHOLDS as THRESHOLDS


def load_classic() -> FaceModel:
    # These take a second to import, and most callers want only the thresholds.
    from mien.models.classic.detector import CascadeDetector
    from mien.models.classic.embedder import PatternEmbedder

    return FaceModel("classic", CascadeDetector(), PatternEmbedder(), THRESHOLDS)
