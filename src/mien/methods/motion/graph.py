"""Spread values among the cells of a run of frames: along the flow, and within each frame."""

import numpy as np
from numba import njit

from mien.methods.motion.cues import Cues
from mien.methods.motion.flow import Array, as_pairs
from mien.methods.motion.superpixels import STEP

_MATCHES = 4  # cells of the next frame that a cell is tied to
_MATCH_COLOUR = 18.0  # the differences at which a tie has fallen to 1/e
_MATCH_DISTANCE = 5.0
_NO_MATCH = 0.02  # the weight of "none of them"
_UNTRUSTED = 0.4  # the share that passes even where the flow is not trusted

_OFFSETS = np.array([(0, 1), (1, 0), (1, 1), (1, -1), (0, 2), (2, 0), (2, 2), (2, -2)])
_NEIGHBOUR_COLOUR = 24.0
_NEIGHBOUR_DISTANCE = 28.0
_NEIGHBOUR_SPEED = 4.0  # in units of the speed that counts as motion


class Tracks:
    """Ties each cell to cells of like colour where its flow leads, in both directions."""

    def __init__(self, cues: Cues) -> None:
        cells = np.concatenate([cues.colour, as_pairs(cues.place)], axis=-1)
        self._ties = []
        for step, flow, trust in (
            (1, cues.ahead, cues.trust_ahead),
            (-1, cues.behind, cues.trust_behind),
        ):
            partners, weights = _match(cells, cues.place + flow, step)
            weights *= _UNTRUSTED + (1 - _UNTRUSTED) * trust.reshape(len(trust), -1, 1)
            self._ties.append((partners, weights, step))

    def total(self, values: Array, decay: float) -> Array:
        """Sum along each cell's past and future, with `decay` a frame."""
        flat = values.reshape(len(values), -1).astype(np.float32)
        future, past = (_gather(flat, *ties, decay) for ties in self._ties)
        return (future + past - flat).reshape(values.shape)

    def mean(self, values: Array, weights: Array, decay: float) -> Array:
        return self.total(values * weights, decay) / self.total(weights, decay)


class Neighbours:
    """Ties each cell to those near it in its frame that look and move alike."""

    def __init__(self, cues: Cues, level: Array) -> None:
        features = [
            cues.colour / _NEIGHBOUR_COLOUR,
            as_pairs(cues.place) / _NEIGHBOUR_DISTANCE,
            as_pairs(cues.velocity) / (_NEIGHBOUR_SPEED * level[..., None]),
        ]
        self._weights = _likeness(np.concatenate(features, axis=-1, dtype=np.float32))
        self._shifts = _OFFSETS @ (cues.place.shape[2], 1)

    def smooth(self, values: Array, weights: Array, rounds: int) -> Array:
        """Pull cells towards their neighbours; one with a large weight keeps its own value."""
        flat, firmness = (
            array.reshape(len(array), -1).astype(np.float32) for array in (values, weights)
        )
        return _relax(self._weights, self._shifts, flat, firmness, rounds).reshape(values.shape)


@njit(cache=True, nogil=True, fastmath=True)
def barrier_from_border(velocity: Array, free_step: Array) -> Array:
    """The least sum of jumps in velocity on a way from the border, each less `free_step`."""
    count, rows, columns = velocity.shape
    barrier = np.zeros(velocity.shape, np.float32)
    barrier[:, 1:-1, 1:-1] = 1e9
    for t in range(count):
        for step in (1, -1, 1, -1):
            for y in range(1, rows - 1) if step > 0 else range(rows - 2, 0, -1):
                for x in range(1, columns - 1) if step > 0 else range(columns - 2, 0, -1):
                    for v, u in ((y - step, x), (y, x - step)):
                        jump = velocity[t, y, x] - velocity[t, v, u]
                        cost = max(0.0, np.sqrt(jump.real**2 + jump.imag**2) - free_step[t])
                        barrier[t, y, x] = min(barrier[t, y, x], barrier[t, v, u] + cost)
    return barrier


@njit(cache=True, nogil=True, fastmath=True)
def _match(cells: Array, targets: Array, step: int) -> tuple[Array, Array]:
    count, rows, columns = targets.shape
    partners = np.zeros((count, rows * columns, _MATCHES), np.int16)
    weights = np.zeros((count, rows * columns, _MATCHES), np.float32)
    for t in range(max(0, -step), count - max(0, step)):
        others = cells[t + step]
        for cell in range(rows * columns):
            own = cells[t, cell // columns, cell % columns]
            target = targets[t, cell // columns, cell % columns]
            row, column = int(target.imag // STEP), int(target.real // STEP)
            best = weights[t, cell]
            for y in range(max(0, row - 1), min(rows, row + 2)):
                for x in range(max(0, column - 1), min(columns, column + 2)):
                    colour = 0.0
                    for channel in range(3):
                        colour += (own[channel] - others[y, x, channel]) ** 2
                    way = (target.real - others[y, x, 3]) ** 2 + (
                        target.imag - others[y, x, 4]
                    ) ** 2
                    cost = colour / _MATCH_COLOUR**2 + way / _MATCH_DISTANCE**2
                    weight = np.exp(-np.float32(min(cost, 30.0)))
                    weakest = 0
                    for slot in range(1, _MATCHES):
                        if best[slot] < best[weakest]:
                            weakest = slot
                    if weight > best[weakest]:
                        best[weakest], partners[t, cell, weakest] = weight, y * columns + x
            best /= best.sum() + _NO_MATCH
    return partners, weights


@njit(cache=True, nogil=True, fastmath=True)
def _gather(values: Array, partners: Array, weights: Array, step: int, decay: float) -> Array:
    sums = values.copy()
    for t in range(len(sums) - 2, -1, -1) if step > 0 else range(1, len(sums)):
        for cell in range(sums.shape[1]):
            carried = np.float32(0)
            for slot in range(_MATCHES):
                carried += weights[t, cell, slot] * sums[t + step, partners[t, cell, slot]]
            sums[t, cell] += decay * carried
    return sums


@njit(cache=True, nogil=True, fastmath=True)
def _likeness(features: Array) -> Array:
    count, rows, columns, depth = features.shape
    weights = np.zeros((count, len(_OFFSETS), rows * columns), np.float32)
    for t in range(count):
        for tie, (down, across) in enumerate(_OFFSETS):
            for y in range(rows - down):
                for x in range(max(0, -across), columns - max(0, across)):
                    apart = np.float32(1)
                    for k in range(depth):
                        apart += (features[t, y, x, k] - features[t, y + down, x + across, k]) ** 2
                    weights[t, tie, y * columns + x] = 1 / apart**4
    return weights


@njit(cache=True, nogil=True, fastmath=True)
def _relax(ties: Array, shifts: Array, values: Array, firmness: Array, rounds: int) -> Array:
    smooth = values.copy()
    for t in range(len(values)):
        whole = firmness[t] + _pull(ties[t], shifts, np.ones_like(values[t]))
        for _ in range(rounds):
            pulled = (firmness[t] * values[t] + _pull(ties[t], shifts, smooth[t])) / whole
            for cell, value in enumerate(pulled):
                smooth[t, cell] = value
    return smooth


@njit(cache=True, nogil=True, fastmath=True)
def _pull(ties: Array, shifts: Array, values: Array) -> Array:
    sums = np.zeros_like(values)
    for tie, shift in enumerate(shifts):
        weights, later_values, later_sums = ties[tie], values[shift:], sums[shift:]
        for cell in range(len(later_values)):
            sums[cell] += weights[cell] * later_values[cell]
        for cell in range(len(later_values)):
            later_sums[cell] += weights[cell] * values[cell]
    return sums
