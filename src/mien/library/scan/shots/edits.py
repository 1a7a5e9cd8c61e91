"""Judge whether one photo is an edit of another, and find the move between them.

Arrays and records only. The thresholds are measured in docs/scanning.md.
"""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from mien.library.db.faces import StoredFace
from mien.library.db.shots import Move
from mien.library.scan.readings import PREVIEW_SIDE, Picture
from mien.library.scan.shots.portraits import compare_portraits
from mien.library.scan.shots.thumbnails import TURNS, Moves, Preview, moves_between, square
from mien.media.orientation import Size
from mien.models.base import Detection
from mien.models.pipeline.geometry import fit_similarity
from mien.models.pipeline.portrait import framing

# Correlations of the thumbnails and of the portraits' detail. A filter lowers the first and a
# tight crop the second, so one of them may be lower if the other is high.
_WORTH_REFINING = 0.55
_FILTERED, _UNFILTERED = 0.85, 0.997
_SAME_DETAIL, _SIMILAR_DETAIL = 0.965, 0.88
_BY_THUMBNAIL_ALONE = 0.985
_MOST_MISFIT = 0.3  # in any one cell, as a share of the thumbnail's contrast
_UNTURNED = 0.6  # degrees
_MOST_STRAIGHTENED = 20  # degrees
_SLACK = 0.02  # of a picture's side, by which a move may be off at its edges
_CORNERS = np.array([(0, 0, 1), (1, 0, 1), (0, 1, 1), (1, 1, 1)], float).T
_MIRROR, _MIRRORED_LANDMARKS = np.diag([-1.0, 1.0]), [1, 0, 2, 4, 3]


class Edit(NamedTuple):
    move: Move  # from the old picture to the new one
    likeness: float
    is_plain: bool  # not straightened, and one of the two frames lies inside the other


def preview_of(picture: Picture) -> Preview:
    """For a stored picture, whose preview was not kept, its thumbnail stands in."""
    grey = square(picture.preview or picture.thumbnail or b"")
    size = (PREVIEW_SIDE, PREVIEW_SIDE)
    return Preview(cv2.resize(grey, size, interpolation=cv2.INTER_CUBIC), picture.size)


def by_face(old: Picture, before: StoredFace, new: Preview, after: StoredFace) -> Edit | None:
    """The edit that turned one face into the other, if they are one exposure."""
    thumbnail = square(old.thumbnail or b"")
    source, target = _detection(before), _detection(after)
    tried = _moves_by_landmarks(source, target)
    fits = new.likeness(thumbnail, old.size, tried)
    if fits.max() < _WORTH_REFINING:
        return None
    pivot = target.landmarks.mean(0)
    move, fit = new.refine(thumbnail, old.size, tried[fits.argmax()], pivot, target.box[2] / 25)
    if fit < _FILTERED:
        return None
    frames = [
        np.vstack([framing(size, face), (0, 0, 1)])
        for size, face in ((old.size, source), (new.size, target))
    ]
    expected = frames[1] @ tried[fits.argmax()] @ np.linalg.inv(frames[0])
    pixels = 1.45 * min(max(before.box[2:]), max(after.box[2:]))
    detail, turn = compare_portraits(before.portrait, after.portrait, expected, pixels)
    is_cut = fit >= _UNFILTERED and not _is_same_size(old.size, new.size)
    if detail < (_SIMILAR_DETAIL if is_cut else _SAME_DETAIL) or abs(turn) > _MOST_STRAIGHTENED:
        return None
    if is_unturned := abs(turn) <= _UNTURNED or (is_cut and detail < _SAME_DETAIL):
        move = _whole_frame(old.size, new.size, move)
    else:
        cosine, sine = np.cos(np.radians(turn)), np.sin(np.radians(turn))
        move = moves_between(np.array([(cosine, -sine), (sine, cosine)]), pivot, pivot) @ move
        move, fit = new.refine(thumbnail, old.size, move, pivot, target.box[2] / 25)
    return Edit(move, detail + fit, bool(is_unturned and nested(old.size, new.size, move)))


def by_thumbnail(old: Picture, new: Preview, tried: Moves) -> Edit | None:
    """The edit nearest to the best of these moves, if the thumbnail alone leaves no doubt."""
    thumbnail = square(old.thumbnail or b"")
    fits = new.likeness(thumbnail, old.size, tried)
    if fits.max() < _WORTH_REFINING:
        return None
    centre, step = np.divide(new.size, 2), min(new.size) / 40
    move, fit = new.refine(thumbnail, old.size, tried[fits.argmax()], centre, step)
    if fit < _BY_THUMBNAIL_ALONE or new.misfit(thumbnail, old.size, move) > _MOST_MISFIT:
        return None
    move = _whole_frame(old.size, new.size, move)
    return Edit(move, fit, True) if nested(old.size, new.size, move) else None


def crops(old: Size, new: Size, turns: NDArray[Any] = TURNS) -> Moves:
    """A grid of the moves by which either picture is a moderate crop of the other."""
    places = np.linspace(0, 1, 5)
    shares = np.stack(np.meshgrid(places, places), -1).reshape(-1, 1, 2)
    moves = []
    for turn in turns:
        turned = np.abs(turn) @ old
        ratios, zooms = new / turned, 1.07 ** np.arange(7)
        scales = np.array([1, *ratios.max() * zooms, *ratios.min() / zooms])[:, None]
        centres = scales * turned / 2 + shares * (new - scales * turned)
        moves.append(moves_between(scales[..., None] * turn, np.divide(old, 2), centres))
    return np.concatenate(moves).reshape(-1, 3, 3)


def nested(old: Any, new: Size, moves: Moves, slack: float = _SLACK) -> NDArray[Any]:
    """Whether one frame lies inside the other, for each move."""
    sizes = np.asarray(old)[..., :, None]
    corners = (moves[..., :2, :2] @ (sizes * _CORNERS[:2]) + moves[..., :2, 2:]).swapaxes(-1, -2)
    low, high = corners.min(-2), corners.max(-2)
    margin = slack * np.maximum(high - low, new)
    inside = (low >= -margin) & (high <= new + margin)
    around = (low <= margin) & (high >= new - margin)
    return inside.all(-1) | around.all(-1)


def is_reframed(old: Size, new: Size, move: Move) -> bool:
    """Whether two pictures of one size frame the scene differently, as a burst's shots do."""
    return _is_same_size(old, new) and _frame_error(old, new, move) > _SLACK / 4


def _is_same_size(old: Size, new: Size) -> bool:
    return sorted(old) == sorted(new)


def _frame_error(old: Size, new: Size, move: Move) -> float:
    """How far the old corners land from the new ones, as a share of the sides."""
    corners = (move[:2] @ (_CORNERS * np.array([*old, 1])[:, None])).T / new
    return float(np.abs(np.abs(corners - 0.5) - 0.5).max())


def _whole_frame(old: Size, new: Size, move: Move) -> Move:
    """The exact move, if this one is as good as that from frame to frame."""
    if _frame_error(old, new, move) > _SLACK / 4:
        return move
    turn = _nearest_turn(move[:2, :2])
    scales = new / (np.abs(turn) @ old)
    return moves_between(scales[:, None] * turn, np.divide(old, 2), np.divide(new, 2))


def _moves_by_landmarks(source: Detection, target: Detection) -> Moves:
    """One move without mirroring and one with, each turned by a multiple of 90 degrees."""
    by_box = (np.prod(target.box[2:]) / np.prod(source.box[2:])) ** 0.5
    linear = []
    for flip, order in (np.eye(2), slice(None)), (_MIRROR, _MIRRORED_LANDMARKS):
        fitted = fit_similarity(source.landmarks[order] @ flip, target.landmarks)[:, :2] @ flip
        scale = (abs(np.linalg.det(fitted)) ** 0.5 * by_box) ** 0.5
        linear.append(max(scale, 1e-3) * _nearest_turn(fitted))
    return moves_between(np.array(linear), source.landmarks.mean(0), target.landmarks.mean(0))


def _nearest_turn(linear: NDArray[Any]) -> NDArray[Any]:
    return TURNS[(linear * TURNS).sum((1, 2)).argmax()]


def _detection(face: StoredFace) -> Detection:
    landmarks = np.frombuffer(face.landmarks, "<f4").reshape(-1, 2).astype(float)
    return Detection(face.box, landmarks, face.score)
