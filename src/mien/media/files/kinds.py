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
    | _suffixes("avif bmp gif j2k jp2 jpf jpx jxl pbm pgm png pnm ppm tif tiff webp")
)
# Not .ts, which is far more often TypeScript.
VIDEO_SUFFIXES = _suffixes(
    "3g2 3gp 3gpp asf avi divx dv f4v flv m1v m2t m2ts m2v m4v mkv mod mov mp4 mpe mpeg mpg mts "
    "mxf ogv qt rm rmvb tod vob vro webm wmv"
)
# Pictures and videos that mien has no decoder for. A scan counts them, so that none goes unseen.
UNSUPPORTED_SUFFIXES = _suffixes(
    "afphoto ari bay bpg braw cap dcs dds djvu dpx drf eip exr flif fpx gpr hdp hdr insp insv jls "
    "jng jxr kra mdc ora pcd pct pcx pic pict psb psd psp pspimage pxn qoi r3d rwz sgi tga wdp xcf "
    "264 265 360 amv dav h264 h265 hevc mjpeg mjpg ogm wtv y4m"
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
