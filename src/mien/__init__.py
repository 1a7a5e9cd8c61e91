"""Find who is in photos and videos, on your own computer."""

from mien._lazy import lazy_attributes

_HOMES = {
    "Library": ".library.library",
    "MienError": ".errors",
    "NoFaceError": ".errors",
    "Face": ".models.base",
    "Comparison": ".tools.faces",
    "compare": ".tools.faces",
    "detect": ".tools.faces",
    "verify": ".tools.faces",
    "evaluate": ".tools.evaluation",
    "find_motion": ".tools.motion",
    "stabilize": ".tools.stabilize",
}
__all__ = sorted(_HOMES)
__getattr__ = lazy_attributes(__name__, _HOMES)
