"""A face that is being followed, and what the tracker makes of it between detections."""

from dataclasses import replace

from mien.media.images import Box, iou
from mien.methods.tracking.patch_tracker import PatchTracker, Placement, Trail
from mien.tracking.detections import Sighting, Still
from mien.tracking.tracklets import Sample, Tracklet, distance

HELD = 0.55  # correlation down to which the tracker is believed
SAME_PLACE = 0.3  # IoU
FARTHEST = 2.0  # face widths from where it was expected

_TRACKER = PatchTracker(align=False)  # the next detection corrects the size for free
_FIRMLY_HELD = 0.8
_JOLT = 0.12  # a fall in correlation, in one step, that a calm face does not cause
_CALMING = 0.85
_OFF_TRACK = 0.5  # face widths, added where a face is still where the tracker left from
_LONGEST_UNSEEN = 2.0  # seconds for which the tracker alone may carry a face


class Lead:
    """A tracklet that is still open, and what the tracker saw since its last detection."""

    def __init__(self, tracklet: Tracklet, sighting: Sighting, still: Still) -> None:
        self.tracklet = tracklet
        self._usual_step = 0.0  # of the correlation: large for a face that is blurred or lively
        self.restart(sighting, still)
        self.sample(sighting, still.time)

    def restart(self, sighting: Sighting, still: Still) -> None:
        self._trail, self.tilt = trail_from(still, sighting.box), sighting.tilt
        self.ahead: list[tuple[float, Placement]] = []
        self.missed: float | None = None  # when the detector first failed to see the face
        self.jolted = False  # by a sudden change, such as one face taking another's place

    def sample(self, sighting: Sighting, time: float) -> None:
        sample = Sample(time, sighting.face)
        self.tracklet.choose([sample])
        if self.tracklet.chosen[0] is sample:
            self.tracklet.portrait = sighting.portrait()
        self.look, self.embedded = sighting.look, time

    def track(self, still: Still) -> None:
        place = self._trail.update(still.grey)
        fall = (self.ahead[-1][1].correlation if self.ahead else 1) - place.correlation
        self.jolted |= fall > _JOLT + 2 * self._usual_step
        self._usual_step = max(_CALMING * self._usual_step, abs(fall))
        self.ahead.append((still.time, replace(place, box=still.from_grey(place.box))))

    @property
    def held(self) -> bool:
        return self.ahead[-1][1].correlation >= HELD

    @property
    def box(self) -> Box:
        """Where the face should be now."""
        return self.ahead[-1][1].box if self.held else self.tracklet.last_box

    @property
    def unchanged(self) -> bool:
        return not self.jolted and self.ahead[-1][1].correlation >= _FIRMLY_HELD

    def miss(self, still: Still) -> None:
        """Note that the detector did not see the face."""
        if self.missed is None:
            self.missed = still.time
            self.tracklet.hidden = self.held and not self.jolted and still.surrounds(self.box)

    def may_go_unseen(self, time: float, faces: list[Sighting], new: list[Sighting]) -> bool:
        taken = any(iou(self.box, face.box) > SAME_PLACE for face in faces)
        rivalled = any(self.distance_to(face.box) < FARTHEST for face in new)
        recent = time - self.tracklet.last_seen < _LONGEST_UNSEEN
        return self.held and recent and not taken and not rivalled

    def distance_to(self, box: Box) -> float:
        return min(distance(self.box, box), distance(self.tracklet.last_box, box) + _OFF_TRACK)


def trail_from(still: Still, box: Box) -> Trail:
    return _TRACKER.start(still.grey, still.to_grey(box))
