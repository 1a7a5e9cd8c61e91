"""Erase a forgotten person's name from the record of metadata, so that it stays forgotten."""

from collections.abc import Sequence

from mien.library.db.store import LIST, Store, listed
from mien.library.metadata.mentions import ERASED


def erase_mentions(
    store: Store, people: Sequence[int], faces: Sequence[int], keys: Sequence[str]
) -> None:
    """Call it while the faces still exist. `keys` are names that no one else has.

    Each mention keeps its place and loses its name. So the name is no news when the sidecar is
    read again, wherever it has gone, and the next export takes it out.
    """
    store.run(
        f"""UPDATE mentions SET key = '{ERASED}', face = NULL, person = NULL,
            role = iif(role = 'tag' AND x NOT NULL, 'exported', role)
        WHERE person IN {LIST} OR face IN {LIST} OR key IN {LIST}""",
        listed(people), listed(faces), listed(keys),
    )  # fmt: skip


def exported_keys(store: Store, people: Sequence[int], faces: Sequence[int]) -> list[str]:
    """The former names of a person that exports wrote, and that are no one else's now."""
    return store.column(
        f"""SELECT key FROM mentions
            WHERE role = 'exported' AND (person IN {LIST} OR face IN {LIST})
        UNION SELECT key FROM faces JOIN echoes USING (picture, x, y, w, h) WHERE id IN {LIST}
        EXCEPT SELECT key FROM spellings EXCEPT SELECT '{ERASED}'""",
        listed(people), listed(faces), listed(faces),
    )  # fmt: skip
