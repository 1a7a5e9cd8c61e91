"""The methods of `Library` that check the names and learn from them."""

from typing import TYPE_CHECKING

from mien.library.db.session import Session, StrPath
from mien.library.records import Person
from mien.progress import Progress, silent

if TYPE_CHECKING:
    from mien.datasets.audit import AuditReport
    from mien.library.curate.adapt import Adapted


class Curating:
    _session: Session

    def audit(
        self,
        folder: StrPath | None = None,
        *,
        clean: StrPath | None = None,
        html: StrPath | None = None,
        force: bool = False,
        progress: Progress = silent,
    ) -> "AuditReport":
        """Find likely wrong names in a folder for each person, or else in the library.

        `clean` gets links to the photos that pass, and `html` a report with the faces.
        """
        from mien.library.curate.audit import audit

        return audit(self._session, folder, clean=clean, html=html, force=force, progress=progress)

    def split(self, person: int | str, into: int | None = None) -> list[Person]:
        """Separate a group that mixes people. The first part keeps the id and the name."""
        from mien.library.corrections.split import split

        return split(self._session, person, into)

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
