"""Take out of an embedding what all faces of its kind share.

Toddlers, profiles or people in sunglasses each lie in a region of their own, so that two strangers
of one kind have a high cosine. Here each embedding is explained as a mixture of kinds. The mixed
centre is subtracted, and the few axes along which those kinds vary most are damped.
"""

import io
from base64 import b64decode, b64encode
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mien.numeric.arrays import Array

_SHARPNESS = 54  # of the mixture; chosen by cross-validation
_ROWS_AT_ONCE = 1024  # keeps the intermediate arrays in the processor's cache
_LONGEST_NAME = 20


class Fitted(NamedTuple):
    """A row for each face."""

    vectors: Array  # of length 1, or zeros; their products are scores
    spread: Array  # of strangers' scores among faces of this kind; 1 for ordinary adults
    blank: Array  # whether it looks like what the network gives for things that are not faces


@dataclass(frozen=True, eq=False)
class Kinds:
    """Averages over many people each. No face or person can be read from them.

    Attributes
    ----------
    centres : ndarray of shape (n_kinds, n_dimensions)
    shares : ndarray of shape (n_kinds,)
        How common each kind is.
    axes : ndarray of shape (n_kinds, n_axes, n_dimensions)
        Orthogonal within a kind; an axis's squared length is the share taken away along it.
    spreads : ndarray of shape (n_kinds,)
    blank : ndarray of shape (n_kinds,)
        1 for kinds that say nothing about who it is.
    ageing : ndarray of shape (n_dimensions + 1,), or empty
        A regression to log(1 + age), the intercept last. Only grouping by dates uses it.
    """

    centres: Array
    shares: Array
    axes: Array
    spreads: Array
    blank: Array
    ageing: Array

    def weights(self, units: Array) -> Array:
        """How far each unit row is of each kind. A row that is like no kind sums to near 0."""
        gates, biases = self._gates
        logits = units @ gates + biases
        weights = np.exp(logits - logits.max(axis=1, keepdims=True))
        return weights[:, :-1] / weights.sum(axis=1, keepdims=True)

    def fit(self, rows: Array) -> Fitted:
        count, n_axes, width = self.axes.shape
        if rows.shape[1] != width:  # not this network's, so they are of none of its kinds
            return plainly(rows)
        axes = self.axes.reshape(count * n_axes, width)
        vectors, weights = np.empty_like(rows), np.empty((len(rows), count), np.float32)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            rest, lengths = _scaled(rows[part])
            weights[part] = mix = self.weights(rest) * (lengths > 0)
            rest -= mix @ self.centres
            rest -= (rest @ axes.T * mix.repeat(n_axes, axis=1)) @ axes
            vectors[part] = _scaled(rest)[0]
        return Fitted(vectors, 1 + weights @ (self.spreads - 1), weights @ self.blank > 0.5)

    @cached_property
    def _gates(self) -> tuple[Array, Array]:
        """The last is that of no kind, whose centre is the origin."""
        centres = np.pad(self.centres, ((0, 1), (0, 0)))
        shares = np.append(self.shares, self.shares.min() / 10)
        biases = np.log(shares) / 2 - _SHARPNESS / 2 * (centres**2).sum(axis=1)
        return np.ascontiguousarray(_SHARPNESS * centres.T), biases.astype(np.float32)

    def to_bytes(self) -> bytes:
        arrays = {part.name: getattr(self, part.name).astype("<f2") for part in fields(self)}
        np.savez_compressed(stream := io.BytesIO(), **arrays)
        return stream.getvalue()

    def to_text(self) -> str:
        return b64encode(self.to_bytes()).decode()


def shipped_file(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.npz")


@lru_cache(maxsize=8)
def read_kinds(text: str) -> Kinds:
    """From a built-in model's name, or from `Kinds.to_text`."""
    source = shipped_file(text) if len(text) < _LONGEST_NAME else io.BytesIO(b64decode(text))
    with np.load(source, allow_pickle=False) as arrays:
        return Kinds(**{name: arrays[name].astype(np.float32) for name in arrays})


def plainly(rows: Array) -> Fitted:
    """For a network of which no kinds are known."""
    return Fitted(_scaled(rows)[0], np.ones(len(rows), np.float32), np.zeros(len(rows), bool))


def _scaled(rows: Array) -> tuple[Array, Array]:
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
    return rows / np.maximum(lengths, 1e-12), lengths
