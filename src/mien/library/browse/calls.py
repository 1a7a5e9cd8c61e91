"""The methods of `Library` for showing it a page at a time, as `mien review` does."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from mien import hints
from mien.library.arguments import Who
from mien.library.browse import people_pages
from mien.library.browse.picture_calls import Showing
from mien.library.browse.records import (
    FaceCard,
    Hit,
    IgnoredCard,
    Overview,
    Page,
    PersonCard,
    PhotoFace,
    SeenFace,
    SeenPerson,
    Tally,
    Year,
)
from mien.library.db import history
from mien.library.db.naming import find_person
from mien.library.search.query import Query

PAGE = 100


class Browsing(Showing):
    """A picture is a photo or a video; its copies share one id.

    A list is asked for in parts: `offset` items are passed over, and at most `limit` returned.
    """

    def overview(self) -> Overview:
        """Give the totals, what `undo` would take back, and how far a running scan is.

        Returns
        -------
        Overview
        """
        from mien.library.browse.overview import overview

        return overview(self._store)

    @contextmanager
    def as_shown(
        self,
        faces: Iterable[SeenFace | FaceCard] = (),
        people: Iterable[SeenPerson | PersonCard] = (),
    ) -> Iterator[None]:
        """Make the corrections in a `with` block only if what the user saw is still so.

        No other program writes meanwhile, and an exception in the block takes all of it back.

        Parameters
        ----------
        faces : list of SeenFace or FaceCard
            Each must still be shown as that person, under that name.
        people : list of SeenPerson or PersonCard
            Each must still have that name, cover face and number of faces.

        Raises
        ------
        StaleError
            If anything differs. The block is not run.

        Examples
        --------
        >>> seen = library.person(1)
        >>> _ = library.name(1, "Ada")
        >>> with library.as_shown(people=[seen]):
        ...     library.ignore(person=1)
        Traceback (most recent call last):
        mien.errors.StaleError: Person 1 is now named Ada, so nothing was changed.
        """
        from mien.library.browse.shown import check_shown

        with self._store.writing():
            check_shown(self._store, faces, people)
            yield

    def needs_scan(self, step: int) -> bool:
        """Tell whether a scan must follow when a step is undone or redone.

        Parameters
        ----------
        step : int
            Its number, from `history`.

        Returns
        -------
        bool
            True if it changed the folders or the model.
        """
        return history.needs_scan(self._store, step)

    def people_page(
        self, search: str = "", *, named: bool | None = None, offset: int = 0, limit: int = PAGE
    ) -> Page[PersonCard]:
        """List people: the unnamed first, and of each kind the largest first.

        Parameters
        ----------
        search : str
            Parts of a name, in any case and with or without accents, or an id. The best match
            then comes first.
        named : bool, optional
            Only those with a name, or only those without.
        offset, limit : int

        Returns
        -------
        Page of PersonCard

        Examples
        --------
        >>> _ = library.name(1, "Søren")
        >>> [card.name for card in library.people_page("sor").items]
        ['Søren']
        """
        return people_pages.people_page(self._store, search, named, offset, limit)

    def person(self, person: Who) -> PersonCard:
        """Look one person up.

        Parameters
        ----------
        person : int, str or Person

        Returns
        -------
        PersonCard

        Raises
        ------
        NotFoundError
            If there is no such person, or no face of theirs is at hand.
        """
        return people_pages.person_card(self._store, person)

    def face(self, face: int) -> FaceCard:
        """Look one face up.

        Parameters
        ----------
        face : int

        Returns
        -------
        FaceCard

        Raises
        ------
        NotFoundError
            If there is no such face.
        """
        from mien.library.browse.face_pages import face_card

        return face_card(self._store, face)

    def doubtful_faces(self, person: Who, *, offset: int = 0, limit: int = PAGE) -> Page[FaceCard]:
        """List a person's faces: the least like them first, and the confirmed ones last.

        Parameters
        ----------
        person : int, str or Person
        offset, limit : int

        Returns
        -------
        Page of FaceCard

        Raises
        ------
        NotFoundError
            If there is no such person.
        """
        from mien.library.browse.face_pages import least_alike_first

        return least_alike_first(self._store, person, offset, limit)

    def clearest_faces(self, person: Who, *, offset: int = 0, limit: int = PAGE) -> Page[FaceCard]:
        """List a person's faces, those of the best quality first.

        Parameters
        ----------
        person : int, str or Person
        offset, limit : int

        Returns
        -------
        Page of FaceCard

        Raises
        ------
        NotFoundError
            If there is no such person.
        """
        from mien.library.browse.face_pages import clearest_first

        found = find_person(self._store, person)
        return clearest_first(self._store, offset, limit, "person = ?", found)

    def through_the_years(self, person: Who, *, limit: int = 8) -> list[Year]:
        """Give a person's clearest faces of each year.

        Parameters
        ----------
        person : int, str or Person
        limit : int
            Faces for each year, at most.

        Returns
        -------
        list of Year
            The oldest first. Pictures that have only a file time come last, with the year None.

        Raises
        ------
        NotFoundError
            If there is no such person.
        """
        from mien.library.browse.face_pages import best_of_each_year

        return best_of_each_year(self._store, find_person(self._store, person), limit)

    def single_faces(self, *, offset: int = 0, limit: int = PAGE) -> Page[FaceCard]:
        """List the faces that have no name and were grouped with no other, the clearest first.

        Parameters
        ----------
        offset, limit : int

        Returns
        -------
        Page of FaceCard
        """
        from mien.library.browse.face_pages import SINGLE, clearest_first

        return clearest_first(self._store, offset, limit, SINGLE)

    def ignored_faces(self, *, offset: int = 0, limit: int = PAGE) -> Page[FaceCard]:
        """List the ignored faces, the clearest first.

        Parameters
        ----------
        offset, limit : int

        Returns
        -------
        Page of FaceCard
        """
        from mien.library.browse.face_pages import IGNORED, clearest_first

        return clearest_first(self._store, offset, limit, IGNORED)

    def ignored_groups(self, *, offset: int = 0, limit: int = PAGE) -> Page[IgnoredCard]:
        """List what was ignored, the latest first: one item for each stranger or single face.

        Parameters
        ----------
        offset, limit : int

        Returns
        -------
        Page of IgnoredCard
        """
        from mien.library.browse.face_pages import ignored_groups

        return ignored_groups(self._store, offset, limit)

    def look_alikes(
        self, faces: Sequence[int], among: Sequence[int], *, limit: int = PAGE
    ) -> Page[FaceCard]:
        """List the faces that `assign(..., only=True)` left behind, and would else have taken.

        Parameters
        ----------
        faces : list of int
            The faces that were moved.
        among : list of int
            The people whom they were moved from.
        limit : int

        Returns
        -------
        Page of FaceCard
        """
        from mien.library.browse.face_pages import left_behind

        return left_behind(self._store, faces, among, limit)

    def pictures(self, query: Query, *, offset: int = 0, limit: int = PAGE) -> Page[Hit]:
        """List the pictures that `find` would find, the newest first.

        Parameters
        ----------
        query : Query
            From `query`. An empty one lists every picture.
        offset, limit : int

        Returns
        -------
        Page of Hit

        Examples
        --------
        >>> library.pictures(library.query(1)).total
        3
        """
        from mien.library.browse.hit_pages import hits_page

        return hits_page(self._store, query, offset, limit)

    def pictures_of(self, *groups: Sequence[int], offset: int = 0, limit: int = PAGE) -> Page[Hit]:
        """List the pictures that show someone of every group, the newest first.

        Parameters
        ----------
        *groups : lists of person ids
        offset, limit : int

        Returns
        -------
        Page of Hit
        """
        return self.pictures(Query(tuple(map(tuple, groups))), offset=offset, limit=limit)

    def tally(self, query: Query) -> Tally:
        """Count what `pictures` lists by year, and what the search may have missed.

        Parameters
        ----------
        query : Query

        Returns
        -------
        Tally
        """
        from mien.library.browse.hit_pages import tally

        return tally(self._store, query)

    def people_like(self, photo: "hints.PhotoSource") -> list[int]:
        """Look up the person whom a photo's main face shows.

        Parameters
        ----------
        photo : path, bytes, open file or image

        Returns
        -------
        list of int
            Their id, then those of any unnamed groups that show them too. Empty for a stranger.

        Raises
        ------
        NoFaceError
            If the photo shows no face.
        """
        from mien.library.recognise.photo_search import people_like

        return list(dict.fromkeys(people_like(self._session, photo)))

    def people_in(self, photo: "hints.PhotoSource") -> list[PhotoFace]:
        """Look up every face of a photo, as `people_like` does the main one.

        Parameters
        ----------
        photo : path, bytes, open file or image

        Returns
        -------
        list of PhotoFace
            The largest first.

        Raises
        ------
        NoFaceError
            If the photo shows no face.

        Examples
        --------
        >>> [[card.id for card in face.people] for face in library.people_in("a.jpg")]
        [[1]]
        """
        from mien.library.browse.previews import faces_of_photo

        return faces_of_photo(self._session, photo)
