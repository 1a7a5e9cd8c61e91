"""Notice regions that an editor copied unchanged into a cropped or turned picture.

They now lie on the wrong faces, and importing one would confirm a face as someone else.
"""

from mien.library.db.pictures import shots
from mien.library.metadata import mentions
from mien.library.metadata.comparing import Comparison
from mien.library.metadata.listed_names import Listed
from mien.media.images import Box
from mien.media.metadata.reader import Listing
from mien.media.metadata.regions import same_shape
from mien.media.orientation import turned_size

_OFF_CENTRE = 0.25  # of a region's side; other programs frame a face more or less tightly


def stale_among(comparison: Comparison, names: list[Listed]) -> set[Listed]:
    """Those of `names` whose boxes were measured on another picture."""
    regions = [one for one in names if one.region]
    if not regions:
        return set()
    listings = {id(one.listing): one.listing for one in regions}
    misfits = {key for key, listing in listings.items() if not _fits(comparison, listing)}
    stale = {one for one in regions if id(one.listing) in misfits}
    versions = [other for other, _ in shots.other_versions(comparison.store, comparison.picture)]
    for record in mentions.of_pictures(comparison.store, versions) if versions else ():
        for mention in record.mentions:
            copies = [one for one in regions if one.is_like(mention)]
            if copies and mention.face and mention.role != "stale":
                stale.update(one for one in copies if one.face != comparison.face_of(mention))
    return stale


def _fits(comparison: Comparison, listing: Listing) -> bool:
    """Judge a list by the size that it was measured on and, if that differs, by the faces."""
    store, picture = comparison.store, comparison.picture
    (upright,) = store.rows("SELECT width, height FROM pictures WHERE id = ?", picture)
    sizes = (turned_size(upright, listing.orientation), upright)  # programs state either
    if not listing.measured_on or listing.measured_on in sizes:
        return True
    faces = store.rows(
        "SELECT x, y, w, h FROM faces JOIN embeddings ON face = id WHERE picture = ?", picture
    )
    boxes = [*(region.box for region in listing.regions), *listing.unnamed]
    centred = sum(any(_is_centred(box, face) for face in faces) for box in boxes)
    if any(same_shape(listing.measured_on, size) for size in sizes):  # resized, as a rule
        return centred >= min(len(boxes), len(faces)) or centred > max(1, len(boxes) / 2)
    # It was cropped. Some editors move the boxes but keep the size; one box may fit by chance.
    return centred == len(boxes) and (centred > 1 or len(faces) == 1)


def _is_centred(box: Box, face: Box) -> bool:
    return 1 / 3 < box[2] / max(face[2], 1) < 3 and all(
        abs(box[axis] + box[axis + 2] / 2 - face[axis] - face[axis + 2] / 2)
        <= _OFF_CENTRE * max(box[axis + 2], face[axis + 2])
        for axis in (0, 1)
    )
