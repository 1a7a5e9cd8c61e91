"""Embed faces with a network that takes the ArcFace five-point crop, such as SFace."""

from collections.abc import Sequence

import numpy as np

from mien.media.images import Image
from mien.models.base import Detection, Vectors
from mien.models.pipeline.geometry import cut, fit_similarity
from mien.models.runtime.network import Network

SIDE = 112
TEMPLATE = np.array(
    [(38.2946, 51.6963), (73.5318, 51.5014), (56.0252, 71.7366), (41.5493, 92.3655),
     (70.7299, 92.2041)]
)  # fmt: skip


class ArcFaceEmbedder:
    def __init__(self, network: Network, batch: int) -> None:
        self._network = network
        self._batch = batch

    def align(self, image: Image, detection: Detection) -> Image:
        return cut(image, fit_similarity(detection.landmarks, TEMPLATE), SIDE)

    def embed(self, crops: Sequence[Image]) -> Vectors:
        batches = (np.stack(crops[i : i + self._batch]) for i in range(0, len(crops), self._batch))
        vectors = np.concatenate([self._network(batch)[0].copy() for batch in batches])
        vectors = vectors.reshape(len(crops), -1)
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
