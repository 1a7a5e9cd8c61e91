"""Follow everything like a face through every frame of a part of a video.

Unlike a scan's tracker, this one would rather follow a lamp than lose a face for one frame.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mien.media.images import Box, Image, iou
from mien.media.orientation import Size
from mien.media.video.frames import Frame
from mien.media.video.sizes import fitted_size
from mien.methods.cuts import CutDetector
from mien.models.base import FaceModel
from mien.models.pipeline.geometry import resized
from mien.models.pipeline.noise import repaired
from mien.render.blur.appearances import Appearance, Recogniser
from mien.render.blur.search import (
    PROBABLY_A_FACE,
    Spot,
    close_up,
    distinct,
    score_needed,
    spots_in,
)
from mien.tracking.frame_search import Still, scaled
from mien.tracking.tracklets import distance
from mien.tracking.tracks import Part

OVERLAP = 1.0  # seconds: how far a face is followed backwards, and a part runs on into the next

_LONGEST_OVERLAP = 10.0  # seconds, for a face that the next part would not find by itself
_COARSE_PIXELS = (
    640 * 360,
    960 * 544,
)  # searched in every frame; four times as many in every second
_OVERVIEW_SIDE = 120  # pixels, at which a face that fills the frame is found
_SLIDE = 0.15  # seconds; a frame that is on show for longer gets every pass
# The passes that frames get by turns, besides the coarse one: is it fine, its turn, is it mirrored.
_EXTRA_PASSES = (
    ((True, 0, False),),
    ((False, 45, False), (False, -90, False)),
    ((True, 0, True),),
    ((False, -45, False), (False, 90, False)),
    ((True, 0, False),),
    ((False, 180, False), (False, 0, True)),
)

# Among so many frames there are many false spots, so a chain counts only once a spot exceeds the
# score that it would need in a photo by much, or several do by a little.
_CONFIRMING_EXCESS, _FAIR_EXCESS, _OFTEN = 0.3, 0.12, 4
_LEADING = 0.55  # the score from which a spot may move a cover
_SURE, _GOOD, _MANY = 0.85, 0.7, 4  # a chain is surely a face after one sure spot, or many good
_HELD = 0.4  # correlation down to which the tracker is believed
_CALM = 0.9  # correlation of two frames in a row, over which they show the same face
_REACH = 0.75  # face widths from where it was expected
_SAME_PLACE = 0.5  # IoU
_CARRIED_SURE, _CARRIED_DOUBTFUL = 4.0, 0.3  # seconds for which the tracker alone may carry a face
_HOLD = 0.3  # seconds for which a lost face stays covered
_SPREAD = 2.0  # face widths a second, by which its cover grows meanwhile


class Step(NamedTuple):
    """Where a face is in one frame."""

    time: float
    box: Box
    score: float  # the detector's; 0 where the face was only tracked
    appearance: int = -1  # whom the face was last recognised as, while nothing sudden has happened
    is_sample: bool = False  # it was embedded in this very frame


@dataclass(eq=False)
class Chain:
    """Something like a face, in every frame from the first step to the last."""

    steps: list[Step]
    best: float
    good_spots: int = 0
    appearances: list[Appearance] = field(default_factory=list)

    @property
    def is_sure(self) -> bool:
        return self.good_spots >= _MANY


@dataclass(frozen=True)
class PartChains:
    end: float
    chains: list[Chain]
    searched: list[float]  # the time of each frame


def follow_part(model: FaceModel, part: Part, recognise: bool) -> PartChains:
    size, searched = part.video.size, []
    follower, cuts = _Follower(model, recognise), CutDetector()
    for number, frame in enumerate(part.video.frames(part.start - 1e-6)):
        beyond = frame.time - part.end
        if beyond > _LONGEST_OVERLAP or (beyond > OVERLAP and follower.can_hand_over(part.end)):
            break
        view = _View(frame, size, in_detail=recognise)
        is_cut = cuts.is_cut(view.still.grey)
        thorough = is_cut or not number or frame.end - frame.time > _SLIDE
        due = _EXTRA_PASSES if thorough else [_EXTRA_PASSES[number % len(_EXTRA_PASSES)]]
        spots = distinct(view.spots(model, sorted({one for passes in due for one in passes})))
        follower.take(view, spots, after_cut=is_cut and not cuts.is_partial)
        searched.append(frame.time)
    return PartChains(part.end, follower.finish(), searched)


class _View:
    """One frame, at the sizes at which it is searched."""

    def __init__(self, frame: Frame, size: Size, in_detail: bool) -> None:
        pixels = float(np.clip(size[0] * size[1] / 4, *_COARSE_PIXELS))
        self.still = Still.of(frame, size, pixels)
        self._frame, self._size = frame, size
        self._fine_size = fitted_size(size, 4 * pixels)
        self._coarse = repaired(frame.rgb(fitted_size(size, pixels)))
        self._fine: Image | None = None
        # For a closer search, and for embedding.
        self.image = self.fine() if in_detail else self._coarse
        self.scale = size[0] / self.image.shape[1]

    def fine(self) -> Image:
        if self._fine is None:
            is_same = self._fine_size == self._coarse.shape[1::-1]
            self._fine = self._coarse if is_same else repaired(self._frame.rgb(self._fine_size))
        return self._fine

    def spots(self, model: FaceModel, passes: Iterable[tuple[bool, int, bool]]) -> Iterator[Spot]:
        overview = resized(self._coarse, min(0.7, _OVERVIEW_SIDE / min(self._coarse.shape[:2])))
        for fine, turn, mirrored in (False, 0, False), *passes:
            levels = [self._finest()] if fine else [self._coarse, overview]
            for level in levels:
                yield from spots_in(model, level, self._size, turn, mirrored=mirrored)

    def _finest(self) -> Image:
        """A small video is enlarged, since its faces have few pixels."""
        is_small = self._size[0] * self._size[1] <= _COARSE_PIXELS[0]
        return resized(self.fine(), math.sqrt(2)) if is_small else self.fine()


class _Open:
    """A chain that is still being followed."""

    def __init__(self, spot: Spot, time: float) -> None:
        self.chain = Chain([], 0.0)
        self.box, self.turn = spot.box, spot.turn
        self.seen = time  # by the detector
        self.lost: float | None = None  # by the tracker too
        self.is_confirmed = self.is_calm = self.crossed_cut = False
        self.fair_spots = 0
        self.plain_sight: deque[float] = deque(maxlen=_MANY)  # when whole-frame passes saw it well
        self.recogniser: Recogniser | None = None

    def predict(self, previous: Still, still: Still) -> None:
        """From one frame to the next, so that the patch turns with the head."""
        if self.is_confirmed and self.lost is None:
            place = still.find(previous.trail_from(self.box))
            self.is_calm = place.correlation >= _CALM
            if place.correlation >= _HELD and _is_in_view(place.box, still.size):
                self.box = place.box
            else:
                self.lost = previous.time

    def reach(self, time: float) -> float:
        return _REACH + (0 if self.lost is None else _SPREAD * (time - self.lost))


class _Follower:
    def __init__(self, model: FaceModel, recognise: bool) -> None:
        self._model, self._recognise = model, recognise
        self._open: list[_Open] = []
        self._closed: list[Chain] = []
        self._recent: deque[tuple[Still, bool]] = deque()  # with whether a cut came before

    def take(self, view: _View, spots: list[Spot], *, after_cut: bool) -> None:
        still = view.still
        for one in self._open:
            one.predict(self._recent[-1][0], still)
        self._recent.append((still, after_cut))
        while still.time - self._recent[0][0].time > OVERLAP and len(self._recent) > 2:
            self._recent.popleft()
        found = self._pair(spots, still.time)
        for one, spot in found.items():
            # Only these passes count: a close-up, tried often enough, takes a hand for a face.
            one.chain.best = max(one.chain.best, spot.score)
            one.chain.good_spots += (
                weight := _MANY if spot.score >= _SURE else spot.score >= _GOOD
            )
            one.plain_sight.extend([still.time] * weight)
        for one in self._open:
            if one not in found and (again := self._search_again(one, view, found)):
                found[one] = again
        unseen = [one for one in self._open if one not in found]
        for one, spot in found.items():
            self._extend(one, spot, view)
        self._open = list(found)
        for one in unseen:
            if self._carry(one, still.time, found, after_cut):
                self._open.append(one)
            elif one.is_confirmed:
                self._closed.append(one.chain)

    def can_hand_over(self, time: float) -> bool:
        """Whether a part that starts at `time` has become as sure of every face as this one is."""
        return all(
            len(one.plain_sight) == _MANY and one.plain_sight[0] >= time
            for one in self._open
            if one.chain.is_sure and one.chain.steps[0].time < time
        )

    def finish(self) -> list[Chain]:
        chains = self._closed + [one.chain for one in self._open if one.is_confirmed]
        for chain in chains:
            if not chain.is_sure:
                start = next(step.time for step in chain.steps if step.score) - _CARRIED_DOUBTFUL
                chain.steps = [step for step in chain.steps if step.time >= start]
        return chains

    def _pair(self, spots: list[Spot], time: float) -> dict[_Open, Spot]:
        """Each spot, the surest first, goes to the nearest open chain of its size, or opens one."""
        found: dict[_Open, Spot] = {}
        for spot in spots:
            near = {
                one: apart + (not one.is_confirmed)
                for one in self._open
                if one not in found
                and 0.5 < spot.box[2] / one.box[2] < 2
                and (apart := distance(one.box, spot.box)) < one.reach(time)
                # A faint spot must not lead a cover away from where the tracker holds a face.
                and (spot.score >= _LEADING or iou(one.box, spot.box) > _SAME_PLACE)
            }
            found[min(near, key=near.__getitem__) if near else _Open(spot, time)] = spot
        return found

    def _search_again(self, one: _Open, view: _View, found: dict[_Open, Spot]) -> Spot | None:
        if not one.chain.is_sure or _taker(one, found):
            return None
        box = scaled(one.box, 1 / view.scale)
        for turn in one.turn, one.turn - 45, one.turn + 45:
            spot = close_up(self._model, view.image, box, turn % 360)
            if spot is not None and spot.score >= _LEADING:
                return replace(spot, box=scaled(spot.box, view.scale))
        return None

    def _extend(self, one: _Open, spot: Spot, view: _View) -> None:
        chain, time = one.chain, view.still.time
        is_calm = one.is_calm and one.lost is None and iou(one.box, spot.box) > _SAME_PLACE
        one.box, one.seen, one.lost, one.crossed_cut = spot.box, time, None, False
        if spot.score >= min(chain.best, _SURE):
            one.turn = spot.turn
        step = Step(time, spot.box, spot.score)
        if self._recognise and chain.best >= PROBABLY_A_FACE:
            one.recogniser = one.recogniser or Recogniser(self._model, chain.appearances)
            who, is_sample = one.recogniser.take(
                time, view.image, view.scale, spot.box, one.turn, is_calm
            )
            step = step._replace(appearance=who, is_sample=is_sample)
        chain.steps.append(step)
        excess = spot.score - score_needed(spot.box, view.still.size)
        one.fair_spots += excess >= _FAIR_EXCESS
        if not one.is_confirmed and (
            spot.score >= _GOOD or one.fair_spots >= _OFTEN or excess >= _CONFIRMING_EXCESS
        ):
            one.is_confirmed = True
            chain.steps[:0] = reversed(list(self._backwards(chain.steps[0])))

    def _carry(self, one: _Open, time: float, found: dict[_Open, Spot], after_cut: bool) -> bool:
        """Add a step for a face that was not detected, or say that its chain has ended."""
        # Across a cut the tracker holds on to anything. But fast motion can pass for a cut.
        one.crossed_cut |= after_cut and not one.is_calm
        is_sure = one.chain.is_sure and not one.crossed_cut
        longest = _CARRIED_SURE if is_sure else _CARRIED_DOUBTFUL
        if (heir := _taker(one, found)) is not None:
            heir.chain.good_spots = max(heir.chain.good_spots, _MANY * one.chain.is_sure)
            return False
        if time - one.seen > longest:
            return False
        if one.lost is not None and (after_cut or time - one.lost > _HOLD):
            return False
        if one.recogniser:
            one.recogniser.interrupt()
        one.chain.steps.append(Step(time, _spread(one.box, time - (one.lost or time)), 0.0))
        return True

    def _backwards(self, first: Step) -> Iterator[Step]:
        """The steps before a face's first detection, the latest first."""
        frames = [frame for frame in self._recent if frame[0].time <= first.time][::-1]
        box, lost = first.box, None
        for (later, after_cut), (earlier, _) in pairwise(frames):
            if lost is None:
                place = earlier.find(later.trail_from(box))
                if place.correlation >= _HELD and _is_in_view(place.box, earlier.size):
                    box = place.box
                else:
                    lost = later.time
            if after_cut or (lost is not None and lost - earlier.time > _HOLD):
                return
            yield Step(earlier.time, _spread(box, (lost or earlier.time) - earlier.time), 0.0)


def _taker(one: _Open, found: dict[_Open, Spot]) -> _Open | None:
    """Another chain that has found a face in this one's place."""
    for other, spot in found.items():
        if spot.score >= PROBABLY_A_FACE and iou(one.box, spot.box) > _SAME_PLACE:
            return other
    return None


def _is_in_view(box: Box, size: Size) -> bool:
    return all(-box[i + 2] < box[i] < size[i] for i in (0, 1))


def _spread(box: Box, seconds: float) -> Box:
    x, y, width, height = box
    more = _SPREAD * seconds * width / 2
    return x - more, y - more, width + 2 * more, height + 2 * more
