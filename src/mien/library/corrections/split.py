"""Separate a person who is really several."""

import logging

import numpy as np

from mien.errors import MienError
from mien.library.browse import listing
from mien.library.corrections.person_corrections import separate
from mien.library.db import naming
from mien.library.db.history import step
from mien.library.db.session import Session
from mien.library.db.store import CONFIRMED, Store
from mien.library.db.vectors import load_faces
from mien.library.records import Person
from mien.people.linkage import Rows
from mien.people.splitting import split_faces

logger = logging.getLogger(__name__)

_MOST_PARTS = 100


def split(session: Session, who: int | str, into: int | None = None) -> list[Person]:
    """Return the parts. The first keeps the id and the name."""
    if into is not None and not 2 <= into <= _MOST_PARTS:
        raise MienError(f"A person is split into 2 to {_MOST_PARTS} parts; got {into}.")
    store = session.store
    with store.writing():
        person = naming.find_person(store, who)
        label = naming.label_of(store, person)
        table = load_faces(store, "person = ?", person)
        measured = table.vectors.any(axis=1)
        if measured.sum() < (into or 2):
            raise MienError(
                f"{label} has too few faces ({measured.sum()}) to split into {into or 2}."
            )
        labels = split_faces(table.vectors[measured], into)
        if not labels.any():
            raise MienError(
                f"The faces of {label} look like one person, so nothing was changed. "
                "To split them all the same, say how many people they are (--into)."
            )
        parts = [table.ids[measured][labels == part] for part in np.unique(labels)]
        _, *leaving = _strongest_claim_first(store, person, parts)
        with step(store, f"split {label}"):
            ids = separate(store, person, [part.tolist() for part in leaving])
    everyone = {found.id: found for found in listing.people(store)}
    return [everyone[number] for number in ids if number in everyone]  # files may be missing


def _strongest_claim_first(store: Store, person: int, parts: list[Rows]) -> list[Rows]:
    """The name stays with the faces that the user assigned, else confirmed, else with the most."""
    assigned = store.column("SELECT face FROM vouches WHERE person = ? AND how = 'assign'", person)
    confirmed = store.column(f"SELECT id FROM faces WHERE person = ? AND {CONFIRMED}", person)

    def claim(part: Rows) -> tuple[int, ...]:
        return np.isin(part, assigned).sum(), np.isin(part, confirmed).sum(), len(part)

    ranked = sorted(parts, key=claim, reverse=True)
    if moved := sum(claim(part)[1] for part in ranked[1:]):
        logger.warning("Confirmed faces that lose the name: %d. `mien undo` gives it back.", moved)
    return ranked
