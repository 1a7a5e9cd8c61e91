"""Which person of the library a name in a folder or list means."""

from collections.abc import Collection, Iterable

from mien.datasets.class_list import label_key
from mien.library.corrections.enrolments import Enrolment
from mien.library.db import naming
from mien.library.db.pictures.vectors import load_faces
from mien.library.db.session import stored_thresholds
from mien.library.db.store import CONFIRMED, LIST, Store, listed
from mien.library.recognise.enrolment.sources import Filed

_MOST_COMPARED = 200  # of a namesake's faces


def known_as(
    store: Store, who: Filed, earlier: Iterable[Enrolment], pictures: list[int]
) -> int | None:
    """The person whom `who` surely means, whatever they have been renamed to since.

    `earlier` are the enrolments under this name and id, from the same source or of these pictures.
    """
    for enrolment in earlier:
        if (person := enrolment.person or enrolment.withdrawn_from) and naming.name_of(
            store, person
        ):
            return person
    namesakes = _namesakes(store, who)
    if same := [person for person, label in namesakes.items() if label == who.label_key]:
        return same[0] if len(same) == 1 else None
    if namesakes:
        return next(iter(namesakes)) if len(namesakes) == 1 and not who.label else None
    return store.value(
        f"""SELECT person FROM spellings WHERE key = ?
        AND person IN (SELECT person FROM faces WHERE picture IN {LIST})""",
        who.key, listed(pictures),
    )  # fmt: skip


def namesake_meant(
    store: Store, who: Filed, faces: list[int], taken: Collection[int | None], is_alone: bool
) -> int | None:
    """Where the name and the id leave it open: the namesake whom these faces show.

    Failing that, the one namesake without an id, if `who` `is_alone` in the list with that name.
    """
    free = {one: label for one, label in _namesakes(store, who).items() if one not in taken}
    if not free:
        return None
    thresholds, own = stored_thresholds(store), load_faces(store, f"id IN {LIST}", listed(faces))
    scores = {}
    for person in free:
        some = f"SELECT id FROM faces WHERE person = ? AND {CONFIRMED} LIMIT {_MOST_COMPARED}"
        theirs = load_faces(store, f"id IN ({some})", person)
        if theirs.quality.any():
            scores[person] = thresholds.scores(own.vectors, theirs.vectors).max()
    if scores and max(scores.values()) >= thresholds.identify_among(len(scores)):
        return max(scores, key=scores.__getitem__)
    unlisted = [person for person, label in free.items() if label is None]
    return unlisted[0] if is_alone and len(unlisted) == 1 else None


def _namesakes(store: Store, who: Filed) -> dict[int, str | None]:
    rows = store.rows("SELECT person, label FROM people WHERE key = ? ORDER BY person", who.key)
    return {person: label_key(label) if label else None for person, label in rows}
