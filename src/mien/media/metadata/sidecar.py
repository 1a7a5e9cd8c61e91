"""Names out: write XMP sidecars that digiKam, immich and PhotoPrism read."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from mien.errors import UnreadableFileError
from mien.media.files.atomic import replacing
from mien.media.files.kinds import KINDS, RAW_SUFFIXES, suffix_of
from mien.media.metadata import descriptions, keywords, xmp
from mien.media.metadata.reader import Tags
from mien.media.metadata.regions import UNIT, Region, clean_name, placed, read_sidecar, same_face
from mien.media.metadata.xmp_editing import add_faces, correct_faces, state_size, turn_regions
from mien.media.metadata.xmp_people import Packet
from mien.media.orientation import Size
from mien.media.photo.reader import Photo

_XMP_SUFFIXES = (".xmp", ".XMP", ".Xmp")
_EXPORT = "mien:Export"


@dataclass(frozen=True)
class Edit:
    """What to change in the sidecars of one photo or video. Boxes are in upright pixels."""

    regions: Sequence[Region] = ()  # to be listed, if they are not yet
    corrections: Sequence[tuple[Region, str | None]] = ()  # a new name, or None to take it out
    people: Sequence[str] = ()  # to be listed with no box
    renamer: keywords.Renamer = str  # for keywords and names with no box
    export: str = ""  # a mark by which the caller will know the sidecar again


def write_sidecars(
    path: Path, photo: Photo | None, tags: Tags, edit: Edit, *, dry_run: bool = False
) -> list[Path]:
    """Apply `edit` to the file's sidecar, and its corrections to a RAW twin's as well.

    `photo` is None for a video, and `tags` is what `read_tags` gives now. Returns the sidecars
    that changed. If one cannot be parsed, none is written, and `UnreadableFileError` names it.
    """
    own = _existing(path.with_name(path.name + suffix) for suffix in _XMP_SUFFIXES)
    by_stem = _existing(path.with_suffix(suffix) for suffix in _XMP_SUFFIXES)
    sharers = _other_suffixes(path) if by_stem else set()
    target = own or path.with_name(path.name + _XMP_SUFFIXES[0])
    if by_stem and not own and not sharers:
        target = by_stem
    # A new photo.jpg.xmp hides photo.xmp from other programs, so it starts as a copy of that.
    packet = _load(own or by_stem, photo)
    contents = {}
    for other in (Path(one.path) for one in tags.listings if suffix_of(one.path) == ".xmp"):
        is_of_this_shot = sharers <= RAW_SUFFIXES or not (by_stem and other.samefile(by_stem))
        is_target = target.exists() and other.samefile(target)
        if is_of_this_shot and not is_target and (data := _corrected(_load(other, photo), edit)):
            contents[other] = data
    if data := _edited(packet, path, photo, tags, edit, is_outranked=bool(contents)):
        contents[target] = data  # last, since the newest sidecar counts
    if not dry_run:
        for sidecar, data in contents.items():
            with replacing(sidecar) as temporary:
                temporary.write_bytes(data)
    return list(contents)


def _corrected(packet: Packet, edit: Edit) -> bytes | None:
    before = xmp.serialize(packet.rdf)
    correct_faces(packet, edit.corrections)
    keywords.rename(packet.rdf, edit.renamer)
    return after if (after := xmp.serialize(packet.rdf)) != before else None


def _edited(
    packet: Packet, path: Path, photo: Photo | None, tags: Tags, edit: Edit, *, is_outranked: bool
) -> bytes | None:
    rdf, before = packet.rdf, xmp.serialize(packet.rdf)
    wanted = list(_writable(edit.regions, packet.size))
    # This sidecar will overrule the other sources, so it takes over what only they know.
    kept = [r for r in tags.regions if not any(same_face(r, old) for old, _ in edit.corrections)]
    in_force = _writable(kept, packet.size)
    carried = [r for r in in_force if not any(same_face(r, new) for new in wanted)]
    correct_faces(packet, edit.corrections)
    is_corrected = len(kept) < len(tags.regions) or xmp.serialize(rdf) != before
    has_regions = bool(wanted or is_corrected or (packet.regions() and xmp.text(rdf, _EXPORT)))
    if photo and has_regions:
        is_own = descriptions.is_made_by_mien(rdf)
        descriptions.copy_into(rdf, path, photo)
        if xmp.number(rdf, "tiff:Orientation") == photo.orientation:
            turn_regions(packet, photo.orientation)
        add_faces(packet, wanted + carried)
        state_size(packet, all_fit=_all_among(packet.regions(), wanted), is_own=is_own)
        # If a newer sidecar says something else, writing ours again makes it the newer one.
        listed = packet.regions()
        is_alike = _all_among(listed, tags.regions) and _all_among(tags.regions, listed)
        is_outranked = is_outranked or not is_alike
    keywords.rename(rdf, edit.renamer)
    keywords.add_people(rdf, filter(None, map(clean_name, edit.people)))
    if xmp.serialize(rdf) == before and not (is_outranked and has_regions):
        return None
    if edit.export:
        xmp.put(rdf, _EXPORT, edit.export)
    return xmp.serialize(rdf)


def _existing(paths: Iterable[Path]) -> Path | None:
    # Probing, because listing the folder for each of its photos would take quadratic time.
    return next((path for path in paths if path.is_file()), None)


def _other_suffixes(path: Path) -> set[str]:
    """Those of the other photos and videos that `photo.xmp` speaks for."""
    others = (suffix for suffix in KINDS if suffix != path.suffix.lower())
    return {s for s in others if _existing(map(path.with_suffix, (s, s.upper())))}


def _load(path: Path | None, photo: Photo | None) -> Packet:
    size, orientation = (photo.size, photo.orientation) if photo else (UNIT, 1)
    try:
        data = read_sidecar(path) if path else b""
        return Packet(data if data.strip() else xmp.EMPTY, size, orientation)
    except UnreadableFileError as error:
        raise UnreadableFileError(f"{path} was left as it is: {error}") from error


def _writable(regions: Sequence[Region], size: Size) -> Iterator[Region]:
    """The regions as they will read back: with clean names, and cut at the photo's edges."""
    width, height = size
    for region in regions:
        x, y, w, h = region.box
        box = placed((x / width, y / height, w / width, h / height), 1, size)
        if box and (name := clean_name(region.name)):
            yield region._replace(name=name, box=box)


def _all_among(regions: Sequence[Region], others: Sequence[Region]) -> bool:
    return all(any(same_face(region, other) for other in others) for region in regions)
