"""The methods of `Library` that answer a search, and write results out."""

from collections.abc import Iterable, Iterator

from mien import hints
from mien.errors import MienError
from mien.library.arguments import Who, flat
from mien.library.db.guard import refuse_indexed
from mien.library.db.session import Calls, StrPath, absolute
from mien.library.records import Exported
from mien.library.search import finding
from mien.library.search.calls import Folders, several
from mien.library.search.query import Date, Query
from mien.library.search.records import Findings
from mien.progress import Progress, silent


class Delivering(Calls):
    def find(
        self,
        *who: "Who | hints.PhotoSource | Iterable[Who | hints.PhotoSource]",
        any: "Who | hints.PhotoSource | Iterable[Who | hints.PhotoSource] | None" = None,
        without: "Who | hints.PhotoSource | Iterable[Who | hints.PhotoSource] | None" = None,
        only: bool = False,
        since: Date | None = None,
        until: Date | None = None,
        within: Folders = None,
        maybe: bool = False,
        copy: StrPath | None = None,
        zip: StrPath | None = None,
        jpeg: bool = False,
        max_size: int | None = None,
        progress: Progress = silent,
    ) -> Findings:
        """List the files that show some people, and copy or zip them if asked.

        Parameters
        ----------
        *who : names, ids, Person records or photos
            All of these are shown.
        any : one or several of the same, optional
            At least one of these is shown.
        without : one or several of the same, optional
            None of these is shown.
        only : bool
            No other face is shown, named or not, but for ignored and tiny ones.
        since, until : str, int or date, optional
            The first and last year, month or day, such as `2019`, `"2019-06"` or `"2019-06-30"`.
        within : path or paths, optional
            The file is in one of these folders.
        maybe : bool
            List the near misses in place of the matches.
        copy : path, optional
            A folder to copy the results to: each shot once, and only what is not there yet.
        zip : path, optional
            A zip file that is to hold the results.
        jpeg : bool
            Deliver photos as upright sRGB JPEGs, and take the location out of photos and videos.
        max_size : int, optional
            As `jpeg`, with no side of a photo longer than so many pixels.
        progress : callable

        Returns
        -------
        Findings
            A list of `Found`, by path. Its attributes count what could not be judged, and hold
            what was written.

        Raises
        ------
        NotFoundError
            If a person or a folder is not in the library.
        MienError
            If nothing is asked, the copies would not fit, or the zip is someone else's file.

        Examples
        --------
        >>> [found.path.name for found in library.find("a.jpg", only=True)]
        ['1.jpg', '2.jpg', '3.jpg']
        >>> len(library.find(1, copy="stick", max_size=1600).exported.written)
        3
        """
        whom = flat(who), several(any), several(without)
        if not (whom[0] or whom[1] or whom[2] or since or until or several(within)):
            raise MienError("Say what to find: a name, an id, a photo, a date or a folder.")
        if (jpeg or max_size is not None) and not (copy or zip):
            raise MienError("`jpeg` and `max_size` are for copies; give `copy` or `zip` too.")
        query = finding.query_of(
            self._session, *whom,
            only=only, since=since, until=until, within=several(within), maybe=maybe,
        )  # fmt: skip
        found = finding.find(self._store, query)
        if copy or zip:
            from mien.library.deliver.forms import Form
            from mien.library.deliver.results import deliver

            folder, archive = (absolute(path) if path else None for path in (copy, zip))
            form = Form.of(jpeg, max_size)
            found.exported = deliver(self._store, query, folder, archive, form, progress)
        return found

    def zip_chunks(
        self, query: Query, *, jpeg: bool = False, max_size: int | None = None
    ) -> Iterator[bytes]:
        """Make a zip of a query's results as it is read, for a download.

        Parameters
        ----------
        query : Query
            From `Library.query`.
        jpeg, max_size
            As for `find`.

        Returns
        -------
        iterator of bytes
            It needs the library no more, and little memory. Files that cannot be read are listed
            inside the zip, in `Not included.txt`.

        Examples
        --------
        >>> b"".join(library.zip_chunks(library.query(1)))[:2]
        b'PK'
        """
        from mien.library.deliver.archives import stream
        from mien.library.deliver.forms import Form
        from mien.library.deliver.shots import Enrolled, shots_of

        form = Form.of(jpeg, max_size)
        return stream(shots_of(self._store, query, Enrolled(self._store))[0], form)

    def export(
        self,
        *,
        xmp: bool = False,
        confirmed: bool = False,
        csv: StrPath | None = None,
        folders: StrPath | None = None,
        copy: bool = False,
        zip: bool = False,
        portraits: StrPath | None = None,
        within: Folders = None,
        jpeg: bool = False,
        max_size: int | None = None,
        dry_run: bool = False,
        progress: Progress = silent,
    ) -> Exported:
        """Write the names out, or each named person's photos.

        Only files that mien has a record of writing, and that no one has changed since, are
        replaced or deleted.

        Parameters
        ----------
        xmp : bool
            Write a sidecar beside each photo.
        confirmed : bool
            With `xmp`: leave mien's guesses out.
        csv : path, optional
            Write a table of all faces to this file or pipe.
        folders : path, optional
            Make a folder of links for each name in this folder.
        copy, zip : bool
            With `folders`: make real copies, or one zip for each name.
        portraits : path, optional
            Write one portrait for each name into this folder.
        within : path or paths, optional
            With `folders` or `portraits`: take only files in these folders.
        jpeg, max_size
            With `copy`, `zip` or `portraits`: as for `find`.
        dry_run : bool
            Change nothing, and return what would be written and removed.
        progress : callable

        Returns
        -------
        Exported

        Raises
        ------
        MienError
            If nothing is asked, the options do not go together, the files would not fit, or `csv`
            is a file that mien did not write or that was changed since.

        Examples
        --------
        >>> _ = library.name(1, "Ada")
        >>> [path.name for path in library.export(folders="out", zip=True).written]
        ['Ada.zip']
        """
        from mien.library.deliver.exporting import Request, export

        csv_file, by_person, portrait_folder = (
            absolute(path) if path else None for path in (csv, folders, portraits)
        )
        places = [finding.indexed_folder(self._store, folder) for folder in several(within)]
        request = Request(
            xmp, confirmed, csv_file, by_person, copy, zip, portrait_folder, places, jpeg, max_size
        )
        return export(self._store, request, dry_run, progress)

    def check_output(self, out: StrPath) -> None:
        """Make sure that writing a file would change neither the library nor a file in it.

        Parameters
        ----------
        out : path
            Links are followed, both this one and those in the library.

        Raises
        ------
        MienError
            If it would.
        """
        refuse_indexed(self._store, absolute(out))
