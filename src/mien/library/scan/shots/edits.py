"""Judge whether one photo is an edit of another, and find the move between them.

Arrays and records only. The thresholds are measured in docs/scanning.md.
"""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from mien.library.db.pictures.faces import StoredFace
from mien.library.db.pictures.shots import Move
from mien.library.scan.readings import PREVIEW_SIDE, Picture
from mien.library.scan.shots.portraits import compare_portraits
from mien.library.scan.shots.thumbnails import (
    TURNS,
    Moves,
    Preview,
    moves_between,
    rotations,
    square,
    turned_likeness,
    unit_rows,
)
from mien.media.orientation import Size
from mien.models.base import Detection
from mien.models.pipeline.geometry import fit_similarity
from mien.models.pipeline.portrait import framing

# Correlations of the thumbnails and of the portraits' detail. A filter lowers the first and a
# tight crop the second, so one of them may be lower if the other is high.
_WORTH_REFINING = 0.55
_FILTERED, _UNFILTERED = 0.85, 0.997
_SAME_DETAIL, _SIMILAR_DETAIL = 0.965, 0.88
_BY_THUMBNAIL_ALONE, _SAME_BITS = 0.975, 0.8
_WORTH_STRAIGHTENING, _STRAIGHTENED = 0.85, 0.992
_TILTS = np.setdiff1d(np.arange(-8, 9), 0)  # degrees
# The error in the worst cell of a thumbnail, as a share of its contrast.
_MOST_MISFIT = 0.5
_FIT_NOISE = 0.3  # of the error that remains; a search gains as much by chance
_THUMBNAIL_ERROR = 1.6  # in a scale, beside that of a clear face's portraits
_CLEAR_WIDTH = 60  # pixels; smaller faces are aligned less exactly
_UNTURNED, _MOST_STRAIGHTENED = 0.6, 20  # degrees
_SLACK = 0.02  # of a picture's side, by which a move may be off at its edges
ROUGH_SLACK = 0.15  # for a move from landmarks or boxes, which give the scale only roughly
_IN_PLACE = 0.02  # of a face's width, by which portraits may be off where nothing has moved
_SAME_SCALE, _OTHER_SCALE = 0.01, 0.2  # between these lies a step forwards, not a resized copy
_CORNERS = np.array([(0, 0, 1), (1, 0, 1), (0, 1, 1), (1, 1, 1)], float).T
_TO_CENTRES = np.array([(1, 0, -0.5), (0, 1, -0.5), (0, 0, 1)])  # OpenCV counts pixels' centres
_FROM_CENTRES = np.linalg.inv(_TO_CENTRES)
_MIRROR, _MIRRORED_LANDMARKS = np.diag([-1.0, 1.0]), [1, 0, 2, 4, 3]


class Edit(NamedTuple):
    move: Move  # from the old picture to the new one
    likeness: float
    is_plain: bool  # if not, it may as well be another shot of a burst
    detail: float | None = None  # how alike the portraits are, if both pictures have one


def preview_of(picture: Picture) -> Preview:
    """For a stored picture, whose preview was not kept, its thumbnail stands in."""
    grey = square(picture.preview or picture.thumbnail or b"")
    size = (PREVIEW_SIDE, PREVIEW_SIDE)
    return Preview(cv2.resize(grey, size, interpolation=cv2.INTER_CUBIC), picture.size)


def is_framed_alike(old: Picture, new: Picture) -> bool:
    """Whether two thumbnails are alike as they are, or turned."""
    before, after = square(old.thumbnail or b""), square(new.thumbnail or b"")
    return bool(turned_likeness(unit_rows(before), after).max() >= _FILTERED)


def by_face(
    old: Picture, before: StoredFace, new: Preview, after: StoredFace, is_expected: bool
) -> Edit | None:
    """The edit that turned one face into the other, if they are one exposure.

    Unless an edit `is_expected`, one frame must lie inside the other.
    """
    thumbnail = square(old.thumbnail or b"")
    source, target = _detection(before), _detection(after)
    tried = _moves_by_landmarks(source, target)
    if not (is_expected or nested(old.size, new.size, tried, ROUGH_SLACK).any()):
        return None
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
    detail, alignment = compare_portraits(before.portrait, after.portrait, expected, pixels)
    exact = _FROM_CENTRES @ np.linalg.inv(frames[1]) @ alignment @ frames[0] @ _TO_CENTRES
    edit = _by_portraits(old, new, source, exact, move) if detail >= _SAME_DETAIL else None
    is_close_crop = fit >= _UNFILTERED and detail >= _SIMILAR_DETAIL and _is_reframed(expected)
    if is_close_crop and not (edit and edit.is_plain):
        edit = _by_fit(old, new, move, fit) or edit
    return edit and edit._replace(likeness=fit, detail=detail)


def by_thumbnail(old: Picture, new: Preview, tried: Moves) -> Edit | None:
    """The edit nearest to the best of these moves, if the thumbnail alone leaves no doubt."""
    thumbnail = square(old.thumbnail or b"")
    if thumbnail.max() == 1:
        return _by_one_bit(old, new)
    fits = new.likeness(thumbnail, old.size, tried)
    if fits.max() < _WORTH_REFINING:
        return None
    centre, step = np.divide(new.size, 2), min(new.size) / 40
    move, fit = new.refine(thumbnail, old.size, tried[fits.argmax()], centre, step)
    if _WORTH_STRAIGHTENING <= fit < _UNFILTERED:
        tilted = moves_between(rotations(_TILTS), centre, centre) @ move
        if (fits := new.likeness(thumbnail, old.size, tilted)).max() > fit:
            better = new.refine(thumbnail, old.size, tilted[fits.argmax()], centre, step / 2)
            if better[1] >= max(_STRAIGHTENED, (1 + fit) / 2):
                move, fit = better
    return _by_fit(old, new, move, fit) if fit >= _BY_THUMBNAIL_ALONE else None


def _by_one_bit(old: Picture, new: Preview) -> Edit | None:
    """In format 1, `forget` cut thumbnails to one bit a cell, which shows a turn and no crop."""
    bits = square(old.thumbnail or b"")
    cells = cv2.resize(new.grey, bits.shape, interpolation=cv2.INTER_AREA)
    fits = turned_likeness(unit_rows(bits), cells > np.median(cells))[0]
    turn = np.vstack([np.column_stack([TURNS[fits.argmax()], (0, 0)]), (0, 0, 1)])
    move = _whole_frame(old.size, new.size, turn)
    return None if move is None or fits.max() < _SAME_BITS else Edit(move, fits.max(), False)


def _by_fit(old: Picture, new: Preview, move: Move, fit: float) -> Edit | None:
    """Settle a move that only the thumbnail vouches for."""
    thumbnail, whole = square(old.thumbnail or b""), _whole_frame(old.size, new.size, move)
    least = fit - _FIT_NOISE * (1 - fit) - 1e-4
    if whole is not None and new.likeness(thumbnail, old.size, whole[None])[0] >= least:
        move = whole
    if new.misfit(thumbnail, old.size, move) > _MOST_MISFIT or not nested(old.size, new.size, move):
        return None
    return Edit(move, fit, move is whole or _is_resized(old.size, new.size, move, _THUMBNAIL_ERROR))


def _by_portraits(
    old: Picture, new: Preview, face: Detection, exact: Move, fitted: Move
) -> Edit | None:
    """Settle the move from the portraits' `exact` one near the face, and the thumbnail's."""
    centre = np.append(face.landmarks.mean(0), 1)
    (a, b), (c, d) = exact[:2, :2] @ _nearest_turn(exact[:2, :2]).T
    turn, width = abs(np.degrees(np.arctan2(c - b, a + d))), face.box[2] * _scale_of(exact)
    if turn > _MOST_STRAIGHTENED:
        return None
    error = max(1, _CLEAR_WIDTH / min(width, face.box[2]))
    if turn > error * _UNTURNED:
        gain = np.array([(a + d, b - c), (c - b, a + d)]) / 2
        linear = gain @ _nearest_turn(exact[:2, :2])
        return Edit(moves_between(linear, centre[:2], (exact @ centre)[:2]), 0, False)
    whole = _whole_frame(old.size, new.size, fitted)
    if whole is not None and (
        np.abs((exact - whole) @ centre).max() <= error * _IN_PLACE * width
        and abs(_scale_of(exact) / _scale_of(whole) - 1) <= error * _SLACK
    ):
        return Edit(whole, 0, True)
    scale = 1 if abs(_scale_of(exact) - 1) <= error * _SAME_SCALE else _scale_of(fitted)
    move = moves_between(scale * _nearest_turn(exact[:2, :2]), centre[:2], (exact @ centre)[:2])
    slack = _SLACK / 2 if scale == 1 else _SLACK
    is_plain = _is_resized(old.size, new.size, exact, error) and nested(
        old.size, new.size, move, slack
    )
    return Edit(move, 0, bool(is_plain))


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


def is_shifted(old: Size, new: Size, move: Move) -> bool:
    """Whether two pictures of one size and scale are framed differently, as a burst's shots are."""
    whole = _whole_frame(old, new, move)
    if sorted(old) != sorted(new) or abs(_scale_of(move) - 1) > _SLACK:
        return False
    return whole is None or np.abs((move - whole) @ (*np.divide(old, 2), 1)).max() > max(new) / 200


def _is_resized(old: Size, new: Size, move: Move, error: float) -> bool:
    """Whether a picture was cut pixel for pixel, or plainly made larger or smaller."""
    change = abs(np.log(_scale_of(move)))
    return sorted(old) != sorted(new) and not error * _SAME_SCALE < change < _OTHER_SCALE


def _is_reframed(expected: Move) -> bool:
    """Whether a portrait is cut differently, as where a crop comes close to the face."""
    middle = np.array([64, 64, 1])
    return abs(_scale_of(expected) - 1) > 0.04 or np.abs(expected @ middle - middle).max() > 6


def _scale_of(move: Move) -> float:
    return float(abs(np.linalg.det(move)) ** 0.5)


def _whole_frame(old: Size, new: Size, like: Move) -> Move | None:
    """The move from frame to frame with the same turn, if the shapes allow one."""
    turn = _nearest_turn(like[:2, :2])
    scales = new / (np.abs(turn) @ old)
    if abs(scales[0] / scales[1] - 1) > _SLACK:
        return None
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
