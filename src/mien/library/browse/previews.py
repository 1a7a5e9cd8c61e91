"""Indexed photos and video frames as upright JPEGs that any browser can show."""

from pathlib import Path

import cv2

from mien.errors import MienError, UnreadableFileError
from mien.library.browse.face_pages import face_card
from mien.library.browse.people_pages import person_cards
from mien.library.browse.picture_cards import file_of, picture_card, scanned_file
from mien.library.browse.records import PhotoFace, PictureCard
from mien.library.db.session import Session
from mien.library.db.store import Store
from mien.media.images import Image
from mien.media.photo.reader import SHRINKS, PhotoSource, as_photo, open_photo

LARGEST_SIDE = 8192
_JPEG_QUALITY = 86
_CLOSEUP_FRAME = 2.2  # of the box's longer side: enough to show hair and clothes
_BOX_LINES = ((0, 0, 0), 0.009), ((255, 255, 255), 0.004)  # colours, and shares of the side
_HALF_A_FRAME = 0.002  # seconds, at the highest frame rates


def preview(store: Store, picture: int, side: int, time: float) -> bytes:
    card = picture_card(store, picture)
    scale = _checked(side) / max(card.width, card.height)
    return _jpeg(_pixels(card, scale, time), side)


def closeup(store: Store, face: int, side: int, boxed: bool) -> bytes:
    found = face_card(store, face)
    card, (x, y, w, h) = picture_card(store, found.picture), found.box
    scanned_file(card, card.kind)
    frame = max(1, min(_CLOSEUP_FRAME * max(w, h), card.width, card.height))
    left = min(max(x + (w - frame) / 2, 0), card.width - frame)
    top = min(max(y + (h - frame) / 2, 0), card.height - frame)
    image = _pixels(card, _checked(side) / frame, found.moment or 0)
    scale = min(image.shape[1] / card.width, image.shape[0] / card.height)
    column, row, length = int(left * scale), int(top * scale), max(1, int(frame * scale))
    cut = image[row : row + length, column : column + length]
    if not boxed:
        return _jpeg(cut, side)
    cut = cv2.resize(
        cut, (side, side), interpolation=cv2.INTER_AREA if length > side else cv2.INTER_CUBIC
    )
    box = [round(value * side / frame) for value in (x - left, y - top, w, h)]
    for colour, width in _BOX_LINES:
        cv2.rectangle(cut, box, colour, max(1, round(width * side)), cv2.LINE_AA)
    return _jpeg(cut, side)


def faces_of_photo(session: Session, source: PhotoSource) -> list[PhotoFace]:
    from mien.library.recognise.photo_search import people_in
    from mien.models.pipeline.finder import View
    from mien.models.pipeline.portrait import portrait

    photo = as_photo(source)
    found, view = people_in(session, photo), View.of(photo)
    return [
        PhotoFace(portrait(view.pixels, view.within(face)), person_cards(session.store, people))
        for face, people in found
    ]


def _checked(side: int) -> int:
    if not 1 <= side <= LARGEST_SIDE:
        raise MienError(f"A preview's side is 1 to {LARGEST_SIDE} pixels; got {side}.")
    return side


def _pixels(card: PictureCard, scale: float, time: float) -> Image:
    """Decode at `scale` times the picture's size, or more."""
    path = file_of(card)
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
