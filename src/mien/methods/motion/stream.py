"""Segment a stream of frames of the working size, in memory that does not grow with it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Literal, NamedTuple, TypeAlias

import cv2
import numpy as np

from mien.methods.motion.cues import Cues, Link, link, measure
from mien.methods.motion.decision import chance_of_motion, fitted_rounds
from mien.methods.motion.evidence import Evidence
from mien.methods.motion.flow import Array, Size, optical_flow, resized
from mien.methods.motion.shots import as_grey, with_next
from mien.numeric.threads import in_threads

Form: TypeAlias = Literal["enhanced", "published"]

BATCH = 40  # frames that are decided together
CONTEXT = 30  # frames on either side of them that have a say
_FAINT = 0.3  # far from any cell with this chance, no pixel joins the mask
_EDGE_RADIUS = 3
_EDGE_SOFTNESS = 100.0  # squared grey levels; weaker edges do not hold the mask


@dataclass(frozen=True, eq=False)
class FrameMotion:
    """One frame, at the working size. The flows lead to the next, and are None after a shot."""

    chance: Array
    flow: Array | None = None
    camera: Array | None = None

    @property
    def found(self) -> bool:
        return bool(self.chance.max() > 0.5)

    def mask(self, size: Size) -> Array:
        if not self.found:
            return np.zeros(size[::-1], bool)
        return resized(self.chance, size) > 0.5


class _Pair(NamedTuple):
    image: Array
    ahead: Link | None
    back: Link | None  # from the next frame to this one


class Measured(NamedTuple):
    image: Array
    flow: Array | None
    camera: Array | None
    cells: tuple[Array, Cues] | None  # None for a shot of one frame


def stream_motion(images: Iterable[Array], form: Form = "enhanced") -> Iterator[FrameMotion]:
    """One result for each RGB image; it comes at most `BATCH + CONTEXT` and a few images late."""
    if form == "published":
        return _as_published(images)
    if form != "enhanced":
        raise ValueError(f"form is one of 'enhanced', 'published'; got {form!r}.")
    return in_threads(outline, _decided(measured(images)))


def measured(images: Iterable[Array]) -> Iterator[Measured]:
    """Each image with its flow and the cues of its cells."""
    pairs = in_threads(_link_both_ways, with_next(images))
    return in_threads(_measure, pairwise(chain([_Pair(np.empty(0), None, None)], pairs)))


def _link_both_ways(images: tuple[Array, Array | None]) -> _Pair:
    image, following = images
    if following is None:
        return _Pair(image, None, None)
    greys = as_grey(image), as_grey(following)
    flow, reverse = optical_flow(*greys), optical_flow(*greys[::-1])
    return _Pair(
        image, link(image, following, flow, reverse), link(following, image, reverse, flow)
    )


def _measure(pairs: tuple[_Pair, _Pair]) -> Measured:
    (_, _, behind), (image, ahead, _) = pairs
    cells = measure(image, ahead, behind) if ahead or behind else None
    if ahead is None:
        return Measured(image, None, None, cells)
    return Measured(image, ahead.flow, ahead.camera, cells)


def _decided(frames: Iterable[Measured]) -> Iterator[tuple[Measured, Array | None]]:
    """Each frame with its cells' chances, from overlapping windows within each shot."""
    window: list[Cues] = []
    waiting: list[Measured] = []
    for frame in frames:
        if frame.cells is None:
            yield frame, None
            continue
        window.append(frame.cells[1])
        waiting.append(frame)
        shot_ends = frame.flow is None
        if shot_ends or len(waiting) == BATCH + CONTEXT:
            evidence = Evidence(Cues.stacked(window), frame.image.shape)
            chances = chance_of_motion(evidence, fitted_rounds())[-len(waiting) :]
            del evidence  # it is large, and this generator lives on
            ready = len(waiting) if shot_ends else BATCH
            for chance in chances[:ready]:
                yield waiting.pop(0), chance
            window = [] if shot_ends else window[-2 * CONTEXT :]


def outline(decided: tuple[Measured, Array | None]) -> FrameMotion:
    """From cells back to pixels, following the edges of the picture."""
    (image, flow, camera, cells), chances = decided
    if cells is None or chances is None or chances.max() <= 0.5:
        return FrameMotion(np.zeros(image.shape[:2], np.float32), flow, camera)
    coarse = chances.ravel()[cells[0]]
    left, top, width, height = cv2.boundingRect((coarse > _FAINT).view(np.uint8))
    margin = 2 * _EDGE_RADIUS
    window = np.s_[
        max(top - margin, 0) : top + height + margin, max(left - margin, 0) : left + width + margin
    ]
    fine = np.zeros_like(coarse)
    fine[window] = cv2.ximgproc.guidedFilter(
        image[window], coarse[window], _EDGE_RADIUS, _EDGE_SOFTNESS
    )
    return FrameMotion(fine, flow, camera)


def _as_published(images: Iterable[Array]) -> Iterator[FrameMotion]:
    from mien.methods.motion import published

    def segment(pairs: tuple[tuple[Array, Array | None], ...]) -> FrameMotion:
        (previous, continued), (image, following) = pairs
        if following is None and continued is None:
            return FrameMotion(np.zeros(image.shape[:2], np.float32))
        # The last frame of a shot has only the flow back.
        other = previous if following is None else following
        flow = published.variational_flow(as_grey(image), as_grey(other))
        camera = published.published_camera_flow(flow)
        mask = published.otsu_mask(published.object_speeds(flow, camera))
        return FrameMotion(mask) if following is None else FrameMotion(mask, flow, camera)

    return in_threads(segment, pairwise(chain([(np.empty(0), None)], with_next(images))))
