"""Which files are photos and videos, by name. Imports nothing heavy."""

from typing import Literal, TypeAlias

Kind: TypeAlias = Literal["photo", "video"]


def _suffixes(names: str) -> frozenset[str]:
    return frozenset(f".{name}" for name in names.split())


JPEG_SUFFIXES = _suffixes("jpg jpeg jpe jfif mpo")
HEIF_SUFFIXES = _suffixes("heic heif hif")
RAW_SUFFIXES = _suffixes(
    "3fr arw cr2 cr3 crw dcr dng erf fff iiq k25 kdc mef mos mrw nef nrw orf pef raf raw rw2 rwl "
    "sr2 srf srw x3f"
)
PHOTO_SUFFIXES = (
    JPEG_SUFFIXES
    | HEIF_SUFFIXES
    | RAW_SUFFIXES
    | _suffixes("avif bmp gif pbm pgm png pnm ppm tif tiff webp")
)
# Not .ts, which is far more often TypeScript.
VIDEO_SUFFIXES = _suffixes(
    "3g2 3gp asf avi dv flv m2t m2ts m4v mkv mov mp4 mpeg mpg mts mxf ogv vob webm wmv"
)
KINDS: dict[str, Kind] = {
    **dict.fromkeys(PHOTO_SUFFIXES, "photo"),
    **dict.fromkeys(VIDEO_SUFFIXES, "video"),
}


def suffix_of(name: str) -> str:
    """The extension in lower case, with its dot; empty if there is none."""
    _, dot, extension = name.rpartition(".")
    return dot + extension.lower() if dot else ""


def kind_of(name: str) -> Kind | None:
    """Whether a file name or path is a photo's, a video's, or neither."""
    return KINDS.get(suffix_of(name))
