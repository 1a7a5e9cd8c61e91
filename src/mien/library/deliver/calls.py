"""The methods of `Library` that write results out."""

from mien.errors import MienError
from mien.library.db.session import Calls, StrPath, absolute
from mien.library.records import (
    Exported,
)
from mien.library.arguments import flat
from mien.library.db.guard import refuse_indexed
from mien.library.search import finding
from mien.library.search.calls import Searching
from mien.library.search.records import Findings
from mien.progress import Progress, silent


class Delivering(Calls):
    def find(self, *who: object, **options: object) -> Findings:
        """The files that show all of these people, each given by name, by id or by a photo."""
        if not (flat(who) or options):
            raise MienError("Say whom to find: a name, an id or a photo.")
        return finding.find(self._store, Searching.query(self, *who, **options))

    def check_output(self, out: StrPath) -> None:
        """Raise `MienError` if `out` is the library or one of its files."""
        refuse_indexed(self._store, absolute(out))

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
