"""The methods of `Library` that name or hide people in new files."""

import logging
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from mien import hints
from mien.errors import MienError
from mien.library.arguments import Who
from mien.library.db.session import Calls, StrPath, absolute
from mien.library.recognise.records import Identifications
from mien.progress import Progress, silent
from mien.render.blur.records import BlurReport, Style

logger = logging.getLogger(__name__)


class Identifying(Calls):
    def identify(
        self,
        *files: "hints.PhotoSource | hints.Face | Iterable[hints.PhotoSource | hints.Face]",
        out: StrPath | None = None,
        force: bool = False,
        progress: Progress = silent,
    ) -> Identifications:
        """Name the faces in new photos and videos, and store nothing.

        What was said about a photo or video in the library also holds for it here, and for copies
        and edits of it.

        Parameters
        ----------
        *files : path, bytes, open file, PIL image, RGB array, Face or embedding, or lists of them
            A path is a photo, a video or a folder.
        out : path, optional
            Write a copy of the one photo or video here, with boxes and names drawn on it.
        force : bool, default False
            Replace `out` if it exists, unless it is the input or a file in the library.
        progress : callable, optional

        Returns
        -------
        Identifications
            A list of `Identified`. Its `skipped` lists what could not be read.

        Raises
        ------
        UnreadableFileError
            If a single file was given, and cannot be read.
        NotFoundError
            If a path does not exist.

        Examples
        --------
        >>> _ = library.name(1, "Eileen")
        >>> [face.name for face in library.identify("a.jpg")]
        ['Eileen']
        """
        from mien.library.recognise.identifying import identify

        return identify(self._session, files, absolute(out) if out else None, force, progress)

    def track(
        self, frames: "Iterable[hints.PhotoSource]", *, rate: float = 30.0
    ) -> "Iterator[list[hints.TrackedFace]]":
        """Follow the faces in a stream of frames, as `mien.track` does, and name them.

        A track gets a name once its best frames surely show that person, and keeps it while they
        may. Someone who is named or enrolled meanwhile is known from then on.

        Parameters
        ----------
        frames : iterable of RGB arrays, or of photos in any other form
        rate : float, default 30
            About how many frames make a second.

        Returns
        -------
        iterator of list of TrackedFace
            One list for each frame, before the next is asked for.

        Raises
        ------
        MienError
            If `frames` is one image or a path.

        Examples
        --------
        >>> _ = library.name(1, "Eileen")
        >>> [(face.track, face.name) for (face,) in library.track(["a.jpg"] * 2)]
        [(1, 'Eileen'), (1, 'Eileen')]
        """
        from mien.library.recognise.naming_faces import live_names
        from mien.models.loading import load
        from mien.tracking.live import track_frames

        session = self._session
        return track_frames(load(session.choice()), frames, rate, partial(live_names, session))

    def embeddings(self, person: Who | None = None) -> "tuple[hints.Array, hints.Vectors]":
        """Get the stored embeddings, as `detect` gives them and `match` takes them.

        Parameters
        ----------
        person : int, str or Person, optional
            Only this person's. By default those of all faces but the ignored ones.

        Returns
        -------
        ids : ndarray of shape (n_faces,)
            The ids of `faces`, rising. A face that the library's model has not measured is left
            out, as a hand-drawn box with no face in it is.
        embeddings : ndarray of shape (n_faces, n_dimensions)
            `float32`, each of length 1.

        Raises
        ------
        NotFoundError
            If there is no such person.

        Examples
        --------
        >>> ids, embeddings = library.embeddings(1)
        >>> ids.tolist(), embeddings.shape
        ([1, 2, 3], (3, 128))
        """
        from mien.library.db.naming import find_person
        from mien.library.db.pictures.vectors import load_faces
        from mien.numeric.arrays import unit_rows

        store = self._store
        with store.reading():
            if person is None:
                table = load_faces(store, "id NOT IN (SELECT face FROM ignored)")
            else:
                table = load_faces(store, "person = ?", find_person(store, person))
        measured = table.vectors.any(axis=1)
        return table.ids[measured], unit_rows(table.vectors[measured])

    def blur(
        self,
        files: "hints.PhotoSource | Iterable[StrPath]",
        out: StrPath,
        *,
        keep: Any = None,
        except_list: StrPath | None = None,
        only: Any = None,
        style: Style = "blur",
        sheet: StrPath | None = None,
        force: bool = False,
        progress: Progress = silent,
    ) -> BlurReport:
        """Write copies of photos and videos with faces hidden: all, all but some, or only some.

        Copies that are written inside a scanned folder are left out of later scans.

        Parameters
        ----------
        files, out, style, sheet, progress
            As for `mien.blur`.
        keep : person or list of people, optional
            Leave a face visible if it is surely one of these. A person is a name, an id, a
            record, a photo or a `Face`.
        except_list : path, optional
            A class list. Those whose `consent` column says yes are added to `keep`.
        only : person or list of people, optional
            Hide just these, and any face that might be one of them.
        force : bool, default False
            Replace existing copies, but never an input or a file in the library.

        Returns
        -------
        BlurReport
            A `Blurred` for each file. Its `notes` name the rows of the list that did not count.

        Raises
        ------
        NotFoundError
            If there is no such person or file.
        MienError
            If `only` is given with `keep` or `except_list`, or a copy would replace a file.

        Examples
        --------
        >>> _ = library.name(1, "Eileen")
        >>> [(row.hidden, row.shown) for row in library.blur("party.jpg", "ok.jpg", keep="Eileen")]
        [(1, 1)]
        """
        from mien.library.recognise.blurring import blurring_job, keep_from_scans

        if only is not None and (keep is not None or except_list is not None):
            raise MienError("Either hide only some people, or leave some visible; not both.")
        listing = None if except_list is None else absolute(except_list)
        job, notes = blurring_job(self._session, keep, listing, only, style, progress)
        for note in notes:
            logger.warning("%s", note)
        is_new = not absolute(out).exists()
        rows = job.run(files, out, sheet, force)
        if copies := [row.out for row in rows if row.out]:
            outputs = [absolute(out)] if is_new else copies
            keep_from_scans(self._store, outputs + ([absolute(sheet)] if sheet else []))
        return BlurReport(rows, notes)
