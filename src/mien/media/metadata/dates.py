"""When a photo or video was taken, how exactly that is known, and from where.

A date is an ISO prefix whose length is its precision: `2013`, `2013-06`, `2013-06-30` or
`2013-06-30T10:00:00`. Times are the camera's local ones, with no zone.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from pathlib import PurePath
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from mien.media.metadata.reader import Tags

DateSource: TypeAlias = Literal["sidecar", "metadata", "takeout", "name", "folder", "file"]
Precision: TypeAlias = Literal["year", "month", "day", "second"]

_PRECISIONS: dict[int, Precision] = {4: "year", 7: "month", 10: "day", 19: "second"}
_FIRST_PHOTO_YEAR = 1826
_UNSET_CLOCKS = ("1904-01-01T00:00:00", "1970-01-01T00:00:00")
_MIDNIGHT = "T00:00:00"
_FOLDERS_UP = 4  # enough for 2013/06/30/camera; higher up, numbers are seldom dates

_WRITTEN = re.compile(
    r"\s*(\d{4})(?:[:/.-](\d\d?)(?:[:/.-](\d\d?)(?:[ T]+(\d\d?):(\d\d)(?::(\d\d))?)?)?)?(?!\d)",
    re.ASCII,
)

_MONTHS = {
    spelling: number
    for number, name in enumerate(
        ("january", "february", "march", "april", "may", "june", "july", "august", "september",
         "october", "november", "december"),
        start=1,
    )
    for spelling in (name, name[:3], name[:4])
}  # fmt: skip
_YEAR = r"(?P<year>(?:18|19|20)\d\d)"
_MONTH_NAME = rf"(?<![a-z])(?P<month>{'|'.join(_MONTHS)})(?![a-z])"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_TIME = (
    r"(?:(?:[-_ t]| [a-z]{2} )?(?P<hour>\d\d|\d(?=[.:]))(?P<mark>[-_.: ]?)(?P<minute>\d\d)(?P=mark)"
    r"(?P<second>\d\d)(?:\d{3})?(?:\s(?P<half>[ap]m)\b)?)?"
)


def _pattern(text: str) -> re.Pattern[str]:
    """A date is never part of a longer number."""
    return re.compile(rf"(?<!\d){text}(?!\d)")


_IN_NAMES = [
    _pattern(rf"{_YEAR}(?P<gap>[-_. ]?)(?P<month>\d\d)(?P=gap)(?P<day>\d\d){_TIME}"),
    _pattern(rf"{_YEAR}(?P<gap>[-.])(?P<month>\d\d?)(?P=gap)(?P<day>\d\d?)"),
    _pattern(rf"{_YEAR}年(?P<month>\d\d?)月(?:(?P<day>\d\d?)日)?"),
    _pattern(rf"(?<=@)(?P<day>\d\d)-(?P<month>\d\d)-{_YEAR}{_TIME}"),  # Telegram's chat export
    _pattern(rf"(?P<first>\d\d?)(?P<gap>[-_.])(?P<other>\d\d?)(?P=gap){_YEAR}"),
    _pattern(rf"(?<![^ ,]){_DAY}[-. ]+{_MONTH_NAME}[-., ]+{_YEAR}"),
    _pattern(rf"{_MONTH_NAME}[-_., ]+(?:{_DAY}[-, ]+)?{_YEAR}"),
]
_IN_FOLDERS = [
    *_IN_NAMES,
    _pattern(rf"{_YEAR}[-_. ](?P<month>\d\d)"),
    _pattern(rf"^{_YEAR}(?P<month>\d\d)(?![^\W_])"),
    _pattern(rf"^(?P<month>\d\d)[-_.]{_YEAR}"),
    _pattern(rf"{_YEAR}[-_. ]+{_MONTH_NAME}"),
    _pattern(rf"(?<![x#]){_YEAR}(?![a-z']|-\d)"),  # not 1920x1080, 1990s or 2012-13
]
_MILLISECONDS = re.compile(r"(?:fb_img_|mmexport|wx_camera_|img_|vid_|line_)?(1\d{12})(?!\d)")
_IDS = re.compile(  # they hold runs of digits that look like dates by chance
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|(?<![0-9a-z])(?=\d*[a-f]+\d+[a-f]|\d+[a-f]+\d)[0-9a-f]{10,}(?![0-9a-z])"
    r"|^\d+_\d{9,}_\d+_[a-z]\b"
)
_YEARS = _pattern(_YEAR)
_NOT_OF_THE_PHOTOS = re.compile(  # such a folder bears the day on which it was filled
    r"(?<![a-z])(?:back[- ]?up|takeout|snapshot|(?:export|import|download|scan|restore)"
    r"(?:s|n?e?d)?(?![a-z]))"
)
_SUBFOLDER = re.compile(rf"(\d\d?)(?:[-_.](\d\d))?(?![^\W_])|{_MONTH_NAME}$")


class Date(NamedTuple):
    """When a photo or video was taken.

    Attributes
    ----------
    value : str
        An ISO prefix, as long as what is known.
    source : {"sidecar", "metadata", "takeout", "name", "folder", "file"}
        Where it came from. "file" is the file's own time, which is no real date.
    """

    value: str
    source: DateSource

    @property
    def precision(self) -> Precision:
        """The smallest unit that `value` states."""
        return _PRECISIONS[len(self.value)]


def date_of(
    path: str | os.PathLike[str], own: str | None, tags: "Tags | None", file_time_ns: int
) -> Date:
    """Choose a file's date. No file is opened.

    Parameters
    ----------
    path : path-like
        The photo or video, whose name or folders may hold a date.
    own : str or None
        The date in the file's own metadata, such as `Photo.taken`.
    tags : Tags or None
        What `read_tags` found in its sidecars.
    file_time_ns : int
        The earliest modification time that the file was ever seen with.

    Returns
    -------
    Date
        The first of: a date corrected in an XMP sidecar, `own`, Takeout's date, the name's, a
        folder's, and the file time.

    Examples
    --------
    >>> date_of("2013/DSC20159.jpg", None, None, 0)
    Date(value='2013', source='folder')
    """
    return next(_dates(PurePath(path), own, tags), None) or Date(file_date(file_time_ns), "file")


def _dates(path: PurePath, own: str | None, tags: "Tags | None") -> Iterator[Date]:
    own = _without_midnight(parse_date(own))
    sidecar = _without_midnight(tags.sidecar_date if tags else None)
    if sidecar and not (own and own.startswith(sidecar)):  # most sidecars only repeat the date
        yield Date(sidecar, "sidecar")
    if own:
        yield Date(own, "metadata")
    if tags and tags.takeout_date:
        yield Date(tags.takeout_date, "takeout")
    if named := _in_name(path.stem):
        yield Date(named, "name")
    if filed := _in_folders(path.parent.parts[-_FOLDERS_UP:]):
        yield Date(filed, "folder")


def parse_date(text: object) -> str | None:
    """An EXIF or XMP date as an ISO prefix; None for junk, such as a clock that was never set.

    A day with no time gets midnight. Zeros for the month or day mean that it is not known.
    """
    if not (isinstance(text, str) and (match := _WRITTEN.match(text))):
        return None
    year, month, day, *time = (int(part or 0) for part in match.groups())
    date = _iso(year, month, day, *time) if day else _iso(year, month) if month else _iso(year)
    return None if date in _UNSET_CLOCKS else date


def file_date(time_ns: int) -> str:
    """A time since 1970 as a date in this computer's zone, however far off it is."""
    moment = datetime(1970, 1, 1, tzinfo=UTC)
    with suppress(OverflowError, OSError, ValueError):  # Windows has no zone before 1970
        moment += timedelta(seconds=time_ns // 10**9)
        moment = moment.astimezone()
    return moment.replace(tzinfo=None).isoformat()


def _without_midnight(date: str | None) -> str | None:
    """Programs that must write a time for a bare day write midnight."""
    return date and date.removesuffix(_MIDNIGHT)


def _iso(year: int, *rest: int) -> str | None:
    """The year and as many further fields as are given, if a photo can have been taken then."""
    if not _FIRST_PHOTO_YEAR <= year <= datetime.now().year + 1:
        return None
    month, day, hour, minute, second = (*rest, *(1, 1, 0, 0, 0)[len(rest) :])
    try:
        return datetime(year, month, day, hour, minute, second).isoformat()[: 4 + 3 * len(rest)]
    except ValueError:
        return None


def _in_name(stem: str) -> str | None:
    """A lone year is no date here: in `Scan 2013` it is as likely a counter."""
    text = _IDS.sub(" ", stem.lower())
    if date := _first_date(_IN_NAMES, text):
        return date
    stamp = _MILLISECONDS.match(text)
    return parse_date(file_date(int(stamp[1]) * 10**6)) if stamp else None


@lru_cache(maxsize=64)
def _in_folders(names: tuple[str, ...]) -> str | None:
    """The date of the nearest dated folder, made finer by subfolders such as `06/30`."""
    date = None
    for name in names:
        text = _IDS.sub(" ", name.lower())
        if _NOT_OF_THE_PHOTOS.search(text) or len(set(_YEARS.findall(text))) > 1:
            continue
        date = _first_date(_IN_FOLDERS, text) or (date and _finer(date, text))
    return date and date[:10]


def _finer(date: str, subfolder: str) -> str:
    if len(date) > len("2013-06") or not (match := _SUBFOLDER.match(subfolder)):
        return date
    known = [int(part) for part in date.split("-")]
    more = [_number(part) for part in match.groups() if part]
    if len(known) == 2 and (match["month"] or len(more) == 2):  # it states the month again
        known.pop()
    rest = subfolder[match.end() :].strip(" -_.")
    if len(more) == 1 and rest and _MONTHS.get(rest) != more[0]:
        return date  # "03 Paris" may be the year's third trip
    return _iso(*known, *more) or date


def _first_date(patterns: list[re.Pattern[str]], text: str) -> str | None:
    matches = (match for pattern in patterns for match in pattern.finditer(text))
    return next(filter(None, map(_matched_date, matches)), None)


def _matched_date(match: re.Match[str]) -> str | None:
    fields = {key: value for key, value in match.groupdict().items() if value}
    year = int(fields["year"])
    if "first" in fields:  # 03-04-2019 is March to some and April to others
        first, other = int(fields["first"]), int(fields["other"])
        readings = {_iso(year, first, other), _iso(year, other, first)} - {None}
        return _iso(year) if len(readings) > 1 else next(iter(readings), None)
    day = [_number(fields[key]) for key in ("month", "day") if key in fields]
    if "hour" not in fields:
        return _iso(year, *day)
    hour, minute, second = (int(fields[key]) for key in ("hour", "minute", "second"))
    if "half" in fields:
        hour = hour % 12 + 12 * (fields["half"] == "pm")
    return _iso(year, *day, hour, minute, second) or _iso(year, *day)


def _number(text: str) -> int:
    return _MONTHS.get(text) or int(text)
