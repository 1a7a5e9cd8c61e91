"""Tell apart the people whom one followed face shows, as when a dissolve leads to someone else."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mien.media.images import Box, Image
from mien.models.base import GOOD_QUALITY, Face, FaceModel
from mien.models.pipeline.finder import embed_faces
from mien.models.thresholds import Thresholds
from mien.render.blur.search import PROBABLY_A_FACE, close_up
from mien.tracking.frame_search import scaled
from mien.tracking.tracklets import score_needed

_EMBED_EVERY = 0.2  # seconds, while nothing sudden happens
_LEAST_WEIGHT = 0.01
_CANDIDATES = 3


@dataclass(eq=False)
class Appearance:
    """The embedded frames of a followed face that agree on who it is."""

    best: Face
    moment: float  # of the best frame
    start: float
    end: float
    total: NDArray[Any]  # of the embeddings, the clearer ones counting more

    @classmethod
    def of(cls, face: Face, time: float) -> "Appearance":
        return cls(face, time, time, time, face.embedding * max(face.quality, _LEAST_WEIGHT) ** 2)

    @property
    def face(self) -> Face:
        return replace(self.best, embedding=self.total / max(np.linalg.norm(self.total), 1e-12))

    def agrees_with(self, other: "Appearance", thresholds: Thresholds) -> bool:
        needed = score_needed(min(self.best.quality, other.best.quality), False, thresholds)
        return bool(thresholds.scores(self.face.embedding, other.face.embedding) >= needed)

    def absorb(self, other: "Appearance") -> None:
        if other.best.quality > self.best.quality:
            self.best, self.moment = other.best, other.moment
        self.end, self.total = max(self.end, other.end), self.total + other.total


class Recogniser:
    """Embeds a followed face now and then, and adds to its `appearances`."""

    def __init__(self, model: FaceModel, appearances: list[Appearance]) -> None:
        self._model, self._appearances = model, appearances
        self._current, self._embedded = -1, -math.inf

    def interrupt(self) -> None:
        self._current, self._embedded = -1, -math.inf

    def take(
        self, time: float, image: Image, scale: float, box: Box, turn: int, is_calm: bool
    ) -> tuple[int, bool]:
        """The appearance that a detection belongs to (-1 if unclear), and if it was embedded."""
        if is_calm and time - self._embedded < _EMBED_EVERY:
            return self._current, False
        self._current, self._embedded = -1, time
        spot = close_up(self._model, image, scaled(box, 1 / scale), turn)
        if spot is not None and spot.score >= PROBABLY_A_FACE:
            (face,) = embed_faces(self._model, image, [spot])
            self._current = self._place(Appearance.of(replace(face, box=box), time))
        return self._current, True

    def _place(self, new: Appearance) -> int:
        known = self._appearances
        latest = sorted(range(len(known)), key=lambda index: -known[index].end)[:_CANDIDATES]
        for index in latest:
            if known[index].agrees_with(new, self._model.thresholds):
                known[index].absorb(new)
                return index
        if known and new.best.quality < GOOD_QUALITY:
            return -1  # a turned or covered face is no evidence of someone new
        known.append(new)
        return len(known) - 1
