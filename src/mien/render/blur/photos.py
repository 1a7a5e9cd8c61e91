"""Hide the faces in one photo: search on a worker, decide, and write on a worker."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import PIL.Image

from mien.errors import UnreadableFileError
from mien.media.clean_copies import write_photo
from mien.media.images import Box, iou
from mien.media.photo.decoding import decoding
from mien.media.photo.reader import PhotoSource, as_photo
from mien.models.base import Face
from mien.models.catalogue import ModelChoice
from mien.models.loading import load
from mien.models.pipeline.finder import View, embed_faces, find_faces
from mien.models.pipeline.portrait import portrait
from mien.render.blur.covering import Cover, is_part_of, paint
from mien.render.blur.records import Style
from mien.render.blur.search import PROBABLY_A_FACE, SAME_SPOT, close_up, spots_in_photo
from mien.render.blur.selection import Selection
from mien.render.blur.sheet import Visible
from mien.render.blur.targets import Stamp, check_unchanged, stamp_of

_MAY_HAVE_FRAMES = (".gif", ".webp", ".png", ".avif", ".tif", ".tiff")


@dataclass(frozen=True)
class Findings:
    stamp: Stamp
    faces: list[Face]  # those that a scan finds, and fainter ones
    others: list[Cover]
    description: Any


@dataclass(frozen=True)
class PhotoPlan:
    source: PhotoSource
    stamp: Stamp
    out: Path
    style: Style
    covers: list[Cover]
    visible: list[tuple[Box, str | None]]

    @property
    def hidden(self) -> int:
        return sum(cover.face for cover in self.covers)


def search_photo(
    choice: ModelChoice, describe: Callable[..., Any] | None, source: PhotoSource
) -> Findings:
    """`describe` is a selection's; without one, it does not matter who is in the photo."""
    stamp, model, photo = stamp_of(source), load(choice), as_photo(source)
    view, recognise = View.of(photo), describe is not None
    image = view.pixels if view.scale == 1 else photo.pixels()
    faces, doubtful, others = find_faces(model, view), [], []
    for spot in spots_in_photo(model, image):
        is_known = any(iou(spot.box, face.box) > SAME_SPOT for face in faces)
        is_face = spot.score >= PROBABLY_A_FACE and not is_known
        is_face &= not any(_is_a_view_of(spot.box, spot.turn, face) for face in faces)
        if is_face and recognise:
            closer = close_up(model, image, spot.box, spot.turn)
            doubtful += embed_faces(model, image, [closer or spot])
        others.append(Cover(spot.box, is_face and not recognise))
    faces += doubtful
    return Findings(stamp, faces, others, describe(view, faces) if describe else None)


def plan_photo(
    source: PhotoSource, out: Path, style: Style, found: Findings, selection: Selection | None
) -> PhotoPlan:
    faces = found.faces
    if selection is None:
        return PhotoPlan(
            source,
            found.stamp,
            out,
            style,
            [*(Cover(f.box, True) for f in faces), *found.others],
            [],
        )
    judged = list(zip(faces, selection.in_photo(found.description, faces), strict=True))
    hidden = [Cover(face.box, True) for face, verdict in judged if not verdict.shown]
    visible = [(face.box, verdict.name) for face, verdict in judged if verdict.shown]
    others = [
        spot
        for spot in found.others
        if not selection.only or any(iou(spot.box, face.box) > SAME_SPOT for face in hidden)
    ]
    return PhotoPlan(source, found.stamp, out, style, hidden + others, visible)


def write_copy(plan: PhotoPlan) -> list[Visible]:
    """Write the copy, and return the faces that it shows, cut from its own pixels."""
    photo = as_photo(plan.source)
    pixels = photo.pixels().copy()
    check_unchanged(plan.source, plan.stamp)
    paint(pixels, photo.size, plan.covers, [box for box, _ in plan.visible], plan.style)
    write_photo(pixels, plan.out, photo.profile)
    return [Visible(plan.out, name, portrait(pixels, box)) for box, name in plan.visible]


def left_out(path: Path | None) -> str | None:
    """What a copy lacks that a viewer shows of the original."""
    if path is not None and path.suffix.lower() in _MAY_HAVE_FRAMES:
        with suppress(UnreadableFileError), decoding(), PIL.Image.open(path) as image:
            if getattr(image, "is_animated", False):
                return "it has several frames or pages, and the copy has only the first"
    return None


def _is_a_view_of(box: Box, turn: int, face: Face) -> bool:
    """Turned on its side, a mouth or a whole head often looks like a face to the detector."""
    return bool(turn) and is_part_of(Cover(box, False), face.box)
