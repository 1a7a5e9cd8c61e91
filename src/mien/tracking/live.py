"""Follow faces through frames as they arrive, with no look ahead."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from mien.errors import MienError
from mien.media.images import Image, whole_pixels
from mien.media.orientation import Size
from mien.media.photo.reader import PhotoSource, as_photo
from mien.methods.cuts import CutDetector
from mien.models.base import GOOD_QUALITY, Face, FaceModel
from mien.tracking.followed_face import FARTHEST, FollowedFace
from mien.tracking.following import Follower
from mien.tracking.frame_search import FrameSearch, Still
from mien.tracking.tracklets import Tracklet, distance, may_go_on, score_needed

# For faces in view together: whose each surely is, and whose it may be; None for no one's.
Namer: TypeAlias = Callable[[Sequence[Face]], Sequence[tuple[str | None, str | None]]]

_DETECT_EVERY = 0.15  # seconds
_SEARCHED_ON = 0.1  # seconds after a face is lost, for which every frame is searched
_REMEMBERED = 10.0  # seconds for which a face that comes back gets its id again
_MOST_REMEMBERED = 100
_LONGEST_WAIT = 8  # detections for which an unclear face, perhaps one just lost, goes unreported
_CLEAR_DETECTION = 0.87
_RATES = (0.01, 1000.0)


@dataclass(frozen=True, eq=False)
class TrackedFace(Face):
    """A `Face` in one frame of a stream.

    Its `embedding` and `quality` are those of the track's best frames so far.

    Attributes
    ----------
    track : int
        The same in every frame that shows this appearance. Ids count from 1 and are never given to
        a second person.
    name : str or None
        From `Library.track`; None for a stranger, and until the face has been seen well enough.
    """

    track: int
    name: str | None


@dataclass(eq=False)
class _Identity:
    id: int
    tracklet: Tracklet
    name: str | None = None


@dataclass(frozen=True)
class _Arrived:
    time: float
    pixels: Image

    @property
    def size(self) -> Size:
        return self.pixels.shape[1], self.pixels.shape[0]

    def rgb(self, size: Size) -> Image:
        if size == self.size:
            return self.pixels
        return cv2.resize(self.pixels, size, interpolation=cv2.INTER_AREA)

    def grey(self, size: Size) -> NDArray[Any]:
        grey = cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY)
        return grey if size == self.size else cv2.resize(grey, size, interpolation=cv2.INTER_AREA)


def track_frames(
    model: FaceModel, frames: Iterable[PhotoSource], rate: float, namer: Namer | None = None
) -> Iterator[list[TrackedFace]]:
    """The faces in each frame. Wrong arguments are refused now, not at the first frame."""
    is_one_image = isinstance(frames, np.ndarray) and (frames.ndim < 3 or frames.shape[2] <= 4)
    if is_one_image or isinstance(frames, str | bytes) or not isinstance(frames, Iterable):
        raise MienError(
            "`frames` is a list or a generator of images. For one photo call `detect`, and for a "
            "video file `Library.identify`."
        )
    if not _RATES[0] <= rate <= _RATES[1]:
        raise MienError(f"`rate` is {_RATES[0]:g} to {_RATES[1]:g} frames a second; got {rate:g}.")
    stream = _Stream(model, namer)
    return (
        stream.take(_Arrived(number / rate, as_photo(frame).pixels()))
        for number, frame in enumerate(frames)
    )


class _Stream:
    """Gives ids and names to the faces of a `Follower`. Its memory does not grow with time."""

    def __init__(self, model: FaceModel, namer: Namer | None) -> None:
        self._model, self._namer = model, namer
        self._follower, self._cuts = Follower(model.thresholds), CutDetector()
        self._size: Size | None = None
        self._detected = -math.inf
        self._ids = count(1)
        self._in_view: dict[Tracklet, _Identity] = {}
        self._lost: list[_Identity] = []

    def take(self, frame: _Arrived) -> list[TrackedFace]:
        if frame.size != self._size:  # a phone was turned
            self._lose(self._follower.finish(frame.time))
            self._size, self._search = frame.size, FrameSearch(self._model, frame.size)
            self._detected = -math.inf
        still = Still.of(frame, frame.size)
        is_cut = self._cuts.is_cut(still.grey)
        self._follower.track(still)
        in_doubt = any(
            face.missed is None and (face.jolted or not face.held) for face in self._follower.faces
        )
        just_lost = any(frame.time - one.tracklet.end < _SEARCHED_ON for one in self._lost)
        if is_cut or in_doubt or just_lost or frame.time - self._detected >= _DETECT_EVERY:
            scene = self._search.search(frame)
            self._follower.see(scene, after_cut=is_cut and not self._cuts.is_partial)
            self._detected = frame.time
            self._settle(frame.time)
        faces = [
            self._record(face, self._in_view[face.tracklet])
            for face in self._follower.faces
            if face.tracklet in self._in_view and (face.held or not face.ahead)
        ]
        return sorted(faces, key=lambda face: face.track)

    def _settle(self, time: float) -> None:
        self._lose(self._follower.take_closed())
        recent = [one for one in self._lost if time - one.tracklet.last_seen < _REMEMBERED]
        self._lost = recent[-_MOST_REMEMBERED:]
        for face in self._follower.faces:
            tracklet = face.tracklet
            tracklet.path = [step for step in tracklet.path if step[0] >= tracklet.last_seen - 1]
            if tracklet not in self._in_view and (identity := self._identify(tracklet)):
                self._in_view[tracklet] = identity
        if self._namer and self._in_view:
            identities = list(self._in_view.values())
            names = self._namer([one.tracklet.pooled_face() for one in identities])
            sure = {name for name, _ in names}
            for identity, (surely, maybe) in zip(identities, names, strict=True):
                # It takes less to keep a name than to get one, or names would flicker.
                keeps = identity.name == maybe and identity.name not in sure
                identity.name = surely or (identity.name if keeps else None)

    def _lose(self, tracklets: list[Tracklet]) -> None:
        self._lost += [self._in_view.pop(one) for one in tracklets if one in self._in_view]

    def _identify(self, new: Tracklet) -> _Identity | None:
        """The id that the face had before, or a new one; None while it is too soon to say."""
        if new.sightings == 1 and new.quality < GOOD_QUALITY:
            return None  # among so many frames, the detector is bound to mistake something
        margins = {lost: self._margin(lost.tracklet, new) for lost in self._lost}
        best = max(margins, key=margins.__getitem__, default=None)
        if best is not None and margins[best] >= 0:
            self._lost.remove(best)
            new.choose(best.tracklet.chosen)
            return replace(best, tracklet=new)
        may_be_back = any(self._may_be(lost.tracklet, new) for lost in self._lost)
        if may_be_back and new.sightings < _LONGEST_WAIT:
            return None
        return _Identity(next(self._ids), new)

    def _margin(self, lost: Tracklet, new: Tracklet) -> float:
        thresholds = self._model.thresholds
        needed = score_needed(min(lost.quality, new.quality), False, thresholds)
        if lost.is_rushing and may_go_on(lost, new):
            needed = thresholds.maybe(thresholds.verify)
        return float(thresholds.scores(lost.embedding, new.embedding)) - needed

    def _may_be(self, lost: Tracklet, new: Tracklet) -> bool:
        """Whether a face may be one that was lost there, and is still half turned or smeared."""
        thresholds = self._model.thresholds
        alike = thresholds.scores(lost.embedding, new.embedding) >= thresholds.maybe(
            thresholds.verify
        )
        near = lost.hidden and distance(lost.last_box, new.first_box) < FARTHEST
        is_clear = new.quality >= GOOD_QUALITY and new.chosen[0].face.score >= _CLEAR_DETECTION
        return near and bool(alike or not is_clear or lost.is_rushing)

    def _record(self, face: FollowedFace, identity: _Identity) -> TrackedFace:
        found, tracklet = face.detection, face.tracklet
        return TrackedFace(
            box=whole_pixels(face.box),
            landmarks=found.landmarks + np.subtract(face.box[:2], found.box[:2]),
            score=found.score,
            embedding=tracklet.embedding,
            quality=tracklet.quality,
            model=self._model.identity,
            track=identity.id,
            name=identity.name,
        )
