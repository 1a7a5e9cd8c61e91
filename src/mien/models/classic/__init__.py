"""The model that needs no download: a Haar cascade, a drawn head and binary patterns."""

from mien.models.base import FaceModel
from mien.models.thresholds import Thresholds

THRESHOLDS = Thresholds(
    verify=0.18, group=0.36, identify=0.42, certain=0.55, per_decade=0.05, raw=True
)


def load_classic() -> FaceModel:
    # These take a second to import, and most callers want only the thresholds.
    from mien.models.classic.detector import CascadeDetector
    from mien.models.classic.embedder import PatternEmbedder

    return FaceModel("classic", CascadeDetector(), PatternEmbedder(), THRESHOLDS)
