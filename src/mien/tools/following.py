"""Follow the faces of a shot from one detection to the next."""

from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mien.media.images import Box, iou
from mien.methods.tracker import PatchTracker, Placement, Trail
from mien.models.thresholds import Thresholds
from mien.tools.sightings import Scene, Sighting, Still
from mien.tools.tracklets import Sample, Tracklet, cosine_needed, distance

_TRACKER = PatchTracker(align=False)  # the next detection corrects the size sooner and for free
_HELD = 0.55  # correlation down to which the tracker is believed
_JOLT = 0.12  # a fall in correlation, in one step, that a calm face does not cause
_CALMING = 0.85
_SAME_PLACE = 0.3  # IoU
_FARTHEST = 2.0  # face widths from where it was expected
_OFF_TRACK = 0.5  # added where the face is not where the tracker went, but where it was
_LONGEST_UNSEEN = 2.0  # seconds for which the tracker alone may carry a face
_LONGEST_UNEMBEDDED = 1.5
_UNCHANGED = 0.93  # likeness of two aligned crops at which they cannot be two people


class _Lead:
    """A tracklet that is still open, and what the tracker saw since its last detection."""

    def __init__(self, tracklet: Tracklet, sighting: Sighting, still: Still) -> None:
        self.tracklet = tracklet
        self._usual_step = 0.0  # of the correlation: large for a face that is blurred or lively
        self.restart(sighting, still)
        self.sample(sighting, still.time)

    def restart(self, sighting: Sighting, still: Still) -> None:
        self._trail, self.tilt = _trail(still, sighting.box), sighting.tilt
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
        return self.ahead[-1][1].correlation >= _HELD

    @property
    def box(self) -> Box:
        """Where the face should be now."""
        return self.ahead[-1][1].box if self.held else self.tracklet.last_box

    def distance_to(self, box: Box) -> float:
        return min(distance(self.box, box), distance(self.tracklet.last_box, box) + _OFF_TRACK)


class Follower:
    """Takes frames in order, and leaves what it found in `tracklets`."""

    def __init__(self, thresholds: Thresholds) -> None:
        self.tracklets: list[Tracklet] = []
        self._thresholds = thresholds
        self._leads: list[_Lead] = []
        self._gap: list[Still] = []  # the frames since the last detection
        self._after_cut = False

    def track(self, still: Still) -> None:
        """Take a frame in which nothing is detected."""
        self._gap.append(still)
        for lead in self._leads:
            lead.track(still)

    def see(self, still: Still, scene: Scene) -> None:
        """Take a frame with the faces that were detected in it."""
        self.track(still)
        for lead in self._leads:
            scene.look_again(lead.box, lead.tilt)
        sightings = scene.sightings
        matches = self._match(sightings)
        for lead, sighting in matches.items():
            self._extend(lead, sighting, still)
        unseen = [lead for lead in self._leads if lead not in matches]
        self._leads = list(matches)
        new = [sighting for sighting in sightings if sighting not in matches.values()]
        for sighting in new:
            self._begin(sighting, still, unseen)
        for lead in unseen:
            if lead.missed is None:
                lead.missed = still.time
                lead.tracklet.hidden = lead.held and not lead.jolted and still.surrounds(lead.box)
            taken = any(iou(lead.box, one.box) > _SAME_PLACE for one in sightings) or any(
                lead.distance_to(one.box) < _FARTHEST for one in new
            )
            if lead.held and not taken and still.time - lead.tracklet.last_seen < _LONGEST_UNSEEN:
                self._leads.append(lead)
            else:
                self._close(lead, still.time)
        self._gap, self._after_cut = [], False

    def end_shot(self, time: float, *, cut: bool) -> None:
        for lead in self._leads:
            self._close(lead, time)
        for tracklet in reversed(self.tracklets):
            if tracklet.before_cut:
                break
            tracklet.before_cut = cut
        self._leads, self._gap, self._after_cut = [], [], cut

    def _match(self, sightings: list[Sighting]) -> dict[_Lead, Sighting]:
        pairs = [
            (lead.distance_to(sighting.box), lead, sighting)
            for lead in self._leads
            for sighting in sightings
        ]
        matches: dict[_Lead, Sighting] = {}
        for apart, lead, sighting in sorted(pairs, key=lambda pair: pair[0]):
            if apart > _FARTHEST:
                break
            free = lead not in matches and sighting not in matches.values()
            if free and self._goes_on(lead, sighting):
                matches[lead] = sighting
        return matches

    def _goes_on(self, lead: _Lead, sighting: Sighting) -> bool:
        followed = lead.held and not lead.jolted and iou(lead.box, sighting.box) > _SAME_PLACE
        if followed and lead.look @ sighting.look >= _UNCHANGED:
            return True
        face, tracklet = sighting.face, lead.tracklet
        # The whole tracklet decides, not its last frame: a dissolve leads there by small steps.
        cosine = float(tracklet.embedding @ face.embedding)
        quality = min(tracklet.quality, face.quality)
        return cosine >= cosine_needed(quality, followed, self._thresholds)

    def _extend(self, lead: _Lead, sighting: Sighting, still: Still) -> None:
        tracklet = lead.tracklet
        if lead.held:
            # Spread the tracker's drift over the gap, so that the box does not jump.
            drift = np.subtract(sighting.box, lead.box)
            for time, place in lead.ahead[:-1]:
                share = (time - tracklet.last_seen) / (still.time - tracklet.last_seen)
                if place.correlation >= _HELD:
                    tracklet.path.append((time, _as_box(place.box + share * drift)))
        tracklet.path.append((still.time, sighting.box))
        tracklet.last_seen, tracklet.last_box = still.time, sighting.box
        tracklet.sightings, tracklet.hidden = tracklet.sightings + 1, False
        lead.restart(sighting, still)
        if sighting.is_embedded or still.time - lead.embedded >= _LONGEST_UNEMBEDDED:
            lead.sample(sighting, still.time)

    def _begin(self, sighting: Sighting, still: Still, unseen: list[_Lead]) -> None:
        """Open a tracklet, and follow it back to where the face came into view."""
        path, trail = [(still.time, sighting.box)], _trail(still, sighting.box)
        rivals = [lead for lead in unseen if distance(lead.box, sighting.box) < 1]
        for steps_back, earlier in enumerate(reversed(self._gap[:-1]), start=2):
            place = trail.update(earlier.grey)
            claims = [lead.ahead[-steps_back][1].correlation for lead in rivals]
            if place.correlation < max([_HELD, *claims]):
                break
            path.append((earlier.time, earlier.from_grey(place.box)))
        for lead in rivals:
            lead.missed = min(lead.missed or still.time, path[-1][0])
        now, box = still.time, sighting.box
        tracklet = Tracklet(path[::-1], now, now, now, box, box, after_cut=self._after_cut)
        self._leads.append(_Lead(tracklet, sighting, still))

    def _close(self, lead: _Lead, now: float) -> None:
        """It ends where the tracker lost it, and at the latest where the detector missed it."""
        limit = lead.missed or now
        held = list(takewhile(lambda at: at[0] < limit and at[1].correlation >= _HELD, lead.ahead))
        lead.tracklet.path += [(time, place.box) for time, place in held]
        lead.tracklet.end = lead.ahead[len(held)][0] if len(held) < len(lead.ahead) else limit
        self.tracklets.append(lead.tracklet)


def _trail(still: Still, box: Box) -> Trail:
    return _TRACKER.start(still.grey, still.to_grey(box))


def _as_box(values: NDArray[Any]) -> Box:
    x, y, width, height = values.tolist()
    return x, y, width, height
