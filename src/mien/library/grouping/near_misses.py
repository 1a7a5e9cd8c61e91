"""Faces that may show a person, though grouping did not give them to that person."""

from mien.library.db.precedence import rejected_from
from mien.library.db.store import Store
from mien.library.grouping.questions import Answers

_LEAST_LIKELIHOOD = 0.1

_PAIRS = f"""
    SELECT theirs.id, theirs.person, score FROM (
        SELECT other AS near, likelihood, score FROM faces CROSS JOIN candidate_pairs ON face = id
            WHERE person = ?1
        UNION ALL SELECT face, likelihood, score FROM faces CROSS JOIN candidate_pairs ON other = id
            WHERE person = ?1
    ) CROSS JOIN faces AS theirs ON theirs.id = near
    WHERE likelihood >= {_LEAST_LIKELIHOOD} AND near NOT IN (SELECT face FROM ignored)
        AND ifnull(theirs.person, 0) NOT IN (SELECT person FROM people UNION SELECT ?1)
    ORDER BY score DESC, near"""
_BESIDE = """
    SELECT 1 FROM faces AS a JOIN faces AS b USING (picture)
    WHERE a.id = ? AND b.person = ? AND a.start IS NULL"""


def near_misses(store: Store, person: int) -> list[tuple[int, float]]:
    """Faces without a name, with their cluster's score for the person, the best first."""
    scores: dict[int, float] = {}
    seen, answers = set(), Answers(store)
    for face, group, score in store.rows(_PAIRS, person):
        if group is None:
            if not store.value(_BESIDE, face, person):
                scores.setdefault(face, score)
        elif group not in seen and not answers.differ(person, group):
            faces = store.column("SELECT id FROM faces WHERE person = ? ORDER BY id", group)
            scores |= dict.fromkeys(faces, score)
        seen.add(group)
    rejected = rejected_from(store, person) if scores else ()
    return [(face, score) for face, score in scores.items() if face not in rejected]
