"""The methods of `Library` that list what it holds, and put a question to it."""

from collections.abc import Iterable

from mien import hints
from mien.library.arguments import Who, flat
from mien.library.db.naming import describe
from mien.library.db.session import Calls, StrPath, absolute
from mien.library.recognise.who import person_meant
from mien.library.records import FaceRecord, Person
from mien.library.search import finding, listing
from mien.library.search.query import Date, Query

Folders = StrPath | Iterable[StrPath] | None


class Searching(Calls):
    def people(self, *, named: bool = False, within: Folders = None) -> list[Person]:
        """List people, the one with the most faces first.

        Parameters
        ----------
        named : bool
            List everyone who has a name, with zeros for those who have no face, and no one else.
        within : path or paths, optional
            Count only the faces and files in these folders.

        Returns
        -------
        list of Person

        Raises
        ------
        NotFoundError
            If a folder is not in the library.

        Examples
        --------
        >>> _ = library.enroll("known")
        >>> [(one.name, one.files) for one in library.people(named=True, within="Pictures")]
        [('Grace Hopper', 0)]
        """
        folders = [finding.indexed_folder(self._store, folder) for folder in several(within)]
        return listing.people(self._store, named, folders)

    def describe(self, person: "Who | hints.PhotoSource") -> str:
        """Put a person in words, such as `Ada (id 3, 12 faces)`.

        Parameters
        ----------
        person : name, id, Person or photo

        Returns
        -------
        str

        Raises
        ------
        NotFoundError
            If there is no such person.
        """
        return describe(self._store, person_meant(self._session, person))

    def faces(
        self, *files: StrPath | Iterable[StrPath], person: "Who | hints.PhotoSource | None" = None
    ) -> list[FaceRecord]:
        """List faces, once for each file that shows them. Ignored faces are left out.

        Parameters
        ----------
        *files : paths
            Files or folders; by default all.
        person : name, id, Person or photo, optional
            Only this person's faces.

        Returns
        -------
        list of FaceRecord
            By path.

        Raises
        ------
        NotFoundError
            If a file or the person is not in the library.

        Examples
        --------
        >>> [face.path.name for face in library.faces(person="a.jpg")]
        ['1.jpg', '2.jpg', '3.jpg']
        """
        who = None if person is None else person_meant(self._session, person)
        return listing.faces(self._store, [absolute(file) for file in flat(files)], who)

    def query(
        self,
        *who: "Who | hints.PhotoSource",
        any: "Who | hints.PhotoSource | Iterable[Who | hints.PhotoSource] | None" = None,
        without: "Who | hints.PhotoSource | Iterable[Who | hints.PhotoSource] | None" = None,
        only: bool = False,
        since: Date | None = None,
        until: Date | None = None,
        within: Folders = None,
        maybe: bool = False,
    ) -> Query:
        """Settle whom and what a search means, for `zip_chunks` and the pages of results.

        Parameters
        ----------
        *who, any, without, only, since, until, within, maybe
            As for `find`. With none of them, the query is for every picture.

        Returns
        -------
        Query

        Raises
        ------
        NotFoundError
            If a person or a folder is not in the library.
        MienError
            If a name is ambiguous, or a date is not one.
        """
        return finding.query_of(
            self._session, flat(who), several(any), several(without),
            only=only, since=since, until=until, within=several(within), maybe=maybe,
        )  # fmt: skip


def several(given: object) -> list:
    """An option that takes nothing, one value or a collection."""
    return [] if given is None else flat([given])
