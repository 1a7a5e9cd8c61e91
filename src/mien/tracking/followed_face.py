"""A face that is being followed, and what the tracker makes of it between detections."""

from mien.media.images import Box, iou
from mien.methods.tracking.patch_tracker import Placement
from mien.tracking.frame_search import Sighting, Still
from mien.tracking.tracklets import Sample, Tracklet, distance

HELD = 0.55  # correlation down to which the tracker is believed
SAME_PLACE = 0.3  # IoU
FARTHEST = 2.0  # face widths from where it was expected

_FIRMLY_HELD = 0.8
_JOLT = 0.12  # a fall in correlation, in one step, that a calm face does not cause
_CALMING = 0.85
_VANISHED = 0.7  # correlation of two frames in a row, under which no turn or cover explains it
_OFF_TRACK = 0.5  # face widths, added where a face is still where the tracker left from
_LONGEST_UNSEEN = 2.0  # seconds for which the tracker alone may carry a face
_LEAVING_SECONDS = 0.5  # over which a face's speed is measured, and continued


class FollowedFace:
    """A tracklet that is still open, and what the tracker saw since its last detection."""

    def __init__(self, tracklet: Tracklet, sighting: Sighting, still: Still) -> None:
        self.tracklet = tracklet
        self._usual_step = 0.0  # of the correlation: large for a face that is blurred or lively
        self.restart(sighting, still)
        self.sample(sighting, still.time)

    def restart(self, sighting: Sighting, still: Still) -> None:
        self._trail, self._previous = still.trail_from(sighting.box), still
        self.detection, self.tilt = sighting.placed, sighting.tilt
        self.ahead: list[tuple[float, Placement]] = []
        self.missed: float | None = None  # when the detector first failed to see the face
        self.jolted = False  # by a sudden change, such as one face taking another's place
        self._vanished = False  # from one frame to the next, as only an edit makes a face do
        self._judged = False  # whether it is known why the detector missed it

    def sample(self, sighting: Sighting, time: float) -> None:
        sample = Sample(time, sighting.face)
        self.tracklet.choose([sample])
        if self.tracklet.chosen[0] is sample:
            self.tracklet.portrait = sighting.portrait()
        self.pattern, self.embedded = sighting.pattern, time

    def track(self, still: Still) -> None:
        before = self.ahead[-1][1] if self.ahead else Placement(self.tracklet.last_box, 1.0)
        place = still.find(self._trail)
        fall = before.correlation - place.correlation
        if fall > _JOLT + 2 * self._usual_step:
            self.jolted = True
            if before.correlation >= _FIRMLY_HELD:
                step = still.find(self._previous.trail_from(before.box))
                self._vanished |= step.correlation < _VANISHED
        self._usual_step = max(_CALMING * self._usual_step, abs(fall))
        self.ahead.append((still.time, place))
        self._previous = still

    @property
    def held(self) -> bool:
        return bool(self.ahead) and self.ahead[-1][1].correlation >= HELD

    @property
    def box(self) -> Box:
        """Where the face should be now."""
        return self.ahead[-1][1].box if self.held else self.tracklet.last_box

    @property
    def unchanged(self) -> bool:
        return not self.jolted and self.ahead[-1][1].correlation >= _FIRMLY_HELD

    def miss(self, still: Still) -> None:
        """Note that the detector did not see the face."""
        if not self._judged:
            self.missed, self._judged = self.missed or still.time, True
            self.tracklet.hidden = not (self._vanished or self._has_left(still))

    def may_go_unseen(self, time: float, faces: list[Sighting], new: list[Sighting]) -> bool:
        taken = any(iou(self.box, face.box) > SAME_PLACE for face in faces)
        rivalled = any(self.distance_to(face.box) < FARTHEST for face in new)
        recent = time - self.tracklet.last_seen < _LONGEST_UNSEEN
        return self.held and recent and not taken and not rivalled

    def distance_to(self, box: Box) -> float:
        return min(distance(self.box, box), distance(self.tracklet.last_box, box) + _OFF_TRACK)

    def _has_left(self, still: Still) -> bool:
        """Whether the face's middle, going on as it did, would soon be outside the picture."""
        path = self.tracklet.path
        now, box = path[-1]
        then, before = next(
            (at for at in reversed(path) if now - at[0] >= _LEAVING_SECONDS), path[0]
        )
        onward = (still.time - now + _LEAVING_SECONDS / 2) / max(now - then, _LEAVING_SECONDS / 2)
        middles = (box[i] + box[i + 2] / 2 + onward * (box[i] - before[i]) for i in (0, 1))
        return not all(0 < middle < side for middle, side in zip(middles, still.size, strict=True))
