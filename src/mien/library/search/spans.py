"""When, in a video, the people of a query are seen."""

from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

from mien.library.db.store import LIST, Store, listed
from mien.library.search.query import Query

Span = tuple[float, float]  # seconds

_CLOSE = 1.0  # seconds between spans that read better as one


class Sightings(NamedTuple):
    """When they are all in view; or, if they never are `together`, when any of them is."""

    spans: list[Span]
    together: bool


def sightings(store: Store, query: Query, videos: Iterable[int]) -> dict[int, Sightings]:
    """By picture. Photos, and all pictures under a query without people, are left out."""
    ids = listed(videos)
    seen: dict[int, list[list[Span]]] = defaultdict(lambda: [[] for _ in query.groups])
    for group in range(len(query.groups)):
        faces = query.faces(group)
        for picture, start, end in store.rows(
            f"""SELECT picture, start, end FROM faces
            WHERE picture IN {LIST} AND start NOT NULL AND {faces.text}""",
            ids, *faces.values,
        ):  # fmt: skip
            seen[picture][group].append((start, end))
    return {picture: _when(each) for picture, each in seen.items()}


def _when(each: list[list[Span]]) -> Sightings:
    together = reduce(_shared, map(_joined, each))
    return Sightings(together or _joined(span for spans in each for span in spans), bool(together))


def _joined(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start - joined[-1][1] < _CLOSE:
            joined[-1] = joined[-1][0], max(joined[-1][1], end)
        else:
            joined.append((start, end))
    return joined


def _shared(first: list[Span], second: list[Span]) -> list[Span]:
    overlaps = ((max(a[0], b[0]), min(a[1], b[1])) for a in first for b in second)
    return [(start, end) for start, end in overlaps if end - start > _CLOSE / 2]
