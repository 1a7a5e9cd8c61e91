"""Hand what was said of a face on to the same face in a cropped or retouched picture."""

import json
from collections.abc import Mapping

import numpy as np

from mien.library.db.history import copy_history
from mien.library.db.registry import STATEMENT_TABLES
from mien.library.db.store import LIST, PRESENT, SPOKEN_FACES, Store, listed
from mien.library.db.vectors import load_faces
from mien.numeric.neighbours import nearest

_SAME_SHOT = 0.9  # cosine; two photos of one person hardly ever reach it


def inherit_from_vanished(store: Store) -> None:
    """Match the new faces against those that were spoken of, and whose picture is gone."""
    gone = store.column(f"SELECT id FROM faces WHERE id IN ({SPOKEN_FACES}) AND NOT {PRESENT}")
    if not gone:
        return
    # A new face may have a tag already, and the user's word overrules that as it did before.
    new = load_faces(
        store,
        """NOT settled AND person IS NULL AND id NOT IN (SELECT face FROM ignored)
        AND id NOT IN (SELECT face FROM assignments) AND id NOT IN (SELECT face FROM rejections)""",
    )
    if not new.quality.any():
        return
    old = load_faces(store, f"id IN {LIST}", listed(gone))
    if not old.quality.any():
        return
    # Of several matches the latest counts, since it may have been corrected once more.
    cosines, found = nearest(new.vectors, old.vectors, 4)
    latest = np.where(cosines >= _SAME_SHOT, old.ids[found], 0).max(axis=1)
    heirs = zip(new.ids.tolist(), latest.tolist(), strict=True)
    copy_statements(store, {heir: face for heir, face in heirs if face})


def copy_statements(store: Store, sources: Mapping[int, int]) -> None:
    """Say of each face what was said of its source, in the undo history too."""
    pairs = "(SELECT CAST(key AS INTEGER) AS heir, value AS source FROM json_each(?))"
    given = json.dumps(sources)
    for table in STATEMENT_TABLES:
        columns = [column for column in store.columns(table) if column != "face"]
        store.run(
            f"""INSERT OR IGNORE INTO {table} ({", ".join(["face", *columns])})
            SELECT {", ".join(["heir", *columns])} FROM {pairs} JOIN {table} ON face = source""",
            given,
        )
    copy_history(store, sources)
