"""The methods of `Library` that check the names."""

from mien.datasets.audit_records import AuditReport
from mien.library.curate.records import Flags
from mien.library.db.session import Calls, StrPath
from mien.progress import Progress, silent


class Auditing(Calls):
    def audit(
        self,
        folder: StrPath | None = None,
        *,
        clean: StrPath | None = None,
        html: StrPath | None = None,
        force: bool = False,
        progress: Progress = silent,
    ) -> AuditReport:
        """Find likely wrong names. No photo is moved and the library is not changed.

        Parameters
        ----------
        folder : path, optional
            Holds one folder of photos for each person. By default the library's named people
            are checked, but for faces and findings that the user has already confirmed.
        clean : path, optional
            A new or empty folder, to be filled with links to the photos that pass.
        html : path, optional
            A page to write, with each flagged face beside the people it is compared with. Only
            its owner can read it.
        force : bool
            Replace `html` if it exists.
        progress : callable
            Called with the stage, how much is done, and the total.

        Returns
        -------
        AuditReport

        Raises
        ------
        MienError
            If there is no one to check, or `clean` or `html` is in use.

        Examples
        --------
        >>> library.name(1, "Grace")
        1
        >>> library.audit().photos
        []
        """
        from mien.library.curate.audit import audit

        return audit(self._session, folder, clean=clean, html=html, force=force, progress=progress)

    def suspects(self) -> Flags:
        """What `audit` flags in the library, by the ids of faces and people.

        Returns
        -------
        Flags
            Empty where no one has a name.
        """
        from mien.library.curate.flags import flags

        return flags(self._store)
