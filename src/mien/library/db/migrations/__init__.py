"""Create a library, and bring an older one to the current format.

The files in `schema/` define format 2. A later format N adds a module `to_N` here, whose
`migrate(store)` runs on new libraries too, so that each table is defined once.
"""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from mien.library.db.store import APPLICATION_ID, Store

FORMAT = 2

_SCHEMA_FORMAT = 2
_SCHEMA = Path(__file__).parent.parent / "schema"


def create_tables(store: Store) -> None:
    with store.writing():
        if store.value("SELECT 1 FROM sqlite_master"):  # another process was quicker
            return
        # The triggers in totals.sql need the tables of the others.
        for path in sorted(_SCHEMA.glob("*.sql"), key=lambda path: (path.stem == "totals", path)):
            store.run_script(path)
        store.run(f"PRAGMA application_id = {APPLICATION_ID}")
        _run_migrations(store, _SCHEMA_FORMAT)


def migrate(store: Store, keep_copy: Callable[[Store], None]) -> None:
    """Run the missing migrations in one transaction, after `keep_copy` has saved the old file."""
    store.run("PRAGMA foreign_keys = OFF")  # or rebuilding a table would empty those that cite it
    try:
        with store.spilling(), store.writing():
            if (found := store.value("PRAGMA user_version")) < FORMAT:
                keep_copy(store)
                _run_migrations(store, found)
    finally:
        store.run("PRAGMA foreign_keys = ON")


def _run_migrations(store: Store, found: int) -> None:
    for number in range(found + 1, FORMAT + 1):
        import_module(f"{__name__}.to_{number}").migrate(store)
    store.run(f"PRAGMA user_version = {FORMAT}")
