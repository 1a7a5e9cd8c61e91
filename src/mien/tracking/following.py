"""Follow the faces of a video from one detection to the next."""

from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mien.media.images import Box, iou
from mien.models.thresholds import Thresholds
from mien.tracking.followed_face import FARTHEST, HELD, SAME_PLACE, FollowedFace
from mien.tracking.frame_search import Scene, Sighting, Still
from mien.tracking.tracklets import Tracklet, distance, score_needed

_LONGEST_UNEMBEDDED = 1.5  # seconds
_CONTESTED = 0.8  # face widths within which two followed faces may both claim a detection
_UNCHANGED = 0.93  # likeness of two aligned crops at which they cannot be two people


class Follower:
    """Takes frames in order, and gives tracklets when it is finished."""

    def __init__(self, thresholds: Thresholds) -> None:
        self._closed: list[Tracklet] = []
        self._thresholds = thresholds
        self._faces: list[FollowedFace] = []
        self._gap: list[Still] = []  # the frames since the last detection

    @property
    def faces(self) -> list[FollowedFace]:
        """Those that are being followed now."""
        return self._faces

    def track(self, still: Still) -> None:
        """Take the next frame."""
        self._gap.append(still)
        for face in self._faces:
            face.track(still)

    def see(self, scene: Scene, *, after_cut: bool) -> None:
        """Take the faces that were detected in the latest frame."""
        still = self._gap[-1]
        if after_cut:
            self._cut(still)
        for face in self._faces:
            scene.search_again(face.box, face.tilt)
        matches = self._match(scene.sightings)
        for face, sighting in matches.items():
            self._extend(face, sighting, still)
        unseen = [face for face in self._faces if face not in matches]
        new = [sighting for sighting in scene.sightings if sighting not in matches.values()]
        self._faces = [*matches, *(self._begin(one, still, unseen, after_cut) for one in new)]
        for face in unseen:
            face.miss(still)
            if face.may_go_unseen(still.time, scene.sightings, new):
                self._faces.append(face)
            else:
                self._close(face, still.time)
        self._gap = []

    def finish(self, time: float) -> list[Tracklet]:
        for face in self._faces:
            self._close(face, time)
        self._faces = []
        return self.take_closed()

    def take_closed(self) -> list[Tracklet]:
        """The tracklets that have ended since the last call."""
        closed, self._closed = self._closed, []
        return closed

    def _cut(self, still: Still) -> None:
        """Only a face that stays just as it was goes on: the other half of a screen changed."""
        for face in self._faces:
            if not face.unchanged:
                self._close(face, still.time)
        for tracklet in takewhile(lambda one: not one.before_cut, reversed(self._closed)):
            tracklet.before_cut = True
        self._faces, self._gap = [face for face in self._faces if face.unchanged], [still]

    def _match(self, sightings: list[Sighting]) -> dict[FollowedFace, Sighting]:
        """Pair by place. Where one person passes another, the embedding says who was detected."""
        pairs = []
        for sighting in sightings:
            near = {face: face.distance_to(sighting.box) for face in self._faces}
            rivals = [face for face, apart in near.items() if apart < _CONTESTED]
            if len(rivals) > 1:
                scores = {face: self._score(face, sighting) for face in rivals}
                if max(scores.values()) >= self._thresholds.verify:
                    best = max(rivals, key=scores.__getitem__)
                    near = {best: near[best]}
            pairs += [(apart, face, sighting) for face, apart in near.items() if apart <= FARTHEST]
        matches: dict[FollowedFace, Sighting] = {}
        for _, face, sighting in sorted(pairs, key=lambda pair: pair[0]):
            free = face not in matches and sighting not in matches.values()
            if free and self._goes_on(face, sighting):
                matches[face] = sighting
        return matches

    def _goes_on(self, face: FollowedFace, sighting: Sighting) -> bool:
        followed = face.held and not face.jolted and iou(face.box, sighting.box) > SAME_PLACE
        if followed and face.pattern @ sighting.pattern >= _UNCHANGED:
            return True
        quality = min(face.tracklet.quality, sighting.face.quality)
        needed = score_needed(quality, followed, self._thresholds)
        if face.tracklet.is_rushing:
            needed = min(needed, self._thresholds.maybe(self._thresholds.verify))
        return self._score(face, sighting) >= needed

    def _score(self, face: FollowedFace, sighting: Sighting) -> float:
        # The whole tracklet decides, not its last frame: a dissolve leads there by small steps.
        return float(self._thresholds.scores(face.tracklet.embedding, sighting.face.embedding))

    def _extend(self, face: FollowedFace, sighting: Sighting, still: Still) -> None:
        tracklet = face.tracklet
        if face.held:
            # Spread the tracker's drift over the gap, so that the box does not jump.
            drift = np.subtract(sighting.box, face.box)
            for time, place in face.ahead[:-1]:
                share = (time - tracklet.last_seen) / (still.time - tracklet.last_seen)
                if place.correlation >= HELD:
                    tracklet.path.append((time, _as_box(place.box + share * drift)))
        tracklet.path.append((still.time, sighting.box))
        tracklet.last_seen, tracklet.last_box = still.time, sighting.box
        tracklet.sightings, tracklet.hidden = tracklet.sightings + 1, False
        face.restart(sighting, still)
        if sighting.is_embedded or still.time - face.embedded >= _LONGEST_UNEMBEDDED:
            face.sample(sighting, still.time)

    def _begin(
        self, sighting: Sighting, still: Still, unseen: list[FollowedFace], after_cut: bool
    ) -> FollowedFace:
        """Open a tracklet, and follow it back to where the face came into view."""
        path, trail = [(still.time, sighting.box)], still.trail_from(sighting.box)
        rivals = [face for face in unseen if distance(face.box, sighting.box) < 1]
        for steps_back, earlier in enumerate(reversed(self._gap[:-1]), start=2):
            place = earlier.find(trail)
            claims = [face.ahead[-steps_back][1].correlation for face in rivals]
            if place.correlation < max([HELD, *claims]):
                break
            path.append((earlier.time, place.box))
        for face in rivals:
            face.missed = min(face.missed or still.time, path[-1][0])
        now, box = still.time, sighting.box
        tracklet = Tracklet(path[::-1], now, now, now, box, box, after_cut)
        return FollowedFace(tracklet, sighting, still)

    def _close(self, face: FollowedFace, now: float) -> None:
        """It ends where the tracker lost it, and at the latest where the detector missed it."""
        limit = face.missed or now
        held = list(takewhile(lambda at: at[0] < limit and at[1].correlation >= HELD, face.ahead))
        face.tracklet.path += [(time, place.box) for time, place in held]
        face.tracklet.end = face.ahead[len(held)][0] if len(held) < len(face.ahead) else limit
        self._closed.append(face.tracklet)


def _as_box(values: NDArray[Any]) -> Box:
    x, y, width, height = values.tolist()
    return x, y, width, height
