"""The methods of `Library` that name people in new files."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from mien.library.arguments import flat
from mien.library.db.session import Calls, StrPath, absolute
from mien.library.records import (
    Identified,
)
from mien.progress import Progress, silent

if TYPE_CHECKING:
    from mien.media.photo.reader import PhotoSource


class Identifying(Calls):
    def identify(
        self,
        *files: "PhotoSource | Iterable[PhotoSource]",
        out: StrPath | None = None,
        force: bool = False,
        progress: Progress = silent,
    ) -> list[Identified]:
        """Name the faces in photos, arrays or videos; store nothing. `out` gets a drawn copy."""
        from mien.library.recognise.identifying import identify

        return identify(self._session, flat(files), absolute(out) if out else None, force, progress)
