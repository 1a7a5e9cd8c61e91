"""Stretches of a video in which one face was followed, and how they join into appearances."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mien.media.images import Box, iou
from mien.models.base import GOOD_QUALITY, Face
from mien.models.thresholds import Thresholds

CHOSEN_FRAMES = 10

_LONGEST_BREAK = 0.45  # seconds for which a face may vanish within one appearance
_LONGEST_HIDDEN = 5.0  # seconds for which it may be turned away or covered
_IN_PLACE = 0.75  # face widths
_MOST_OF_A_GAP = 0.6
_FARTHEST_JUMP = 2.5  # face widths
_RUSHING, _LATELY = 2.0, 0.4  # face widths a second, over so many seconds
_GLIMPSE = 0.25  # seconds
_CLEAR_QUALITY = 0.85
_SAME_DETECTION = 0.4  # IoU
_LEAST_WEIGHT = 0.01


@dataclass(frozen=True)
class Sample:
    """One embedded frame of a face."""

    time: float
    face: Face


@dataclass(eq=False)
class Tracklet:
    """Detections and the tracked boxes around them."""

    path: list[tuple[float, Box]]
    end: float
    first_seen: float  # by the detector; the tracker reaches a little further
    last_seen: float
    first_box: Box
    last_box: Box
    after_cut: bool = False
    before_cut: bool = False
    hidden: bool = False  # it ended as the face turned away or was covered, and did not leave
    sightings: int = 1
    chosen: list[Sample] = field(default_factory=list)  # the best first
    portrait: bytes = b""

    @property
    def start(self) -> float:
        return self.path[0][0]

    @property
    def quality(self) -> float:
        return self.chosen[0].face.quality

    @property
    def is_rushing(self) -> bool:
        """Whether the face last moved so fast that it is smeared, however sharp it may seem."""
        end = self.path[-1][0]
        steps = list(takewhile(lambda step: end - step[0] <= _LATELY, reversed(self.path)))
        way = sum(distance(a, b) for (_, a), (_, b) in pairwise(steps))
        return way > _RUSHING * _LATELY

    @property
    def is_a_face(self) -> bool:
        """Among so many frames, the detector is bound to mistake something in one."""
        if self.sightings > 1:
            return True
        lasts = self.end - self.start > (0 if self.after_cut else _GLIMPSE)
        return lasts and self.quality >= GOOD_QUALITY

    @property
    def embeddings(self) -> NDArray[Any]:
        return np.array([sample.face.embedding for sample in self.chosen])

    @property
    def embedding(self) -> NDArray[Any]:
        weights = [max(sample.face.quality, _LEAST_WEIGHT) ** 2 for sample in self.chosen]
        mean = np.array(weights, np.float32) @ self.embeddings
        return mean / max(float(np.linalg.norm(mean)), 1e-12)

    def pooled_face(self) -> Face:
        """The face in the best frame, with the embedding of all the chosen ones."""
        return replace(self.chosen[0].face, embedding=self.embedding)

    def choose(self, samples: Iterable[Sample]) -> None:
        """Keep the best frames; of equals, the earlier."""
        by_time = {sample.time: sample for sample in (*self.chosen, *samples)}
        self.chosen = sorted(by_time.values(), key=lambda s: -s.face.quality)[:CHOSEN_FRAMES]

    def absorb(self, later: "Tracklet") -> None:
        if later.quality > self.quality:
            self.portrait = later.portrait
        self.choose(later.chosen)
        meeting = max(later.start, self.last_seen)
        while self.path and self.path[-1][0] >= meeting:
            self.path.pop()
        self.path += [step for step in later.path if step[0] >= meeting]
        # Two parts of a video share one frame.
        self.sightings += later.sightings - (later.first_seen == self.last_seen)
        self.end, self.last_seen, self.before_cut = later.end, later.last_seen, later.before_cut
        self.last_box, self.hidden = later.last_box, later.hidden


def score_needed(quality: float, followed: bool, thresholds: Thresholds) -> float:
    """For two faces, moments apart, to be one person; `quality` is that of the worse.

    `followed`: the tracker went from one to the other, and saw no sudden change.
    """
    if followed and quality < GOOD_QUALITY:
        return -1.0  # a turned or covered face says too little to overrule the tracker
    least = thresholds.verify if followed else thresholds.identify
    # Clear frames of one person agree far better than two photos do, or two relatives.
    return float(np.interp(quality, (GOOD_QUALITY, _CLEAR_QUALITY), (least, thresholds.certain)))


def join_tracklets(tracklets: Iterable[Tracklet], thresholds: Thresholds) -> list[Tracklet]:
    """Join those that show one person with no cut and hardly a break between. Changes them."""
    ordered = sorted(tracklets, key=lambda tracklet: (tracklet.first_seen, tracklet.last_seen))
    # The second pass compares means of more frames, which are surer.
    return _join_once(_join_once(ordered, thresholds), thresholds)


def _join_once(ordered: list[Tracklet], thresholds: Thresholds) -> list[Tracklet]:
    joined: dict[Tracklet, None] = {}
    recent: list[Tracklet] = []
    for later in ordered:
        recent = [one for one in recent if one.end + _LONGEST_HIDDEN >= later.start]
        fits = {one: _fit(one, later, thresholds) for one in recent if may_go_on(one, later)}
        best = max(fits, key=fits.__getitem__, default=None)
        if best is not None and fits[best] >= 0:
            between = [one for one in recent if _stands_between(best, one, later)]
            own = [one for one in between if _is_either(one, best, later, thresholds)]
            if not any(_takes_the_place(best, one, later) for one in between if one not in own):
                for one in own:
                    best.absorb(one)
                    recent.remove(one)
                    del joined[one]
                best.absorb(later)
                continue
        joined[later] = None
        recent.append(later)
    return list(joined)


def may_go_on(earlier: Tracklet, later: Tracklet) -> bool:
    """Whether time and place allow that they are one appearance."""
    longest = _LONGEST_HIDDEN if earlier.hidden else _LONGEST_BREAK
    return (
        not (earlier.before_cut or later.after_cut)
        and earlier.last_seen <= later.first_seen
        and later.start - earlier.end <= longest
        and distance(earlier.last_box, later.first_box) < _FARTHEST_JUMP
    )


def _fit(earlier: Tracklet, later: Tracklet, thresholds: Thresholds) -> float:
    """At least 0 for one person."""
    shared = earlier.last_seen == later.first_seen  # the frame in which two parts meet
    if shared and iou(earlier.last_box, later.first_box) < _SAME_DETECTION:
        return -1.0
    needed = score_needed(min(earlier.quality, later.quality), shared, thresholds)
    return float(thresholds.scores(earlier.embedding, later.embedding)) - needed


def _stands_between(earlier: Tracklet, middle: Tracklet, later: Tracklet) -> bool:
    in_time = earlier.last_seen < middle.first_seen and middle.last_seen < later.first_seen
    return in_time and distance(earlier.last_box, middle.first_box) < _FARTHEST_JUMP


def _is_either(middle: Tracklet, earlier: Tracklet, later: Tracklet, limits: Thresholds) -> bool:
    """Whether what was seen in a gap is the same person, perhaps turned, or no face at all."""
    score = float(limits.scores([earlier.embedding, later.embedding], middle.embedding).max())
    needed = score_needed(middle.quality, _stays_in_place(earlier, middle, later), limits)
    if middle.sightings == 1:  # such as the last glimpse of a head that turns away
        needed = min(needed, limits.maybe(limits.verify))
    return not middle.is_a_face or score >= needed


def _takes_the_place(earlier: Tracklet, middle: Tracklet, later: Tracklet) -> bool:
    """Whether someone else was there in place of the person, and did not just pass in front."""
    fills_gap = middle.end - middle.start >= _MOST_OF_A_GAP * (later.start - earlier.end)
    return fills_gap and _stays_in_place(earlier, middle, later)


def _stays_in_place(earlier: Tracklet, middle: Tracklet, later: Tracklet) -> bool:
    ends = (earlier.last_box, middle.first_box), (middle.last_box, later.first_box)
    return all(distance(*boxes) < _IN_PLACE for boxes in ends)


def distance(a: Box, b: Box) -> float:
    """Between the centres, in face widths."""
    across, down = (a[i] + a[i + 2] / 2 - b[i] - b[i + 2] / 2 for i in (0, 1))
    return 2 * float(np.hypot(across, down)) / (a[2] + b[2])
