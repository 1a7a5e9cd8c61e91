"""Check what an export is asked to do, and run its parts."""

from dataclasses import dataclass, fields
from pathlib import Path

from mien.errors import MienError
from mien.library.db.store import Store
from mien.library.deliver.folders import Mode, export_folders
from mien.library.deliver.forms import Form
from mien.library.deliver.ledger import Ledger
from mien.library.deliver.table import export_csv
from mien.library.records import Exported
from mien.progress import Progress

# Each option that means nothing alone, with those of which it needs one.
_NEEDS = {
    "confirmed": ("xmp",),
    "copy": ("folders",),
    "zip": ("folders",),
    "within": ("folders", "portraits"),
    "jpeg": ("copy", "zip", "portraits"),
    "max_size": ("copy", "zip", "portraits"),
}


@dataclass(frozen=True)
class Request:
    """The arguments of `Library.export`."""

    xmp: bool
    confirmed: bool
    csv: Path | None
    folders: Path | None
    copy: bool
    zip: bool
    portraits: Path | None
    within: list[Path]
    jpeg: bool
    max_size: int | None

    def __post_init__(self) -> None:
        for option, others in _NEEDS.items():
            if getattr(self, option) and not any(getattr(self, other) for other in others):
                raise MienError(f"`{option}` goes with {' or '.join(f'`{o}`' for o in others)}.")
        if not (self.xmp or self.csv or self.folders or self.portraits):
            raise MienError("Say what to export: `xmp`, `csv`, `folders` or `portraits`.")
        if self.copy and self.zip:
            raise MienError("Give `copy` or `zip`, not both.")


def export(store: Store, request: Request, dry_run: bool, progress: Progress) -> Exported:
    result, form = Exported(), Form.of(request.jpeg, request.max_size)
    if request.csv:
        export_csv(store, request.csv, result, dry_run)
    if request.folders:
        mode: Mode = "zip" if request.zip else "copy" if request.copy else "link"
        with Ledger(store, request.folders, result, dry_run) as ledger:
            export_folders(ledger, mode, form, request.within, progress)
    if request.portraits:
        from mien.library.deliver.portraits import export_portraits

        with Ledger(store, request.portraits, result, dry_run) as ledger:
            export_portraits(ledger, form, request.within, progress)
    if request.xmp:
        from mien.library.metadata.exporting import export_xmp

        sidecars = export_xmp(store, dry_run, progress, confirmed=request.confirmed)
        for field in fields(result):
            getattr(result, field.name).extend(getattr(sidecars, field.name))
    return result
