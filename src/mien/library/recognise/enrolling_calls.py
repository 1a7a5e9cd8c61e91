"""The method of `Library` that learns names from sorted photos."""

from collections.abc import Mapping
from typing import Any

from mien.library.db.session import Calls, StrPath
from mien.library.records import (
    ScanReport,
)
from mien.library.scan.calls import choose_workers
from mien.progress import Progress, silent


class Enrolling(Calls):
    def enroll(
        self,
        source: StrPath | Mapping[str, Any],
        *,
        jobs: int | None = None,
        progress: Progress = silent,
    ) -> ScanReport:
        """Learn names from a folder for each person, or from a map of names to photos or arrays."""
        from mien.library.recognise.enrolling import enroll

        return enroll(self._session, source, choose_workers(jobs), progress)
