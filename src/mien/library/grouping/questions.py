"""Ask about the pairs of people whose answers would settle the most."""

from collections.abc import Collection

from mien.library.db.precedence import are_apart, rejected_from
from mien.library.db.store import LIST, Store, listed
from mien.library.grouping.records import Question

# An answer settles the smaller group, or the unnamed one if the other has a name.
_CANDIDATES = """
    SELECT a.person, b.person, a.id, b.id, likelihood,
        CASE WHEN a.person IN (SELECT person FROM people) THEN theirs.faces
            WHEN b.person IN (SELECT person FROM people) THEN ours.faces
            ELSE min(ours.faces, theirs.faces) END AS settles
    FROM candidate_pairs
        CROSS JOIN faces AS a ON a.id = face CROSS JOIN faces AS b ON b.id = other
        CROSS JOIN groups AS ours ON ours.person = a.person
        CROSS JOIN groups AS theirs ON theirs.person = b.person
    WHERE a.person != b.person AND NOT (a.person IN (SELECT person FROM people)
        AND b.person IN (SELECT person FROM people))
    ORDER BY likelihood * settles DESC, ours.faces + theirs.faces DESC, a.id, b.id"""
_SEEN_TOGETHER = """
    SELECT 1 FROM faces AS a JOIN faces AS b USING (picture) WHERE a.person = ? AND b.person = ?
        AND (a.start IS NULL OR a.start < b.end AND b.start < a.end) LIMIT 1"""


def questions(store: Store, limit: int | None, about: Collection[int] | None) -> list[Question]:
    """Ranked by the faces that an answer settles, times the chance that it changes anything."""
    ranked: list[Question] = []
    seen = set()
    for row in store.rows(_CANDIDATES):
        if limit is not None and len(ranked) >= limit:
            break
        pair = frozenset(row[:2])
        is_wanted = pair not in seen and (about is None or not pair.isdisjoint(about))
        if is_wanted and not is_answered(store, *pair):
            ranked.append(Question(*row))
        seen.add(pair)
    return ranked


def is_answered(store: Store, person: int, other: int) -> bool:
    """The pair was kept apart, or a face of one was rejected from the other, or they met."""
    holds = f"SELECT 1 FROM faces WHERE +person = ? AND id IN {LIST}"
    return bool(
        store.value(_SEEN_TOGETHER, person, other)
        or are_apart(store, person, other)
        or store.value(holds, person, listed(rejected_from(store, other)))
        or store.value(holds, other, listed(rejected_from(store, person)))
    )
