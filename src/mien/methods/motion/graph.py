"""Spread values among the cells of a run of frames: along the flow, and within each frame."""

import numpy as np
from scipy import sparse

from mien.methods.motion.cues import Cues
from mien.methods.motion.flow import Array, as_pairs
from mien.methods.motion.superpixels import STEP

_MATCH_COLOUR = 18.0  # the differences at which a tie has fallen to 1/e
_MATCH_DISTANCE = 5.0
_NO_MATCH = 0.02  # the weight of "none of them"
_UNTRUSTED = 0.4  # the share that passes even where the flow is not trusted
_FAR = 1e3  # the colour of a cell outside the frame

_OFFSETS = np.array([(0, 1), (1, 0), (1, 1), (1, -1), (0, 2), (2, 0), (2, 2), (2, -2)])
_NEIGHBOUR_COLOUR = 24.0
_NEIGHBOUR_DISTANCE = 28.0
_NEIGHBOUR_SPEED = 4.0  # in units of the speed that counts as motion


class Tracks:
    """Ties each cell to cells of like colour where its flow leads, in both directions."""

    def __init__(self, cues: Cues) -> None:
        cells = _planes(cues.colour / _MATCH_COLOUR, as_pairs(cues.place) / _MATCH_DISTANCE)
        padded = np.pad(cells, ((0, 0), (0, 0), (1, 1), (1, 1)), constant_values=_FAR)
        ahead, behind = cues.place + cues.ahead, cues.place + cues.behind
        pairs = range(len(cells) - 1)
        self._ahead = [_ties(cells[t], ahead[t], cues.trust_ahead[t], padded[t + 1]) for t in pairs]
        self._behind = [
            _ties(cells[t + 1], behind[t + 1], cues.trust_behind[t + 1], padded[t]) for t in pairs
        ]

    def future(self, values: Array, decay: float) -> Array:
        """Sum along each cell's track from its own frame on, with `decay` a frame."""
        return _carried(values[::-1], self._ahead[::-1], decay)[::-1]

    def past(self, values: Array, decay: float) -> Array:
        return _carried(values, self._behind, decay)

    def total(self, values: Array, decay: float) -> Array:
        return self.future(values, decay) + self.past(values, decay) - values

    def mean(self, values: Array, weights: Array, decay: float) -> Array:
        return self.total(values * weights, decay) / self.total(weights, decay)


class Neighbours:
    """Ties each cell to those near it in its frame that look and move alike."""

    def __init__(self, cues: Cues, level: Array) -> None:
        cells = _planes(
            cues.colour / _NEIGHBOUR_COLOUR,
            as_pairs(cues.place) / _NEIGHBOUR_DISTANCE,
            as_pairs(cues.velocity) / (_NEIGHBOUR_SPEED * level[..., None]),
        )
        self._ties = [_likeness(frame) for frame in cells]

    def smooth(self, values: Array, weights: Array, rounds: int) -> Array:
        """Pull cells towards their neighbours; one with a large weight keeps its own value."""
        smooth = values.reshape(len(values), -1).astype(np.float32)
        for own, firmness, ties in zip(
            smooth, weights.reshape(smooth.shape), self._ties, strict=True
        ):
            held, whole = firmness * own, firmness + ties @ np.ones_like(own)
            for _ in range(rounds):
                own[:] = (held + ties @ own) / whole
        return smooth.reshape(values.shape)


def barrier_from_border(velocity: Array, free_step: Array) -> Array:
    """The least sum of jumps in velocity on a way from the border, each less `free_step`."""
    flows = np.moveaxis(velocity, 0, -1).copy()  # all frames are swept at once
    down, across = (np.maximum(abs(np.diff(flows, axis=axis)) - free_step, 0) for axis in (0, 1))
    barrier = np.zeros(flows.shape, np.float32)
    barrier[1:-1, 1:-1] = 1e9
    for _ in range(2):
        for lines, jumps in (barrier, down), (barrier.swapaxes(0, 1), across.swapaxes(0, 1)):
            for order in np.s_[:], np.s_[::-1]:
                for before, line, jump in zip(
                    lines[order], lines[order][1:], jumps[order], strict=False
                ):
                    np.minimum(line, before + jump, out=line)
    return np.moveaxis(barrier, -1, 0).copy()


def _carried(values: Array, ties: list[sparse.coo_array], decay: float) -> Array:
    sums = values.reshape(len(values), -1).copy()
    for before, frame, matrix in zip(sums, sums[1:], ties, strict=False):
        frame += decay * (matrix @ before)
    return sums.reshape(values.shape)


def _planes(*features: Array) -> Array:
    """From several of (frames, rows, columns, depth) to one (frames, depth, rows, columns)."""
    return np.concatenate([np.moveaxis(each, -1, 1) for each in features], axis=1, dtype=np.float32)


def _ties(cells: Array, targets: Array, trust: Array, padded: Array) -> sparse.coo_array:
    """A matrix that takes each cell's value from the four cells of `padded` around its target."""
    rows, columns = targets.shape
    top = np.floor(targets.imag.ravel() / STEP + 0.5).clip(0, rows).astype(np.int32)
    left = np.floor(targets.real.ravel() / STEP + 0.5).clip(0, columns).astype(np.int32)
    down, across = np.indices((2, 2), np.int32).reshape(2, 4, 1)
    down, across = top + down, left + across
    gaps = padded.reshape(len(padded), -1).take(down * (columns + 2) + across, axis=1)
    gaps[:3] -= cells[:3].reshape(3, 1, -1)
    gaps[3:] -= as_pairs(targets.ravel()).T[:, None] / _MATCH_DISTANCE
    weights = np.exp(-np.minimum(np.einsum("kij,kij->ij", gaps, gaps), 30))
    weights *= (_UNTRUSTED + (1 - _UNTRUSTED) * trust.ravel()) / (weights.sum(axis=0) + _NO_MATCH)
    partners = ((down - 1) * columns + across - 1).clip(0, trust.size - 1)
    owners = np.tile(np.arange(trust.size, dtype=np.int32), 4)
    return sparse.coo_array((weights.ravel(), (owners, partners.ravel())), (trust.size,) * 2)


def _likeness(cells: Array) -> sparse.dia_array:
    """A band matrix of ties. Cells at opposite ends of rows are too far apart to be tied."""
    flat = cells.reshape(len(cells), -1)
    shifts = _OFFSETS @ (cells.shape[2], 1)
    bands = np.zeros((2, len(shifts), flat.shape[1]), np.float32)
    for above, below, shift in zip(*bands, shifts, strict=True):
        gaps = flat[:, shift:] - flat[:, :-shift]
        near = 1 / (1 + np.einsum("ki,ki->i", gaps, gaps))
        above[shift:] = below[:-shift] = np.square(near * near)
    return sparse.dia_array((np.vstack([*bands]), [*shifts, *-shifts]), (flat.shape[1],) * 2)
