"""Ask about the pairs of people whose answers would settle the most."""

from collections.abc import Collection
from functools import cache

from mien.library.db.precedence import identities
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
    SELECT 1 FROM faces AS a CROSS JOIN faces AS b ON b.picture = a.picture AND +b.person = ?2
    WHERE a.person = ?1 AND (a.start IS NULL OR a.start < b.end AND b.start < a.end) LIMIT 1"""
_REJECTED = f"""
    SELECT 1 FROM rejections CROSS JOIN faces ON id = face
    WHERE rejections.person IN {LIST} AND +faces.person = ? LIMIT 1"""
_APART = f"SELECT 1 FROM apart WHERE person IN {LIST} AND other IN {LIST}"


def questions(store: Store, limit: int | None, about: Collection[int] | None) -> list[Question]:
    """Ranked by the faces that an answer settles, times the chance that it changes anything."""
    ranked: list[Question] = []
    seen, answers = set(), Answers(store)
    for row in store.rows(_CANDIDATES):
        if limit is not None and len(ranked) >= limit:
            break
        pair = frozenset(row[:2])
        is_wanted = pair not in seen and (about is None or not pair.isdisjoint(about))
        if is_wanted and not answers.differ(*pair):
            ranked.append(Question(*row))
        seen.add(pair)
    return ranked


class Answers:
    """What the library already says of pairs of people. It stays quick if one of them is large."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._known_as = cache(lambda person: listed(identities(store, person)))

    def differ(self, person: int, other: int) -> bool:
        """They were kept apart, a face of one was rejected from the other, or they met."""
        store, known_as = self._store, self._known_as
        size = "SELECT faces FROM groups WHERE person = ?"
        small, large = sorted((person, other), key=lambda one: store.value(size, one) or 0)
        return bool(store.value(_SEEN_TOGETHER, small, large)) or any(
            store.value(_APART, known_as(a), known_as(b)) or store.value(_REJECTED, known_as(a), b)
            for a, b in ((small, large), (large, small))
        )
