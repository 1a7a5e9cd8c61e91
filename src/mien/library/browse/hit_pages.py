"""The pictures that fit a query, a page at a time. Copies of a picture count once."""

import os
from dataclasses import replace
from pathlib import Path

from mien.library.browse.face_pages import face_card
from mien.library.browse.people_pages import person_cards
from mien.library.browse.records import FaceCard, Hit, Page, PersonCard, Tally, Year
from mien.library.db.store import LIST, Store, listed
from mien.library.search import finding
from mien.library.search.query import Query, Sql
from mien.library.search.spans import Sightings, sightings

# Of a picture's files: a real date if any has one, else the earliest file time.
_REAL_DATE = "max(iif(date_source = 'file', NULL, date))"
_DATE = f"ifnull({_REAL_DATE}, min(date))"


def hits_page(store: Store, query: Query, offset: int, limit: int) -> Page[Hit]:
    if query.maybe:
        query = _with_near_misses(store, query)
    where = query.condition()
    with store.reading():
        total = store.value(
            f"SELECT count(DISTINCT picture) FROM files WHERE {where.text}", *where.values
        )
        pictures = store.column(
            f"""SELECT picture FROM files WHERE {where.text}
            GROUP BY +picture ORDER BY {_DATE} DESC, picture DESC LIMIT ? OFFSET ?""",
            *where.values, limit, offset,
        )  # fmt: skip
        return Page(total, _hits(store, query, where, pictures))


def tally(store: Store, query: Query) -> Tally:
    query = _with_near_misses(store, query)
    where = query.condition()
    rows = store.rows(
        f"""SELECT year, count(*) FROM (SELECT CAST(substr({_DATE}, 1, 4) AS INTEGER) AS year
            FROM files WHERE {where.text} GROUP BY +picture) GROUP BY year ORDER BY year DESC""",
        *where.values,
    )
    years = [Year(year, count, []) for year, count in rows]
    return Tally(years, finding.count_maybe(store, query), finding.count_undated(store, query))


def _with_near_misses(store: Store, query: Query) -> Query:
    return query if query.near else finding.with_near_misses(store, query)


def _hits(store: Store, query: Query, where: Sql, pictures: list[int]) -> list[Hit]:
    seen = sightings(store, query, pictures)
    if not query.within:  # every copy of these pictures fits, so the search need not run again
        where = replace(query, groups=(), without=(), only=False, maybe=False).condition()
    hits = {}
    for picture, path, date, dated, kind, *size in store.rows(
        f"""SELECT picture, min(path), {_DATE}, {_REAL_DATE} NOT NULL, kind, width, height
        FROM pictures CROSS JOIN files INDEXED BY files_by_picture ON picture = id
        WHERE id IN {LIST} AND {where.text} GROUP BY id""",
        listed(pictures), *where.values,
    ):  # fmt: skip
        spans, together = seen.get(picture) or Sightings([], True)
        face, maybe = _face_sought(store, query, picture, spans[0][0] if spans else 0)
        hits[picture] = Hit(
            picture, Path(os.fsdecode(path)), kind, date[:10], bool(dated), (size[0], size[1]),
            face, spans, together, maybe,
        )  # fmt: skip
    return [hits[picture] for picture in pictures]


def _face_sought(
    store: Store, query: Query, picture: int, time: float
) -> tuple[FaceCard | None, PersonCard | None]:
    """The near miss and whom it may show; else a face of the first group, as it is at `time`."""
    faces = store.rows(
        """SELECT id, person FROM faces WHERE picture = ?1
        ORDER BY end <= ?2, start, quality DESC""",
        picture, time,
    ) if query.groups else []  # fmt: skip
    present = {person for _, person in faces}
    for group, near in zip(query.groups, query.near if query.maybe else (), strict=False):
        if present.isdisjoint(group) and (alike := [face for face, _ in faces if face in near]):
            return face_card(store, alike[0]), next(iter(person_cards(store, group)), None)
    wanted = [face for face, person in faces if person in query.groups[0]]
    wanted = wanted or [face for face, _ in faces if any(face in near for near in query.near)]
    return (face_card(store, wanted[0]) if wanted else None), None
