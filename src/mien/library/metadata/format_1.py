"""Make up a record for a file that was last read or exported under library format 1.

That format kept, for each picture and not for each file, only the names that were not to be
imported (`echoes`): those of the last export, and those left behind by a replaced picture.
"""

from mien.library.db.pictures import shots
from mien.library.db.pictures.places import Place, places_of
from mien.library.db.store import Store
from mien.library.metadata.listed_names import Listed, is_sidecar
from mien.library.metadata.mentions import Mention
from mien.media.images import iou
from mien.media.metadata.reader import Tags
from mien.media.metadata.regions import as_written

_EXPORTED_AT = 0.8  # an export wrote a face's own box, which a new model moves only a little


def assumed_mentions(store: Store, picture: int, tags: Tags, names: list[Listed]) -> list[Mention]:
    """What the metadata must have held then. It is empty for a picture that is new."""
    imported = dict(
        store.rows("SELECT face, key FROM tags JOIN faces ON id = face WHERE picture = ?", picture)
    )
    captions = store.column("SELECT key FROM captions WHERE picture = ?", picture)
    echoes = store.rows("SELECT key, x, y, w, h FROM echoes WHERE picture = ?", picture)
    if not (imported or captions or echoes) or (
        not echoes and shots.other_versions(store, picture)
    ):
        return []
    exported = {
        face: echo[0]
        for face, place in places_of(store, picture).items()
        for echo in echoes
        if iou(place.box, echo[1:]) >= _EXPORTED_AT
    }
    found = []
    for one in names:
        is_echo = any(
            key == one.key
            and (Place(tuple(box)).likeness(Place(one.region.box)) if one.region else not box[2])
            for key, *box in echoes
        )
        if one.in_sidecar and exported.get(one.face or 0) == one.key:
            found.append(one.mention("exported", since=0))
        elif is_echo:
            found.append(one.mention("stale", face=None))
        elif one.face in exported and not one.in_force:
            found.append(one.mention("hidden"))
        elif one.face not in exported and one.key == imported.get(one.face):
            found.append(one.mention("tag", since=0))
    return found + _missing(store, picture, tags, names, exported, imported, captions)


def _missing(
    store: Store,
    picture: int,
    tags: Tags,
    names: list[Listed],
    exported: dict[int, str],
    imported: dict[int, str],
    captions: list[str],
) -> list[Mention]:
    """The names that have gone since. With copies, one may never have been in this file."""
    ((*size, files),) = store.rows(
        """SELECT width, height, (SELECT count(*) FROM files WHERE picture = id AND NOT missing)
        FROM pictures WHERE id = ?""",
        picture,
    )
    listing = next((one for one in tags.listings if one.has_region_list), tags.listings[0])
    now = {(one.face, one.key) for one in names if one.in_force}
    is_whole_list, missing = files == 1 and listing.has_region_list, []
    for face, place in places_of(store, picture).items():
        box = as_written(place.box, (size[0], size[1]), listing.orientation)
        is_here = files == 1 or any(one.face == face and one.in_force for one in names)
        if face in exported:
            if (face, exported[face]) not in now and is_here and is_sidecar(listing.source):
                missing.append(Mention(listing.source, exported[face], box, "exported", face))
        elif face in imported and (face, imported[face]) not in now and is_whole_list:
            missing.append(Mention(listing.source, imported[face], box, "tag", face))
    if files == 1 and tags.names:
        gone = [key for key in captions if (None, key) not in now]
        missing += [Mention(listing.source, key, None, "tag") for key in gone]
    return missing
