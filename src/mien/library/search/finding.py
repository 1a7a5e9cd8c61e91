"""Turn the words of a search into a query, and answer it with files."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from mien.errors import NotFoundError
from mien.library.db.folders import as_indexed, remembered_folders
from mien.library.db.session import Session, StrPath, absolute
from mien.library.db.store import Store
from mien.library.grouping.near_misses import near_misses
from mien.library.recognise.who import people_meant
from mien.library.search.query import DATED, UNDATED, Date, Query, date_prefix
from mien.library.search.records import Findings, Found
from mien.library.search.spans import sightings
from mien.media.files.kinds import kind_of


def query_of(
    session: Session,
    every: Sequence[Any] = (),
    some: Sequence[Any] = (),
    without: Sequence[Any] = (),
    *,
    only: bool = False,
    since: Date | None = None,
    until: Date | None = None,
    within: Sequence[StrPath] = (),
    maybe: bool = False,
) -> Query:
    """People may be given in any form that `people_meant` takes."""

    def ids(whom: Sequence[Any]) -> tuple[int, ...]:
        return tuple(person for who in whom for person in people_meant(session, who))

    dates = date_prefix(since), date_prefix(until)
    folders = tuple(indexed_folder(session.store, folder) for folder in within)
    groups = tuple(ids(whom) for whom in (*([who] for who in every), some) if whom)
    query = Query(groups, ids(without), only, *dates, folders, maybe)
    return with_near_misses(session.store, query)


def with_near_misses(store: Store, query: Query) -> Query:
    """Fill in `near`, which `maybe` and `count_maybe` need."""
    near = (
        tuple(face for person in group for face, _ in near_misses(store, person))
        for group in query.groups
    )
    return replace(query, near=tuple(near))


def indexed_folder(store: Store, folder: StrPath) -> Path:
    """The library's spelling of a folder, given from the working folder or from a scanned one."""
    if place := as_indexed(store, absolute(folder)):
        return place
    inside = {as_indexed(store, root / folder) for root in remembered_folders(store)} - {None}
    if len(inside) == 1 and not absolute(folder).exists() and (place := inside.pop()):
        return place
    advice = " Scan it first." if absolute(folder).exists() else ""
    raise NotFoundError(f"{absolute(folder)} is not in the library.{advice}")


def find(store: Store, query: Query) -> Findings:
    condition = query.condition()
    rows = store.rows(
        f"SELECT path, picture, {DATED} FROM files WHERE {condition.text}", *condition.values
    )
    rows.sort()
    names = [os.fsdecode(row[0]) for row in rows]
    videos = {row[1] for row, name in zip(rows, names, strict=True) if kind_of(name) == "video"}
    seen = sightings(store, query, videos)
    found = Findings()
    for name, (_, picture, dated) in zip(names, rows, strict=True):
        spans, together = seen.get(picture) or ([], True)
        date, source = dated.split(" ")
        found.append(Found(Path(name), spans, date, source, together))
    found.maybe = count_maybe(store, query)
    found.undated = count_undated(store, query)
    found.away = count_away(store, query)
    return found


def count_maybe(store: Store, query: Query) -> int:
    """The pictures that the query would list with `maybe`; 0 if it has that already."""
    if query.maybe or not any(query.near):
        return 0
    return _count(store, replace(query, maybe=True))


def count_undated(store: Store, query: Query) -> int:
    """The pictures that a search by date cannot judge; 0 for any other search."""
    return _count(store, query.at_any_time(), UNDATED) if query.since or query.until else 0


def count_away(store: Store, query: Query) -> int:
    """The pictures that match, but are only in scanned folders that are not there."""
    if not (absent := [folder for folder in remembered_folders(store) if not folder.exists()]):
        return 0
    places = _overlap(absent, query.within) if query.within else tuple(absent)
    no_copy = """NOT EXISTS (SELECT 1 FROM files AS copy
        WHERE copy.picture = files.picture AND NOT copy.missing)"""
    return _count(store, replace(query, within=places), no_copy, at_hand=False) if places else 0


def _overlap(first: Iterable[Path], second: Sequence[Path]) -> tuple[Path, ...]:
    """The folders that lie in one of each."""
    pairs = (sorted((one, other)) for one in first for other in second)
    return tuple(inner for outer, inner in pairs if inner.is_relative_to(outer))


def _count(store: Store, query: Query, also: str = "1", *, at_hand: bool = True) -> int:
    condition = query.condition(at_hand=at_hand)
    return store.value(
        f"SELECT count(DISTINCT +picture) FROM files WHERE {also} AND {condition.text}",
        *condition.values,
    )
