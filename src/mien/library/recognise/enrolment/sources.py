"""Read who is to be enrolled from which photos: from a folder, a class list or a mapping."""

import os
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mien.datasets.class_list import label_key, read_class_list
from mien.datasets.labelled_folder import names_in, read_folder
from mien.errors import MienError, NotFoundError
from mien.library.arguments import flat
from mien.library.db import naming
from mien.library.db.session import StrPath, absolute, expanded
from mien.library.records import Skipped
from mien.media.files.kinds import kind_of
from mien.models.embeddings import are_embeddings, is_face

_NO_NAME = f"a name has 1 to {naming.LONGEST_NAME} characters"


@dataclass(frozen=True)
class Filed:
    """Whom photos are filed under. Spellings of a name, and of an id, compare equal."""

    key: str
    label_key: str | None
    name: str = field(compare=False)
    label: str | None = field(compare=False)

    @classmethod
    def under(cls, name: str, label: str | None = None) -> "Filed":
        name, label = naming.checked_name(name), label and naming.tidy_name(label)
        return cls(naming.name_key(name), label_key(label) if label else None, name, label or None)

    def __str__(self) -> str:
        return f"{self.name} ({self.label})" if self.label else self.name


@dataclass(frozen=True)
class Given:
    """A photo that is said to show someone: a path, or a photo, face or embedding in memory."""

    who: Filed
    photo: Any
    source: Path | None = None  # in a mapping: the first file given with it
    numbered: Filed | None = None  # the name with its counter, as in `Pupil 7.jpg`


@dataclass
class Roll:
    """All that one call of `enroll` was given."""

    given: list[Given] = field(default_factory=list)
    roots: list[Path] = field(default_factory=list)  # what must be scanned
    source: Path | None = None  # the folder or list, whose earlier enrolments this one replaces
    emptied: set[Filed] = field(default_factory=set)  # who are in it, with no photo
    faulty: set[str] = field(default_factory=set)  # keys of names in bad rows, which change nothing
    skipped: list[Skipped] = field(default_factory=list)
    warnings: list[Skipped] = field(default_factory=list)


def read_source(source: StrPath | Mapping[str, Any]) -> Roll:
    if isinstance(source, Mapping):
        return _from_mapping(source)
    if not isinstance(source, str | os.PathLike):
        raise MienError(
            "`enroll` takes a folder, a class list, or a mapping from names to photos; "
            f"got {type(source).__name__}."
        )
    path = absolute(source)
    if path.is_dir():
        return _from_folder(path)
    if not path.exists():
        raise NotFoundError(f"{path} does not exist.")
    if kind_of(path.name):
        raise MienError(f"{path} is one photo. Give its folder, or a class list that names it.")
    return _from_list(path)


def _from_mapping(source: Mapping[str, Any]) -> Roll:
    roll = Roll()
    for name, value in source.items():
        who = Filed.under(name)
        values = [value] if is_face(value) else flat([value])
        photos = list(expanded(one for v in values for one in (v if are_embeddings(v) else [v])))
        files = [photo for photo in photos if isinstance(photo, Path)]
        roll.given += [
            Given(who, one, files[0] if isinstance(one, Path) else None) for one in photos
        ]
        roll.roots += files
        if not photos:
            roll.skipped.append(Skipped(None, f"there is no photo of {who}"))
    return roll


def _from_folder(path: Path) -> Roll:
    folder = read_folder(path, on_error=lambda *_: None)  # the scan lists those
    roll = Roll(roots=[path], source=path)
    for name, photos in folder.people.items():
        if _is_name(name):
            roll.given += [Given(Filed.under(name), photo) for photo in photos]
        else:
            roll.skipped.append(Skipped(path / name, _NO_NAME))
    for photo in folder.loose:
        if folder.people:
            roll.skipped.append(Skipped(photo, "it is in no person's folder"))
        elif (names := names_in(photo)) and all(map(_is_name, names)):
            plain, numbered = map(Filed.under, names)
            roll.given.append(Given(plain, photo, numbered=numbered))
        else:
            roll.skipped.append(Skipped(photo, "it is not named after a person"))
    if folder.people or not folder.loose:
        roll.skipped += [
            Skipped(one, "this person's folder holds no photo") for one in folder.empty
        ]
        roll.emptied = {Filed.under(one.name) for one in folder.empty if _is_name(one.name)}
    if not (roll.given or roll.emptied):
        raise MienError(
            f"{path} must hold one folder of photos for each person, or photos that are named "
            "after people."
        )
    return roll


def _from_list(path: Path) -> Roll:
    table = read_class_list(path)
    roll, find = Roll(source=path), table.photo_finder()
    roll.warnings += [Skipped(path, table.warning)] if table.warning else []
    for row in table.rows:
        place = None if row.problem else find(row)
        photos = [one for one in expanded(filter(None, [place])) if kind_of(one.name) == "photo"]
        if photos and _is_name(row.name):
            roll.given += [Given(Filed.under(row.name, row.label), one) for one in photos]
            continue
        problem = row.problem or (
            "it names no photo" if not row.photo
            else f"there is no photo {row.photo}" if not photos
            else _NO_NAME
        )  # fmt: skip
        whose = f" ({row.name[:80]})" if row.name else ""
        roll.skipped.append(Skipped(path, f"row {row.line}{whose}: {problem}"))
        roll.faulty.add(naming.name_key(row.name))
    roll.roots = _roots([given.photo for given in roll.given])
    return roll


def _roots(photos: list[Path]) -> list[Path]:
    """The photos; but a folder in place of its photos, where it holds nothing else to scan."""
    by_folder = defaultdict(set)
    for photo in photos:
        by_folder[photo.parent].add(photo)
    roots: list[Path] = []
    for folder, own in by_folder.items():
        others = (one for one in folder.iterdir() if one not in own and one.name[0] != ".")
        is_whole = not any(kind_of(one.name) or one.is_dir() for one in others)
        roots += [folder] if is_whole else sorted(own)
    return roots


def _is_name(text: str) -> bool:
    return 0 < len(naming.tidy_name(text)) <= naming.LONGEST_NAME
