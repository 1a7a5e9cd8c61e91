"""The method of `Library` that learns from the names."""

from typing import TYPE_CHECKING

from mien.library.db.session import Calls, StrPath
from mien.progress import Progress, silent

if TYPE_CHECKING:
    from mien.library.curate.adapt import Adapted


class Adapting(Calls):
    def adapt(
        self,
        folder: StrPath | None = None,
        *,
        general: StrPath | None = None,
        steps: int | None = None,
        progress: Progress = silent,
    ) -> "Adapted":
        """Learn from a folder for each person, or else from the confirmed faces.

        The library moves to the new model only if that is better on people held out of training.
        """
        from mien.library.curate.adapt import adapt

        return adapt(self._session, folder, general=general, steps=steps, progress=progress)
