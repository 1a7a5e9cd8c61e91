"""Names in the JSON files of a Google Takeout. They have no boxes."""

import json

from mien.errors import UnreadableFileError
from mien.media.metadata.regions import clean_name, read_sidecar


def read_names(path: str) -> list[str]:
    """The people that the file lists; none if it is some other program's JSON."""
    try:
        record = json.loads(read_sidecar(path))
    except (ValueError, RecursionError) as error:
        raise UnreadableFileError(f"not valid JSON ({error})") from error
    people = record.get("people") if isinstance(record, dict) else None
    if not isinstance(people, list):
        return []
    names = (clean_name(person.get("name")) for person in people if isinstance(person, dict))
    return [name for name in names if name]
