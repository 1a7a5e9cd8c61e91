"""A class list, as spreadsheets save it: who is on it, their photos, and their consent."""

import csv
import io
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from mien.errors import MienError, NotFoundError
from mien.media.files.kinds import kind_of
from mien.wording import listing

LARGEST_LIST = 20 * 10**6  # bytes

# What Excel's plain "CSV" is in each part of the world, and the Unicode forms.
_ENCODINGS = (
    "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman",
    *(f"cp{page}" for page in (*range(1250, 1258), 932, 949)), "gb18030", "big5",
)  # fmt: skip
_HEAD_START = 1.3  # for the likeliest code page, since a few names are little evidence
_SEPARATORS = ",;\t|"
_WORKBOOKS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")  # .xlsx, .ods and .numbers; .xls
_HEADER_WITHIN = 50  # rows
# Each column's headings, in lower case without spaces or punctuation, the best first.
_HEADINGS = {
    "name": "name fullname studentname pupilname student pupil person",
    "first": "firstname givenname forename",
    "last": "lastname familyname surname",
    "photo": "photo photos photofile portrait picture image file filename path",
    "id": "id studentid pupilid personid",
    "consent": "consent photoconsent consentgiven",
}
# Not "x", which is a tick to some and a cross to others.
_YES = frozenset(
    """yes y true 1 1.0 1,0 ok okay given granted agreed approved allowed consented ✓ ✔ ☑ ✅ ja j
    wahr waar oui vrai si sí sì vero verdadero sim verdadeiro tak да 是 はい""".split()  # noqa: SIM905
)
_NO = frozenset(
    """no n false 0 0.0 0,0 none denied refused declined withdrawn ✗ ✘ ❌ nein nee falsch onwaar non
    faux falso não nie нет 否 いいえ""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Row:
    """One row of a list.

    `line` counts as a spreadsheet does, from 1. `label` is the `id` cell. `photo` is the cell as it
    was typed; `ClassList.photo_finder` finds the file. `consent` is True only for a plain yes, and
    never in a row with a `problem`. `unclear` is a consent cell that is neither empty, yes nor no.
    """

    line: int
    name: str
    label: str | None
    photo: str
    consent: bool
    unclear: str | None = None
    problem: str | None = None

    @property
    def who(self) -> tuple[str, str | None]:
        """What the rows of one person share."""
        return _folded(self.name), self.label and label_key(self.label)


@dataclass(frozen=True)
class ClassList:
    """The rows below the header that are not empty, and a `warning` to tell the user of."""

    path: Path
    rows: list[Row]
    warning: str | None = None

    def consenting(self) -> list[Row]:
        """One row for each person of whom every row says yes.

        A no with no id holds for all who have that name, and any no holds for a namesake with none.
        """
        refusals = defaultdict(set)
        for name, label in (row.who for row in self.rows if not row.consent):
            refusals[name].add(label)

        def is_refused(name: str, label: str | None) -> bool:
            return bool(refusals[name] & {label, None} if label else refusals[name])

        return list({row.who: row for row in self.rows if not is_refused(*row.who)}.values())

    def photo_finder(self) -> Callable[[Row], Path | None]:
        """A function from a row to its file or folder, or to None if there is no such one.

        Paths start at the list's folder. They may be typed as on Windows: with backslashes, in any
        letter case, without the extension, or from the drive of the computer that made the list.
        """
        entries = cache(_entries)

        def follow(start: Path, parts: Sequence[str]) -> Path | None:
            for part in parts:
                if os.path.exists(start / part):  # noqa: PTH110 (Path.exists raises on long names)
                    start /= part
                elif len(alike := entries(start).get(_folded(part), [])) == 1:
                    start /= alike[0]
                else:
                    return None
            return Path(os.path.normpath(start))

        def find(row: Row) -> Path | None:
            typed = os.path.expanduser(row.photo.strip("\"'").replace("\\", "/"))  # noqa: PTH111
            parts = [part for part in typed.split("/") if part]
            if not parts or "\0" in typed:
                return None
            if not re.match(r"/|[A-Za-z]:/", typed):
                return follow(self.path.parent, parts)
            ways = [(self.path.parent, parts[cut:]) for cut in range(len(parts))]
            if (whole := Path(typed)).is_absolute():
                ways.insert(0, (Path(whole.anchor), list(whole.parts[1:])))
            return next(filter(None, (follow(*way) for way in ways)), None)

        return find


def label_key(label: str) -> str:
    """What two ways to write an id share: a spreadsheet turns `007` into `7` or `7.0`."""
    number = re.fullmatch(r"0*(\d+?)([.,]0)?", label.strip())
    return number[1] if number else _folded(label)


def read_class_list(
    path: str | os.PathLike[str], need: Literal["photo", "consent"] = "photo"
) -> ClassList:
    """Read a CSV file whose header has `name` and the column `need`.

    Raises `MienError` if it is no such list. A row that cannot be used has a `problem`.
    """
    path = Path(os.path.abspath(Path(path).expanduser()))  # noqa: PTH100 (links stay as named)
    text, encoding = _text_of(path)
    headers = [found for separator in _SEPARATORS if (found := _header(text, separator, need))]
    if not headers:
        raise MienError(
            f"{path} has no header with the columns 'name' and '{need}'. "
            f"Add a row such as: name,{need}"
        )
    line, separator, headings = min(headers)
    columns = _columns(headings)
    if twice := [headings[at] for at in columns.values() if headings.count(headings[at]) > 1]:
        raise MienError(f"{path} has two columns called '{twice[0]}' in row {line}. Rename one.")
    width = max(place for place, heading in enumerate(headings, 1) if heading)
    rows = [
        _row(number, cells, columns, width, separator)
        for number, cells in _records(text, separator)
        if number > line and any(cells) and list(map(_heading, cells[:width])) != headings[:width]
    ]
    if not rows:
        raise MienError(f"{path} lists no one below its header.")
    guessed = [row.name for row in rows if not (row.name.isascii() or encoding.startswith("utf"))]
    warning = None
    if guessed:
        warning = (
            f"its encoding was guessed, which gave {listing(guessed)}. If that is misspelt, save "
            "the list as 'CSV UTF-8'"
        )
    return ClassList(path, rows, warning)


def _text_of(path: Path) -> tuple[str, str]:
    import chardet

    if not path.is_file():
        raise NotFoundError(f"There is no file {path}.")
    if path.stat().st_size > LARGEST_LIST:
        raise MienError(f"{path} is too large for a list; the limit is {LARGEST_LIST // 10**6} MB.")
    data = path.read_bytes()
    if data.startswith(_WORKBOOKS):
        raise MienError(f"{path} is a workbook. Save or export it as CSV, and give that file.")
    guesses = chardet.detect_all(
        data, True, include_encodings=_ENCODINGS, max_bytes=LARGEST_LIST, compat_names=False
    )
    usual = "cp1252" if b"\n" in data else "mac-roman"  # "Macintosh CSV" ends its lines with CR
    best = max(
        guesses, key=lambda one: one["confidence"] * _HEAD_START ** (one["encoding"] == usual)
    )
    if not (encoding := best["encoding"]):
        raise MienError(f"{path} is not a text file. A list is a CSV file, or a folder of photos.")
    return data.decode(encoding, "replace"), encoding


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    table = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        for number, cells in enumerate(table, 1):
            yield number, [cell.strip().strip("\ufeff\u200b\x1a") for cell in cells]
    except csv.Error as error:
        raise MienError(
            f"The list cannot be read from line {table.line_num} on: {error}."
        ) from None


def _header(text: str, separator: str, need: str) -> tuple[int, str, list[str]] | None:
    for line, cells in _records(text, separator):
        headings = list(map(_heading, cells))
        found = _columns(headings).keys()
        if need in found and ("name" in found or {"first", "last"} <= found):
            return line, separator, headings
        if line >= _HEADER_WITHIN:
            break
    return None


def _heading(cell: str) -> str:
    """`Consent (Y/N)` and `student_id` become `consent` and `studentid`."""
    return re.sub(r"\([^()]*\)|[\W_]", "", _folded(cell))


def _columns(headings: Sequence[str]) -> dict[str, int]:
    columns = {}
    for column, known in _HEADINGS.items():
        if places := [headings.index(one) for one in known.split() if one in headings]:
            columns[column] = places[0]
    # Beside "First name" or "Surname" alone, a column called "Name" is the other half.
    if "name" in headings and ("first" in columns) != ("last" in columns):
        columns["first" if "last" in columns else "last"] = columns.pop("name")
    return columns


def _row(line: int, cells: list[str], columns: dict[str, int], width: int, separator: str) -> Row:
    cell = defaultdict(str, {key: cells[at] for key, at in columns.items() if at < len(cells)})
    name = " ".join((cell["name"] or _full_name(cell["first"], cell["last"])).split())
    problem = None
    if any(cells[width:]):
        problem = f"it has more cells than the header; put quotes round a text with {separator!r}"
    elif any("\n" in text and separator in text for text in cell.values()):
        problem = "a quote in it is not closed, so that it swallows the rows below"
    elif not name:
        problem = "it has no name"
    elif "\ufffd" in name or re.search(r"\w\?\w|\?\?", name):
        problem = f"letters of the name {name!r} were lost; save the list as 'CSV UTF-8'"
    answer = _folded(cell["consent"]).rstrip(".!\ufe0f")
    unclear = cell["consent"] if answer and answer not in _YES | _NO else None
    consent = answer in _YES and not problem
    return Row(line, name, cell["id"] or None, cell["photo"], consent, unclear, problem)


def _full_name(first: str, last: str) -> str:
    """One of the two cells may hold the whole name already."""
    whole, part = sorted((first, last), key=len, reverse=True)
    return whole if f" {part} " in f" {whole} " and whole != part else f"{first} {last}"


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _entries(folder: Path) -> dict[str, list[str]]:
    """A folder's entries by their folded name, and its photos by their stem too."""
    try:
        names = sorted(entry.name for entry in folder.iterdir())
    except OSError:
        return {}
    whole, stems = defaultdict(list), defaultdict(list)
    for name in names:
        whole[_folded(name)].append(name)
        if kind_of(name) == "photo":
            stems[_folded(Path(name).stem)].append(name)
    return {**stems, **whole}
