"""The methods of `Library` that write results out."""

from mien.errors import MienError
from mien.library.db.session import Calls, StrPath, absolute
from mien.library.records import (
    Exported,
)
from mien.progress import Progress, silent


class Delivering(Calls):
    def export(
        self,
        *,
        xmp: bool = False,
        csv: StrPath | None = None,
        folders: StrPath | None = None,
        dry_run: bool = False,
        progress: Progress = silent,
    ) -> Exported:
        """Write XMP sidecars beside the photos, a CSV table, or a folder of links for each name."""
        from mien.library.deliver.folders import export_folders
        from mien.library.deliver.table import export_csv
        from mien.library.metadata import exporting

        if not (xmp or csv or folders):
            raise MienError("Say what to export: --xmp, --csv FILE or --folders DIR.")
        parts = [export_csv(self._store, absolute(csv), dry_run)] if csv else []
        if folders:
            parts.append(export_folders(self._store, absolute(folders), dry_run))
        if xmp:
            parts.append(exporting.export_xmp(self._store, dry_run, progress))
        return Exported(
            [path for part in parts for path in part.written],
            [skip for part in parts for skip in part.skipped],
        )
