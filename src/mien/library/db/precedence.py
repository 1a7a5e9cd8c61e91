"""Settle what is said about a face. This is the one order of precedence:

1. The user's word: an assignment, rejection or ignoring of the face, or its place in a merge or
   a split. A later word deletes the earlier ones that it contradicts.
2. An enrolment.
3. Another program's tag.
4. An anchor that a correction sampled.
5. mien's guess, which grouping makes for the other faces.

A person without a name is known only by their anchors. If those are assigned or tagged as someone
else, the two are one, and what was said of the first holds for the second. This is worked out
whenever it is needed, so that grouping never has to rewrite a statement.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from mien.library.db.store import LIST, Store, listed


@dataclass(frozen=True)
class Verdict:
    """What binds some faces, with every conflict settled."""

    people: dict[int, int]  # face: the person whom it must be shown as
    rejected: set[tuple[int, int]]  # (face, a person whom it must not be shown as)
    apart: set[tuple[int, int]]
    named: set[int]


def verdict(store: Store, faces: str, *parameters: Any) -> Verdict:
    """Settle the faces that are `IN` the SQL table or subquery `faces`, but for ignored ones."""

    wanted = f"face IN {faces} AND face NOT IN (SELECT face FROM ignored)"
    # Versions of a shot that other programs tagged differently are judged one by one.
    versions = store.rows(
        f"""SELECT face, first, {wanted} FROM same_faces WHERE first IN (
            SELECT first FROM same_faces AS own WHERE {wanted} AND 2 > (
                SELECT count(DISTINCT person)
                FROM same_faces CROSS JOIN tagged USING (face) WHERE first = own.first))""",
        *parameters, *parameters,
    )  # fmt: skip
    firsts = {face: first for face, first, _ in versions}

    def rows(columns: str, table: str, order: str = "time") -> list[Any]:
        """The latest last. A face that several versions of a shot show goes by its first id."""
        found = store.rows(
            f"""SELECT face, {columns} FROM {table} WHERE {wanted} OR face IN {LIST}
            ORDER BY {order}""",
            *parameters, listed(firsts),
        )  # fmt: skip
        return [(firsts.get(face, face), *rest) for face, *rest in found]

    named = set(store.column("SELECT person FROM people"))
    assignments, anchors = rows("person, origin", "assignments"), rows("person, stated", "anchors")
    rejected = set(rows("person", "rejections"))
    apart = set(store.rows("SELECT person, other FROM apart"))
    by_user = {face: person for face, person, origin in assignments if origin == "user"}
    enrolled = [(face, person) for face, person, origin in assignments if origin != "user"]
    claims = [
        claim for claim in (*rows("person", "tagged", "face"), *enrolled) if claim not in rejected
    ]
    aliases = _aliases([a for a in anchors if a[1] not in named], by_user, dict(claims), apart)

    def real(person: int) -> int:
        return aliases.get(person, person)

    rejected = {(face, real(person)) for face, person in rejected}
    sampled = [(face, person) for face, person, stated in anchors if not stated]
    stated = [(face, person) for face, person, stated in anchors if stated]
    rivals = {(real(a), real(b)) for pair in apart for a, b in (pair, pair[::-1])}
    holders = {face: real(person) for face, person in sampled}
    claims = [(face, one) for face, one in claims if (holders.get(face), one) not in rivals]
    weakest_first = ((face, real(person)) for face, person in (*sampled, *claims, *stated))
    people = dict(claim for claim in weakest_first if claim not in rejected)
    people |= {face: real(person) for face, person in by_user.items()}
    shown_in: dict[int, list[int]] = defaultdict(list)
    for face, first, is_wanted in versions:
        shown_in[first] += [face] * is_wanted

    def each_version(pairs: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
        return ((face, one) for first, one in pairs for face in shown_in.get(first, [first]))

    rejected -= set(people.items())
    return Verdict(dict(each_version(people.items())), set(each_version(rejected)), rivals, named)


def _aliases(
    anchors: list[Any], by_user: dict[int, int], claims: dict[int, int], apart: set[tuple[int, int]]
) -> dict[int, int]:
    """Whom each unnamed person turns out to be. Two who were kept apart never get one name."""
    votes: Counter[tuple[bool, int, int]] = Counter()
    for face, person, _ in anchors:
        if (other := by_user.get(face) or claims.get(face, person)) != person:
            votes[face in by_user, person, other] += 1
    rivals = defaultdict(set)
    for first, second in apart:
        rivals[first].add(second)
        rivals[second].add(first)
    aliases: dict[int, int] = {}
    for _, person, other in sorted(votes, key=lambda vote: (not vote[0], -votes[vote])):
        taken = {aliases.get(rival, rival) for rival in rivals[person]}
        if person not in aliases and person not in aliases.values() and other not in taken:
            aliases[person] = aliases.get(other, other)
    return aliases


def identities(store: Store, person: int) -> list[int]:
    """The ids that statements know a shown person by: their own, and those of unnamed people
    most of whose anchors grouping has put with them."""
    return [
        person,
        *store.column(
            """SELECT anchors.person FROM faces CROSS JOIN anchors ON face = id
            WHERE faces.person = ?1 AND anchors.person != ?1
                AND anchors.person NOT IN (SELECT person FROM people)
            GROUP BY anchors.person HAVING 2 * count(*) > (SELECT count(*) FROM anchors AS every
                WHERE every.person = anchors.person)""",
            person,
        ),
    ]


def are_apart(store: Store, person: int, other: int) -> bool:
    """Whether the user said that these two shown people differ."""
    ours, theirs = (listed(identities(store, one)) for one in (person, other))
    pair = f"person IN {LIST} AND other IN {LIST}"
    return bool(
        store.value(f"SELECT 1 FROM apart WHERE {pair} OR {pair}", ours, theirs, theirs, ours)
    )


def rejected_from(store: Store, person: int) -> set[int]:
    """The faces that the user said are not this shown person."""
    ids = listed(identities(store, person))
    return set(store.column(f"SELECT face FROM rejections WHERE person IN {LIST}", ids))
