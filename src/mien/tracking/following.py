"""Follow the faces of a video from one detection to the next."""

from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mien.media.images import Box, iou
from mien.models.thresholds import Thresholds
from mien.tracking.detections import Scene, Sighting, Still
from mien.tracking.followed_face import FARTHEST, HELD, SAME_PLACE, Lead, trail_from
from mien.tracking.tracklets import Tracklet, cosine_needed, distance

_LONGEST_UNEMBEDDED = 1.5  # seconds
_UNCHANGED = 0.93  # likeness of two aligned crops at which they cannot be two people


class Follower:
    """Takes frames in order, and gives tracklets when it is finished."""

    def __init__(self, thresholds: Thresholds) -> None:
        self._closed: list[Tracklet] = []
        self._thresholds = thresholds
        self._leads: list[Lead] = []
        self._gap: list[Still] = []  # the frames since the last detection

    def track(self, still: Still) -> None:
        """Take a frame in which nothing is detected."""
        self._gap.append(still)
        for lead in self._leads:
            lead.track(still)

    def see(self, still: Still, scene: Scene, *, after_cut: bool) -> None:
        """Take a frame with the faces that were detected in it."""
        self.track(still)
        if after_cut:
            self._cut(still)
        for lead in self._leads:
            scene.look_again(lead.box, lead.tilt)
        matches = self._match(scene.sightings)
        for lead, sighting in matches.items():
            self._extend(lead, sighting, still)
        unseen = [lead for lead in self._leads if lead not in matches]
        new = [sighting for sighting in scene.sightings if sighting not in matches.values()]
        self._leads = [*matches, *(self._begin(one, still, unseen, after_cut) for one in new)]
        for lead in unseen:
            lead.miss(still)
            if lead.may_go_unseen(still.time, scene.sightings, new):
                self._leads.append(lead)
            else:
                self._close(lead, still.time)
        self._gap = []

    def finish(self, time: float) -> list[Tracklet]:
        for lead in self._leads:
            self._close(lead, time)
        self._leads = []
        return self._closed

    def _cut(self, still: Still) -> None:
        """Only a face that stays just as it was goes on: the other half of a screen changed."""
        for lead in self._leads:
            if not lead.unchanged:
                self._close(lead, still.time)
        for tracklet in takewhile(lambda one: not one.before_cut, reversed(self._closed)):
            tracklet.before_cut = True
        self._leads, self._gap = [lead for lead in self._leads if lead.unchanged], [still]

    def _match(self, sightings: list[Sighting]) -> dict[Lead, Sighting]:
        pairs = [
            (lead.distance_to(sighting.box), lead, sighting)
            for lead in self._leads
            for sighting in sightings
        ]
        matches: dict[Lead, Sighting] = {}
        for apart, lead, sighting in sorted(pairs, key=lambda pair: pair[0]):
            if apart > FARTHEST:
                break
            free = lead not in matches and sighting not in matches.values()
            if free and self._goes_on(lead, sighting):
                matches[lead] = sighting
        return matches

    def _goes_on(self, lead: Lead, sighting: Sighting) -> bool:
        followed = lead.held and not lead.jolted and iou(lead.box, sighting.box) > SAME_PLACE
        if followed and lead.look @ sighting.look >= _UNCHANGED:
            return True
        face, tracklet = sighting.face, lead.tracklet
        # The whole tracklet decides, not its last frame: a dissolve leads there by small steps.
        cosine = float(tracklet.embedding @ face.embedding)
        quality = min(tracklet.quality, face.quality)
        return cosine >= cosine_needed(quality, followed, self._thresholds)

    def _extend(self, lead: Lead, sighting: Sighting, still: Still) -> None:
        tracklet = lead.tracklet
        if lead.held:
            # Spread the tracker's drift over the gap, so that the box does not jump.
            drift = np.subtract(sighting.box, lead.box)
            for time, place in lead.ahead[:-1]:
                share = (time - tracklet.last_seen) / (still.time - tracklet.last_seen)
                if place.correlation >= HELD:
                    tracklet.path.append((time, _as_box(place.box + share * drift)))
        tracklet.path.append((still.time, sighting.box))
        tracklet.last_seen, tracklet.last_box = still.time, sighting.box
        tracklet.sightings, tracklet.hidden = tracklet.sightings + 1, False
        lead.restart(sighting, still)
        if sighting.is_embedded or still.time - lead.embedded >= _LONGEST_UNEMBEDDED:
            lead.sample(sighting, still.time)

    def _begin(self, sighting: Sighting, still: Still, unseen: list[Lead], after_cut: bool) -> Lead:
        """Open a tracklet, and follow it back to where the face came into view."""
        path, trail = [(still.time, sighting.box)], trail_from(still, sighting.box)
        rivals = [lead for lead in unseen if distance(lead.box, sighting.box) < 1]
        for steps_back, earlier in enumerate(reversed(self._gap[:-1]), start=2):
            place = trail.update(earlier.grey)
            claims = [lead.ahead[-steps_back][1].correlation for lead in rivals]
            if place.correlation < max([HELD, *claims]):
                break
            path.append((earlier.time, earlier.from_grey(place.box)))
        for lead in rivals:
            lead.missed = min(lead.missed or still.time, path[-1][0])
        now, box = still.time, sighting.box
        tracklet = Tracklet(path[::-1], now, now, now, box, box, after_cut)
        return Lead(tracklet, sighting, still)

    def _close(self, lead: Lead, now: float) -> None:
        """It ends where the tracker lost it, and at the latest where the detector missed it."""
        limit = lead.missed or now
        held = list(takewhile(lambda at: at[0] < limit and at[1].correlation >= HELD, lead.ahead))
        lead.tracklet.path += [(time, place.box) for time, place in held]
        lead.tracklet.end = lead.ahead[len(held)][0] if len(held) < len(lead.ahead) else limit
        self._closed.append(lead.tracklet)


def _as_box(values: NDArray[Any]) -> Box:
    x, y, width, height = values.tolist()
    return x, y, width, height
