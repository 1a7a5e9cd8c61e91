"""Names out: write XMP sidecars that digiKam, immich and PhotoPrism read."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from mien.errors import UnreadableFileError
from mien.media.files.atomic import replacing
from mien.media.files.companions import PICASA_NAMES
from mien.media.files.kinds import KINDS
from mien.media.metadata import xmp
from mien.media.metadata.reader import read_tags
from mien.media.metadata.regions import Region, clean_name, placed, read_sidecar, same_face
from mien.media.metadata.xmp_editing import is_unchanged, replace_faces
from mien.media.metadata.xmp_people import Packet
from mien.media.orientation import Size
from mien.media.photo.reader import open_photo

_XMP_SUFFIXES = (".xmp", ".XMP", ".Xmp")


def write_sidecar(
    photo_path: Path,
    size: Size,
    orientation: int,
    regions: Sequence[Region],
    *,
    known: Callable[[Region], bool],
    dry_run: bool = False,
) -> Path | None:
    """Write a photo's named faces, and return the sidecar, or None if nothing would change.

    `size` and the boxes are in upright pixels. Named faces already in the metadata give way to
    `regions` if `known` says that the caller has seen them; everything else is kept. A sidecar
    that cannot be parsed is left alone, with an `UnreadableFileError` that names it.
    """
    own = _existing(photo_path.with_name(photo_path.name + suffix) for suffix in _XMP_SUFFIXES)
    by_stem = _existing(photo_path.with_suffix(suffix) for suffix in _XMP_SUFFIXES)
    # A new photo.jpg.xmp hides photo.xmp from other programs, so it starts as a copy of that.
    source = own or by_stem
    target = own or photo_path.with_name(photo_path.name + _XMP_SUFFIXES[0])
    if by_stem and not own and not _shares_stem(photo_path):
        target = by_stem
    packet = _load(source, size, orientation)

    wanted = list(_writable(regions, size))
    in_packet = packet.regions()
    try:
        in_force = _in_force(photo_path, [path for path in (own, by_stem) if path])
    except UnreadableFileError:  # the caller's size and orientation are all that writing needs
        in_force = in_packet
    if not (wanted or in_packet or any(map(known, in_force))):
        return None
    # This sidecar will overrule the other sources, so it takes over what only they know.
    wanted += [
        region
        for region in in_force
        if not known(region) and not any(same_face(region, r) for r in (*wanted, *in_packet))
    ]
    before = xmp.serialize(packet.rdf)
    replace_faces(packet, wanted, known)
    after = xmp.serialize(packet.rdf)
    # If a newer sidecar says something else, writing ours again makes it the newer one.
    if after == before and _alike(packet.regions(), in_force):
        return None
    if not dry_run:
        with replacing(target) as temporary:
            temporary.write_bytes(after)
    return target


def _existing(paths: Iterable[Path]) -> Path | None:
    # Probing, because listing the folder for each of its photos would take quadratic time.
    return next((path for path in paths if path.is_file()), None)


def _shares_stem(photo_path: Path) -> bool:
    """Whether `photo.xmp` also speaks for another photo or video."""
    others = (suffix for suffix in KINDS if suffix != photo_path.suffix.lower())
    spellings = (spelling for suffix in others for spelling in (suffix, suffix.upper()))
    return _existing(photo_path.with_suffix(spelling) for spelling in spellings) is not None


def _load(path: Path | None, size: Size, orientation: int) -> Packet:
    try:
        data = read_sidecar(path) if path else b""
        return Packet(data if data.strip() else xmp.EMPTY, size, orientation)
    except UnreadableFileError as error:
        raise UnreadableFileError(f"{path} was left as it is: {error}") from error


def _writable(regions: Sequence[Region], size: Size) -> Iterator[Region]:
    """The regions as they will read back: with clean names, and cut at the photo's edges."""
    width, height = size
    for name, (x, y, w, h), guessed in regions:
        box = placed((x / width, y / height, w / width, h / height), 1, size)
        if box and (name := clean_name(name)):
            yield Region(name, box, guessed)


def _in_force(photo_path: Path, sidecars: list[Path]) -> list[Region]:
    """The regions that a scan would import now."""
    photo = open_photo(photo_path)
    ini = _existing(photo_path.with_name(name) for name in PICASA_NAMES)
    return read_tags(str(photo_path), [str(p) for p in (*sidecars, ini) if p], photo).regions


def _alike(a: list[Region], b: list[Region]) -> bool:
    return len(a) == len(b) and all(any(is_unchanged(x, y) for y in b) for x in a)
