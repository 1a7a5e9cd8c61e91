"""Load a chosen model, once in each process."""

import os
from functools import cache, lru_cache

from mien.models.base import FaceModel
from mien.models.catalogue import ModelChoice, cache_folder, choose_model
from mien.models.pipeline.arcface import SIDE, ArcFaceEmbedder
from mien.models.pipeline.yunet import YuNet
from mien.models.runtime.network import best_network, cpu_network
from mien.models.runtime.openvino_network import OpenVinoNetwork
from mien.models.thresholds import Thresholds

_GPU_BATCH = 64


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
    integers = cache_folder() / choice.integer_embedder if choice.integer_embedder else None
    network = best_network(cache_folder() / choice.embedder, integers)
    detector = cpu_network(cache_folder() / choice.detector, varied_sizes=True)

    @cache
    def start_loading() -> None:
        for each, shape in (detector, None), (network, (1, SIDE, SIDE, 3)):
            if isinstance(each, OpenVinoNetwork):
                each.start_loading(shape)

    in_batches = choice.takes_batches and network.on_gpu
    return FaceModel(
        choice.identity,
        YuNet(detector),
        ArcFaceEmbedder(network, _GPU_BATCH if in_batches else 1),
        # A user's network has the provisional ones, until a library measures its own.
        choice.thresholds or Thresholds.from_json(None),
        network.device,
        start_loading,
    )
