"""Find who is in photos and videos, on your own computer."""

from mien._lazy import lazy_attributes

_HOMES = {
    "Library": ".library.library",
    "MienError": ".errors",
}
__all__ = sorted(_HOMES)
__getattr__ = lazy_attributes(__name__, _HOMES)
