"""The model that needs no download: a Haar cascade, a drawn head and binary patterns."""

from mien.models.base import FaceModel
from mien.models.classic.detector import CascadeDetector
from mien.models.classic.embedder import PatternEmbedder
from mien.models.thresholds import Thresholds

THRESHOLDS = Thresholds(verify=0.26, group=0.30, identify=0.45, certain=0.65, per_decade=0.04)


def load_classic() -> FaceModel:
    return FaceModel("classic", CascadeDetector(), PatternEmbedder(), THRESHOLDS)
