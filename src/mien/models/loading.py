"""Load a chosen model, once in each process."""

import os
from functools import lru_cache

from mien.models.arcface import ArcFaceEmbedder
from mien.models.base import FaceModel
from mien.models.catalogue import ModelChoice, cache_folder, choose_model
from mien.models.runtime import OpenVinoNetwork, best_network
from mien.models.thresholds import SFACE_THRESHOLDS
from mien.models.yunet import YuNet

_CPU_BATCH, _GPU_BATCH = 4, 64


def load_model(
    name: str | os.PathLike[str] | None = None, folder: str | os.PathLike[str] | None = None
) -> FaceModel:
    """Load by `--model` and `--models`; None stands for the environment, then the default."""
    return load(choose_model(name, folder))


@lru_cache(maxsize=4)
def load(choice: ModelChoice) -> FaceModel:
    if choice.detector is None or choice.embedder is None:
        from mien.models.classic import load_classic

        return load_classic()
    detector = cache_folder() / choice.detector
    network = best_network(cache_folder() / choice.embedder)
    batch = _CPU_BATCH if isinstance(network, OpenVinoNetwork) else _GPU_BATCH
    return FaceModel(
        choice.identity,
        YuNet(OpenVinoNetwork(detector), OpenVinoNetwork(detector)),
        ArcFaceEmbedder(network, batch if choice.takes_batches else 1),
        # Until a library calibrates a user's network, SFace's are the careful guess.
        choice.thresholds or SFACE_THRESHOLDS,
    )
