"""One question about the library's files, as SQL. Commands, Python and the page all ask it."""

import datetime
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from string import ascii_lowercase
from typing import Any, NamedTuple

from mien.errors import MienError
from mien.library.db.folders import UNDER, under
from mien.library.db.store import LIST, listed

Date = str | int | datetime.date

# A face is tiny below both shares: of the picture's short side, and of the largest face sought.
_TINY_IN_PICTURE, _TINY_BESIDE_SOUGHT = 0.08, 0.5
_AFTER_ANY_DATE = "~"  # sorts after every character of a date

_REAL_DATE = """SELECT copy.date || ' ' || copy.date_source FROM {tables}
    WHERE {link} AND copy.path != files.path AND +copy.date_source != 'file'
    ORDER BY length(copy.date) DESC LIMIT 1"""
_OF_A_COPY = _REAL_DATE.format(tables="files AS copy", link="copy.picture = files.picture")
_OF_A_VERSION = _REAL_DATE.format(
    tables="versions AS own CROSS JOIN versions AS other USING (shot) CROSS JOIN files AS copy",
    link="own.picture = files.picture AND copy.picture = other.picture",
)
# For a row of `files`: its date and the source, with a space between. A file that has only its
# file time borrows a real date from a copy or an edit.
DATED = f"""iif(files.date_source != 'file', files.date || ' ' || files.date_source,
    coalesce(({_OF_A_COPY}), ({_OF_A_VERSION}), files.date || ' file'))"""
DATE = f"iif(files.date_source != 'file', files.date, rtrim({DATED}, ' {ascii_lowercase}'))"
UNDATED = f"(files.date_source = 'file' AND {DATED} GLOB '* file')"


class Sql(NamedTuple):
    """A piece of SQL, with the values of its `?` marks in order."""

    text: str
    values: Sequence[Any] = ()


def joined(word: str, parts: Iterable[Sql]) -> Sql:
    parts = list(parts)
    text = f" {word} ".join(part.text for part in parts)
    return Sql(f"({text})", [value for part in parts for value in part.values])


@dataclass(frozen=True)
class Query:
    """Which files are wanted. The empty query wants every photo and video at hand.

    A photo that stands for a person may mean several ids, so people come in groups.

    Attributes
    ----------
    groups : someone of each group is shown. "Any of these" is one more group.
    without : none of these is shown.
    only : no other face is shown, but for ignored and tiny ones.
    since, until : starts of ISO dates, from `date_prefix`; empty for no limit. A file whose date is
        only a year or a month matches if any of that time is within them.
    within : the file is in one of these folders, spelled as the library does.
    maybe : wants, in place of the matches, what would match if the faces in `near` were the people
        whom they nearly are.
    near : for each group, the faces that are near misses of it.
    """

    groups: tuple[tuple[int, ...], ...] = ()
    without: tuple[int, ...] = ()
    only: bool = False
    since: str = ""
    until: str = ""
    within: tuple[Path, ...] = ()
    maybe: bool = False
    near: tuple[tuple[int, ...], ...] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        if self.since and self.until and self.since > self.until + _AFTER_ANY_DATE:
            raise MienError(f"No date is both from {self.since} on and up to {self.until}.")
        if (self.only or self.maybe) and not self.groups:
            raise MienError(f"`{'only' if self.only else 'maybe'}` needs someone to look for.")

    def condition(self, *, at_hand: bool = True) -> Sql:
        """True for the rows of `files` that match; without `at_hand`, for the missing ones."""
        parts = [Sql(f"files.missing != {int(at_hand)} AND +files.picture NOT NULL")]
        if self.within:
            # With people to start from, the unary plus keeps SQLite from walking the whole folder.
            place = UNDER.replace("path", "+files.path" if self.groups else "files.path")
            parts.append(joined("OR", (Sql(place, under(folder)) for folder in self.within)))
        if self.groups:
            parts += self._people()
        if self.without:
            showing = _showing(self.without)
            parts.append(Sql(f"files.picture NOT IN ({showing.text})", showing.values))
        if self.since or self.until:
            limits = self.until + _AFTER_ANY_DATE, self.since
            parts.append(Sql(f"{DATE} <= ? AND {DATE} || '{_AFTER_ANY_DATE}' >= ?", limits))
        return joined("AND", parts)

    def at_any_time(self) -> "Query":
        return replace(self, since="", until="")

    def faces(self, group: int) -> Sql:
        """True for the rows of `faces` that stand for one of the groups."""
        near = self.near[group] if self.maybe else ()
        return _among(self.groups[group], near)

    def _people(self) -> list[Sql]:
        everyone = [person for group in self.groups for person in group]
        near = [face for faces in self.near for face in faces] if self.maybe else []
        alone = [_no_one_but(everyone, near)] if self.only else []
        if not self.maybe:
            return [_picture_in(*map(_showing, self.groups)), *alone]
        nearly = [
            joined("OR", [_picture_in(_holding(faces)), _has(_among(group))])
            for group, faces in zip(self.groups, self.near, strict=True)
        ]
        sure = [_has(_among(group)) for group in self.groups]
        matches = joined("AND", sure + [_no_one_but(everyone, ())] * self.only)
        return [
            _picture_in(_holding(near)), *nearly, *alone, Sql(f"NOT {matches.text}", matches.values)
        ]  # fmt: skip


def _among(people: Iterable[int], faces: Iterable[int] = ()) -> Sql:
    return Sql(f"(ifnull(person, 0) IN {LIST} OR +id IN {LIST})", [listed(people), listed(faces)])


def _has(face: Sql) -> Sql:
    return Sql(
        f"EXISTS (SELECT 1 FROM faces WHERE picture = files.picture AND {face.text})", face.values
    )


def _showing(people: Iterable[int]) -> Sql:
    return Sql(f"SELECT picture FROM faces WHERE person IN {LIST}", [listed(people)])


def _holding(faces: Iterable[int]) -> Sql:
    return Sql(f"SELECT picture FROM faces WHERE id IN {LIST}", [listed(faces)])


def _picture_in(*selections: Sql) -> Sql:
    both = joined("INTERSECT", selections)
    return Sql(f"files.picture IN {both.text}", both.values)


def _no_one_but(people: Sequence[int], faces: Sequence[int]) -> Sql:
    sought = _among(people, faces)
    return Sql(
        f"""NOT EXISTS (SELECT 1 FROM faces AS other WHERE picture = files.picture
        AND NOT {sought.text} AND other.id NOT IN (SELECT face FROM ignored) AND (
            max(w, h) >= {_TINY_IN_PICTURE} * (SELECT min(width, height) FROM pictures
                WHERE id = files.picture)
            OR max(w, h) >= {_TINY_BESIDE_SOUGHT} * (SELECT max(max(w, h)) FROM faces
                WHERE picture = files.picture AND {sought.text})))""",
        [*sought.values, *sought.values],
    )


def date_prefix(date: Date | None) -> str:
    """A year, a month or a day, written as the start of an ISO date; empty for None.

    >>> date_prefix("2019/6"), date_prefix(2019)
    ('2019-06', '2019')
    """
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
