"""Find the files that show some people."""

import datetime
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from numbers import Integral
from pathlib import Path
from typing import Any

from mien.errors import MienError, NotFoundError
from mien.library.db.naming import find_person, person_named
from mien.library.db.session import Session
from mien.library.db.store import LIST, TIME, listed
from mien.library.records import Found, Person
from mien.media.files.kinds import kind_of

Span = tuple[float, float]
Date = str | int | datetime.date

_CLOSE = 1.0  # seconds between spans that read better as one


def find(
    session: Session, whom: Sequence[Any], since: Date | None, until: Date | None
) -> list[Found]:
    if not whom:
        raise MienError("Say whom to find: a name, an id or a photo.")
    first, last = _date_prefix(since), _date_prefix(until)
    dated, dates = (f"{TIME} BETWEEN ? AND ?", (first, last + "~")) if first or last else ("1", ())
    sightings = []
    for who in whom:
        spans: dict[bytes, list[Span]] = defaultdict(list)
        for path, start, end in session.store.rows(
            f"""SELECT path, start, end FROM faces JOIN files USING (picture)
            WHERE person IN {LIST} AND NOT missing AND {dated}""",
            listed(_people_meant(session, who)), *dates,
        ):  # fmt: skip
            spans[path] += [] if start is None else [(start, end)]
        sightings.append(spans)
    return [
        Found(Path(os.fsdecode(path)), _when([spans[path] for spans in sightings]))
        for path in sorted(set.intersection(*map(set, sightings)))
    ]


def _people_meant(session: Session, who: Any) -> list[int]:
    store = session.store
    is_id = isinstance(who, Integral | Person)
    if is_id or (isinstance(who, str) and person_named(store, who)):
        return [find_person(store, who)]
    if isinstance(who, str) and not os.path.isfile(os.path.expanduser(who)):  # noqa: PTH111, PTH113
        if kind_of(who):
            raise NotFoundError(f"There is no file {who}, and no person of that name.")
        return [find_person(store, who)]
    from mien.library.recognise.photo_search import people_like

    return people_like(session, who)


def _when(each: list[list[Span]]) -> list[Span]:
    """When they are seen together; if they never are, when any of them is."""
    if not any(each):  # a photo; there may be thousands
        return []
    together = reduce(_shared, map(_joined, each))
    return together or _joined(span for spans in each for span in spans)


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


def _date_prefix(date: Date | None) -> str:
    """A year, a month or a day, written as the start of an ISO date."""
    if date is None:
        return ""
    text = date.isoformat()[:10] if isinstance(date, datetime.date) else str(date).strip()
    try:
        if not re.fullmatch(r"\d{4}([-/.]\d\d?){0,2}", text):
            raise ValueError(text)
        parts = [int(part) for part in re.split(r"\D", text)]
        return datetime.date(*[*parts, 1, 1][:3]).isoformat()[: 1 + 3 * len(parts)]
    except ValueError:
        raise MienError(f"A date is written 2019, 2019-06 or 2019-06-30; got {text!r}.") from None
