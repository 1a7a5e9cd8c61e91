"""The release that this is; the build reads it from here."""

__version__ = "0.2.0"
