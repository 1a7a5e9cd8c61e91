"""Indexed photos and video frames as upright JPEGs that any browser can show."""

from pathlib import Path

import cv2

from mien.errors import MienError, NotFoundError, UnreadableFileError
from mien.library.browse.face_pages import face_cards, picture_card
from mien.library.browse.records import PictureCard
from mien.library.db.folders import path_of
from mien.library.db.store import Store
from mien.media.images import Image
from mien.media.photo.reader import SHRINKS, open_photo

LARGEST_SIDE = 4096
_JPEG_QUALITY = 86
_CLOSEUP_FRAME = 2.2  # of the box's longer side: enough to show hair and clothes
_HALF_A_FRAME = 0.002  # seconds, at the highest frame rates


def preview(store: Store, picture: int, side: int, time: float) -> bytes:
    card = picture_card(store, picture)
    scale = _checked(side) / max(card.width, card.height)
    return _jpeg(_pixels(store, card, scale, time), side)


def closeup(store: Store, face: int, side: int) -> bytes:
    found = face_cards(store, [face])
    if not found:
        raise NotFoundError(f"There is no face {face}.")
    card, (x, y, w, h) = picture_card(store, found[0].picture), found[0].box
    frame = max(1, min(_CLOSEUP_FRAME * max(w, h), card.width, card.height))
    left = min(max(x + (w - frame) / 2, 0), card.width - frame)
    top = min(max(y + (h - frame) / 2, 0), card.height - frame)
    image = _pixels(store, card, _checked(side) / frame, found[0].moment or 0)
    scale = min(image.shape[1] / card.width, image.shape[0] / card.height)
    column, row, length = int(left * scale), int(top * scale), max(1, int(frame * scale))
    return _jpeg(image[row : row + length, column : column + length], side)


def video_file(store: Store, picture: int) -> Path:
    """Its bytes go out as they are, so it must still be the file that was indexed."""
    if picture_card(store, picture).kind != "video":
        raise NotFoundError(f"Picture {picture} is no video.")
    path = path_of(store, picture)
    sizes = store.column("SELECT size FROM files WHERE picture = ? AND NOT missing", picture)
    if not path.is_file() or path.stat().st_size not in sizes:
        raise NotFoundError(f"{path} has changed or gone since the last scan.")
    return path


def _checked(side: int) -> int:
    if not 1 <= side <= LARGEST_SIDE:
        raise MienError(f"A preview's side is 1 to {LARGEST_SIDE} pixels; got {side}.")
    return side


def _pixels(store: Store, card: PictureCard, scale: float, time: float) -> Image:
    """Decode at `scale` times the picture's size, or more."""
    path = path_of(store, card.id)
    try:
        if card.kind == "video":
            return _frame(path, time, scale**2 * card.width * card.height)
        return open_photo(path).pixels(max((s for s in SHRINKS if s * scale <= 1), default=1))
    except UnreadableFileError as error:
        raise UnreadableFileError(f"Cannot show {path}: {error}.") from error


def _frame(path: Path, time: float, pixels: float) -> Image:
    from mien.media.video.reader import open_video

    video = open_video(path)
    time = min(max(0.0, time), video.duration)
    for lead in _HALF_A_FRAME, 2 / video.rate, video.duration:  # no frame starts at the very end
        for frame in video.frames(max(0.0, time - lead)):
            return frame.rgb(video.fitted(pixels))
    raise UnreadableFileError("no picture in it can be decoded")


def _jpeg(image: Image, side: int) -> bytes:
    height, width = image.shape[:2]
    if (scale := side / max(width, height)) < 1:
        size = max(1, round(width * scale)), max(1, round(height * scale))
        image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    bgr = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].tobytes()
