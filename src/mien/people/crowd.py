"""What all the faces in a collection have in common, which says nothing about who they are."""

from dataclasses import dataclass

import numpy as np

from mien.models.base import Vectors

_PEOPLE_FOR_HALF_A_CENTRE = 100


@dataclass(frozen=True)
class Crowd:
    centre: Vectors
    people: int

    @classmethod
    def of(cls, means: Vectors) -> "Crowd":
        """From one mean a person. The mean of a few is largely those people, so it is shrunk."""
        return cls(means.sum(axis=0) / (len(means) + _PEOPLE_FOR_HALF_A_CENTRE), len(means))

    def centred(self, vectors: Vectors) -> Vectors:
        """Unit vectors without the common part. Rows of zeros stay zero."""
        centred = vectors - self.centre
        centred[~vectors.any(axis=1)] = 0
        centred /= np.maximum(np.sqrt(np.einsum("ij,ij->i", centred, centred)), 1e-6)[:, None]
        return centred
