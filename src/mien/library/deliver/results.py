"""Deliver the results of a search as real files."""

from pathlib import Path

from mien.errors import MienError
from mien.library.db.guard import refuse_indexed
from mien.library.db.store import Store
from mien.library.deliver import archives
from mien.library.deliver.copies import Order, copy_shots
from mien.library.deliver.forms import Form
from mien.library.deliver.ledger import Ledger
from mien.library.deliver.shots import Enrolled, shots_of
from mien.library.records import Exported
from mien.library.search.query import Query
from mien.progress import Progress


def deliver(
    store: Store,
    query: Query,
    folder: Path | None,
    archive: Path | None,
    form: Form,
    progress: Progress,
) -> Exported:
    """A folder only ever gains files. A zip is made to hold what matches and nothing else."""
    shots, left_out = shots_of(store, query, Enrolled(store))
    result = Exported(left_out=left_out)
    if archive and shots:
        if archive.is_dir():
            raise MienError(f"{archive} is a folder. Give the zip a name, such as photos.zip.")
        refuse_indexed(store, archive)
        with Ledger(store, archive.parent, result) as ledger:
            archives.zip_shots(
                ledger, [Order(archive, shots, stay=_gone(store, query))], form, progress
            )
        if refused := [one.reason for one in result.skipped if one.path == archive]:
            raise MienError(f"Cannot write {archive}: {refused[0]}. Choose another name.")
    if folder:
        with Ledger(store, folder, result) as ledger:
            copy_shots(ledger, [Order(folder, shots)], form, progress)
    return result


def _gone(store: Store, query: Query) -> set[int]:
    """The pictures that would match if their files were at hand."""
    condition = query.condition(at_hand=False)
    return set(store.column(f"SELECT picture FROM files WHERE {condition.text}", *condition.values))
