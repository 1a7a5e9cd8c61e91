"""Dense optical flow at the one size at which motion is studied.

Inside the motion modules a place or a movement is a complex number, `x + iy`, and lengths are in
pixels of the working size.
"""

import math
import threading
from functools import lru_cache
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Size: TypeAlias = tuple[int, int]  # width, height

WORKING_PIXELS = 100_000
_LEAST_SIDE = 64  # the flow's pyramid needs room

_this_thread = threading.local()


def working_size(size: Size) -> Size:
    """The same shape with `WORKING_PIXELS`; a thin strip is made thicker."""
    scale = math.sqrt(WORKING_PIXELS / (size[0] * size[1]))
    longest = WORKING_PIXELS // _LEAST_SIDE
    width, height = (min(max(round(side * scale), _LEAST_SIDE), longest) for side in size)
    return width, height


def resized(image: Array, size: Size) -> Array:
    shrinks = size[0] < image.shape[1]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


def as_pairs(field: Array) -> Array:
    """View complex64 values as float32 pairs along a new last axis."""
    return field[..., None].view(np.float32)


def as_complex(pairs: Array) -> Array:
    return np.ascontiguousarray(pairs, np.float32).view(np.complex64)[..., 0]


@lru_cache(maxsize=4)
def pixel_grid(height: int, width: int) -> Array:
    grid = np.add.outer(1j * np.arange(height), np.arange(width)).astype(np.complex64)
    grid.flags.writeable = False
    return grid


def closeness_to_border(places: Array, shape: tuple[int, ...]) -> Array:
    """0 in the middle of a frame, 1 all along its border."""
    return np.maximum(abs(2 * places.real / shape[1] - 1), abs(2 * places.imag / shape[0] - 1))


def optical_flow(grey: Array, other: Array) -> Array:
    """Where each pixel of `grey` has gone in `other` (dense inverse search, Kroeger et al.)."""
    if not hasattr(_this_thread, "search"):
        search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
        search.setFinestScale(0)
        search.setPatchStride(5)
        search.setGradientDescentIterations(8)
        search.setVariationalRefinementIterations(0)  # the cells smooth it as well
        _this_thread.search = search
    return as_complex(_this_thread.search.calc(grey, other, None))


def pulled_back(image: Array, flow: Array, border: int = cv2.BORDER_REPLICATE) -> Array:
    """At each pixel, what `image` shows where the flow leads."""
    places = as_pairs(pixel_grid(*flow.shape) + flow)
    return cv2.remap(image, places, None, cv2.INTER_LINEAR, borderMode=border)


def round_trip_trust(flow: Array, reverse: Array) -> Array:
    """1 where the reverse flow leads back, falling to 0; 0 where the flow leaves the frame."""
    miss = abs(flow + as_complex(pulled_back(as_pairs(reverse), flow))) / (1 + 0.1 * abs(flow))
    stays = pulled_back(np.ones(flow.shape, np.float32), flow, cv2.BORDER_CONSTANT)
    return np.exp(-np.minimum(miss * miss, 20)) * stays
