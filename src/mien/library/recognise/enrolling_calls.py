"""The method of `Library` that learns names from sorted photos, and what it returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from mien.library.db.session import Calls, StrPath
from mien.library.records import Skipped
from mien.library.scan.calls import choose_workers
from mien.library.scan.records import ScanReport
from mien.progress import Progress, silent


@dataclass(frozen=True)
class EnrolmentReport(ScanReport):
    """A `ScanReport` whose `skipped` also lists bad rows, and photos that are not enrolled.

    Attributes
    ----------
    enrolled : int
        How many people have a photo enrolled by this call.
    warnings : list of Skipped
        Photos that were enrolled but deserve a look: a poor portrait, two people under one name,
        one person under two, or a list whose encoding had to be guessed.
    """

    enrolled: int = 0
    warnings: list[Skipped] = field(default_factory=list)


class Enrolling(Calls):
    def enroll(
        self,
        source: StrPath | Mapping[str, Any],
        *,
        jobs: int | None = None,
        progress: Progress = silent,
    ) -> EnrolmentReport:
        """Learn names from photos. It waits its turn if a scan or another `enroll` is running.

        Enrolling a folder or list again follows the changes in it, and never overrules what the
        user has said of a face.

        Parameters
        ----------
        source : path or mapping
            A folder with one folder for each person, a folder of photos named after people, or a
            CSV list with the columns `name`, `photo` and, if wanted, `id`. Or a mapping from each
            name to one or several of: a path, bytes, an open file, an image, a `Face`, an
            embedding. A `Face` or an embedding has no pixels, so a change of model loses it.
        jobs : int, optional
            Workers; by default one a core.
        progress : callable

        Returns
        -------
        EnrolmentReport

        Raises
        ------
        NotFoundError
            If a path does not exist.
        MienError
            If the source is none of the above, or an embedding is from another model.

        Examples
        --------
        >>> library.enroll("known").enrolled
        1
        >>> library.enroll({"Ada": mien.detect("a.jpg")[0]}).skipped
        []
        """
        from mien.library.recognise.enrolment.enrolling import enroll

        return enroll(self._session, source, choose_workers(jobs), progress)
