"""`Library`: one method for each command. The work is imported late, so that starting is quick."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import platformdirs

from mien.errors import MienError
from mien.library.browse import listing
from mien.library.browse.calls import Browsing
from mien.library.curate.calls import Curating
from mien.library.db.session import Session, StrPath, absolute
from mien.library.db.store import Store
from mien.library.records import (
    Exported,
    FaceRecord,
    Forgotten,
    Found,
    Identified,
    Person,
    Question,
    ScanReport,
)
from mien.progress import Progress, silent

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from mien.library.browse.finding import Date
    from mien.media.images import Box
    from mien.media.photo.reader import PhotoSource
    from mien.parallel.workers import Workers

Who = int | str  # a person's id or name
FaceIds = int | str | Iterable[int | str]


class Library(Browsing, Curating):
    """The faces of a collection, and all that was said about them, in one SQLite file.

    `path`, `model` and `models` default to `MIEN_LIBRARY`, `MIEN_MODEL` and `MIEN_MODELS`. The
    file is created if need be. Use an instance from one thread at a time.
    """

    def __init__(
        self,
        path: StrPath | None = None,
        *,
        model: StrPath | None = None,
        models: StrPath | None = None,
    ) -> None:
        path = path or os.environ.get("MIEN_LIBRARY")
        self.path = absolute(path or Path(platformdirs.user_data_dir("mien"), "library.mien"))
        self._store = Store(self.path)
        self._session = Session(self._store, model, models)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    @property
    def notice(self) -> str | None:
        """Why the last scan had to make do with the `classic` model, if it had to."""
        return self._session.notice

    def scan(
        self,
        *paths: StrPath | Iterable[StrPath],
        exclude: str | Iterable[str] = (),
        jobs: int | None = None,
        scheduler: str | None = None,
        executor: "Executor | None" = None,
        progress: Progress = silent,
    ) -> ScanReport:
        """Index new and changed files, then group. With no path, the folders scanned before."""
        from mien.library.scan.scanning import scan

        folders = [absolute(path) for path in _flat(paths)]
        return scan(
            self._session, folders, _flat([exclude]), _workers(jobs, scheduler, executor), progress
        )

    def people(self) -> list[Person]:
        """Everyone, the one with the most faces first."""
        return listing.people(self._store)

    def describe(self, person: Who) -> str:
        """A person in words, such as `Ada (id 3, 12 faces)`."""
        return listing.describe(self._store, person)

    def faces(
        self, *files: StrPath | Iterable[StrPath], person: Who | None = None
    ) -> list[FaceRecord]:
        """The faces in these files or folders (by default all), or only those of one person."""
        return listing.faces(self._store, [absolute(file) for file in _flat(files)], person)

    def find(
        self, *who: "Who | PhotoSource", since: "Date | None" = None, until: "Date | None" = None
    ) -> list[Found]:
        """The files that show all of these people, each given by name, by id or by a photo."""
        from mien.library.browse.finding import find

        return find(self._session, _flat(who), since, until)

    def name(self, person: Who, name: str) -> int:
        """Name a person and confirm their core. A name in use joins the two; returns the id."""
        from mien.library.corrections import person_corrections

        return person_corrections.name(self._store, person, name)

    def merge(self, *people: Who | Iterable[Who]) -> int:
        """Join people, of whom at most one has a name. Returns the id that they now share."""
        from mien.library.corrections import person_corrections

        return person_corrections.merge(self._store, _flat(people))

    def assign(self, faces: FaceIds, to: Who) -> int:
        """Confirm faces as a person, who is created if the name is new. Returns their id."""
        from mien.library.corrections import face_corrections

        return face_corrections.assign(self._store, _flat([faces]), to)

    def reject(self, *faces: FaceIds) -> None:
        """Say that these faces are not the people they are shown as."""
        from mien.library.corrections import face_corrections

        face_corrections.reject(self._store, _flat(faces))

    def ignore(self, *faces: FaceIds) -> None:
        """Say that these are no faces of interest."""
        from mien.library.corrections import face_corrections

        face_corrections.ignore(self._store, _flat(faces))

    def mark(self, file: StrPath, box: "Box", person: Who) -> int:
        """Tag a face that the scan missed. Returns the face's id."""
        from mien.library.corrections.marking import mark_face

        return mark_face(self._session, absolute(file), box, person)

    def portrait(self, face: int) -> bytes:
        """A small JPEG of a face."""
        if stored := self._store.value("SELECT jpeg FROM portraits WHERE face = ?", face):
            return stored
        from mien.library.corrections.marking import portrait_of

        return portrait_of(self._store, face)

    def questions(self, limit: int | None = 50) -> list[Question]:
        """Pairs of people who may be the same, the most useful question first."""
        from mien.library.grouping.questions import questions

        return questions(self._store, limit)

    def answer(self, person: Who, other: Who, *, same: bool) -> None:
        """Answer a question: merge the two, or keep them apart for good."""
        from mien.library.corrections import person_corrections

        if same:
            person_corrections.merge(self._store, [person, other])
        else:
            person_corrections.distinguish(self._store, person, other)

    def undo(self, *, progress: Progress = silent) -> str:
        """Take back the last change, and say what it was."""
        from mien.library.scan.dropping import undo

        undone = undo(self._store)
        if undone.needs_scan and self._store.value("SELECT 1 FROM folders"):
            self.scan(progress=progress)
        return undone.description

    def forget(self, person: Who) -> Forgotten:
        """Erase a person's faces and name, and the undo history. This cannot be undone."""
        from mien.library.curate.forgetting import forget

        return forget(self._session, person)

    def drop(self, path: StrPath) -> int:
        """Take a folder or file out of the library. Returns the number of files."""
        from mien.library.scan.dropping import drop

        return drop(self._session, absolute(path))

    def backup(self, file: StrPath, *, force: bool = False) -> None:
        """Write a consistent copy of the library, also while a scan runs."""
        from mien.library.scan.dropping import backup

        backup(self._store, absolute(file), force)

    def enroll(
        self,
        source: StrPath | Mapping[str, Any],
        *,
        jobs: int | None = None,
        progress: Progress = silent,
    ) -> ScanReport:
        """Learn names from a folder for each person, or from a map of names to photos or arrays."""
        from mien.library.recognise.enrolling import enroll

        return enroll(self._session, source, _workers(jobs), progress)

    def identify(
        self,
        *files: "PhotoSource | Iterable[PhotoSource]",
        out: StrPath | None = None,
        force: bool = False,
        progress: Progress = silent,
    ) -> list[Identified]:
        """Name the faces in photos, arrays or videos; store nothing. `out` gets a drawn copy."""
        from mien.library.recognise.identifying import identify

        return identify(
            self._session, _flat(files), absolute(out) if out else None, force, progress
        )

    def export(
        self,
        *,
        xmp: bool = False,
        csv: StrPath | None = None,
        folders: StrPath | None = None,
        dry_run: bool = False,
        progress: Progress = silent,
    ) -> Exported:
        """Write XMP sidecars beside the photos, a CSV table, or a folder of links for each name."""
        from mien.library.metadata import exporting

        if not (xmp or csv or folders):
            raise MienError("Say what to export: --xmp, --csv FILE or --folders DIR.")
        parts = [exporting.export_csv(self._store, absolute(csv), dry_run)] if csv else []
        if folders:
            parts.append(exporting.export_folders(self._store, absolute(folders), dry_run))
        if xmp:
            parts.append(exporting.export_xmp(self._store, dry_run, progress))
        return Exported(
            [path for part in parts for path in part.written],
            [skip for part in parts for skip in part.skipped],
        )


def _flat(values: Iterable[Any]) -> list[Any]:
    """Arguments may come one by one or in collections; texts and images count as one."""
    return [
        one
        for value in values
        for one in (
            value
            if isinstance(value, Iterable)
            and not isinstance(value, str)
            and getattr(value, "ndim", 1) == 1
            else [value]
        )
    ]


def _workers(
    jobs: int | None, scheduler: str | None = None, executor: "Executor | None" = None
) -> "Workers":
    from mien.parallel.workers import Workers

    if scheduler:
        from mien.parallel.dask_workers import ClusterWorkers

        return ClusterWorkers(scheduler)
    return Workers.borrowed(executor, jobs) if executor else Workers.local(jobs)
