"""Name groups from weak evidence: exported guesses, and names that a photo lists without boxes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from mien.people.grouping.identities import Identities

_AGREEMENT = 0.75
_ROUNDS = 3  # each name that is placed can settle its companions


@dataclass(frozen=True)
class Hints:
    guesses: Collection[tuple[int, int]] = ()  # (face, person)
    photos: Sequence[tuple[Collection[int], Collection[int]]] = ()  # (faces, people listed)


def follow_hints(hints: Hints, identities: Identities) -> None:
    """Join unnamed groups to the named people that their hints agree on."""
    votes: dict[int, Counter[int]] = defaultdict(Counter)
    for face, person in hints.guesses:
        votes[identities.root(face)][person] += 1
    for group, counts in votes.items():
        identities.join(group, identities.node_of(counts.most_common(1)[0][0]), similarity=1)
    for _ in range(_ROUNDS):
        for group, person in _agreed(hints, identities):
            identities.join(group, identities.node_of(person), similarity=0)


def _agreed(hints: Hints, identities: Identities) -> list[tuple[int, int]]:
    votes: dict[int, Counter[int]] = defaultdict(Counter)
    rivals: dict[tuple[int, int], Counter[int]] = defaultdict(Counter)
    listings: Counter[int] = Counter()
    alone: set[int] = set()
    for faces, listed in hints.photos:
        groups = {identities.root(face) for face in faces if not identities.known(face).named}
        unplaced = set(listed) - {identities.known(face).named or 0 for face in faces}
        listings.update(groups)
        for group in groups:
            votes[group].update(unplaced)
            for person in unplaced:
                rivals[group, person].update(groups - {group})
        if len(faces) == len(listed) == 1:
            alone.update(group for group in groups if identities.size(group) == 1)
    agreed = []
    for group, counts in votes.items():
        (person, support), (_, runner_up) = [*counts.most_common(2), (0, 0), (0, 0)][:2]
        enough = support >= max(1 if group in alone else 2, _AGREEMENT * listings[group])
        # Someone else in all of the same photos could as well be the one who is meant.
        if enough and support > max([runner_up, *rivals[group, person].values()]):
            agreed.append((group, person))
    return agreed
