"""Ask about the pairs of people whose answers would settle the most."""

from mien.library.db.store import Store
from mien.library.records import Question

# An answer settles the smaller group, or the unnamed one if the other has a name.
_CANDIDATES = """
    SELECT a.person, b.person, a.id, b.id, likelihood,
        CASE WHEN a.person IN (SELECT person FROM names) THEN theirs.faces
            WHEN b.person IN (SELECT person FROM names) THEN ours.faces
            ELSE min(ours.faces, theirs.faces) END AS settles
    FROM doubts CROSS JOIN faces AS a ON a.id = face CROSS JOIN faces AS b ON b.id = other
        CROSS JOIN groups AS ours ON ours.person = a.person
        CROSS JOIN groups AS theirs ON theirs.person = b.person
    WHERE a.person != b.person AND NOT (a.person IN (SELECT person FROM names)
        AND b.person IN (SELECT person FROM names))
    ORDER BY likelihood * settles DESC, ours.faces + theirs.faces DESC, a.id, b.id"""
# The pair was kept apart, or a face of one was rejected from the other, or they share a photo.
_ANSWERED = """
    SELECT 1 FROM apart WHERE (person, other) IN (VALUES (?1, ?2), (?2, ?1))
    UNION ALL SELECT 1 FROM rejections CROSS JOIN faces ON face = id
        WHERE (faces.person, rejections.person) IN (VALUES (?1, ?2), (?2, ?1))
    UNION ALL SELECT 1 FROM faces AS a JOIN faces AS b USING (picture)
        WHERE a.person = ?1 AND b.person = ?2
            AND (a.start IS NULL OR a.start < b.end AND b.start < a.end)
    LIMIT 1"""


def questions(store: Store, limit: int | None) -> list[Question]:
    """Ranked by the faces that an answer settles, times the chance that it changes anything."""
    ranked: list[Question] = []
    seen = set()
    for row in store.rows(_CANDIDATES):
        if len(ranked) == limit:
            break
        pair = frozenset(row[:2])
        if pair not in seen and not store.value(_ANSWERED, *pair):
            ranked.append(Question(*row))
        seen.add(pair)
    return ranked
