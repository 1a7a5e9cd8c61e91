"""Names and dates in the JSON files of a Google Takeout. The names have no boxes."""

import json
from pathlib import Path
from typing import NamedTuple

from mien.errors import UnreadableFileError
from mien.media.metadata.dates import file_date, parse_date
from mien.media.metadata.regions import clean_name, read_sidecar

_LARGEST = 2**20  # bytes; Takeout's have about a thousand
_DAY = 24 * 3600


class Record(NamedTuple):
    """What Google Photos knew of one file."""

    names: tuple[str, ...] = ()
    date: str | None = None


def read_record(path: str) -> Record:
    """The people and the date that the file lists; nothing if it is some other program's JSON."""
    if Path(path).stat().st_size > _LARGEST:
        return Record()
    try:
        record = json.loads(read_sidecar(path))
    except (ValueError, RecursionError) as error:
        raise UnreadableFileError(f"not valid JSON ({error})") from error
    people = _field(record, "people")
    names = [clean_name(_field(one, "name")) for one in people] if isinstance(people, list) else []
    return Record(tuple(filter(None, names)), _date(_field(record, "photoTakenTime", "timestamp")))


def _field(record: object, *keys: str) -> object:
    for key in keys:
        record = record.get(key) if isinstance(record, dict) else None
    return record


def _date(timestamp: object) -> str | None:
    """Takeout gives UTC and not the photo's zone, so this computer's stands in."""
    try:
        seconds = int(str(timestamp))
    except ValueError:
        return None
    is_sound = _DAY <= abs(seconds) < 10**10  # zero means "not known"
    return parse_date(file_date(seconds * 10**9)) if is_sound else None
