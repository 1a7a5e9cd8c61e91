"""What every face model offers, and the records it returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias

from numpy.typing import NDArray

from mien.media.images import Box, Image
from mien.models.thresholds import Thresholds

Vectors: TypeAlias = NDArray[Any]  # (n_faces, n_dimensions), float32, rows of length 1

GOOD_QUALITY = 0.5  # a face below this may join a person, but never links two


@dataclass(frozen=True, eq=False)
class Detection:
    """Where a face is. Landmarks: both eyes, the nose, both mouth corners; image-left first."""

    box: Box
    landmarks: NDArray[Any]
    score: float


@dataclass(frozen=True, eq=False)
class Face(Detection):
    """A detected face with its embedding, and a quality from 0 (useless) to 1."""

    embedding: NDArray[Any] = field(repr=False)
    quality: float
    model: str


class Detector(Protocol):
    def detect(self, image: Image, smallest: float) -> list[Detection]:
        """Find the upright faces from `smallest` pixels up to one that fills the frame."""
        ...

    def look(self, image: Image) -> list[Detection]:
        """Find the upright faces as cheaply as can be, at the image's own scale."""
        ...


class Embedder(Protocol):
    def align(self, image: Image, detection: Detection) -> Image:
        """Cut the face out in the size and pose that `embed` takes."""
        ...

    def embed(self, crops: Sequence[Image]) -> Vectors: ...


@dataclass(frozen=True)
class FaceModel:
    """A loaded model. Vectors are comparable only where `identity` is equal."""

    identity: str
    detector: Detector
    embedder: Embedder
    thresholds: Thresholds
    device: str = "CPU"  # where faces are embedded, in words
    # The networks load on first use. This starts that in the background, and returns at once.
    start_loading: Callable[[], None] = field(default=lambda: None, repr=False, compare=False)
