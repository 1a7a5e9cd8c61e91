"""The methods of `Library` that check the names."""

from typing import TYPE_CHECKING

from mien.library.curate.records import Suspects
from mien.library.db.session import Calls, StrPath
from mien.progress import Progress, silent

if TYPE_CHECKING:
    from mien.datasets.audit import AuditReport


class Auditing(Calls):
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

    def suspects(self) -> Suspects:
        """What `audit` finds in the library, by the ids of faces and people."""
        from mien.library.curate.suspects import suspects

        return suspects(self._store)
