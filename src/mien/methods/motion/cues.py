"""What a frame and its two neighbours say about each of its cells."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from mien.methods.motion.camera_flow import camera_flow
from mien.methods.motion.flow import Array, as_complex, pulled_back, round_trip_trust
from mien.methods.motion.superpixels import cell_means, superpixels

REPEAT = 0.3  # a neighbour that differs this much less than the other is a repeated frame
_SCREEN_GAIN = 3  # what stands still on screen is a caption or a black bar
_CHANNEL_MEAN = np.full((1, 3), 1 / 3, np.float32)


class Link(NamedTuple):
    """A frame set against one neighbour, pixel by pixel. Errors are in grey levels."""

    flow: Array
    camera: Array
    trust: Array
    camera_error: Array  # what is left when the camera's flow is undone
    flow_error: Array  # when the measured flow is undone
    change: Array  # when nothing is
    contrast: Array


class Cues(NamedTuple):
    """Means over the cells, as (rows, columns); stacked, as (frames, rows, columns)."""

    colour: Array  # with a last axis of 3
    place: Array
    ahead: Array  # flow to the next frame
    behind: Array
    trust_ahead: Array
    trust_behind: Array
    camera: Array  # the camera's share of the flow ahead
    velocity: Array  # of its own, without the camera's
    speed: Array  # of its own: the lower of the two links', as flow spills on one side of an edge
    camera_error: Array  # the lower of the two: what one neighbour hides, the other shows
    flow_error: Array
    change: Array  # the higher of the two
    contrast: Array  # grey levels a pixel

    @classmethod
    def stacked(cls, frames: Iterable["Cues"]) -> "Cues":
        return cls(*map(np.stack, zip(*frames, strict=True)))


def link(image: Array, neighbour: Array, flow: Array, reverse: Array) -> Link:
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    trust, contrast = round_trip_trust(flow, reverse), _contrast(grey)
    camera = camera_flow(flow, trust, contrast, grey)
    camera_error, flow_error, change = (
        cv2.transform(cv2.absdiff(image, other), _CHANNEL_MEAN)
        for other in (pulled_back(neighbour, camera), pulled_back(neighbour, flow), neighbour)
    )
    return Link(flow, camera, trust, camera_error, flow_error, change, contrast)


def measure(image: Array, ahead: Link | None, behind: Link | None) -> tuple[Array, Cues]:
    """Each pixel's cell, and the cells' cues. At least one link is needed."""
    labels, centres = superpixels(image)
    telling = _telling([(side, sign) for side, sign in ((ahead, 1), (behind, -1)) if side])
    (first, direction), (last, _) = telling[0], telling[-1]
    own = [sign * (side.flow - side.camera) for side, sign in telling]
    fields = {
        "ahead": (ahead or first).flow,
        "behind": (behind or first).flow,
        "camera": direction * first.camera,
        "velocity": (own[0] + own[-1]) / 2,
        "trust_ahead": first.trust,
        "trust_behind": last.trust,
        "speed": np.minimum(abs(own[0]), abs(own[-1])),
        "camera_error": np.minimum(first.camera_error, last.camera_error),
        "flow_error": np.minimum(first.flow_error, last.flow_error),
        "change": np.maximum(first.change, last.change),
        "contrast": first.contrast,
    }
    means = cell_means(labels, fields)
    means["camera_error"] = np.minimum(means["camera_error"], _SCREEN_GAIN * means["change"])
    return labels, Cues(colour=centres[..., :3], place=as_complex(centres[..., 3:]), **means)


def _telling(sides: list[tuple[Link, int]]) -> list[tuple[Link, int]]:
    """Leave out a link to a repeated frame, in which everything seems to stand still."""
    peaks = [float(cv2.blur(side.change, (8, 8)).max()) for side, _ in sides]
    return [side for side, peak in zip(sides, peaks, strict=True) if peak >= REPEAT * max(peaks)]


def _contrast(grey: Array) -> Array:
    across, down = cv2.spatialGradient(grey)
    return cv2.magnitude(across.astype(np.float32), down.astype(np.float32)) / 8
