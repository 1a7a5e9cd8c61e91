"""What scans and `Library.status` return. `--json` prints these fields."""

from dataclasses import dataclass, field
from pathlib import Path

from mien.library.records import Person, Skipped


@dataclass(frozen=True)
class Renamed:
    """A face that a scan took a name off.

    Attributes
    ----------
    face : int
    path : Path or None
    was : str
        The name that it was shown under.
    now : str or None
        The name that it has in its place.
    """

    face: int
    path: Path | None
    was: str
    now: str | None


@dataclass(frozen=True)
class ScanReport:
    """What a scan did.

    Attributes
    ----------
    files, faces, people : int
        The library's totals, without what is away.
    read : int
        How many files this scan decoded.
    model : str
    skipped : list of Skipped
        The files that could not be read, or only in part, whether now or in an earlier scan.
    away : list of Path
        Remembered folders that are not there. Their names are kept.
    gone : int
        Files that have disappeared from the other folders. Their names are kept too.
    left_out : list of Path
        The folders and files inside the scanned ones that were dropped, or that mien wrote itself.
    other_types : dict of str to int
        For each extension that mien cannot read, how many pictures or videos have it.
    seen : list of Person
        The named people in the new pictures, with their faces and files among those.
    unnamed : int
        How many people without a name are in the new pictures.
    renamed : list of Renamed
        The faces that lost a name in this scan.
    device : str or None
        What ran the networks; None if nothing was read.
    """

    files: int
    read: int
    faces: int
    people: int
    model: str
    skipped: list[Skipped] = field(default_factory=list)
    away: list[Path] = field(default_factory=list)
    gone: int = 0
    left_out: list[Path] = field(default_factory=list)
    other_types: dict[str, int] = field(default_factory=dict)
    seen: list[Person] = field(default_factory=list)
    unnamed: int = 0
    renamed: list[Renamed] = field(default_factory=list)
    device: str | None = None


@dataclass(frozen=True)
class FolderStatus:
    """A folder, or a single file, that was given to a scan.

    Attributes
    ----------
    path : Path
    present : bool
        Whether it is there now.
    files : int
        How many files the library has from it; if it is away, those not found elsewhere.
    excludes : list of str
    """

    path: Path
    present: bool
    files: int
    excludes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Status:
    """The state of a library.

    Attributes
    ----------
    format : int
        The version of the file format.
    model : str or None
        None before the first scan.
    files, faces, people, named : int
        Totals, without what the last scan found missing.
    missing : int
        Files that are gone or away and have no copy at hand. Their names are kept.
    folders : list of FolderStatus
    skipped : list of Skipped
        The files that scans could not read.
    dropped : list of Path
        What scans leave out, because it was dropped or is an export's folder.
    last_scan : str or None
        When the last scan ended, as a local ISO time.
    """

    format: int
    model: str | None
    files: int
    faces: int
    people: int
    named: int
    missing: int
    folders: list[FolderStatus]
    skipped: list[Skipped]
    dropped: list[Path]
    last_scan: str | None
