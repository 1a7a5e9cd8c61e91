"""What all the faces in a collection have in common, which says nothing about who they are."""

from dataclasses import dataclass

import numpy as np

from mien.models.base import Vectors

_PEOPLE_FOR_HALF_A_CENTRE = 30


@dataclass(frozen=True)
class Crowd:
    centre: Vectors
    people: int

    @classmethod
    def of(cls, means: Vectors) -> "Crowd":
        """From one mean a person.

        The mean of a few is largely those people themselves, so it is shrunk: by the share of
        its length that chance explains (James and Stein), and further for a handful.
        """
        count, total = len(means), means.sum(axis=0)
        by_chance = np.einsum("ij,ij->", means, means) / max(total @ total, 1e-9)
        trust = max(1 - by_chance, 0) * count / (count**2 + _PEOPLE_FOR_HALF_A_CENTRE**2)
        return cls(total * np.float32(trust), count)

    def centred(self, vectors: Vectors, *, in_place: bool = False) -> Vectors:
        """Unit vectors without the common part. Rows of zeros stay zero."""
        empty = ~vectors.any(axis=1)
        centred = np.subtract(vectors, self.centre, out=vectors if in_place else None)
        centred[empty] = 0
        centred /= np.maximum(np.sqrt(np.einsum("ij,ij->i", centred, centred)), 1e-6)[:, None]
        return centred
