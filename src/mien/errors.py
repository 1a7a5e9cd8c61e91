"""The errors that mien raises on purpose. Their messages are written for the user."""


class MienError(Exception):
    """Something that the user can put right; the message says what."""


class UnreadableFileError(MienError):
    """A photo, video or sidecar cannot be read; the message is the reason."""


class ModelUnavailableError(MienError):
    """The model files cannot be had."""


class LibraryError(MienError):
    """The library file cannot be opened or written."""


class DamagedLibraryError(LibraryError):
    """The file is damaged, or is no library at all."""


class ReadOnlyLibraryError(LibraryError):
    """The library or its folder may not be written."""


class StaleError(MienError):
    """The library no longer shows what the caller saw, so nothing was changed."""


class NotFoundError(MienError, LookupError):
    """No such person, face or file."""


class NoFaceError(MienError):
    """A photo that had to show a face shows none."""
