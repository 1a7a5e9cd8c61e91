"""Names and dates in EXIF, XMP and the sidecars of other programs."""
